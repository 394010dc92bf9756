//! What the verbs that make an object from flags have in common: `create`, `run`, `expose` and
//! `autoscale`.

use setpoint_api::{Object, Patch, Reply, Request, Text, Value, json, map, patch};

use crate::call::{Call, DRY_RUN, VALIDATE};
use crate::error::{Result, bail};
use crate::flags::{CommandLine, Flag};
use crate::manifests::with_last_applied;
use crate::print::{OUTPUT, Printer};

pub const SAVE_CONFIG: Flag =
    Flag::switch("save-config", "Keep the manifest in an annotation, for a later apply");
pub const OVERRIDES: Flag = Flag::text("overrides", "A JSON merge patch for the new object");

pub const COMMON_FLAGS: &[Flag] = &[SAVE_CONFIG, VALIDATE, DRY_RUN, OUTPUT];

/// The start of a generated object. It names its namespace only if `-n` does.
pub fn blank(call: &Call, kind: &str, name: &str) -> Result<Value> {
    let (kind, line) = (call.kind(kind)?, call.line());
    let namespace = line.text("namespace").filter(|_| kind.namespaced);
    let metadata = map! { "name" => name }.with("namespace", namespace);
    Ok(map! { "apiVersion" => kind.api_version(), "kind" => &kind.name, "metadata" => metadata })
}

/// Creates the object, in the command's namespace if it names none.
pub fn send(call: &mut Call, mut value: Value) -> Reply {
    if call.line().is_on("save-config") {
        value = with_last_applied(value);
    }
    let forecast = Object::new(value.clone());
    let is_namespaced = call.kind(forecast.kind()).is_ok_and(|kind| kind.namespaced);
    if is_namespaced && forecast.namespace().is_empty() {
        value["metadata"]["namespace"] = call.namespace().into();
    }
    call.write(Request::Create(value), forecast)
}

/// The object with `--overrides` merged in.
pub fn overridden(call: &Call, value: Value) -> Result<Value> {
    let line = call.line();
    let Some(text) = line.text("overrides") else { return Ok(value) };
    let Ok(overrides @ Value::Map(_)) = json::parse(text) else { bail!("Invalid JSON Patch") };
    let schema = call.kind(value["kind"].str())?.schema();
    Ok(patch::apply(&value, &Patch::Merge(overrides), schema)?)
}

/// `a=1,b=2` as a map.
pub fn parse_labels(text: &str) -> Result<Value> {
    let pair = |part: &str| match part.split_once('=') {
        Some(("", _)) => bail!("unexpected empty label key"),
        Some((key, value)) if !value.contains('=') => Ok((key.into(), value.into())),
        _ => bail!("unexpected label spec: {part}"),
    };
    text.split(',').map(pair).collect::<Result<Vec<(Text, Value)>>>().map(Value::from_iter)
}

/// As Go's `Atoi`. The server checks the range.
pub fn parse_port(text: &str) -> Result<i32> {
    text.parse().map_err(|_| format!("strconv.Atoi: parsing {text:?}: invalid syntax").into())
}

/// A list of the words, or `Null` for none.
pub fn texts(words: &[&str]) -> Value {
    (!words.is_empty()).then(|| Value::from_iter(words.iter().copied().map(Value::from))).into()
}

pub fn number_or_text(text: &str) -> Value {
    text.parse::<i32>().map_or_else(|_| text.into(), Value::from)
}

/// The generator's one NAME.
pub fn name(line: &CommandLine) -> Result<&str> {
    match (line.words.first(), line.dash_at.unwrap_or(line.words.len())) {
        (Some(name), 1) => Ok(name),
        (_, count) => Err(line.usage_error(&format!("exactly one NAME is required, got {count}"))),
    }
}

/// Creates what a generator made. Most lead a refusal with words of their own, in `failure`.
pub fn finish(call: &mut Call, value: Value, failure: Option<&str>) -> Result {
    let mut printer = Printer::new(call)?;
    call.validate_fields()?;
    match (send(call, value), failure) {
        (Ok(object), _) => printer.print(call, &object, "created"),
        (Err(refusal), Some(failure)) => bail!("{failure} {refusal}"),
        (Err(refusal), None) => Err(refusal.into()),
    }
}
