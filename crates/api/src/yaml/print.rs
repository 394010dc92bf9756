//! Prints YAML like `kubectl -o yaml`, with go-yaml's key order, quoting and folding of long lines.

use std::cmp::Ordering;

use super::scalar;
use crate::{Text, Value, json};

/// A line is folded at the first space beyond this column.
const FOLD_COLUMN: usize = 80;
/// A longer key is written as `? key`.
const MAX_SIMPLE_KEY_LEN: usize = 128;
const SPACES: &str = "                ";

/// Formats a value as one document, with its final newline.
pub fn print(value: &Value) -> String {
    let mut printer = YamlPrinter::default();
    printer.node(value, 0);
    printer.start_line(0);
    printer.out
}

#[derive(Default)]
struct YamlPrinter {
    out: String,
    column: usize,
}

impl YamlPrinter {
    fn put(&mut self, ch: char) {
        self.out.push(ch);
        self.column = if ch == '\n' { 0 } else { self.column + 1 };
    }

    fn write(&mut self, text: &str) {
        self.out.push_str(text);
        for byte in text.bytes() {
            let starts_char = !(0x80..0xc0).contains(&byte);
            self.column = if byte == b'\n' { 0 } else { self.column + usize::from(starts_char) };
        }
    }

    /// Moves to column `indent`, on a new line if this one is already past it.
    fn start_line(&mut self, indent: usize) {
        if self.column > indent {
            self.put('\n');
        }
        while self.column < indent {
            let spaces = &SPACES[..SPACES.len().min(indent - self.column)];
            self.out.push_str(spaces);
            self.column += spaces.len();
        }
    }

    fn node(&mut self, value: &Value, indent: usize) {
        for item in value.items() {
            self.start_line(indent);
            self.write("- ");
            self.node(item, indent + 2);
        }
        for (key, value) in in_natural_order(value) {
            self.start_line(indent);
            self.entry(key, value, indent);
        }
        match value {
            Value::Text(text) => self.string(text, indent.max(2), true),
            Value::Float(number) if !(1e-4..1e6).contains(&number.abs()) => {
                self.write(&json::scientific(*number, 2));
            }
            _ if value.items().is_empty() && value.entries().is_empty() => {
                self.write(&json::compact(value));
            }
            _ => {}
        }
    }

    fn entry(&mut self, key: &str, value: &Value, indent: usize) {
        if key.len() > MAX_SIMPLE_KEY_LEN || key.contains('\n') {
            self.write("? ");
            self.string(key, indent + 2, true);
            self.start_line(indent);
            self.write(": ");
            return self.node(value, indent + 2);
        }
        self.string(key, indent, false);
        let is_block = !value.items().is_empty() || !value.entries().is_empty();
        self.write(if is_block { ":\n" } else { ": " });
        self.node(value, if value.items().is_empty() { indent + 2 } else { indent });
    }

    fn string(&mut self, text: &str, indent: usize, may_fold: bool) {
        if is_simple_word(text) {
            return self.write(text);
        }
        let quote = match QuoteStyle::of(text) {
            QuoteStyle::Literal => return self.literal(text, indent),
            QuoteStyle::Plain => "",
            QuoteStyle::SingleQuoted => "'",
            QuoteStyle::DoubleQuoted => "\"",
        };
        self.write(quote);
        for (index, ch) in text.char_indices() {
            match (ch, quote) {
                (' ', _) if may_fold && self.column > FOLD_COLUMN => {
                    self.fold(&text[..index], &text[index + 1..], indent, quote == "\"");
                }
                ('\'', "'") => self.write("''"),
                (_, "\"") => self.escaped(ch),
                _ => self.put(ch),
            }
        }
        self.write(quote);
    }

    /// Writes the space between `before` and `after`, as a line break if no spaces would be lost.
    fn fold(&mut self, before: &str, after: &str, indent: usize, can_escape: bool) {
        let is_inside = !before.is_empty() && !after.is_empty() && !before.ends_with(' ');
        if !is_inside || (after.starts_with(' ') && !can_escape) {
            return self.put(' ');
        }
        self.put('\n');
        self.start_line(indent);
        if after.starts_with(' ') {
            self.put('\\');
        }
    }

