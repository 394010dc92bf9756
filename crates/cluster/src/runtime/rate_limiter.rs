//! A token bucket rate limiter that works in whole milliseconds.

use setpoint_api::Time;

#[derive(Clone)]
pub struct RateLimiter {
    interval_ms: i64,
    burst: i64,
    /// When the bucket will be full again, if nothing more is taken.
    full_at_ms: i64,
}

impl RateLimiter {
    pub fn new(per_second: u32, burst: u32) -> RateLimiter {
        RateLimiter {
            interval_ms: 1000 / i64::from(per_second),
            burst: burst.into(),
            full_at_ms: 0,
        }
    }

    pub fn refill(&mut self) {
        self.full_at_ms = 0;
    }

    /// Takes a token, and returns the time when it may be used.
    pub fn reserve(&mut self, now: Time) -> Time {
        self.full_at_ms = self.full_at_ms.max(now.millis()) + self.interval_ms;
        now.max(Time::from_millis(self.full_at_ms - self.burst * self.interval_ms))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_burst_passes_at_once_and_the_rest_at_the_steady_rate() {
        let mut limit = RateLimiter::new(20, 3);
        let times: Vec<i64> = (0..5).map(|_| limit.reserve(Time::ZERO).millis()).collect();
        assert_eq!(times, [0, 0, 0, 50, 100]);
        assert_eq!(limit.reserve(Time::from_millis(1000)).millis(), 1000);
    }
}
