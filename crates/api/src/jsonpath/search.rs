//! Follows the steps of a path through a value.

use std::cmp::Ordering;

use crate::Value;
use crate::json::{self, children};

use super::Step;

/// Unions and ranges multiply, so a short template could otherwise run for ever.
const MAX_WORK: usize = 5_000_000;

type Found<'a> = Result<Vec<&'a Value>, String>;

pub struct Search {
    allow_missing: bool,
    work_left: usize,
}

impl Search {
    pub fn new(allow_missing: bool) -> Search {
        Search { allow_missing, work_left: MAX_WORK }
    }

    pub fn spend(&mut self, work: usize) -> Result<(), String> {
        self.work_left = self.work_left.checked_sub(work).ok_or("the path finds too much")?;
        Ok(())
    }

    pub fn follow<'a>(&mut self, steps: &'a [Step], from: Vec<&'a Value>) -> Found<'a> {
        self.spend(1 + from.len())?;
        steps.iter().try_fold(from, |values, step| self.step(step, &values))
    }

    fn step<'a>(&mut self, step: &'a Step, values: &[&'a Value]) -> Found<'a> {
        let mut found = Vec::new();
        match step {
            Step::Literal(value) => found.push(value),
            Step::Word(word) if word == "end" => return Err("not in range, nothing to end".into()),
            Step::Word(word) => return Err(format!("unrecognized identifier {word}")),
            Step::Union(choices) => {
                for choice in choices {
                    found.extend(self.follow(choice, values.to_vec())?);
                }
            }
            _ => {
                for value in values {
                    let more = self.step_from(step, value)?;
                    self.spend(1 + more.len())?;
                    // kubectl gives up at the first empty slice, and loses the lists after it.
                    if matches!(step, Step::Slice { .. }) && more.is_empty() && !value.is_null() {
                        break;
                    }
                    found.extend(more);
                }
            }
        }
        match step {
            Step::Field(name) if found.is_empty() && !values.is_empty() && !self.allow_missing => {
                Err(format!("{name} is not found"))
            }
            _ => Ok(found),
        }
    }

    fn step_from<'a>(&mut self, step: &'a Step, value: &'a Value) -> Found<'a> {
        match step {
            Step::Field(name) => Ok(Vec::from_iter(value.get(name))),
            Step::Wildcard => Ok(children(value).collect()),
            Step::Descend => Ok(collections_within(value)),
            Step::Index(-1) => slice(value, Some(-1), None, None),
            Step::Index(at) => slice(value, Some(*at), Some(at.saturating_add(1)), None),
            Step::Slice { start, end, stride } => slice(value, *start, *end, *stride),
            _ => self.filter(step, value),
        }
    }

    fn filter<'a>(&mut self, test: &'a Step, list: &'a Value) -> Found<'a> {
        if !matches!(list, Value::List(_)) {
            let value = json::go_style(list);
            return Err(format!("{value} is not array or slice and cannot be filtered"));
        }
        let mut found = Vec::new();
        for item in list.items() {
            if self.passes(test, item)? {
                found.push(item);
            }
        }
        Ok(found)
    }

    fn passes(&mut self, test: &Step, item: &Value) -> Result<bool, String> {
        match test {
            Step::Compare { left, operator, right } => {
                match (&self.follow(left, vec![item])?[..], &self.follow(right, vec![item])?[..]) {
                    ([], _) | (_, []) => Ok(false),
                    ([left], [right]) => compare(left, operator, right),
                    _ => Err("can only compare one element at a time".into()),
                }
            }
            Step::Exists(path) => {
                Ok(self.follow(path, vec![item]).is_ok_and(|all| !all.is_empty()))
            }
            _ => Ok(false),
        }
    }
}

/// The value and all below it that have children, parents first.
fn collections_within(value: &Value) -> Vec<&Value> {
    let mut found = Vec::from_iter(children(value).next().map(|_| value));
    found.extend(children(value).flat_map(collections_within));
    found
}

fn slice(list: &Value, start: Option<i64>, end: Option<i64>, stride: Option<i64>) -> Found<'_> {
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
    let from_start = |at: i64| if at < 0 { at + length } else { at };
    let (start, end) = (start.map_or(0, from_start), end.map_or(length, from_start));
    let out_of_bounds = |at| Err(format!("array index out of bounds: index {at}, length {length}"));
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
    let holds = match operator {
        "==" => Ordering::is_eq,
        "!=" => Ordering::is_ne,
        "<" => Ordering::is_lt,
        "<=" => Ordering::is_le,
        ">" => Ordering::is_gt,
        ">=" => Ordering::is_ge,
        _ => return Err(format!("unrecognized filter operator {operator}")),
    };
    let is_basic = |value: &Value| !matches!(value, Value::Null | Value::List(_) | Value::Map(_));
    Ok(holds(match (left, right) {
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
