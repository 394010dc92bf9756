//! Formats values as Go's error messages show them.

use std::fmt::Write;

use super::{compact, scientific, short_escape};
use crate::{Text, Value};

/// Quotes text like Go's `%q`, which Kubernetes' messages use for what the user wrote.
pub fn quote(text: &str) -> String {
    let mut out = String::from('"');
    for ch in text.chars() {
        match (ch, short_escape(ch)) {
            (_, Some(escape)) => out.push_str(escape),
            ('\x07', _) => out.push_str("\\a"),
            ('\x0b', _) => out.push_str("\\v"),
            ('\0'..' ' | '\x7f', _) => _ = write!(out, "\\x{:02x}", u32::from(ch)),
            ('\u{80}'..='\u{a0}' | '\u{ad}' | '\u{feff}' | '\u{3000}', _)
            | ('\u{2000}'..='\u{200f}' | '\u{2028}'..='\u{202f}' | '\u{205f}'..='\u{206f}', _) => {
                _ = write!(out, "\\u{:04x}", u32::from(ch));
            }
            _ => out.push(ch),
        }
    }
    out + "\""
}

/// Formats a value like Go's `%v`: `map[name:web ports:[80 443]]`.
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

/// Returns the name that Go's `json: cannot unmarshal …` gives to a value's type.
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
