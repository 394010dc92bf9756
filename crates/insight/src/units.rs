//! Converts the cluster's numbers and times into the forms that reports use.

use std::time::Duration;

use setpoint_api::Time;
use setpoint_cluster::format_exact_duration;

/// A count from an object. A negative one is taken as 0.
pub fn unsigned(number: i64) -> u64 {
    number.try_into().unwrap_or(0)
}

/// The milliseconds since the cluster began.
pub fn millis(time: Time) -> u64 {
    u64::try_from(time.millis()).unwrap_or(0)
}

/// Formats a duration. From one second up, it is rounded down to a tenth of a second.
pub fn format_duration(length: Duration) -> String {
    let excess = if length.as_secs() == 0 { 0 } else { length.subsec_millis() % 100 };
    format_exact_duration(length - Duration::from_millis(excess.into()))
}
