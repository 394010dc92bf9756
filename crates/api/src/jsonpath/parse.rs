//! Parses a JSONPath template into parts and steps.

use crate::{Value, json};

use super::{JsonPathStep, TemplatePart};

pub fn template(mut text: &str) -> Result<Vec<TemplatePart>, String> {
    parts(&mut text, 0)
}

/// Parses an action that is written without its braces.
pub fn path(text: &str) -> Result<Vec<JsonPathStep>, String> {
    action(&mut format!("{text}}}").as_str())
}

/// Reads to the end of the text or, inside `depth` ranges, to the next `{end}`.
fn parts(rest: &mut &str, depth: usize) -> Result<Vec<TemplatePart>, String> {
    if depth > json::MAX_DEPTH {
        return Err("ranges are nested too deeply".into());
    }
    let mut found = Vec::new();
    loop {
        let text = take_until(rest, |ch| ch == '{');
        found.push(TemplatePart::Print(vec![JsonPathStep::Literal(text.into())]));
        if !eat(rest, "{") {
            return Ok(found);
        }
        let steps = action(rest)?;
        found.push(match steps.as_slice() {
            [JsonPathStep::Identifier(word), ..] if word == "end" && depth > 0 => return Ok(found),
            [JsonPathStep::Identifier(word), over @ ..] if word == "range" => {
                TemplatePart::Range(over.to_vec(), parts(rest, depth + 1)?)
            }
            _ => TemplatePart::Print(steps),
        });
    }
}

fn eat(rest: &mut &str, prefix: &str) -> bool {
    rest.strip_prefix(prefix).map(|after| *rest = after).is_some()
}

fn take_until<'a>(rest: &mut &'a str, mut stops: impl FnMut(char) -> bool) -> &'a str {
    let (taken, after) = rest.split_at(rest.find(&mut stops).unwrap_or(rest.len()));
    *rest = after;
    taken
}

/// Like `take_until`, but a character after a backslash never stops it.
fn take_escaped<'a>(rest: &mut &'a str, stops: &str) -> &'a str {
    let mut is_escaped = false;
    take_until(rest, |ch| {
        let is_stop = !is_escaped && stops.contains(ch);
        is_escaped = !is_escaped && ch == '\\';
        is_stop
    })
}

const NAME_TERMINATORS: &str = " \t\r\n.,[]$@{}";

/// Parses an action, up to and including its closing brace.
fn action(rest: &mut &str) -> Result<Vec<JsonPathStep>, String> {
    let mut steps = Vec::new();
    loop {
        *rest = rest.trim_start_matches([' ', '@', '$']);
        if eat(rest, "}") {
            return Ok(steps);
        } else if eat(rest, "[?(") {
            steps.push(filter(rest)?);
        } else if eat(rest, "[") {
            let inside = take_until(rest, |ch| matches!(ch, ']' | '\n'));
            if !eat(rest, "]") {
                return Err("unterminated array".into());
            }
            steps.extend(subscript(inside)?);
        } else if eat(rest, "..") {
            if matches!(steps.last(), Some(JsonPathStep::RecursiveDescent)) {
                return Err("invalid multiple recursive descent".into());
            }
            steps.push(JsonPathStep::RecursiveDescent);
            if rest.starts_with(is_identifier_char) {
                steps.push(field(rest));
            }
        } else if eat(rest, ".") {
            steps.push(field(rest));
        } else {
            steps.push(literal(rest)?);
        }
    }
}

fn is_identifier_char(ch: char) -> bool {
    ch == '_' || ch.is_ascii_alphanumeric()
}

fn field(rest: &mut &str) -> JsonPathStep {
    match take_escaped(rest, NAME_TERMINATORS) {
        "*" => JsonPathStep::Wildcard,
        name => JsonPathStep::Field(name.replace('\\', "")),
    }
}