    fn escaped(&mut self, ch: char) {
        let code = u32::from(ch);
        let escape = match ch {
            '\0' => "\\0",
            '\x07' => "\\a",
            '\x0b' => "\\v",
            '\x1b' => "\\e",
            '\u{85}' => "\\N",
            '\u{2028}' => "\\L",
            '\u{2029}' => "\\P",
            _ => match json::short_escape(ch) {
                Some(escape) => escape,
                None if is_printable(ch) => return self.put(ch),
                None if code <= 0xff => &format!("\\x{code:02X}"),
                None if code <= 0xffff => &format!("\\u{code:04X}"),
                None => &format!("\\U{code:08X}"),
            },
        };
        self.write(escape);
    }

    fn literal(&mut self, text: &str, indent: usize) {
        self.write(if text.starts_with([' ', '\n']) { "|2" } else { "|" });
        self.write(match text.strip_suffix('\n') {
            None => "-\n",
            Some(rest) if rest.is_empty() || rest.ends_with('\n') => "+\n",
            Some(_) => "\n",
        });
        for line in text.split_terminator('\n') {
            if !line.is_empty() {
                self.start_line(indent);
            }
            self.write(line);
            self.put('\n');
        }
    }
}

enum QuoteStyle {
    Plain,
    SingleQuoted,
    DoubleQuoted,
    Literal,
}

impl QuoteStyle {
    fn of(text: &str) -> QuoteStyle {
        if !text.chars().all(is_printable) || scalar::is_ambiguous(text) {
            QuoteStyle::DoubleQuoted
        } else if text.contains('\n') {
            let has_trailing_space = text.ends_with(' ') || text.contains(" \n");
            if has_trailing_space { QuoteStyle::DoubleQuoted } else { QuoteStyle::Literal }
        } else if looks_like_syntax(text) {
            QuoteStyle::SingleQuoted
        } else {
            QuoteStyle::Plain
        }
    }
}

/// Whether `text` is a simple word, which needs neither quotes nor folding. This is a fast path for
/// most keys and values.
fn is_simple_word(text: &str) -> bool {
    let is_simple = |byte: &u8| byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'.' | b'/');
    matches!(text.as_bytes(), [first, rest @ ..] if first.is_ascii_alphabetic() && rest.iter().all(is_simple))
        && scalar::resolve(text).is_none()
}

fn looks_like_syntax(text: &str) -> bool {
    text.starts_with(|first| " #,[]{}&*!|>'\"%@`".contains(first))
        || ["- ", "? ", "---", "..."].iter().any(|marker| text.starts_with(marker))
        || matches!(text, "-" | "?")
        || text.ends_with([' ', ':'])
        || text.contains(": ")
        || text.contains(" #")
}

/// Whether go-yaml prints a character as it is. It escapes the rest, including tabs and emoji.
fn is_printable(ch: char) -> bool {
    matches!(ch, '\n' | ' '..='~' | '\u{a0}'..='\u{fffd}')
        && !matches!(ch, '\u{2028}' | '\u{2029}' | '\u{feff}')
}

/// Sorts a map's entries by insertion, because `natural_order` is not transitive and `sort_by` may
/// then panic.
fn in_natural_order(map: &Value) -> Vec<(&Text, &Value)> {
    let mut sorted: Vec<(&Text, &Value)> = Vec::new();
    for entry in map.entries() {
        let is_before = |other: &(&Text, _)| natural_order(other.0, entry.0).is_lt();
        let index = sorted.partition_point(is_before);
        sorted.insert(index, entry);
    }
    sorted
}

/// Compares keys as go-yaml does. At the first difference, letters sort after everything else, and
/// runs of digits compare as numbers.
fn natural_order(left: &str, right: &str) -> Ordering {
    let mut pairs = left.char_indices().zip(right.chars());
    let Some(((index, a), b)) = pairs.find(|((_, a), b)| a != b) else { return left.cmp(right) };
    let continues_number =
        left[..index].trim_end_matches('0').ends_with(|c: char| c.is_ascii_digit());
    let rank = |text: &str, ch: char| {
        let digits = text[index..].chars().map_while(|digit| digit.to_digit(10));
        let number = digits.fold((u64::from(continues_number), 0), |(number, length), digit| {
            (number.saturating_mul(10).saturating_add(digit.into()), length + 1)
        });
        (ch.is_ascii_alphabetic() || ch >= 'À', number, ch)
    };
    rank(left, a).cmp(&rank(right, b))
}
