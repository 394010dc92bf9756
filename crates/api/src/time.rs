//! Simulated instants, and the timestamps that objects carry.

use std::ops::{Add, Sub};
use std::time::Duration;

use crate::Value;

const SECONDS_PER_DAY: i64 = 86_400;
const DAY_ZERO: i64 = day_number(2026, 1, 1);

/// Milliseconds since the cluster began, at 2026-01-01T00:00:00Z.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Time(i64);

impl Time {
    pub const ZERO: Time = Time(0);

    pub const fn from_millis(millis: i64) -> Time {
        Time(millis)
    }

    pub const fn millis(self) -> i64 {
        self.0
    }

    /// Reads a timestamp field of the form `2026-01-01T00:00:00Z`, ignoring fractions of a second.
    pub fn of(field: &Value) -> Option<Time> {
        let text = field.as_str().filter(|text| text.ends_with('Z'))?;
        let number = |from: usize, to: usize| text.get(from..to)?.parse::<i64>().ok();
        let date = (number(0, 4)?, number(5, 7)?, number(8, 10)?);
        Some(Time::at(date, (number(11, 13)?, number(14, 16)?, number(17, 19)?)))
    }

    /// The instant with this [`date`](Self::date) and [`time_of_day`](Self::time_of_day).
    pub(crate) fn at(
        (year, month, day): (i64, i64, i64),
        (hour, minute, second): (i64, i64, i64),
    ) -> Time {
        let days = day_number(year, month, day) - DAY_ZERO;
        Time((days * SECONDS_PER_DAY + hour * 3600 + minute * 60 + second) * 1000)
    }

    /// The year, month and day.
    pub fn date(self) -> (i64, i64, i64) {
        let day = DAY_ZERO + self.0.div_euclid(SECONDS_PER_DAY * 1000);
        let estimate = day * 400 / 146_097 + 1;
        let year = estimate - i64::from(day < day_number(estimate, 1, 1));
        // No month has more than 31 days, so this is the month or the one before it.
        let estimate = ((day - day_number(year, 1, 1)) / 31 + 1).clamp(1, 11);
        let month = estimate + i64::from(day_number(year, estimate + 1, 1) <= day);
        (year, month, day - day_number(year, month, 1) + 1)
    }

    /// Returns the day of the week, where 0 is Sunday. The cluster starts on a Thursday.
    pub fn weekday(self) -> i64 {
        (self.0.div_euclid(SECONDS_PER_DAY * 1000) + 4).rem_euclid(7)
    }

    pub fn unix_seconds(self) -> i64 {
        (DAY_ZERO - day_number(1970, 1, 1)) * SECONDS_PER_DAY + self.0.div_euclid(1000)
    }

    /// The hour, minute and second.
    pub fn time_of_day(self) -> (i64, i64, i64) {
        let seconds = self.0.div_euclid(1000).rem_euclid(SECONDS_PER_DAY);
        (seconds / 3600, seconds / 60 % 60, seconds % 60)
    }
}

/// Days since 1 March of year 0. Starting the year in March puts the leap day last.
const fn day_number(year: i64, month: i64, day: i64) -> i64 {
    let (year, month) = if month > 2 { (year, month - 3) } else { (year - 1, month + 9) };
    year * 365 + year / 4 - year / 100 + year / 400 + (153 * month + 2) / 5 + day - 1
}

/// Formats a timestamp field. As in Kubernetes, it keeps only whole seconds.
impl From<Time> for Value {
    fn from(time: Time) -> Value {
        let (year, month, day) = time.date();
        let (hour, minute, second) = time.time_of_day();
        // Every write formats a few timestamps, and `format!` with padding is slow.
        let mut digits = *b"0000-00-00T00:00:00Z";
        let pairs = [year / 100, year % 100, month, day, hour, minute, second];
        for (index, number) in [0, 2, 5, 8, 11, 14, 17].into_iter().zip(pairs) {
            digits[index] = b'0' + number as u8 / 10;
            digits[index + 1] = b'0' + number as u8 % 10;
        }
        let text = str::from_utf8(&digits).unwrap_or_default();
        match year {
            0..=9999 => text.into(),
            _ => format!("{year:04}{}", &text[4..]).into(),
        }
    }
}

impl Add<Duration> for Time {
    type Output = Time;

    fn add(self, duration: Duration) -> Time {
        // `as_millis` multiplies in 128 bits, which WebAssembly does slowly.
        const MAX_SECONDS: u64 = 1 << 52;
        let whole = duration.as_secs().min(MAX_SECONDS).cast_signed() * 1000;
        Time(self.0.saturating_add(whole + i64::from(duration.subsec_millis())))
    }
}

/// Returns the time elapsed since `earlier`, or zero if `earlier` is later.
impl Sub for Time {
    type Output = Duration;

    fn sub(self, earlier: Time) -> Duration {
        Duration::from_millis(u64::try_from(self.0.saturating_sub(earlier.0)).unwrap_or(0))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_cluster_begins_with_2026() {
        assert_eq!(Value::from(Time::from_millis(61_999)), "2026-01-01T00:01:01Z");
    }

    #[test]
    fn a_year_may_have_five_digits() {
        assert_eq!(Value::from(Time::at((12345, 12, 31), (1, 2, 3))), "12345-12-31T01:02:03Z");
    }

    #[test]
    fn timestamps_survive_a_round_trip() {
        for text in ["1970-01-01T00:00:00Z", "2025-12-31T23:59:59Z", "2028-02-29T12:30:05Z"] {
            assert_eq!(Value::from(Time::of(&text.into()).unwrap()), text);
        }
        for day in -1500..1500 {
            let time = Time::from_millis(day * SECONDS_PER_DAY * 1000);
            assert_eq!(Time::of(&time.into()), Some(time));
        }
    }
}
