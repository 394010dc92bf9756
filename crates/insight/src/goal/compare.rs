//! The comparisons of a goal. Every value is text, but numbers and quantities compare numerically.

use setpoint_api::quantity::Quantity;

use super::tokens::GoalTokens;

#[derive(Clone, Copy, PartialEq)]
pub enum ComparisonOperator {
    Equal,
    Unequal,
    Less,
    AtMost,
    Greater,
    AtLeast,
    Contains,
}

impl ComparisonOperator {
    pub const EXPECTED: &str = "a comparison (==, !=, <, <=, >, >= or contains, between spaces)";

    pub fn parse(tokens: &mut GoalTokens) -> Option<ComparisonOperator> {
        let all = [
            ("==", ComparisonOperator::Equal),
            ("!=", ComparisonOperator::Unequal),
            ("<", ComparisonOperator::Less),
            ("<=", ComparisonOperator::AtMost),
            (">", ComparisonOperator::Greater),
            (">=", ComparisonOperator::AtLeast),
            ("contains", ComparisonOperator::Contains),
        ];
        all.into_iter().find(|(symbol, _)| tokens.eat(symbol)).map(|(_, operator)| operator)
    }

    pub fn holds(self, left: &str, right: &str) -> bool {
        let order = match (thousandths(left), thousandths(right)) {
            (Some(left), Some(right)) => left.cmp(&right),
            _ => left.cmp(right),
        };
        match self {
            ComparisonOperator::Equal => order.is_eq(),
            ComparisonOperator::Unequal => order.is_ne(),
            ComparisonOperator::Less => order.is_lt(),
            ComparisonOperator::AtMost => order.is_le(),
            ComparisonOperator::Greater => order.is_gt(),
            ComparisonOperator::AtLeast => order.is_ge(),
            ComparisonOperator::Contains => left.contains(right),
        }
    }
}

/// Parses a number or quantity, in thousandths. An empty value counts as zero, because Kubernetes
/// omits many fields that are zero.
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
