//! Durations in Go's syntax: `90s`, `1m30s`, `1.5h`.

use std::time::Duration;

const UNIT_MILLIS: [(&str, f64); 7] =
    [("ns", 1e-6), ("us", 1e-3), ("µs", 1e-3), ("ms", 1.0), ("s", 1e3), ("m", 60e3), ("h", 3600e3)];

/// Go counts nanoseconds in 64 bits.
const MAX_MILLIS: f64 = (i64::MAX / 1_000_000) as f64;

/// Parses a duration into milliseconds, which may be negative.
pub fn parse(text: &str) -> Result<i64, String> {
    let invalid = || format!("time: invalid duration {text:?}");
    let is_numeric = |c: char| c.is_ascii_digit() || c == '.';
    let mut rest = text.strip_prefix(['-', '+']).unwrap_or(text);
    if rest == "0" {
        return Ok(0);
    }
    let mut millis = 0.0;
    loop {
        let (number, tail) = rest.split_at(rest.find(|c| !is_numeric(c)).unwrap_or(rest.len()));
        let (unit, tail) = tail.split_at(tail.find(is_numeric).unwrap_or(tail.len()));
        let number: f64 = number.parse().map_err(|_| invalid())?;
        match UNIT_MILLIS.iter().find(|(name, _)| *name == unit) {
            Some((_, scale)) => millis += number * scale,
            None if unit.is_empty() => {
                return Err(format!("time: missing unit in duration {text:?}"));
            }
            None => return Err(format!("time: unknown unit {unit:?} in duration {text:?}")),
        }
        rest = tail;
        if rest.is_empty() {
            break;
        }
    }
    if millis > MAX_MILLIS {
        return Err(invalid());
    }
    Ok(millis.ceil() as i64 * if text.starts_with('-') { -1 } else { 1 })
}

/// Formats a duration as Go does, to the millisecond: `500ms`, `1m0s`, `1h0m1.5s`.
pub fn print(duration: Duration) -> String {
    let seconds = duration.as_secs();
    let millis = duration.subsec_millis();
    let fraction = format!(".{millis:03}");
    let last = format!("{}{}s", seconds % 60, fraction.trim_end_matches(['0', '.']));
    match (seconds / 3600, seconds / 60 % 60) {
        _ if seconds == 0 && millis > 0 => format!("{millis}ms"),
        (0, 0) => last,
        (0, minutes) => format!("{minutes}m{last}"),
        (hours, minutes) => format!("{hours}h{minutes}m{last}"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_go_prints_survives_a_round_trip() {
        for text in ["0s", "500ms", "10s", "1m0s", "2m40.05s", "1h0m1.5s"] {
            assert_eq!(print(Duration::from_millis(parse(text).unwrap().unsigned_abs())), text);
        }
    }

    #[test]
    fn units_add_up() {
        let parsed = ["0", "1m30s", "1.5h", "-1s", "1ns"].map(|text| parse(text).unwrap());
        assert_eq!(parsed, [0, 90_000, 5_400_000, -1000, 1]);
    }

    #[test]
    fn errors_match_go() {
        assert_eq!(parse("3").unwrap_err(), "time: missing unit in duration \"3\"");
        assert_eq!(parse("3d").unwrap_err(), "time: unknown unit \"d\" in duration \"3d\"");
        for text in ["", "s", "1.2.3s", "9999999999h"] {
            assert_eq!(parse(text).unwrap_err(), format!("time: invalid duration {text:?}"));
        }
    }
}
