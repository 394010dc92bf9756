//! Parses JSON, with the error messages of Go's `encoding/json`.

use super::{MAX_DEPTH, check_members, number, quote};
use crate::{Text, Value};

pub(super) const UNEXPECTED_END: &str = "unexpected end of JSON input";

/// Reads one value, with nothing but white space around it.
pub fn parse(text: &str) -> Result<Value, String> {
    read_whole(JsonReader::new(text))
}

/// Like [`parse`], but with no limit on the length of lists and maps. Use it only for text that
/// never becomes an API object.
pub fn parse_unlimited(text: &str) -> Result<Value, String> {
    read_whole(JsonReader { limits_members: false, ..JsonReader::new(text) })
}

fn read_whole(mut reader: JsonReader) -> Result<Value, String> {
    let value = reader.value(0)?;
    match reader.skip_space() {
        None => Ok(value),
        Some(_) => Err(reader.unexpected("after top-level value")),
    }
}

/// A cursor in a stream of JSON values. After an error, `offset` is that of the offending byte.
pub(crate) struct JsonReader<'a> {
    pub text: &'a str,
    pub offset: usize,
    limits_members: bool,
}

impl<'a> JsonReader<'a> {
    pub fn new(text: &'a str) -> JsonReader<'a> {
        JsonReader { text, offset: 0, limits_members: true }
    }

    fn peek(&self) -> Option<u8> {
        self.text.as_bytes().get(self.offset).copied()
    }

    fn eat(&mut self, byte: u8) -> bool {
        let found = self.peek() == Some(byte);
        self.offset += usize::from(found);
        found
    }

    /// Skips white space, and returns the next byte without consuming it.
    pub fn skip_space(&mut self) -> Option<u8> {
        while matches!(self.peek(), Some(b' ' | b'\t' | b'\r' | b'\n')) {
            self.offset += 1;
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

    /// Reads from an opening bracket to `close`, calling `member` to read each member.
    fn members(
        &mut self,
        close: u8,
        context: &str,
        member: &mut dyn FnMut(&mut Self) -> Result<(), String>,
    ) -> Result<(), String> {
        self.offset += 1;
        if self.skip_space() != Some(close) {
            member(self)?;
            let mut count = 1;
            while self.skip_space() == Some(b',') {
                count += 1;
                if self.limits_members {
                    check_members(count)?;
                }
                self.offset += 1;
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
        match word.bytes().find(|byte| !self.eat(*byte)).map(char::from) {
            Some(expected) => {
                Err(self.unexpected(&format!("in literal {word} (expecting '{expected}')")))
            }
            None => Ok(value),
        }
    }

    fn digits(&mut self, context: &str) -> Result<(), String> {
        let start = self.offset;
        while self.peek().is_some_and(|byte| byte.is_ascii_digit()) {
            self.offset += 1;
        }
        if self.offset > start { Ok(()) } else { Err(self.unexpected(context)) }
    }

    fn number(&mut self) -> Result<Value, String> {
        let start = self.offset;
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
        let text = &self.text[start..self.offset];
        text.parse().map(Value::Int).ok().or_else(|| number(text.parse().ok()?)).ok_or_else(|| {
            format!("json: cannot unmarshal number {text} into Go value of type float64")
        })
    }

    fn string(&mut self) -> Result<Text, String> {
        self.offset += 1;
        // Collect UTF-16 units, because `\u` escapes are UTF-16 and a surrogate pair takes two.
        let mut units = Vec::new();
        loop {
            match self.text[self.offset..].chars().next() {
                Some('"') => break,
                Some('\\') => units.push(self.escape()?),
                Some(ch @ ' '..) => {
                    units.extend_from_slice(ch.encode_utf16(&mut [0; 2]));
                    self.offset += ch.len_utf8();
                }
                _ => return Err(self.unexpected("in string literal")),
            }
        }
        self.offset += 1;
        Ok(String::from_utf16_lossy(&units).into())
    }

    fn escape(&mut self) -> Result<u16, String> {
        self.offset += 1;
        if self.eat(b'u') {
            return (0..4).try_fold(0, |unit, _| {
                let digit = self.peek().and_then(|byte| char::from(byte).to_digit(16));
                let digit =
                    digit.ok_or_else(|| self.unexpected("in \\u hexadecimal character escape"))?;
                self.offset += 1;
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
        self.offset += 1;
        Ok(byte.into())
    }
}
