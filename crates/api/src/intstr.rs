//! Values that are an integer or a percentage, such as `maxSurge: 25%`. Models apimachinery's
//! `intstr.GetScaledValueFromIntOrPercent`.

use crate::Value;

pub(crate) fn percentage(value: &Value) -> Option<i64> {
    let digits = value.str().strip_suffix('%')?;
    let is_number = !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit());
    is_number.then(|| digits.parse().unwrap_or(i64::MAX))
}

pub fn scale_rounding_up(value: &Value, total: i64) -> i64 {
    hundredths(value, total).map_or(value.int(), |hundredths| (hundredths + 99) / 100)
}

pub fn scale_rounding_down(value: &Value, total: i64) -> i64 {
    hundredths(value, total).map_or(value.int(), |hundredths| hundredths / 100)
}

fn hundredths(value: &Value, total: i64) -> Option<i64> {
    Some(percentage(value)?.saturating_mul(total).min(i32::MAX.into()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_percentage_is_rounded_as_asked_and_a_count_is_left_alone() {
        let both = |value: Value| (scale_rounding_up(&value, 10), scale_rounding_down(&value, 10));
        assert_eq!(
            [both("25%".into()), both(4.into()), both(Value::Null)],
            [(3, 2), (4, 4), (0, 0)]
        );
    }
}
