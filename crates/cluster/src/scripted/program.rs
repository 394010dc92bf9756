//! A loaded script, and the kinds that it declares.

use std::rc::Rc;

use setpoint_api::kinds::{EVENT, Kinds};
use setpoint_api::{Key, Object, Text, Value, json, map};

use super::ScriptLogLevel;
use super::arguments::resolve_kind;
use crate::runtime::{LineError, truncated};

const MAX_BYTES: usize = 64 << 10;

/// Handles a script's calls to its cluster. It takes a call and returns the response, both as JSON.
pub type Host = Box<dyn FnMut(&str) -> String>;

/// Runs a job with a host for its calls, and returns the result. `setpoint-rhai` documents the JSON
/// formats.
pub type Interpreter = Rc<dyn Fn(&str, Host) -> String>;

pub struct ScriptProgram {
    pub file: Text,
    pub reconciles: Text,
    /// A change to an object of these kinds enqueues its owner.
    pub owns: Vec<Text>,
    /// A change to an object of these kinds enqueues every object of the reconciled kind.
    pub watches: Vec<Text>,
    pub(super) uses_expectations: bool,
    is_namespaced: bool,
    pub source: Text,
    interpreter: Interpreter,
}

pub struct ScriptFailure {
    /// The message, which begins with the file and the line.
    pub message: String,
    pub line_error: Option<LineError>,
    pub level: ScriptLogLevel,
}

impl ScriptProgram {
    /// Loads a script: checks its syntax and runs its top level.
    pub fn load(
        file: &str,
        source: &str,
        kinds: &Kinds,
        interpreter: Interpreter,
    ) -> Result<ScriptProgram, ScriptFailure> {
        let error_in_file = |reason: String| ScriptFailure {
            message: format!("{file}: {reason}"),
            line_error: None,
            level: ScriptLogLevel::Mistake,
        };
        if source.len() > MAX_BYTES {
            return Err(error_in_file(format!("a script may hold {} KiB", MAX_BYTES >> 10)));
        }
        let mut program = ScriptProgram {
            file: file.into(),
            reconciles: Text::default(),
            owns: Vec::new(),
            watches: Vec::new(),
            uses_expectations: calls_expectations_met(source),
            is_namespaced: true,
            source: source.into(),
            interpreter,
        };
        let result = program.interpret(Value::Null, Box::new(|_| String::new()));
        for declaration in result?["declared"].items() {
            let [function, kind_name] = declaration.items() else { continue };
            let kind = resolve_kind(kinds, kind_name).map_err(error_in_file)?;
            match function.str() {
                _ if kind.name == EVENT => {
                    return Err(error_in_file("watching Events is not simulated".into()));
                }
                "owns" => program.owns.push(kind.name.clone()),
                "watches" => program.watches.push(kind.name.clone()),
                _ if program.reconciles.is_empty() => {
                    program.reconciles = kind.name.clone();
                    program.is_namespaced = kind.namespaced;
                }
                _ => return Err(error_in_file("a controller reconciles only one kind".into())),
            }
        }
        if program.reconciles.is_empty() {
            let advice =
                "begin with the kind that it looks after, as in `reconciles(\"ReplicaSet\");`";
            return Err(error_in_file(advice.into()));
        }
        Ok(program)
    }

    /// Every kind that the script's cache holds.
    pub fn kinds(&self) -> impl Iterator<Item = &Text> {
        [&self.reconciles].into_iter().chain(&self.owns).chain(&self.watches)
    }

    /// The key of the object's controller, if that is of the reconciled kind.
    pub fn owner_of(&self, object: &Object) -> Option<Key> {
        // A custom kind's unique name may end in its group, which an owner reference omits.
        let manifest_name = self.reconciles.split('.').next()?;
        let owner = object.controller().filter(|owner| owner.kind() == manifest_name)?;
        let namespace = if self.is_namespaced { object.namespace() } else { "" };
        Some(Key::new(&self.reconciles, namespace, owner.name()))
    }

    pub(super) fn run(&self, request: Value, host: Host) -> Result<(), ScriptFailure> {
        self.interpret(request, host).map(drop)
    }

    fn interpret(&self, request: Value, host: Host) -> Result<Value, ScriptFailure> {
        let job = json::compact(&map! { "source" => &self.source, "request" => request });
        let result = json::parse(&(self.interpreter)(&job, host)).unwrap_or_else(
            |_| map! { "error" => "the interpreter broke down", "isMistake" => true },
        );
        let Some(error) = result["error"].as_str() else { return Ok(result) };
        let message = format!("{}: {}", self.location(&result["line"]), truncated(error));
        let level = match result["reason"].str() {
            _ if result["isMistake"].is_true() => ScriptLogLevel::Mistake,
            "Conflict" => ScriptLogLevel::Conflict,
            _ => ScriptLogLevel::Error,
        };
        let line = result["line"].as_int().and_then(|line| line.try_into().ok());
        let line_error = line.map(|line| LineError { line, reason: truncated(error) });
        Err(ScriptFailure { message, line_error, level })
    }

    /// Formats a source location: `count.rhai, line 7`.
    pub(super) fn location(&self, line: &Value) -> String {
        line.as_int().map_or(self.file.to_string(), |line| format!("{}, line {line}", self.file))
    }
}

/// Whether the script names `expectations_met` outside a line comment. A `//` after a quote may be
/// inside a string, so such a line is searched whole.
fn calls_expectations_met(source: &str) -> bool {
    source.lines().any(|line| {
        let code = line.split("//").next().filter(|code| !code.contains(['"', '`']));
        code.unwrap_or(line).contains("expectations_met")
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_comment_does_not_turn_expectations_on() {
        assert!(!calls_expectations_met(
            "// Try expectations_met().\nreturn; // expectations_met()"
        ));
        assert!(calls_expectations_met("if expectations_met() { // Wait."));
        assert!(calls_expectations_met("if url == \"http://web\" && expectations_met() {"));
    }
}
