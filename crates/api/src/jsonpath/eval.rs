//! Evaluates the steps of a JSONPath against a value.

use std::cmp::Ordering;

use crate::Value;
use crate::json::{self, children};

use super::JsonPathStep;

/// Bounds the work of one evaluation. Unions and ranges multiply it, so a short template could
/// otherwise run for ever.
const MAX_WORK: usize = 5_000_000;

type EvalResult<'a> = Result<Vec<&'a Value>, String>;

pub struct JsonPathEvaluator {
    allow_missing: bool,
    work_left: usize,
}

impl JsonPathEvaluator {
    pub fn new(allow_missing: bool) -> JsonPathEvaluator {
        JsonPathEvaluator { allow_missing, work_left: MAX_WORK }
    }

    pub fn spend(&mut self, work: usize) -> Result<(), String> {
        self.work_left = self.work_left.checked_sub(work).ok_or("the path finds too much")?;
        Ok(())
    }

    pub fn evaluate<'a>(
        &mut self,
        steps: &'a [JsonPathStep],
        from: Vec<&'a Value>,
    ) -> EvalResult<'a> {
        self.spend(1 + from.len())?;
        steps.iter().try_fold(from, |values, step| self.step(step, &values))
    }

    fn step<'a>(&mut self, step: &'a JsonPathStep, values: &[&'a Value]) -> EvalResult<'a> {
        let mut found = Vec::new();
        match step {
            JsonPathStep::Literal(value) => found.push(value),
            JsonPathStep::Identifier(word) if word == "end" => {
                return Err("not in range, nothing to end".into());
            }
            JsonPathStep::Identifier(word) => {
                return Err(format!("unrecognized identifier {word}"));
            }
            JsonPathStep::Union(choices) => {
                for choice in choices {
                    found.extend(self.evaluate(choice, values.to_vec())?);
                }
            }
            _ => {
                for value in values {
                    let more = self.step_from(step, value)?;
                    self.spend(1 + more.len())?;
                    // kubectl stops at the first empty slice, and ignores the lists after it.
                    if matches!(step, JsonPathStep::Slice { .. })
                        && more.is_empty()
                        && !value.is_null()
                    {
                        break;
                    }
                    found.extend(more);
                }
            }
        }
        match step {
            JsonPathStep::Field(name)
                if found.is_empty() && !values.is_empty() && !self.allow_missing =>
            {
                Err(format!("{name} is not found"))
            }
            _ => Ok(found),
        }
    }

    fn step_from<'a>(&mut self, step: &'a JsonPathStep, value: &'a Value) -> EvalResult<'a> {
        match step {
            JsonPathStep::Field(name) => Ok(Vec::from_iter(value.get(name))),
            JsonPathStep::Wildcard => Ok(children(value).collect()),
            JsonPathStep::RecursiveDescent => Ok(collections_within(value)),
            JsonPathStep::Index(-1) => slice(value, Some(-1), None, None),
            JsonPathStep::Index(index) => {
                slice(value, Some(*index), Some(index.saturating_add(1)), None)
            }
            JsonPathStep::Slice { start, end, stride } => slice(value, *start, *end, *stride),
            _ => self.filter(step, value),
        }
    }

    fn filter<'a>(&mut self, test: &'a JsonPathStep, list: &'a Value) -> EvalResult<'a> {
        if !matches!(list, Value::List(_)) {
            let value = json::go_style(list);
            return Err(format!("{value} is not array or slice and cannot be filtered"));
        }
        let mut found = Vec::new();
        for item in list.items() {
            if self.matches_filter(test, item)? {
                found.push(item);
            }
        }
        Ok(found)
    }

    fn matches_filter(&mut self, test: &JsonPathStep, item: &Value) -> Result<bool, String> {
        match test {
            JsonPathStep::Compare { left, operator, right } => {
                match (
                    &self.evaluate(left, vec![item])?[..],
                    &self.evaluate(right, vec![item])?[..],
                ) {
                    ([], _) | (_, []) => Ok(false),
                    ([left], [right]) => compare(left, operator, right),
                    _ => Err("can only compare one element at a time".into()),
                }
            }
            JsonPathStep::Exists(path) => {
                Ok(self.evaluate(path, vec![item]).is_ok_and(|all| !all.is_empty()))
            }
            _ => Ok(false),
        }
    }
}

/// Returns the value and its descendants, parents first, leaving out those with no children.
fn collections_within(value: &Value) -> Vec<&Value> {
    let mut found = Vec::from_iter(children(value).next().map(|_| value));
    found.extend(children(value).flat_map(collections_within));
    found
}

fn slice(
    list: &Value,
    start: Option<i64>,
    end: Option<i64>,
    stride: Option<i64>,
) -> EvalResult<'_> {
    let go_type = match list {
        Value::Null => return Ok(Vec::new()),
        Value::List(_) => "",
        Value::Map(_) => "map[string]interface {}",
        Value::Text(_) => "string",
        Value::Bool(_) => "bool",
        Value::Int(_) => "int64",
        Value::Float(_) => "float64",
    };
    if !go_type.is_empty() {
        return Err(format!("{go_type} is not array or slice"));
    }
    let length = list.items().len() as i64;
    let from_start = |index: i64| if index < 0 { index + length } else { index };
    let start = start.map_or(0, from_start);
    let end = end.map_or(length, from_start);
    let out_of_bounds =
        |index| Err(format!("array index out of bounds: index {index}, length {length}"));
    match stride.unwrap_or(1) {
        _ if start == end => Ok(Vec::new()),
        _ if !(0..length).contains(&start) => out_of_bounds(start),
        _ if !(0..=length).contains(&end) => out_of_bounds(end.saturating_sub(1)),
        _ if start > end => {
            Err(format!("starting index {start} is greater than ending index {end}"))
        }
        ..=0 => Err("step must be > 0".into()),
        stride => {
            let items = &list.items()[start as usize..end as usize];
            Ok(items.iter().step_by(stride.min(length) as usize).collect())
        }
    }
}

fn compare(left: &Value, operator: &str, right: &Value) -> Result<bool, String> {
    let is_satisfied = match operator {
        "==" => Ordering::is_eq,
        "!=" => Ordering::is_ne,
        "<" => Ordering::is_lt,
        "<=" => Ordering::is_le,
        ">" => Ordering::is_gt,
        ">=" => Ordering::is_ge,
        _ => return Err(format!("unrecognized filter operator {operator}")),
    };
    let is_basic = |value: &Value| !matches!(value, Value::Null | Value::List(_) | Value::Map(_));
    Ok(is_satisfied(match (left, right) {
        (Value::Text(left), Value::Text(right)) => left.cmp(right),
        (Value::Int(left), Value::Int(right)) => left.cmp(right),
        (Value::Float(left), Value::Float(right)) => left.total_cmp(right),
        (Value::Bool(left), Value::Bool(right)) => left.cmp(right),
        _ if is_basic(left) && is_basic(right) => {
            return Err("incompatible types for comparison".into());
        }
        _ => return Err("invalid type for comparison".into()),
    }))
}
