//! JSON, read with the complaints of Go's `encoding/json` and written in its style.

use std::fmt::Write;

use crate::{Text, Value};

/// How deep a document may nest. Whatever walks a value recurses, and the page's stack is small.
pub const MAX_DEPTH: usize = 100;

/// How many members a list or map may have. Patching and validation compare them in pairs.
const MAX_MEMBERS: usize = 10_000;

const UNEXPECTED_END: &str = "unexpected end of JSON input";

/// Reads one value, with nothing but white space around it.
pub fn parse(text: &str) -> Result<Value, String> {
    let mut reader = Reader { text, at: 0 };
    let value = reader.value(0)?;
    match reader.skip_space() {
        None => Ok(value),
        Some(_) => Err(reader.unexpected("after top-level value")),
    }
}

/// A place in a stream of JSON values. After an error, `at` is the offending byte.
pub(crate) struct Reader<'a> {
    pub text: &'a str,
    pub at: usize,
}

impl Reader<'_> {
    fn peek(&self) -> Option<u8> {
        self.text.as_bytes().get(self.at).copied()
    }

    fn eat(&mut self, byte: u8) -> bool {
        let found = self.peek() == Some(byte);
        self.at += usize::from(found);
        found
    }

    /// Moves to the next byte that means something, and gives it.
    pub fn skip_space(&mut self) -> Option<u8> {
        while matches!(self.peek(), Some(b' ' | b'\t' | b'\r' | b'\n')) {
            self.at += 1;
        }
        self.peek()
    }

    fn expect(&mut self, byte: u8, context: &str) -> Result<(), String> {
        self.skip_space();
        if self.eat(byte) { Ok(()) } else { Err(self.unexpected(context)) }
    }

    fn unexpected(&self, context: &str) -> String {
        let shown = match self.peek().map(char::from) {
            None => return UNEXPECTED_END.into(),
            Some('\'') => "\\'".into(),
            Some('"') => "\"".into(),
            Some(other) => quote(other.encode_utf8(&mut [0; 4])).replace('"', ""),
        };
        format!("invalid character '{shown}' {context}")
    }

    pub fn value(&mut self, depth: usize) -> Result<Value, String> {
        match self.skip_space() {
            Some(b'{' | b'[') if depth >= MAX_DEPTH => Err(self.unexpected("exceeded max depth")),
            Some(b'{') => self.object(depth + 1),
            Some(b'[') => self.array(depth + 1),
            Some(b'"') => self.string().map(Value::Text),
            Some(b't') => self.literal("true", true.into()),
            Some(b'f') => self.literal("false", false.into()),
            Some(b'n') => self.literal("null", Value::Null),
            Some(b'-' | b'0'..=b'9') => self.number(),
            _ => Err(self.unexpected("looking for beginning of value")),
        }
    }

    /// Reads from an opening bracket to `close`, calling `member` between the commas.
    fn members(
        &mut self,
        close: u8,
        context: &str,
        member: &mut dyn FnMut(&mut Self) -> Result<(), String>,
    ) -> Result<(), String> {
        self.at += 1;
        if self.skip_space() != Some(close) {
            member(self)?;
            let mut count = 1;
            while self.skip_space() == Some(b',') {
                count += 1;
                check_members(count)?;
                self.at += 1;
                member(self)?;
            }
        }
        self.expect(close, context)
    }

    fn object(&mut self, depth: usize) -> Result<Value, String> {
        let mut entries = Vec::new();
        self.members(b'}', "after object key:value pair", &mut |reader| {
            if reader.skip_space() != Some(b'"') {
                return Err(reader.unexpected("looking for beginning of object key string"));
            }
            let key = reader.string()?;
            reader.expect(b':', "after object key")?;
            entries.push((key, reader.value(depth)?));
            Ok(())
        })?;
        Ok(entries.into_iter().collect())
    }

    fn array(&mut self, depth: usize) -> Result<Value, String> {
        let mut items = Vec::new();
        self.members(b']', "after array element", &mut |reader| {
            items.push(reader.value(depth)?);
            Ok(())
        })?;
        Ok(items.into())
    }

    fn literal(&mut self, word: &str, value: Value) -> Result<Value, String> {
        match word.bytes().find(|letter| !self.eat(*letter)).map(char::from) {
            Some(due) => Err(self.unexpected(&format!("in literal {word} (expecting '{due}')"))),
            None => Ok(value),
        }
    }

    fn digits(&mut self, context: &str) -> Result<(), String> {
        let start = self.at;
        while self.peek().is_some_and(|byte| byte.is_ascii_digit()) {
            self.at += 1;
        }
        if self.at > start { Ok(()) } else { Err(self.unexpected(context)) }
    }

    fn number(&mut self) -> Result<Value, String> {
        let start = self.at;
        self.eat(b'-');
        if !self.eat(b'0') {
            self.digits("in numeric literal")?;
        }
        if self.eat(b'.') {
            self.digits("after decimal point in numeric literal")?;
        }
        if self.eat(b'e') || self.eat(b'E') {
            let _signed = self.eat(b'+') || self.eat(b'-');
            self.digits("in exponent of numeric literal")?;
        }
        let text = &self.text[start..self.at];
        text.parse().map(Value::Int).ok().or_else(|| number(text.parse().ok()?)).ok_or_else(|| {
            format!("json: cannot unmarshal number {text} into Go value of type float64")
        })
    }

    fn string(&mut self) -> Result<Text, String> {
        self.at += 1;
        // UTF-16, because `\u` escapes are, and a surrogate pair takes two of them.
        let mut units = Vec::new();
        loop {
            match self.text[self.at..].chars().next() {
                Some('"') => break,
                Some('\\') => units.push(self.escape()?),
                Some(letter @ ' '..) => {
                    units.extend_from_slice(letter.encode_utf16(&mut [0; 2]));
                    self.at += letter.len_utf8();
                }
                _ => return Err(self.unexpected("in string literal")),
            }
        }
        self.at += 1;
        Ok(String::from_utf16_lossy(&units).into())
    }

    fn escape(&mut self) -> Result<u16, String> {
        self.at += 1;
        if self.eat(b'u') {
            return (0..4).try_fold(0, |unit, _| {
                let digit = self.peek().and_then(|byte| char::from(byte).to_digit(16));
                let digit =
                    digit.ok_or_else(|| self.unexpected("in \\u hexadecimal character escape"))?;
                self.at += 1;
                Ok(unit << 4 | digit as u16)
            });
        }
        let byte = match self.peek() {
            Some(byte @ (b'"' | b'\\' | b'/')) => byte,
            Some(b'b') => 0x08,
            Some(b'f') => 0x0c,
            Some(b'n') => b'\n',
            Some(b'r') => b'\r',
            Some(b't') => b'\t',
            _ => return Err(self.unexpected("in string escape code")),
        };
        self.at += 1;
        Ok(byte.into())
    }
}

