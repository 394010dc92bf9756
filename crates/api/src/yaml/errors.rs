//! Makes our YAML 1.2 parser accept what go-yaml accepts and report errors in go-yaml's words. It
//! also finds hints for common mistakes.

use saphyr_parser::ScanError;

use super::YamlErrorReason;

const NO_TOKEN: &str = "found character that cannot start any token";
const NO_PAIR_HERE: &str = "mapping values are not allowed in this context";
const NO_COLON: &str = "could not find expected ':'";
const NO_KEY: &str = "did not find expected key";
const NO_NODE: &str = "did not find expected node content";
const NO_NAME: &str = "did not find expected alphabetic or numeric character";
const NO_DASH: &str = "did not find expected '-' indicator";
const OPEN_LIST: &str = "did not find expected ',' or ']'";
const OPEN_MAP: &str = "did not find expected ',' or '}'";
const TAB_IN_PLAIN: &str = "found a tab character that violates indentation";
const TAB_IN_BLOCK: &str = "found a tab character where an indentation space is expected";
const UNFINISHED: &str = "found unexpected end of stream";

const NON_BREAKING_SPACE: &str =
    "There is a non-breaking space, as web pages leave behind. Retype it as a plain space.";
const CURLY_QUOTES: &str =
    "There are curly quotes, as word processors make. Retype them as straight quotes.";
const LONG_DASH: &str = "There is a long dash, as word processors make. Retype it as a hyphen.";
const INVISIBLE: &str =
    "There is an invisible character, as web pages leave behind. Retype the line.";

/// Returns the byte offset at which the parser stopped.
fn offset(text: &str, error: &ScanError) -> usize {
    let marker = error.marker();
    let lines = text.split_inclusive('\n').take(marker.line().saturating_sub(1));
    let start: usize = lines.map(str::len).sum();
    text[start..].char_indices().nth(marker.col()).map_or(text.len(), |(index, _)| start + index)
}

/// Adds white space that YAML 1.2 requires and go-yaml does not, and returns whether the error was
/// of that type. Inside brackets and quotes, indentation has no meaning, so the document stays the
/// same.
pub fn fix_whitespace(text: &mut String, error: &ScanError) -> bool {
    const INDENT: &str = "        ";
    let index = offset(text, error);
    match error.info() {
        "invalid indentation" | "invalid indentation in flow construct" => {
            text.insert_str(index, INDENT);
        }
        "invalid indentation in quoted scalar" => {
            let quoted = index..index + quoted_length(&text[index..]);
            let indented = text[quoted.clone()].replace('\n', &format!("\n{INDENT}"));
            text.replace_range(quoted, &indented);
        }
        "comments must be separated from other tokens by whitespace" => text.insert(index, ' '),
        _ => return false,
    }
    true
}

/// Returns the length of the quoted scalar at the start of `text`, up to its closing quote.
fn quoted_length(text: &str) -> usize {
    let bytes = text.as_bytes();
    let mut index = 1;
    while index < bytes.len() {
        match (bytes[0], &bytes[index..]) {
            (b'"', [b'\\', ..]) | (b'\'', [b'\'', b'\'', ..]) => index += 2,
            (quote, [byte, ..]) if *byte == quote => return index,
            _ => index += 1,
        }
    }
    text.len()
}

