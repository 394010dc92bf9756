//! A script that has been read, and the kinds that it declares.

use std::rc::Rc;

use setpoint_api::kinds::{EVENT, Kinds};
use setpoint_api::{Key, Object, Text, Value, json, map};

use super::Level;
use super::arguments::kind_called;
use super::log::shortened;

const MOST_BYTES: usize = 64 << 10;

/// Answers a script's questions about its cluster.
pub type Host = Box<dyn FnMut(&str) -> String>;

/// Takes a job and a host for its questions, and gives the result. `setpoint-rhai` has the forms.
pub type Interpreter = Rc<dyn Fn(&str, Host) -> String>;

pub struct Program {
    pub file: Text,
    pub reconciles: Text,
    /// A change to one of these wakes its owner.
    pub owns: Vec<Text>,
    /// A change to one of these wakes every object that is reconciled.
    pub watches: Vec<Text>,
    pub(super) keeps_expectations: bool,
    is_namespaced: bool,
    pub source: Text,
    interpreter: Interpreter,
}

pub(super) struct Failure {
    /// With the file and the line.
    pub message: String,
    pub level: Level,
}

impl Program {
    /// Checks its syntax and runs its top level.
    pub fn read(
        file: &str,
        source: &str,
        kinds: &Kinds,
        interpreter: Interpreter,
    ) -> Result<Program, String> {
        let at_fault = |reason: String| format!("{file}: {reason}");
        if source.len() > MOST_BYTES {
            return Err(at_fault(format!("a script may hold {} KiB", MOST_BYTES >> 10)));
        }
        let mut program = Program {
            file: file.into(),
            reconciles: Text::default(),
            owns: Vec::new(),
            watches: Vec::new(),
            keeps_expectations: source.contains("expectations_met"),
            is_namespaced: true,
            source: source.into(),
            interpreter,
        };
        let result = program.interpret(Value::Null, Box::new(|_| String::new()));
        for declaration in result.map_err(|failure| failure.message)?["declared"].items() {
            let [function, word] = declaration.items() else { continue };
            let kind = kind_called(kinds, word).map_err(at_fault)?;
            match function.str() {
                _ if kind.name == EVENT => {
                    return Err(at_fault("watching Events is not simulated".into()));
                }
                "owns" => program.owns.push(kind.name.clone()),
                "watches" => program.watches.push(kind.name.clone()),
                _ if program.reconciles.is_empty() => {
                    (program.reconciles, program.is_namespaced) =
                        (kind.name.clone(), kind.namespaced);
                }
                _ => return Err(at_fault("a controller reconciles only one kind".into())),
            }
        }
        if program.reconciles.is_empty() {
            let advice =
                "begin with the kind that it looks after, as in `reconciles(\"ReplicaSet\");`";
            return Err(at_fault(advice.into()));
        }
        Ok(program)
    }

    /// All that its cache holds.
    pub fn kinds(&self) -> impl Iterator<Item = &Text> {
        [&self.reconciles].into_iter().chain(&self.owns).chain(&self.watches)
    }

    /// The object's controller, if that is of the kind that is reconciled.
    pub fn owner_of(&self, object: &Object) -> Option<Key> {
        let owner = object.controller().filter(|owner| owner.kind() == self.reconciles)?;
        let namespace = if self.is_namespaced { object.namespace() } else { "" };
        Some(Key::new(owner.kind(), namespace, owner.name()))
    }

    pub(super) fn run(&self, request: Value, host: Host) -> Result<(), Failure> {
        self.interpret(request, host).map(drop)
    }

    fn interpret(&self, request: Value, host: Host) -> Result<Value, Failure> {
        let job = json::compact(&map! { "source" => &self.source, "request" => request });
        let result = json::parse(&(self.interpreter)(&job, host)).unwrap_or_else(
            |_| map! { "error" => "the interpreter broke down", "isMistake" => true },
        );
        let Some(error) = result["error"].as_str() else { return Ok(result) };
        let message = format!("{}: {}", self.place(&result["line"]), shortened(error));
        let level = match result["reason"].str() {
            _ if result["isMistake"].is_true() => Level::Mistake,
            "Conflict" => Level::Conflict,
            _ => Level::Error,
        };
        Err(Failure { message, level })
    }

    /// `count.rhai, line 7`
    pub(super) fn place(&self, line: &Value) -> String {
        line.as_int().map_or(self.file.to_string(), |line| format!("{}, line {line}", self.file))
    }
}
