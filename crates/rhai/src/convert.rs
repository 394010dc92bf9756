//! Converts between JSON and Rhai values.

use rhai::Dynamic;
use setpoint_api::{Text, Value};

use crate::RhaiResult;
use crate::mistake::mistake;

pub const MAX_DEPTH: u32 = 64;

/// A floating-point number. Scripts compute only with integers, so it passes through them
/// unchanged.
#[derive(Clone)]
pub struct Fraction(f64);

pub fn to_script(value: &Value) -> Dynamic {
    match value {
        Value::Null => Dynamic::UNIT,
        Value::Bool(flag) => (*flag).into(),
        Value::Int(number) => (*number).into(),
        Value::Float(number) => Dynamic::from(Fraction(*number)),
        Value::Text(text) => text.as_str().into(),
        Value::List(items) => Dynamic::from_array(items.iter().map(to_script).collect()),
        Value::Map(_) => {
            let entries = value.entries();
            Dynamic::from_map(
                entries.map(|(key, entry)| (key.as_str().into(), to_script(entry))).collect(),
            )
        }
    }
}

pub fn to_json(value: &Dynamic) -> RhaiResult<Value> {
    to_json_within_depth(value, MAX_DEPTH)
}

fn to_json_within_depth(value: &Dynamic, depth: u32) -> RhaiResult<Value> {
    let depth = depth.checked_sub(1).ok_or_else(|| mistake("a value is nested too deeply"))?;
    if let Ok(entries) = value.as_map_ref() {
        let entries = entries.iter();
        return entries
            .map(|(key, entry)| Ok((Text::from(key.as_str()), to_json_within_depth(entry, depth)?)))
            .collect();
    }
    if let Ok(items) = value.as_array_ref() {
        return items.iter().map(|item| to_json_within_depth(item, depth)).collect();
    }
    let text = || Some(Value::Text(value.as_immutable_string_ref().ok()?.as_str().into()));
    text()
        .or_else(|| value.as_int().ok().map(Value::Int))
        .or_else(|| value.as_bool().ok().map(Value::Bool))
        .or_else(|| value.as_unit().ok().map(|()| Value::Null))
        .or_else(|| value.as_char().ok().map(|letter| letter.to_string().into()))
        .or_else(|| value.read_lock::<Fraction>().map(|number| Value::Float(number.0)))
        .ok_or_else(|| mistake("only maps, arrays, strings, numbers and booleans can be sent"))
}
