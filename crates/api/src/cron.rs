//! A CronJob's schedule: five fields, or a descriptor such as `@daily`. All times are UTC.
//!
//! Models the standard parser of robfig/cron, whose error messages the API server passes on.

use std::num::IntErrorKind;

use crate::{Time, duration, json};

const MINUTES_PER_DAY: i64 = 24 * 60;
/// Upstream searches about this far ahead before it concludes that a schedule never fires.
const DAYS_SEARCHED: i64 = 6 * 366;

/// Each field's minimum, its maximum, and the names of its values from the minimum up.
const FIELDS: [(i64, i64, &[&str]); 5] = [
    (0, 59, &[]),
    (0, 23, &[]),
    (1, 31, &[]),
    (1, 12, &["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]),
    (0, 6, &["sun", "mon", "tue", "wed", "thu", "fri", "sat"]),
];

/// Marks a field that was written as `*`.
const STAR: u64 = 1 << 63;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Schedule {
    /// One bit set for each field: minute, hour, day of the month, month and day of the week.
    Calendar([u64; 5]),
    Every {
        seconds: i64,
    },
}

impl Schedule {
    pub fn parse(text: &str) -> Result<Schedule, String> {
        if let Some(interval) = text.strip_prefix("@every ") {
            let millis = duration::parse(interval)
                .map_err(|error| format!("failed to parse duration {text}: {error}"))?;
            return Ok(Schedule::Every { seconds: (millis / 1000).max(1) });
        }
        let fields = match text {
            "@yearly" | "@annually" => "0 0 1 1 *",
            "@monthly" => "0 0 1 * *",
            "@weekly" => "0 0 * * 0",
            "@daily" | "@midnight" => "0 0 * * *",
            "@hourly" => "0 * * * *",
            _ if text.starts_with('@') => return Err(format!("unrecognized descriptor: {text}")),
            _ => text,
        };
        let fields = Vec::from_iter(fields.split_whitespace());
        if fields.len() != FIELDS.len() {
            let count = fields.len();
            let found = fields.join(" ");
            return Err(format!("expected exactly 5 fields, found {count}: [{found}]"));
        }
        let mut chosen = [0; 5];
        for (index, field) in fields.iter().enumerate() {
            for range in field.split(',').filter(|range| !range.is_empty()) {
                chosen[index] |= parse_range(range, FIELDS[index])?;
            }
        }
        Ok(Schedule::Calendar(chosen))
    }

    /// Returns the first scheduled time after `time`, or `None` if there is none, as for 31
    /// February.
    pub fn next_after(self, time: Time) -> Option<Time> {
        let [minutes, hours, days, months, weekdays] = match self {
            Schedule::Calendar(chosen) => chosen,
            Schedule::Every { seconds } => {
                return Some(Time::from_millis((time.millis().div_euclid(1000) + seconds) * 1000));
            }
        };
        let has = |bits: u64, value: i64| bits >> value & 1 == 1;
        let is_chosen_day = |day: &i64| {
            let midnight = Time::from_millis(day * MINUTES_PER_DAY * 60_000);
            let (_, month, date) = midnight.date();
            let by_date = has(days, date);
            let by_weekday = has(weekdays, midnight.weekday());
            // When the day of the month and the day of the week are both restricted, either may
            // match.
            let needs_both = (days | weekdays) & STAR != 0;
            has(months, month)
                && if needs_both { by_date && by_weekday } else { by_date || by_weekday }
        };
        if minutes == 0 || hours == 0 {
            return None;
        }
        let first = time.millis().div_euclid(60_000) + 1;
        let today = first.div_euclid(MINUTES_PER_DAY);
        let minute = (today..today + DAYS_SEARCHED).filter(is_chosen_day).find_map(|day| {
            (first.max(day * MINUTES_PER_DAY)..(day + 1) * MINUTES_PER_DAY).find(|minute| {
                let of_day = minute.rem_euclid(MINUTES_PER_DAY);
                has(hours, of_day / 60) && has(minutes, of_day % 60)
            })
        });
        minute.map(|minute| Time::from_millis(minute * 60_000))
    }
}

/// Parses `*`, `5` or `1-5`, with an optional step such as `*/15`, into a bit set.
fn parse_range(text: &str, (min, max, names): (i64, i64, &[&str])) -> Result<u64, String> {
    let value = |word: &str| {
        let named = names.iter().zip(min..).find(|(name, _)| name.eq_ignore_ascii_case(word));
        named.map_or_else(|| parse_number(word), |(_, value)| Ok(value))
    };
    let (range, step) =
        text.split_once('/').map_or((text, None), |(range, step)| (range, Some(step)));
    let (low, high) = range.split_once('-').map_or((range, None), |(low, high)| (low, Some(high)));
    let is_star = matches!(low, "*" | "?");
    let start = if is_star { min } else { value(low)? };
    let end = match high {
        _ if is_star => max,
        Some(high) if high.contains('-') => return Err(format!("too many hyphens: {text}")),
        Some(high) => value(high)?,
        None if step.is_some() => max,
        None => start,
    };
    let step = match step {
        Some(step) if step.contains('/') => return Err(format!("too many slashes: {text}")),
        Some(step) => parse_number(step)?,
        None => 1,
    };
    let error = if start < min {
        format!("beginning of range ({start}) below minimum ({min})")
    } else if end > max {
        format!("end of range ({end}) above maximum ({max})")
    } else if start > end {
        format!("beginning of range ({start}) beyond end of range ({end})")
    } else if step == 0 {
        "step of range should be a positive number".into()
    } else {
        let star = if is_star && step == 1 { STAR } else { 0 };
        let values = (start..=end).filter(|value| (value - start) % step == 0);
        return Ok(values.fold(star, |bits, value| bits | 1 << value));
    };
    Err(format!("{error}: {text}"))
}

fn parse_number(word: &str) -> Result<i64, String> {
    let reason = match word.parse::<i64>() {
        Ok(number @ 0..) => return Ok(number),
        Ok(number) => return Err(format!("negative number ({number}) not allowed: {word}")),
        Err(error) => match error.kind() {
            IntErrorKind::PosOverflow | IntErrorKind::NegOverflow => "value out of range",
            _ => "invalid syntax",
        },
    };
    Err(format!(
        "failed to parse int from {word}: strconv.Atoi: parsing {}: {reason}",
        json::quote(word)
    ))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Value;

    #[test]
    fn the_next_time_follows_the_calendar() {
        // Time begins on Thursday 1 January 2026.
        for (schedule, next) in [
            ("* * * * *", "2026-01-01T00:01:00Z"),
            ("*/15 9-17 * * MON-fri", "2026-01-01T09:00:00Z"),
            ("5/20,2 0 ? * *", "2026-01-01T00:02:00Z"),
            ("@weekly", "2026-01-04T00:00:00Z"),
            ("0 0 13 * 5", "2026-01-02T00:00:00Z"),
            ("0 0 * feb 5", "2026-02-06T00:00:00Z"),
            ("0 0 29 2 *", "2028-02-29T00:00:00Z"),
            ("@every 1m30.5s", "2026-01-01T00:01:30Z"),
            ("0 0 31 2 *", ""),
            (", * * * *", ""),
        ] {
            let found = Schedule::parse(schedule).unwrap().next_after(Time::ZERO);
            assert_eq!(Value::from(found).str(), next, "{schedule}");
        }
    }

    #[test]
    fn errors_match_the_real_parser() {
        for (schedule, message) in [
            (
                "x * * * *",
                "failed to parse int from x: strconv.Atoi: parsing \"x\": invalid syntax",
            ),
            ("*/0 * * * *", "step of range should be a positive number: */0"),
            ("1-2-3 * * * *", "too many hyphens: 1-2-3"),
            ("1/2/3 * * * *", "too many slashes: 1/2/3"),
            ("5-1 * * * *", "beginning of range (5) beyond end of range (1): 5-1"),
            ("* * 0 * *", "beginning of range (0) below minimum (1): 0"),
            ("* * * * 7", "end of range (7) above maximum (6): 7"),
            ("*/-1 * * * *", "negative number (-1) not allowed: -1"),
            (" ", "expected exactly 5 fields, found 0: []"),
            (
                "@every 1x",
                "failed to parse duration @every 1x: time: unknown unit \"x\" in duration \"1x\"",
            ),
        ] {
            assert_eq!(Schedule::parse(schedule).unwrap_err(), message);
        }
    }
}
