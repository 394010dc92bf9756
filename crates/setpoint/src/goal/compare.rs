//! Comparisons. Every value is text, and those that read as numbers or quantities compare as such.

use setpoint_api::quantity::Quantity;

use super::tokens::Tokens;

#[derive(Clone, Copy, PartialEq)]
pub enum Operator {
    Equal,
    Unequal,
    Less,
    AtMost,
    Greater,
    AtLeast,
    Contains,
}

impl Operator {
    pub const WANTED: &str = "a comparison (==, !=, <, <=, >, >= or contains, between spaces)";

    pub fn parse(tokens: &mut Tokens) -> Option<Operator> {
        let all = [
            ("==", Operator::Equal),
            ("!=", Operator::Unequal),
            ("<", Operator::Less),
            ("<=", Operator::AtMost),
            (">", Operator::Greater),
            (">=", Operator::AtLeast),
            ("contains", Operator::Contains),
        ];
        all.into_iter().find(|(sign, _)| tokens.eat(sign)).map(|(_, operator)| operator)
    }

    pub fn holds(self, left: &str, right: &str) -> bool {
        let order = match (thousandths(left), thousandths(right)) {
            (Some(left), Some(right)) => left.cmp(&right),
            _ => left.cmp(right),
        };
        match self {
            Operator::Equal => order.is_eq(),
            Operator::Unequal => order.is_ne(),
            Operator::Less => order.is_lt(),
            Operator::AtMost => order.is_le(),
            Operator::Greater => order.is_gt(),
            Operator::AtLeast => order.is_ge(),
            Operator::Contains => left.contains(right),
        }
    }
}

/// Kubernetes leaves out many fields that are zero, so nothing counts as zero.
pub fn thousandths(value: &str) -> Option<i64> {
    match value.chars().next() {
        None => Some(0),
        Some('0'..='9' | '-') => Quantity::parse(value).ok().map(Quantity::millis),
        Some(_) => None,
    }
}

pub fn from_thousandths(number: i64) -> String {
    match number % 1000 {
        0 => (number / 1000).to_string(),
        _ => format!("{number}m"),
    }
}
