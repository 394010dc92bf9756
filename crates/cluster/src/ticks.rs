//! Computes the ticks of periodic work, so that they need not be simulated one by one.

use std::time::Duration;

use setpoint_api::Time;

/// The latest tick at or before `now`, counting from `origin`. The period must be whole seconds.
pub fn last_tick(origin: Time, period: Duration, now: Time) -> Time {
    let ticks = (now - origin).as_secs() / period.as_secs();
    origin + Duration::from_secs(ticks * period.as_secs())
}

/// The next tick of a controller that has polled since the cluster started. Waking only at the
/// first tick that could find something is equivalent to polling.
pub fn first_tick_after(time: Time, period: Duration) -> Time {
    last_tick(Time::ZERO, period, time) + period
}