pub(crate) fn check_members(count: usize) -> Result<(), String> {
    if count <= MAX_MEMBERS {
        return Ok(());
    }
    Err(format!("a list or map of more than {MAX_MEMBERS} members is not simulated"))
}

/// A float as it comes out of a trip through JSON: an integer if whole, nothing if not finite.
pub(crate) fn number(float: f64) -> Option<Value> {
    let is_whole = (float as i64) as f64 == float && float.abs() < i64::MAX as f64;
    let value = if is_whole { Value::Int(float as i64) } else { Value::Float(float) };
    float.is_finite().then_some(value)
}

/// On one line, without spaces.
pub fn compact(value: &Value) -> String {
    let mut out = String::new();
    write_value(&mut out, value, None);
    out
}

/// As `kubectl -o json` prints it, less the final newline.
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
    for letter in text.chars() {
        match (letter, short_escape(letter)) {
            (_, Some(escape)) => out.push_str(escape),
            // Go escapes what would be unsafe inside an HTML script.
            ('\0'..' ' | '<' | '>' | '&' | '\u{2028}' | '\u{2029}', _) => {
                _ = write!(out, "\\u{:04x}", u32::from(letter));
            }
            _ => out.push(letter),
        }
    }
    out.push('"');
}

pub(crate) fn short_escape(letter: char) -> Option<&'static str> {
    Some(match letter {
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
    let entry = |(key, value): &(Text, Value)| format!("{key}:{}", go_style(value));
    match value {
        Value::Null => "<nil>".into(),
        Value::Text(text) => text.to_string(),
        Value::Float(number) if !(1e-4..1e21).contains(&number.abs()) => scientific(*number, 2),
        Value::List(items) => format!("[{}]", Vec::from_iter(items.iter().map(go_style)).join(" ")),
        Value::Map(_) => {
            format!("map[{}]", Vec::from_iter(value.entries().iter().map(entry)).join(" "))
        }
        _ => compact(value),
    }
}

/// `1.5e+21`, with the exponent padded to `width` digits.
pub(crate) fn scientific(number: f64, width: usize) -> String {
    let text = format!("{number:e}");
    let (mantissa, exponent) = text.split_once('e').unwrap_or((&text, "0"));
    let sign = if exponent.starts_with('-') { '-' } else { '+' };
    format!("{mantissa}e{sign}{:0>width$}", exponent.trim_start_matches('-'))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{list, map};

    #[test]
    fn compact_json_survives_a_round_trip() {
        let text = r#"{"a":[1,-2.5,1e+21,1e-7,true,null,{},[]],"b":"é\n\"\\\u003c\u0001,"}"#;
        assert_eq!(compact(&parse(text).unwrap()), text);
    }

    #[test]
    fn pretty_json_indents_by_four_and_keeps_empty_collections_short() {
        let printed = pretty(&map! { "a" => list![1], "b" => map! {} });
        assert_eq!(printed, "{\n    \"a\": [\n        1\n    ],\n    \"b\": {}\n}");
    }

    #[test]
    fn surrogates_pair_up_or_are_replaced() {
        assert_eq!(parse(r#""\ud83d\ude00 \ud83d""#).unwrap(), "😀 \u{fffd}");
    }

    #[test]
    fn mistakes_get_gos_words() {
        for (text, message) in [
            ("", UNEXPECTED_END),
            (r#"{"a":"b"#, UNEXPECTED_END),
            ("{a:1}", "invalid character 'a' looking for beginning of object key string"),
            ("{'a':1}", r"invalid character '\'' looking for beginning of object key string"),
            (r#"{"a" 1}"#, "invalid character '1' after object key"),
            (r#"{"a":1 "b"}"#, "invalid character '\"' after object key:value pair"),
            ("[1,]", "invalid character ']' looking for beginning of value"),
            ("nope", "invalid character 'o' in literal null (expecting 'u')"),
            ("\"a\nb\"", r"invalid character '\n' in string literal"),
            ("“a”", "invalid character 'â' looking for beginning of value"),
            ("01", "invalid character '1' after top-level value"),
            ("1e999", "json: cannot unmarshal number 1e999 into Go value of type float64"),
        ] {
            assert_eq!(parse(text).unwrap_err(), message);
        }
    }

    #[test]
    fn deep_nesting_is_refused() {
        assert!(parse(&"[".repeat(100_000)).unwrap_err().ends_with("exceeded max depth"));
    }

    #[test]
    fn quoting_shows_what_is_invisible() {
        assert_eq!(quote("é's\u{a0}\x1b\n"), r#""é's\u00a0\x1b\n""#);
    }
}
