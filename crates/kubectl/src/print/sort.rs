//! Sorts objects for `--sort-by`.

use setpoint_api::jsonpath::JsonPath;
use setpoint_api::quantity::Quantity;
use setpoint_api::{Object, Value};

use crate::error::{Result, bail};

/// The variants are in sorting order.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
enum SortKey {
    Absent,
    Bool(bool),
    Number(i64),
    Quantity(Quantity),
    /// Text in natural order. Each run of digits is paired with its length, so that `web-9`
    /// precedes `web-10`. Other bytes sort after digits.
    Text(Vec<(usize, Vec<u8>)>),
}

/// Sorts by the value at `field`. Objects with equal keys keep their order.
pub fn sorted(objects: Vec<Object>, field: &str) -> Result<Vec<Object>> {
    let path = JsonPath::parse_relaxed(field)?;
    let mut ranked = Vec::new();
    for object in objects {
        ranked.push((sort_key(path.find(&object)?.first().unwrap_or(&Value::Null))?, object));
    }
    if !ranked.is_empty() && ranked.iter().all(|(rank, _)| *rank == SortKey::Absent) {
        let field = field.trim_matches(['{', '}']).trim_start_matches('.');
        bail!("couldn't find any field with path \"{{.{field}}}\" in the list of objects");
    }
    ranked.sort_by(|a, b| a.0.cmp(&b.0));
    Ok(ranked.into_iter().map(|(_, object)| object).collect())
}

fn sort_key(value: &Value) -> Result<SortKey> {
    Ok(match value {
        Value::Null => SortKey::Absent,
        Value::Bool(flag) => SortKey::Bool(*flag),
        Value::Int(number) => SortKey::Number(*number),
        Value::Text(text) if text.starts_with(|c: char| c.is_ascii_digit()) => {
            Quantity::parse(text).map_or_else(|_| natural(text), SortKey::Quantity)
        }
        Value::Text(text) => natural(text),
        _ => bail!("unsortable type: --sort-by must lead to a string or a whole number"),
    })
}

fn natural(text: &str) -> SortKey {
    let runs = text.as_bytes().chunk_by(|a, b| a.is_ascii_digit() && b.is_ascii_digit());
    let rank_run = |run: &[u8]| match run {
        [b'0'..=b'9', ..] => {
            let digits: Vec<u8> = run.iter().copied().skip_while(|digit| *digit == b'0').collect();
            (digits.len(), digits)
        }
        _ => (usize::MAX, run.to_vec()),
    };
    SortKey::Text(runs.map(rank_run).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn is_ascending(values: &[&str]) -> bool {
        values.iter().map(|text| sort_key(&(*text).into()).unwrap()).is_sorted()
    }

    #[test]
    fn numbers_within_names_count_as_numbers() {
        assert!(is_ascending(&["web", "web-9", "web-10", "web-a"]));
        assert!(is_ascending(&["10.244.1.9", "10.244.1.10", "10.244.2.1"]));
    }

    #[test]
    fn quantities_sort_by_amount() {
        assert!(is_ascending(&["500m", "1", "512Mi", "1Gi"]));
    }
}
