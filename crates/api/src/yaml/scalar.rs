//! Resolves unquoted scalars as go-yaml does: `no` is false and `0644` is 420.

use crate::{Value, json};

/// The value of a plain scalar, or `None` if it is a string. A float may be infinite or NaN.
pub fn resolve(text: &str) -> Option<Value> {
    Some(match text {
        "" | "~" | "null" | "Null" | "NULL" => Value::Null,
        "y" | "Y" | "yes" | "Yes" | "YES" | "on" | "On" | "ON" => true.into(),
        "n" | "N" | "no" | "No" | "NO" | "off" | "Off" | "OFF" => false.into(),
        "true" | "True" | "TRUE" => true.into(),
        "false" | "False" | "FALSE" => false.into(),
        ".nan" | ".NaN" | ".NAN" => Value::Float(f64::NAN),
        ".inf" | ".Inf" | ".INF" | "+.inf" | "+.Inf" | "+.INF" => Value::Float(f64::INFINITY),
        "-.inf" | "-.Inf" | "-.INF" => Value::Float(f64::NEG_INFINITY),
        _ if text.starts_with(|first| matches!(first, '0'..='9' | '+' | '-' | '.')) => {
            let digits = text.replace('_', "");
            integer(&digits).map(Value::Int).or_else(|| json::number(digits.parse().ok()?))?
        }
        _ => return None,
    })
}

fn integer(text: &str) -> Option<i64> {
    let (radix, digits) = match text.strip_prefix(['+', '-']).unwrap_or(text).as_bytes() {
        [b'0', b'x' | b'X', digits @ ..] => (16, digits),
        [b'0', b'b' | b'B', digits @ ..] => (2, digits),
        [b'0', b'o' | b'O', digits @ ..] | digits @ [b'0', ..] => (8, digits),
        digits => (10, digits),
    };
    let sign = if text.starts_with('-') { '-' } else { '+' };
    i64::from_str_radix(&format!("{sign}{}", str::from_utf8(digits).ok()?), radix).ok()
}

/// Whether some YAML 1.1 parser would read this text, unquoted, as anything but a string.
pub fn is_ambiguous(text: &str) -> bool {
    resolve(text).is_some() || is_timestamp(text) || is_base_60(text)
}

/// Whether `text` is one number within each range, with `separator` between them.
fn is_numbers(text: &str, separator: char, ranges: [(u32, u32); 3]) -> bool {
    let mut parts = text.split(separator);
    let fits = |(low, high)| {
        let number = parts.next().and_then(|part| part.parse().ok());
        number.is_some_and(|number| (low..=high).contains(&number))
    };
    ranges.into_iter().all(fits) && parts.next().is_none()
}

fn is_timestamp(text: &str) -> bool {
    let is_date = |date: &str| {
        date.find('-') == Some(4) && is_numbers(date, '-', [(0, 9999), (1, 12), (1, 31)])
    };
    let is_clock = |clock: &str| {
        let whole = clock.split_once('.').map_or(clock, |(whole, _)| whole);
        is_numbers(whole, ':', [(0, 23), (0, 59), (0, 59)])
    };
    if let Some((date, time)) = text.split_once(['T', 't']) {
        let is_zoned = |(clock, zone): (&str, &str)| is_clock(clock) && matches!(zone.len(), 0 | 5);
        return is_date(date) && time.split_once(['Z', '+', '-']).is_some_and(is_zoned);
    }
    text.split_once(' ')
        .map_or_else(|| is_date(text), |(date, time)| is_date(date) && is_clock(time))
}

/// Whether `text` is a base-60 number. In YAML 1.1, `12:30` is 750.
fn is_base_60(text: &str) -> bool {
    let is_digits = |part: &str| part.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'_'));
    let is_base_60_digit =
        |part: &str| matches!(part.as_bytes(), [b'0'..=b'9'] | [b'0'..=b'5', b'0'..=b'9']);
    let text = text.strip_prefix(['+', '-']).unwrap_or(text);
    let (whole, fraction) = text.split_once('.').unwrap_or((text, ""));
    whole.split_once(':').is_some_and(|(first, places)| {
        first.starts_with(|digit: char| digit.is_ascii_digit())
            && is_digits(first)
            && is_digits(fraction)
            && places.split(':').all(is_base_60_digit)
    })
}
