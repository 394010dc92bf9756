//! Exponential backoff.

use std::time::Duration;

/// A delay that doubles after each failure, up to a maximum.
#[derive(Clone, Copy)]
pub struct Backoff {
    pub initial: Duration,
    pub max: Duration,
}

impl Backoff {
    pub const fn from_secs(initial: u64, max: u64) -> Backoff {
        Backoff { initial: Duration::from_secs(initial), max: Duration::from_secs(max) }
    }

    /// Returns the delay after a failure that followed this many others in a row.
    pub fn delay(self, earlier_failures: u32) -> Duration {
        self.initial.saturating_mul(2_u32.saturating_pow(earlier_failures)).min(self.max)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_delay_doubles_up_to_the_maximum_and_stays_there() {
        let seconds = |failures| Backoff::from_secs(10, 300).delay(failures).as_secs();
        assert_eq!([0, 1, 4, 5, u32::MAX].map(seconds), [10, 20, 160, 300, 300]);
    }
}
