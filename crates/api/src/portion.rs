//! Bounds that are a count or a percentage, such as `maxSurge: 25%`.

use crate::Value;

pub(crate) fn percentage(bound: &Value) -> Option<i64> {
    let digits = bound.str().strip_suffix('%')?;
    let is_number = !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit());
    is_number.then(|| digits.parse().unwrap_or(i64::MAX))
}

pub fn rounded_up(bound: &Value, total: i64) -> i64 {
    hundredths(bound, total).map_or(bound.int(), |hundredths| (hundredths + 99) / 100)
}

pub fn rounded_down(bound: &Value, total: i64) -> i64 {
    hundredths(bound, total).map_or(bound.int(), |hundredths| hundredths / 100)
}

fn hundredths(bound: &Value, total: i64) -> Option<i64> {
    Some(percentage(bound)?.saturating_mul(total).min(i32::MAX.into()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_percentage_is_rounded_as_asked_and_a_count_is_left_alone() {
        let both = |bound: Value| (rounded_up(&bound, 10), rounded_down(&bound, 10));
        assert_eq!(
            [both("25%".into()), both(4.into()), both(Value::Null)],
            [(3, 2), (4, 4), (0, 0)]
        );
    }
}
