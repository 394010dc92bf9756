//! Timestamps as Go reads and writes them.

use crate::{Time, Value};

/// Go's layout for RFC 3339, up to the seconds. Each entry has a number's separator, its spelling
/// in the layout, its name, its minimum and its maximum.
const PARTS: [(&str, &str, &str, i64, i64); 6] = [
    ("", "2006", "year", 0, 9999),
    ("-", "01", "month", 1, 12),
    ("-", "02", "day", 1, 31),
    ("T", "15", "hour", 0, 23),
    (":", "04", "minute", 0, 59),
    (":", "05", "second", 0, 59),
];

/// Parses a timestamp, and formats it in UTC to the second or to the microsecond.
pub(super) fn canonical(text: &str, has_micros: bool) -> Result<Value, String> {
    let parse_error = |rest: &str, part: &str| {
        let fraction = if has_micros { ".000000" } else { "" };
        let layout = format!("2006-01-02T15:04:05{fraction}Z07:00");
        format!("parsing time {text:?} as {layout:?}: cannot parse {rest:?} as {part:?}")
    };
    let out_of_range = |name: &str| format!("parsing time {text:?}: {name} out of range");

    let mut rest = text;
    let mut numbers = [0; PARTS.len()];
    for (index, &(separator, part, name, min, max)) in PARTS.iter().enumerate() {
        rest = rest.strip_prefix(separator).ok_or_else(|| parse_error(rest, separator))?;
        let (value, after) = number(rest, part.len()).ok_or_else(|| parse_error(rest, part))?;
        if !(min..=max).contains(&value) {
            return Err(out_of_range(name));
        }
        numbers[index] = value;
        rest = after;
    }
    let [year, month, day, hour, minute, second] = numbers;
    let local = Time::at((year, month, day), (hour, minute, second));
    // A day past the end of its month has overflowed into the next month, so the date differs.
    if day > 28 && local.date() != (year, month, day) {
        return Err(out_of_range("day"));
    }
    if rest == "Z" && !has_micros {
        return Ok(text.into());
    }

    let after_digits = |digits| str::trim_start_matches(digits, |next: char| next.is_ascii_digit());
    let zone = rest.strip_prefix('.').map_or(rest, after_digits);
    let fraction = if has_micros { &rest[..rest.len() - zone.len()] } else { "" };
    if has_micros && fraction.len() != ".000000".len() {
        return Err(parse_error(rest, ".000000"));
    }
    let offset_minutes = zone_minutes(zone).ok_or_else(|| parse_error(zone, "Z07:00"))?;
    let utc = Time::from_millis(local.millis() - offset_minutes * 60_000);
    Ok(format!("{}{fraction}Z", Value::from(utc).str().trim_end_matches('Z')).into())
}

fn zone_minutes(zone: &str) -> Option<i64> {
    let (sign, rest) = match zone.split_at_checked(1)? {
        ("Z", "") => return Some(0),
        ("+", rest) => (1, rest),
        ("-", rest) => (-1, rest),
        _ => return None,
    };
    let (hours, rest) = number(rest, 2)?;
    let (minutes, rest) = number(rest.strip_prefix(':')?, 2)?;
    rest.is_empty().then_some(sign * (hours * 60 + minutes))
}

fn number(text: &str, width: usize) -> Option<(i64, &str)> {
    let (digits, rest) = text.split_at_checked(width)?;
    let append = |number: i64, digit: u8| {
        digit.is_ascii_digit().then(|| number * 10 + i64::from(digit - b'0'))
    };
    Some((digits.bytes().try_fold(0, append)?, rest))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_timestamp_moves_to_utc_at_its_fields_precision() {
        let text = "2026-01-01T01:00:00.250000+02:30";
        assert_eq!(canonical(text, false).unwrap(), "2025-12-31T22:30:00Z");
        assert_eq!(canonical(text, true).unwrap(), "2025-12-31T22:30:00.250000Z");
    }

    #[test]
    fn an_unreadable_timestamp_is_refused_where_it_goes_wrong() {
        assert_eq!(
            canonical("2026-01-01", false).unwrap_err(),
            r#"parsing time "2026-01-01" as "2006-01-02T15:04:05Z07:00": cannot parse "" as "T""#
        );
        assert!(canonical("2026-13-01T", false).unwrap_err().ends_with("month out of range"));
        assert!(canonical("202é", false).is_err());
        assert!(
            canonical("2026-02-29T00:00:00Z", false).unwrap_err().ends_with("day out of range")
        );
        for text in ["2028-02-29T00:00:00Z", "0001-01-01T00:00:00Z", "9999-12-31T23:59:59Z"] {
            assert_eq!(canonical(text, false).unwrap(), text);
        }
    }
}