/// Returns go-yaml's message for an error, its reason, and the line on which the error really is.
pub fn to_go_yaml_error(text: &str, error: &ScanError) -> (String, YamlErrorReason, u32) {
    let (before, after) = text.split_at(offset(text, error));
    let info = error.info();
    let mut line = error.marker().line() as u32;
    let mentions = |words: &str| info.contains(words);
    let line_start = before.rsplit('\n').next().unwrap_or_default();
    let problem = if mentions("unknown anchor") {
        match anchor_name(after) {
            Some(name) => {
                return (
                    format!("yaml: unknown anchor '{name}' referenced"),
                    YamlErrorReason::ReservedCharacter,
                    line,
                );
            }
            None => NO_NAME,
        }
    } else if mentions("plain scalar, found a tab") || mentions("cannot start with a tab") {
        let has_tab = |next: &str| next.trim_start_matches(' ').starts_with('\t');
        line += after.lines().position(has_tab).unwrap_or(0) as u32;
        if mentions("plain") { TAB_IN_PLAIN } else { TAB_IN_BLOCK }
    } else if mentions("tab") || mentions("unexpected character") {
        NO_TOKEN
    } else if line_start.contains('\t') && line_start.trim().is_empty() {
        TAB_IN_BLOCK
    } else if mentions("end of stream") {
        line += super::count_newlines(after.as_bytes());
        UNFINISHED
    } else if mentions("simple key") {
        NO_COLON
    } else if mentions("flow sequence") || mentions("illegal placement") {
        OPEN_LIST
    } else if mentions("only valid inside a block")
        || (mentions("bracket") && before.ends_with(": "))
    {
        NO_NODE
    } else if mentions("trailing content")
        || mentions("bracket")
        || mentions("comment intercepting")
    {
        line += u32::from(mentions("comment"));
        unfinished_collection(line_start)
    } else if mentions("hexadecimal") {
        "did not find expected hexdecimal number"
    } else if mentions("directive") {
        "found unexpected non-alphabetical character"
    } else if mentions("recursion") {
        return (
            format!("yaml: {}", super::build::max_depth_message()),
            YamlErrorReason::Other,
            line,
        );
    } else {
        // Both parsers use libyaml's other messages, but Go drops the prefix "while parsing …, ".
        info.strip_prefix("while ")
            .and_then(|rest| rest.split_once(", "))
            .map_or(info, |parts| parts.1)
    };
    // go-yaml's scanner counts lines from 1 and its parser from 0. Neither reports the first line.
    let is_from_parser = [NO_KEY, NO_NODE, NO_DASH, OPEN_LIST, OPEN_MAP].contains(&problem);
    let message = match line {
        0 | 1 => format!("yaml: {problem}"),
        _ => format!("yaml: line {}: {problem}", line - u32::from(is_from_parser)),
    };
    if let Some(line) = field_level_with_dash(text, line, problem) {
        return (message, YamlErrorReason::LevelWithDash, line);
    }
    let line = if problem == NO_COLON { last_content_line(text, line) } else { line };
    (message, reason_of(problem), line)
}

/// Finds a field that starts in the column of its item's dash, if that explains the error.
///
/// Where a list is not indented, such a field is valid YAML: it ends the list. The parser then
/// stops at the next line that belongs to the list.
fn field_level_with_dash(text: &str, line: u32, problem: &str) -> Option<u32> {
    if ![NO_PAIR_HERE, NO_KEY, NO_DASH].contains(&problem) {
        return None;
    }
    let indent = |row: &str| row.len() - row.trim_start_matches(' ').len();
    let is_item = |row: &str| row.trim_start().starts_with("- ");
    let rows = Vec::from_iter((1..=line).zip(text.lines()).filter(|(_, row)| has_content(row)));
    let mut upwards = rows.into_iter().rev();
    let (_, failed) = upwards.clone().next()?;
    if problem != NO_DASH {
        upwards.next();
    }
    let (number, field) = upwards.next().filter(|(_, row)| !is_item(row) && row.contains(':'))?;
    let column = indent(field);
    let (_, item) = upwards.find(|(_, row)| indent(row) <= column)?;
    let is_in_list = match problem {
        NO_DASH => true,
        _ if is_item(failed) => indent(failed) == column,
        _ => indent(failed) == column + 2,
    };
    (is_item(item) && indent(item) == column && is_in_list).then_some(number)
}

fn has_content(line: &str) -> bool {
    !matches!(line.trim().as_bytes(), [] | [b'#', ..])
}

