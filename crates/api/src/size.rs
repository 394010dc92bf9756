//! How large a value is, found without printing it. Values share their parts, so one that is
//! cheap to hold can be far too large to print.

use crate::{Text, Value};

/// About the length of its compact JSON.
pub fn compact(value: &Value) -> u64 {
    bytes(value, 0, 0)
}

/// About the length of its JSON as kubectl prints it.
pub fn pretty(value: &Value) -> u64 {
    bytes(value, 0, 4)
}

/// By how much [`compact`] differs between two values. What they share is passed over.
pub fn growth(old: &Value, new: &Value) -> i64 {
    let total = |values: &[Value]| values.iter().map(compact).sum::<u64>().cast_signed();
    match (old, new) {
        _ if old == new => 0,
        (Value::List(old), Value::List(new)) => match without_common_ends(old, new) {
            ([old], [new]) => growth(old, new),
            (old, new) => total(new) - total(old),
        },
        (Value::Map(_), Value::Map(_)) if keys(old).eq(keys(new)) => {
            old.entries().zip(new.entries()).map(|(old, new)| growth(&old.1, &new.1)).sum()
        }
        _ => compact(new).cast_signed() - compact(old).cast_signed(),
    }
}

fn keys(map: &Value) -> impl Iterator<Item = &Text> {
    map.entries().map(|(key, _)| key)
}

fn without_common_ends<'a>(old: &'a [Value], new: &'a [Value]) -> (&'a [Value], &'a [Value]) {
    let start = old.iter().zip(new).take_while(|(old, new)| old == new).count();
    let (old, new) = (&old[start..], &new[start..]);
    let end = old.iter().rev().zip(new.iter().rev()).take_while(|(old, new)| old == new).count();
    (&old[..old.len() - end], &new[..new.len() - end])
}

fn bytes(value: &Value, margin: u64, indent: u64) -> u64 {
    const SCALAR: u64 = 4;
    const PUNCTUATION: u64 = 3;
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
