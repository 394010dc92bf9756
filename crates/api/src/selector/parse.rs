//! Parses the selector syntax of `kubectl -l`, with the errors of apimachinery's `labels.Parse`.

use super::{Operator, Requirement};
use crate::{json, names};

const SYMBOLS: [&str; 9] = ["==", "!=", "=", "!", "(", ")", ",", ">", "<"];

pub fn requirements(text: &str) -> Result<Vec<Requirement>, String> {
    let mut tokens = SelectorLexer(text);
    let mut found = Vec::new();
    if tokens.peek().is_empty() {
        return Ok(found);
    }
    let mut wanted = "!, identifier, or 'end of string'";
    loop {
        if tokens.peek() != "!" && !is_word(tokens.peek()) {
            return Err(expected(tokens.peek(), wanted));
        }
        let next = requirement(&mut tokens);
        found.push(next.map_err(|error| format!("unable to parse requirement: {error}"))?);
        match tokens.take() {
            "" => return Ok(found),
            "," => wanted = "identifier after ','",
            other => return Err(expected(other, "',' or 'end of string'")),
        }
    }
}

fn requirement(tokens: &mut SelectorLexer) -> Result<Requirement, String> {
    let is_negated = tokens.eat("!");
    let key = tokens.word()?;
    check("<nil>", key, &names::label_key(key))?;
    if is_negated || tokens.ends_requirement() {
        let operator = if is_negated { Operator::DoesNotExist } else { Operator::Exists };
        return Ok(Requirement::new(key.into(), operator, Vec::new()));
    }
    let operator = match tokens.take() {
        "=" | "==" => Operator::Equals,
        "!=" => Operator::NotEquals,
        "in" => Operator::In,
        "notin" => Operator::NotIn,
        ">" => Operator::GreaterThan,
        "<" => Operator::LessThan,
        other => return Err(expected(other, "in, notin, =, ==, !=, gt, lt")),
    };
    let values = match operator {
        Operator::In | Operator::NotIn => value_set(tokens)?,
        _ if tokens.ends_requirement() => vec![String::new()],
        _ => vec![tokens.word()?.into()],
    };
    let mut requirement = Requirement::new(key.into(), operator, values);
    requirement.values.dedup();
    let is_numeric = matches!(operator, Operator::GreaterThan | Operator::LessThan);
    for (index, value) in requirement.values.iter().enumerate() {
        if is_numeric && value.parse::<i64>().is_err() {
            let detail = "for 'Gt', 'Lt' operators, the value must be an integer";
            check(&format!("values[{index}]"), value, &[detail.into()])?;
        }
        check(&format!("values[{index}][{key}]"), value, &names::label_value(value))?;
    }
    Ok(requirement)
}

/// Parses a set such as `(a, b)`. An omitted item stands for the empty value.
fn value_set(tokens: &mut SelectorLexer) -> Result<Vec<String>, String> {
    if !tokens.eat("(") {
        return Err(format!("found '{}' expected: '('", tokens.peek()));
    }
    let mut values = Vec::new();
    loop {
        let value = if is_word(tokens.peek()) { tokens.take() } else { "" };
        let wanted = match (value, values.is_empty()) {
            ("", true) => "',', ')' or identifier",
            ("", false) => "',', or identifier",
            _ => "',' or ')'",
        };
        values.push(value.into());
        match tokens.take() {
            "," => {}
            ")" => return Ok(values),
            other => return Err(expected(other, wanted)),
        }
    }
}

fn check(path: &str, text: &str, errors: &[String]) -> Result<(), String> {
    if errors.is_empty() {
        return Ok(());
    }
    Err(format!("{path}: Invalid value: {}: {}", json::quote(text), errors.join("; ")))
}

fn expected(found: &str, wanted: &str) -> String {
    format!("found '{found}', expected: {wanted}")
}

fn is_word(token: &str) -> bool {
    !token.is_empty() && !SYMBOLS.contains(&token)
}

/// A lexer over the remaining text. At the end, it returns `""`.
struct SelectorLexer<'a>(&'a str);

impl<'a> SelectorLexer<'a> {
    fn take(&mut self) -> &'a str {
        let rest = self.0.trim_ascii_start();
        let length = match SYMBOLS.iter().find(|symbol| rest.starts_with(**symbol)) {
            Some(symbol) => symbol.len(),
            None => rest.find(|ch| "=!(),<> \t\r\n".contains(ch)).unwrap_or(rest.len()),
        };
        self.0 = &rest[length..];
        &rest[..length]
    }

    fn peek(&self) -> &'a str {
        SelectorLexer(self.0).take()
    }

    fn eat(&mut self, token: &str) -> bool {
        self.peek() == token && self.take() == token
    }

    fn word(&mut self) -> Result<&'a str, String> {
        let token = self.take();
        if is_word(token) { Ok(token) } else { Err(expected(token, "identifier")) }
    }

    fn ends_requirement(&self) -> bool {
        matches!(self.peek(), "" | ",")
    }
}
