//! What Kubernetes does at a fixed period is worked out here, and not played tick by tick.

use std::time::Duration;

use setpoint_api::Time;

/// The latest tick by `now`, of those that began at `origin`. The period is whole seconds.
pub fn last_tick(origin: Time, period: Duration, now: Time) -> Time {
    let ticks = (now - origin).as_secs() / period.as_secs();
    origin + Duration::from_secs(ticks * period.as_secs())
}

/// For a controller that has polled since the cluster began. Waking at the first tick that could
/// find something comes to the same.
pub fn first_tick_after(time: Time, period: Duration) -> Time {
    last_tick(Time::ZERO, period, time) + period
}
