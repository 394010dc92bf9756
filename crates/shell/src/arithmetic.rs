//! The expression in `$((…))`: 64-bit integers, which wrap as bash's do.

use crate::limits::NESTING;
use crate::syntax::{is_name, is_name_char};

/// The binary operators, from the lowest precedence to the highest. Where one operator is a prefix
/// of another, the longer one comes first.
const OPERATORS: [&[&str]; 6] =
    [&["||"], &["&&"], &["==", "!="], &["<=", ">=", "<", ">"], &["+", "-"], &["*", "/", "%"]];

pub(crate) fn evaluate(text: &str, variable: &dyn Fn(&str) -> String) -> Result<i64, String> {
    let mut parser = ArithmeticParser { rest: text, variable, depth: 0, is_short_circuited: false };
    let value = parser.binary(0)?;
    if parser.rest.trim().is_empty() { Ok(value) } else { Err(parser.syntax_error()) }
}

/// Parses a number as bash does: a leading zero means octal, and empty text means 0.
pub(crate) fn parse_integer(text: &str) -> Option<i64> {
    let text = text.trim();
    let digits = text.strip_prefix('-').unwrap_or(text);
    let radix = if digits.starts_with('0') { 8 } else { 10 };
    let size = if text.is_empty() { 0 } else { u64::from_str_radix(digits, radix).ok()? };
    Some(if digits == text { size } else { size.wrapping_neg() }.cast_signed())
}

struct ArithmeticParser<'a> {
    rest: &'a str,
    variable: &'a dyn Fn(&str) -> String,
    depth: u32,
    /// Whether the left side of `&&` or `||` has decided the result, so that this part is parsed
    /// but not computed.
    is_short_circuited: bool,
}

impl ArithmeticParser<'_> {
    fn binary(&mut self, level: usize) -> Result<i64, String> {
        let Some(operators) = OPERATORS.get(level) else { return self.operand() };
        let mut left = self.binary(level + 1)?;
        while let Some(operator) = operators.iter().find(|operator| self.eat(operator)) {
            let was_short_circuited = self.is_short_circuited;
            self.is_short_circuited |= *operator == if left == 0 { "&&" } else { "||" };
            let right = self.binary(level + 1)?;
            self.is_short_circuited = was_short_circuited;
            left = match *operator {
                _ if was_short_circuited => 0,
                "/" | "%" if right == 0 => return Err("division by 0".into()),
                "/" => left.wrapping_div(right),
                "%" => left.wrapping_rem(right),
                "*" => left.wrapping_mul(right),
                "+" => left.wrapping_add(right),
                "-" => left.wrapping_sub(right),
                "<" => (left < right).into(),
                ">" => (left > right).into(),
                "<=" => (left <= right).into(),
                ">=" => (left >= right).into(),
                "==" => (left == right).into(),
                "!=" => (left != right).into(),
                "&&" => (left != 0 && right != 0).into(),
                _ => (left != 0 || right != 0).into(),
            };
        }
        Ok(left)
    }

    fn operand(&mut self) -> Result<i64, String> {
        self.depth += 1;
        if self.depth > NESTING {
            return Err(format!("the expression nests deeper than the limit of {NESTING}"));
        }
        let value = if self.eat("(") {
            let inner = self.binary(0)?;
            self.eat(")").then_some(inner).ok_or_else(|| self.syntax_error())?
        } else if self.is_at_decrement() {
            return Err(self.syntax_error());
        } else if self.eat("-") {
            self.operand()?.wrapping_neg()
        } else if self.eat("!") {
            (self.operand()? == 0).into()
        } else {
            self.number()?
        };
        self.depth -= 1;
        Ok(value)
    }

    /// Whether a decrement such as `--i` comes next. It must not be read as two minus signs.
    fn is_at_decrement(&self) -> bool {
        let after = self.rest.strip_prefix("--").unwrap_or_default().trim_start();
        after.starts_with(|first: char| is_name_char(first) && !first.is_ascii_digit())
    }

    fn number(&mut self) -> Result<i64, String> {
        let word = self.rest.split(|c| !is_name_char(c)).next().unwrap_or_default();
        if word.is_empty() {
            return Err(self.syntax_error());
        }
        self.rest = &self.rest[word.len()..];
        if word.starts_with(|first: char| first.is_ascii_digit()) {
            return parse_integer(word).ok_or_else(|| format!("`{word}` is no number"));
        }
        // bash reads a value that is a name as another variable, which is most likely unset.
        let value = (self.variable)(word);
        let number = parse_integer(&value).or(is_name(value.trim()).then_some(0));
        number.ok_or_else(|| format!("{word} holds `{value}`, which is no whole number"))
    }

    fn eat(&mut self, token: &str) -> bool {
        self.rest = self.rest.trim_start();
        self.rest.strip_prefix(token).map(|rest| self.rest = rest).is_some()
    }

    fn syntax_error(&self) -> String {
        format!("the arithmetic is wrong, or not simulated, at `{}`", self.rest.trim())
    }
}