fn literal(rest: &mut &str) -> Result<JsonPathStep, String> {
    let value = match rest.chars().next() {
        None | Some('\n' | '\r') => return Err("unclosed action".into()),
        Some('"') => quoted(rest, "\"")?,
        Some('\'') => quoted(rest, "'")?,
        Some('+' | '-' | '0'..='9') => {
            let text = take_until(rest, |ch| !matches!(ch, '+' | '-' | '.' | '0'..='9'));
            let number = text.parse().map(Value::Int).or_else(|_| text.parse().map(Value::Float));
            number.map_err(|_| format!("cannot parse number {text}"))?
        }
        Some(first) if is_identifier_char(first) => match take_escaped(rest, NAME_TERMINATORS) {
            word @ ("true" | "false") => (word == "true").into(),
            word => return Ok(JsonPathStep::Identifier(word.into())),
        },
        Some(other) => {
            let code = u32::from(other);
            return Err(format!("unrecognized character in action: U+{code:04X} '{other}'"));
        }
    };
    Ok(JsonPathStep::Literal(value))
}

fn quoted(rest: &mut &str, quote: &str) -> Result<Value, String> {
    eat(rest, quote);
    let inside = take_escaped(rest, &format!("{quote}\n"));
    if !eat(rest, quote) {
        return Err("unterminated quoted string".into());
    }
    let invalid = || format!("unquote string {quote}{inside}{quote} error invalid syntax");
    unescape(inside).map(Value::from).ok_or_else(invalid)
}

/// Resolves Go's escape sequences. Returns `None` if one is invalid.
fn unescape(mut text: &str) -> Option<String> {
    let mut out = String::new();
    while let Some((plain, escape)) = text.split_once('\\') {
        let number = |from: usize, to: usize, radix| {
            Some((char::from_u32(u32::from_str_radix(escape.get(from..to)?, radix).ok()?)?, to))
        };
        let (ch, length) = match escape.chars().next()? {
            'x' => number(1, 3, 16)?,
            'u' => number(1, 5, 16)?,
            'U' => number(1, 9, 16)?,
            '0'..='7' => number(0, 3, 8)?,
            short => (b"\x07\x08\x0c\n\r\t\x0b\\\"'"["abfnrtv\\\"'".find(short)?].into(), 1),
        };
        out.push_str(plain);
        out.push(ch);
        text = &escape[length..];
    }
    Some(out + text)
}

/// Parses the text between square brackets.
fn subscript(text: &str) -> Result<Vec<JsonPathStep>, String> {
    if text.contains(',') {
        let choices = text.split(',').map(|choice| subscript(choice.trim_matches(' ')));
        return Ok(vec![JsonPathStep::Union(choices.collect::<Result<_, _>>()?)]);
    }
    if let Some(name) = text.strip_prefix('\'').and_then(|rest| rest.strip_suffix('\'')) {
        return path(&format!(".{name}"));
    }
    let invalid = || format!("invalid array index {text}");
    let mut bounds = Vec::new();
    for bound in if text == "*" { ":" } else { text }.split(':') {
        bounds.push(if bound.is_empty() {
            None
        } else {
            Some(bound.parse().map_err(|_| invalid())?)
        });
    }
    Ok(vec![match bounds[..] {
        [index] => JsonPathStep::Index(index.unwrap_or(0)),
        [start, end] => JsonPathStep::Slice { start, end, stride: None },
        [start, end, stride] => JsonPathStep::Slice { start, end, stride },
        _ => return Err(invalid()),
    }])
}

/// Parses the rest of a filter, after its opening `[?(`.
fn filter(rest: &mut &str) -> Result<JsonPathStep, String> {
    // Only the first quoted string may contain a `)`, which also keeps filters from nesting.
    let whole = *rest;
    take_until(rest, |ch| ")\"'\n".contains(ch));
    if let Some(quote) = ["\"", "'"].into_iter().find(|quote| eat(rest, quote)) {
        take_escaped(rest, quote);
        take_until(rest, |ch| ")\n".contains(ch));
    }
    let mut text = &whole[..whole.len() - rest.len()];
    if !eat(rest, ")") {
        return Err("unterminated filter".into());
    }
    if !eat(rest, "]") {
        return Err("unclosed array expect ]".into());
    }
    let left = path(take_until(&mut text, |ch| "!<>=".contains(ch)))?;
    Ok(match take_until(&mut text, |ch| !"!<>=".contains(ch)) {
        "" => JsonPathStep::Exists(left),
        operator => JsonPathStep::Compare { left, operator: operator.into(), right: path(text)? },
    })
}
