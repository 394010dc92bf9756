//! Estimates a value's size without printing it. Values share their parts, so one that is cheap to
//! hold can be far too large to print.

use crate::{ListDiff, Text, Value};

const PUNCTUATION: u64 = 3;

/// Estimates the length of the value's compact JSON.
pub fn compact(value: &Value) -> u64 {
    bytes(value, 0, 0)
}

/// Estimates the length of the value's JSON as kubectl prints it.
pub fn pretty(value: &Value) -> u64 {
    bytes(value, 0, 4)
}

/// Returns the difference in [`compact`] size from `old` to `new`, skipping the parts they share.
pub fn growth(old: &Value, new: &Value) -> i64 {
    let total = |list: &Value, positions: Vec<usize>| {
        positions.into_iter().map(|index| compact(&list[index])).sum::<u64>().cast_signed()
    };
    match (old, new) {
        _ if old == new => 0,
        (Value::List(before), Value::List(after)) if before.len() == 1 && after.len() == 1 => {
            growth(&old[0], &new[0])
        }
        (Value::List(_), Value::List(_)) => {
            let diff = ListDiff::between(old, new);
            total(new, diff.added) - total(old, diff.removed)
        }
        (Value::Map(before), Value::Map(after)) if before.has_keys_of(after) => {
            let pairs = old.entries().zip(new.entries());
            pairs.map(|((_, before), (_, after))| growth(before, after)).sum()
        }
        (Value::Map(_), Value::Map(_)) => {
            let entry =
                |key: &Text, value| (key.len() as u64 + PUNCTUATION + compact(value)).cast_signed();
            let removed = old.entries().filter(|(key, _)| new.get(key).is_none());
            let change = |(key, value): (&Text, _)| {
                old.get(key).map_or_else(|| entry(key, value), |before| growth(before, value))
            };
            new.entries().map(change).sum::<i64>()
                - removed.map(|(key, value)| entry(key, value)).sum::<i64>()
        }
        _ => compact(new).cast_signed() - compact(old).cast_signed(),
    }
}

fn bytes(value: &Value, margin: u64, indent: u64) -> u64 {
    const SCALAR: u64 = 4;
    let inner = |value| bytes(value, margin + indent, indent);
    margin
        + PUNCTUATION
        + match value {
            Value::Text(text) => text.len() as u64,
            Value::List(items) => items.iter().map(inner).sum(),
            Value::Map(_) => {
                let entries = value.entries();
                entries.map(|(key, value)| key.len() as u64 + PUNCTUATION + inner(value)).sum()
            }
            _ => SCALAR,
        }
}

#[cfg(test)]
mod tests {
    use crate::{json, list, map};

    #[test]
    fn growth_is_the_difference_of_sizes() {
        let texts = r#"1 "a" [] [1,1] [1,"abc",1] [1,[2],1] {} {"a":[1]} {"a":[1,1]} {"bb":[1]}"#;
        let values = Vec::from_iter(texts.split(' ').map(|text| json::parse(text).unwrap()));
        for old in &values {
            for new in &values {
                let difference = super::compact(new) as i64 - super::compact(old) as i64;
                assert_eq!(super::growth(old, new), difference, "{old:?} {new:?}");
            }
        }
    }

    #[test]
    fn estimates_are_near_the_truth() {
        let container = map! { "name" => "web", "image" => "nginx:1.27", "stdin" => true };
        let value = map! { "spec" => map! { "containers" => list![&container, &container] } };
        let pairs = [
            (super::compact(&value), json::compact(&value)),
            (super::pretty(&value), json::pretty(&value)),
        ];
        for (estimate, text) in pairs {
            assert!(estimate.abs_diff(text.len() as u64) < estimate / 4, "{estimate}: {text}");
        }
    }
}
