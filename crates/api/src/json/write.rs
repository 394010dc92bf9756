//! Writes JSON in the style of Go's `encoding/json`.

use std::fmt::Write;

use crate::Value;

/// Formats a value on one line, without spaces.
pub fn compact(value: &Value) -> String {
    let mut out = String::new();
    write_value(&mut out, value, None);
    out
}

/// Formats a value as `kubectl -o json` does, without the final newline.
pub fn pretty(value: &Value) -> String {
    let mut out = String::new();
    write_value(&mut out, value, Some(0));
    out
}

/// `level` is the indentation, or `None` for one line.
fn write_value(out: &mut String, value: &Value, level: Option<usize>) {
    let inner = level.map(|level| level + 1);
    match value {
        Value::Null => out.push_str("null"),
        Value::Bool(flag) => _ = write!(out, "{flag}"),
        Value::Int(number) => _ = write!(out, "{number}"),
        Value::Float(number) if (1e-6..1e21).contains(&number.abs()) => _ = write!(out, "{number}"),
        Value::Float(number) => out.push_str(&scientific(*number, 1)),
        Value::Text(text) => write_string(out, text),
        Value::List(items) => {
            out.push('[');
            for item in items.iter() {
                break_line(out, inner);
                write_value(out, item, inner);
                out.push(',');
            }
            close(out, ']', level);
        }
        Value::Map(_) => {
            out.push('{');
            for (key, item) in value.entries() {
                break_line(out, inner);
                write_string(out, key);
                out.push_str(if level.is_some() { ": " } else { ":" });
                write_value(out, item, inner);
                out.push(',');
            }
            close(out, '}', level);
        }
    }
}

fn break_line(out: &mut String, level: Option<usize>) {
    if let Some(level) = level {
        out.push('\n');
        out.push_str(&"    ".repeat(level));
    }
}

fn close(out: &mut String, bracket: char, level: Option<usize>) {
    if out.ends_with(',') {
        out.pop();
        break_line(out, level);
    }
    out.push(bracket);
}

fn write_string(out: &mut String, text: &str) {
    out.push('"');
    for ch in text.chars() {
        match (ch, short_escape(ch)) {
            (_, Some(escape)) => out.push_str(escape),
            // Go escapes what would be unsafe inside an HTML script.
            ('\0'..' ' | '<' | '>' | '&' | '\u{2028}' | '\u{2029}', _) => {
                _ = write!(out, "\\u{:04x}", u32::from(ch));
            }
            _ => out.push(ch),
        }
    }
    out.push('"');
}

pub(crate) fn short_escape(ch: char) -> Option<&'static str> {
    Some(match ch {
        '"' => "\\\"",
        '\\' => "\\\\",
        '\n' => "\\n",
        '\r' => "\\r",
        '\t' => "\\t",
        '\x08' => "\\b",
        '\x0c' => "\\f",
        _ => return None,
    })
}

/// Formats a number like `1.5e+21`, with the exponent padded to `width` digits.
pub(crate) fn scientific(number: f64, width: usize) -> String {
    let text = format!("{number:e}");
    let (mantissa, exponent) = text.split_once('e').unwrap_or((&text, "0"));
    let sign = if exponent.starts_with('-') { '-' } else { '+' };
    format!("{mantissa}e{sign}{:0>width$}", exponent.trim_start_matches('-'))
}
