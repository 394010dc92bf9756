//! Values as Go's messages show them.

use std::fmt::Write;

use super::{compact, scientific, short_escape};
use crate::{Text, Value};

/// Go's `%q`, in which Kubernetes' messages quote what the user wrote.
pub fn quote(text: &str) -> String {
    let mut out = String::from('"');
    for letter in text.chars() {
        match (letter, short_escape(letter)) {
            (_, Some(escape)) => out.push_str(escape),
            ('\x07', _) => out.push_str("\\a"),
            ('\x0b', _) => out.push_str("\\v"),
            ('\0'..' ' | '\x7f', _) => _ = write!(out, "\\x{:02x}", u32::from(letter)),
            ('\u{80}'..='\u{a0}' | '\u{ad}' | '\u{feff}' | '\u{3000}', _)
            | ('\u{2000}'..='\u{200f}' | '\u{2028}'..='\u{202f}' | '\u{205f}'..='\u{206f}', _) => {
                _ = write!(out, "\\u{:04x}", u32::from(letter));
            }
            _ => out.push(letter),
        }
    }
    out + "\""
}

/// Go's `%v`, in which some messages show a value: `map[name:web ports:[80 443]]`.
pub fn go_style(value: &Value) -> String {
    let entry = |(key, value): (&Text, &Value)| format!("{key}:{}", go_style(value));
    match value {
        Value::Null => "<nil>".into(),
        Value::Text(text) => text.to_string(),
        Value::Float(number) if !(1e-4..1e21).contains(&number.abs()) => scientific(*number, 2),
        Value::List(items) => format!("[{}]", Vec::from_iter(items.iter().map(go_style)).join(" ")),
        Value::Map(_) => {
            format!("map[{}]", Vec::from_iter(value.entries().map(entry)).join(" "))
        }
        _ => compact(value),
    }
}

/// What `json: cannot unmarshal …` calls a value.
pub fn type_name(value: &Value) -> &'static str {
    match value {
        Value::Null => "null",
        Value::Bool(_) => "bool",
        Value::Int(_) | Value::Float(_) => "number",
        Value::Text(_) => "string",
        Value::List(_) => "array",
        Value::Map(_) => "object",
    }
}
