//! `--sort-by`

use setpoint_api::jsonpath::Path;
use setpoint_api::quantity::Quantity;
use setpoint_api::{Object, Value};

use crate::error::{Result, bail};

/// The variants are in sorting order.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    Absent,
    Flag(bool),
    Number(i64),
    Amount(Quantity),
    /// Runs of digits, led by their length so that `web-9` precedes `web-10`, and of other bytes.
    Text(Vec<(usize, Vec<u8>)>),
}

/// Objects that rank alike keep their order.
pub fn sorted(objects: Vec<Object>, field: &str) -> Result<Vec<Object>> {
    let path = Path::relaxed(field)?;
    let mut ranked = Vec::new();
    for object in objects {
        ranked.push((rank(path.find(&object)?.first().unwrap_or(&Value::Null))?, object));
    }
    if !ranked.is_empty() && ranked.iter().all(|(rank, _)| *rank == Rank::Absent) {
        let field = field.trim_matches(['{', '}']).trim_start_matches('.');
        bail!("couldn't find any field with path \"{{.{field}}}\" in the list of objects");
    }
    ranked.sort_by(|a, b| a.0.cmp(&b.0));
    Ok(ranked.into_iter().map(|(_, object)| object).collect())
}

fn rank(value: &Value) -> Result<Rank> {
    Ok(match value {
        Value::Null => Rank::Absent,
        Value::Bool(flag) => Rank::Flag(*flag),
        Value::Int(number) => Rank::Number(*number),
        Value::Text(text) if text.starts_with(|c: char| c.is_ascii_digit()) => {
            Quantity::parse(text).map_or_else(|_| natural(text), Rank::Amount)
        }
        Value::Text(text) => natural(text),
        _ => bail!("unsortable type: --sort-by must lead to a string or a whole number"),
    })
}

fn natural(text: &str) -> Rank {
    let runs = text.as_bytes().chunk_by(|a, b| a.is_ascii_digit() && b.is_ascii_digit());
    let rank_run = |run: &[u8]| match run {
        [b'0'..=b'9', ..] => {
            let digits: Vec<u8> = run.iter().copied().skip_while(|digit| *digit == b'0').collect();
            (digits.len(), digits)
        }
        _ => (usize::MAX, run.to_vec()),
    };
    Rank::Text(runs.map(rank_run).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn is_ascending(values: &[&str]) -> bool {
        values.iter().map(|text| rank(&(*text).into()).unwrap()).is_sorted()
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