fn reason_of(problem: &str) -> YamlErrorReason {
    match problem {
        NO_PAIR_HERE => YamlErrorReason::MisplacedPair,
        NO_KEY | NO_DASH => YamlErrorReason::Misaligned,
        NO_COLON => YamlErrorReason::MissingColon,
        UNFINISHED | OPEN_LIST | OPEN_MAP => YamlErrorReason::Unclosed,
        NO_TOKEN | NO_NAME => YamlErrorReason::ReservedCharacter,
        _ => YamlErrorReason::Other,
    }
}

/// Returns the name in an alias `*name`, if go-yaml accepts it. It allows fewer characters than
/// YAML does.
fn anchor_name(alias: &str) -> Option<&str> {
    let name = alias.get(1..)?.split([' ', '\n', ',', ']', '}']).next()?;
    name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte)).then_some(name)
}

/// Returns go-yaml's message for unexpected text after a complete value.
fn unfinished_collection(line_start: &str) -> &'static str {
    match line_start.bytes().rfind(|byte| b"[]{}".contains(byte)) {
        Some(b'[') => OPEN_LIST,
        Some(b'{') => OPEN_MAP,
        _ => NO_KEY,
    }
}

/// The last line before `line` that is neither blank nor a comment.
fn last_content_line(text: &str, line: u32) -> u32 {
    let lines = (1..line).zip(text.lines()).filter(|(_, text)| has_content(text));
    lines.last().map_or(line, |(number, _)| number)
}

/// Finds characters that look like YAML syntax but are not, such as curly quotes. Returns the first
/// line with each type, and a hint. Such text often parses, but means something else.
pub fn lookalikes(text: &str) -> Vec<(u32, &'static str)> {
    let mut found: Vec<(u32, &str)> = Vec::new();
    for (number, line) in (1..).zip(text.trim_start_matches('\u{feff}').lines()) {
        let content = line.trim_start_matches([' ', '-']);
        let value = content.split_once(':').map_or("", |(_, value)| value);
        let value = value.trim_start_matches([' ', '[']);
        let first = |text: &str| text.chars().next();
        for ch in [first(content), first(value), line.chars().next_back()].into_iter().flatten() {
            let cause = match ch {
                _ if content.starts_with('#') => break,
                '\u{a0}' | '\u{2002}'..='\u{200a}' | '\u{202f}' | '\u{3000}' => NON_BREAKING_SPACE,
                '\u{200b}'..='\u{200f}' | '\u{feff}' => INVISIBLE,
                '“' | '‘' | '„' => CURLY_QUOTES,
                '–' | '—' if content.starts_with(ch) => LONG_DASH,
                _ => continue,
            };
            if found.iter().all(|(_, known)| *known != cause) {
                found.push((number, cause));
            }
        }
    }
    found
}

/// Returns a hint about a cause on or just above `line` that is hard to see, or that the error
/// message hides.
pub fn hint(text: &str, line: u32) -> Option<String> {
    let near = (1..=line).zip(text.lines()).filter(|(number, _)| number + 1 >= line);
    let hints = near.filter_map(|(_, text)| {
        Some(if text.trim_start_matches(' ').starts_with('\t') {
            "A line is indented with a tab. YAML is indented with spaces only."
        } else if text.contains('\u{a0}') {
            NON_BREAKING_SPACE
        } else if text.contains(['“', '”', '‘', '’']) {
            CURLY_QUOTES
        } else if text.starts_with("```") {
            "This line is Markdown, copied along with the manifest. Delete it, and the one at the end."
        } else if text.trim_start().starts_with("//") {
            "Neither JSON nor YAML has // comments. YAML's start with #."
        } else if text.contains("{{") {
            "This looks like a template. Fill in each {{ … }} first, as `helm template` does."
        } else {
            return None;
        })
    });
    hints.last().map(String::from)
}
