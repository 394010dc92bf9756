//! Reads a template into parts and steps.

use crate::{Value, json};

use super::{Part, Step};

pub fn template(mut text: &str) -> Result<Vec<Part>, String> {
    parts(&mut text, 0)
}

/// The steps of an action that is written without its braces.
pub fn path(text: &str) -> Result<Vec<Step>, String> {
    action(&mut format!("{text}}}").as_str())
}

/// Reads to the end of the text or, inside `depth` ranges, to the next `{end}`.
fn parts(rest: &mut &str, depth: usize) -> Result<Vec<Part>, String> {
    if depth > json::MAX_DEPTH {
        return Err("ranges are nested too deeply".into());
    }
    let mut found = Vec::new();
    loop {
        let text = take_until(rest, |letter| letter == '{');
        found.push(Part::Print(vec![Step::Literal(text.into())]));
        if !eat(rest, "{") {
            return Ok(found);
        }
        let steps = action(rest)?;
        found.push(match steps.as_slice() {
            [Step::Word(word), ..] if word == "end" && depth > 0 => return Ok(found),
            [Step::Word(word), over @ ..] if word == "range" => {
                Part::Range(over.to_vec(), parts(rest, depth + 1)?)
            }
            _ => Part::Print(steps),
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

/// As `take_until`, but a backslash hides the letter after it.
fn take_escaped<'a>(rest: &mut &'a str, stops: &str) -> &'a str {
    let mut is_escaped = false;
    take_until(rest, |letter| {
        let is_stop = !is_escaped && stops.contains(letter);
        is_escaped = !is_escaped && letter == '\\';
        is_stop
    })
}

const NAME_ENDS: &str = " \t\r\n.,[]$@{}";

/// Reads up to and including the closing brace.
fn action(rest: &mut &str) -> Result<Vec<Step>, String> {
    let mut steps = Vec::new();
    loop {
        *rest = rest.trim_start_matches([' ', '@', '$']);
        if eat(rest, "}") {
            return Ok(steps);
        } else if eat(rest, "[?(") {
            steps.push(filter(rest)?);
        } else if eat(rest, "[") {
            let inside = take_until(rest, |letter| matches!(letter, ']' | '\n'));
            if !eat(rest, "]") {
                return Err("unterminated array".into());
            }
            steps.extend(subscript(inside)?);
        } else if eat(rest, "..") {
            if matches!(steps.last(), Some(Step::Descend)) {
                return Err("invalid multiple recursive descent".into());
            }
            steps.push(Step::Descend);
            if rest.starts_with(is_word_letter) {
                steps.push(field(rest));
            }
        } else if eat(rest, ".") {
            steps.push(field(rest));
        } else {
            steps.push(literal(rest)?);
        }
    }
}

fn is_word_letter(letter: char) -> bool {
    letter == '_' || letter.is_ascii_alphanumeric()
}

fn field(rest: &mut &str) -> Step {
    match take_escaped(rest, NAME_ENDS) {
        "*" => Step::Wildcard,
        name => Step::Field(name.replace('\\', "")),
    }
}

fn literal(rest: &mut &str) -> Result<Step, String> {
    let value = match rest.chars().next() {
        None | Some('\n' | '\r') => return Err("unclosed action".into()),
        Some('"') => quoted(rest, "\"")?,
        Some('\'') => quoted(rest, "'")?,
        Some('+' | '-' | '0'..='9') => {
            let text = take_until(rest, |letter| !matches!(letter, '+' | '-' | '.' | '0'..='9'));
            let number = text.parse().map(Value::Int).or_else(|_| text.parse().map(Value::Float));
            number.map_err(|_| format!("cannot parse number {text}"))?
        }
        Some(first) if is_word_letter(first) => match take_escaped(rest, NAME_ENDS) {
            word @ ("true" | "false") => (word == "true").into(),
            word => return Ok(Step::Word(word.into())),
        },
        Some(other) => {
            let code = u32::from(other);
            return Err(format!("unrecognized character in action: U+{code:04X} '{other}'"));
        }
    };
    Ok(Step::Literal(value))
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

/// Go's escapes.
fn unescape(mut text: &str) -> Option<String> {
    let mut out = String::new();
    while let Some((plain, escape)) = text.split_once('\\') {
        let number = |from: usize, to: usize, radix| {
            Some((char::from_u32(u32::from_str_radix(escape.get(from..to)?, radix).ok()?)?, to))
        };
        let (letter, length) = match escape.chars().next()? {
            'x' => number(1, 3, 16)?,
            'u' => number(1, 5, 16)?,
            'U' => number(1, 9, 16)?,
            '0'..='7' => number(0, 3, 8)?,
            short => (b"\x07\x08\x0c\n\r\t\x0b\\\"'"["abfnrtv\\\"'".find(short)?].into(), 1),
        };
        out.push_str(plain);
        out.push(letter);
        text = &escape[length..];
    }
    Some(out + text)
}

/// What stands between square brackets.
fn subscript(text: &str) -> Result<Vec<Step>, String> {
    if text.contains(',') {
        let choices = text.split(',').map(|choice| subscript(choice.trim_matches(' ')));
        return Ok(vec![Step::Union(choices.collect::<Result<_, _>>()?)]);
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
        [index] => Step::Index(index.unwrap_or(0)),
        [start, end] => Step::Slice { start, end, stride: None },
        [start, end, stride] => Step::Slice { start, end, stride },
        _ => return Err(invalid()),
    }])
}

/// What follows `[?(`.
fn filter(rest: &mut &str) -> Result<Step, String> {
    // Only the first quoted string may hold a bracket, which also keeps filters from nesting.
    let whole = *rest;
    take_until(rest, |letter| ")\"'\n".contains(letter));
    if let Some(quote) = ["\"", "'"].into_iter().find(|quote| eat(rest, quote)) {
        take_escaped(rest, quote);
        take_until(rest, |letter| ")\n".contains(letter));
    }
    let mut text = &whole[..whole.len() - rest.len()];
    if !eat(rest, ")") {
        return Err("unterminated filter".into());
    }
    if !eat(rest, "]") {
        return Err("unclosed array expect ]".into());
    }
    let left = path(take_until(&mut text, |letter| "!<>=".contains(letter)))?;
    Ok(match take_until(&mut text, |letter| !"!<>=".contains(letter)) {
        "" => Step::Exists(left),
        operator => Step::Compare { left, operator: operator.into(), right: path(text)? },
    })
}
