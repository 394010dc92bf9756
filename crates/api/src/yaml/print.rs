//! `kubectl -o yaml`: go-yaml's key order, choice of quotes and folding of long lines.

use std::cmp::Ordering;

use super::scalar;
use crate::{Text, Value, json};

/// A line is folded at the first space beyond this column.
const WIDTH: usize = 80;
/// A longer key is written as `? key`.
const LONGEST_SIMPLE_KEY: usize = 128;
const SPACES: &str = "                ";

/// One document, with its final newline.
pub fn print(value: &Value) -> String {
    let mut printer = Printer::default();
    printer.node(value, 0);
    printer.start_line(0);
    printer.out
}

#[derive(Default)]
struct Printer {
    out: String,
    column: usize,
}

impl Printer {
    fn put(&mut self, letter: char) {
        self.out.push(letter);
        self.column = if letter == '\n' { 0 } else { self.column + 1 };
    }

    fn write(&mut self, text: &str) {
        self.out.push_str(text);
        for byte in text.bytes() {
            let starts_letter = !(0x80..0xc0).contains(&byte);
            self.column = if byte == b'\n' { 0 } else { self.column + usize::from(starts_letter) };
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
        if key.len() > LONGEST_SIMPLE_KEY || key.contains('\n') {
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
        let quote = match Style::of(text) {
            Style::Literal => return self.literal(text, indent),
            Style::Plain => "",
            Style::SingleQuoted => "'",
            Style::DoubleQuoted => "\"",
        };
        self.write(quote);
        for (at, letter) in text.char_indices() {
            match (letter, quote) {
                (' ', _) if may_fold && self.column > WIDTH => {
                    self.fold(&text[..at], &text[at + 1..], indent, quote == "\"");
                }
                ('\'', "'") => self.write("''"),
                (_, "\"") => self.escaped(letter),
                _ => self.put(letter),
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

    fn escaped(&mut self, letter: char) {
        let code = u32::from(letter);
        let escape = match letter {
            '\0' => "\\0",
            '\x07' => "\\a",
            '\x0b' => "\\v",
            '\x1b' => "\\e",
            '\u{85}' => "\\N",
            '\u{2028}' => "\\L",
            '\u{2029}' => "\\P",
            _ => match json::short_escape(letter) {
                Some(escape) => escape,
                None if is_printable(letter) => return self.put(letter),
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

enum Style {
    Plain,
    SingleQuoted,
    DoubleQuoted,
    Literal,
}

impl Style {
    fn of(text: &str) -> Style {
        if !text.chars().all(is_printable) || scalar::is_ambiguous(text) {
            Style::DoubleQuoted
        } else if text.contains('\n') {
            let has_trailing_space = text.ends_with(' ') || text.contains(" \n");
            if has_trailing_space { Style::DoubleQuoted } else { Style::Literal }
        } else if looks_like_syntax(text) {
            Style::SingleQuoted
        } else {
            Style::Plain
        }
    }
}

/// Most keys and values are. They need neither quotes nor folding, and are quick to tell.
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

/// go-yaml escapes the rest, tabs and emoji among them.
fn is_printable(letter: char) -> bool {
    matches!(letter, '\n' | ' '..='~' | '\u{a0}'..='\u{fffd}')
        && !matches!(letter, '\u{2028}' | '\u{2029}' | '\u{feff}')
}

/// By insertion, since `natural_order` is not transitive and `sort_by` may then panic.
fn in_natural_order(map: &Value) -> Vec<(&Text, &Value)> {
    let mut sorted: Vec<(&Text, &Value)> = Vec::new();
    for entry in map.entries() {
        let is_before = |other: &(&Text, _)| natural_order(other.0, entry.0).is_lt();
        let at = sorted.partition_point(is_before);
        sorted.insert(at, entry);
    }
    sorted
}

/// At the first difference, letters come after all else and runs of digits compare as numbers.
fn natural_order(left: &str, right: &str) -> Ordering {
    let mut pairs = left.char_indices().zip(right.chars());
    let Some(((at, a), b)) = pairs.find(|((_, a), b)| a != b) else { return left.cmp(right) };
    let continues_number = left[..at].trim_end_matches('0').ends_with(|c: char| c.is_ascii_digit());
    let rank = |text: &str, letter: char| {
        let digits = text[at..].chars().map_while(|digit| digit.to_digit(10));
        let number = digits.fold((u64::from(continues_number), 0), |(number, length), digit| {
            (number.saturating_mul(10).saturating_add(digit.into()), length + 1)
        });
        (letter.is_ascii_alphabetic() || letter >= 'À', number, letter)
    };
    rank(left, a).cmp(&rank(right, b))
}
