//! Picks the earliest of several possible next steps.

use setpoint_api::Time;

/// The earliest of the steps considered so far. If several are due together, the first one
/// considered wins.
pub struct EarliestStep<T> {
    now: Time,
    found: Option<(Time, T)>,
}

impl<T> EarliestStep<T> {
    /// Starts a search in which overdue steps count as due at `now`.
    pub fn after(now: Time) -> EarliestStep<T> {
        EarliestStep { now, found: None }
    }

    #[inline(always)]
    pub fn consider(&mut self, at: Option<Time>, step: T) {
        if let Some(at) = at {
            self.keep_if_earlier(at, step);
        }
    }

    pub fn found(self) -> Option<(Time, T)> {
        self.found
    }

    fn keep_if_earlier(&mut self, at: Time, step: T) {
        let at = at.max(self.now);
        if self.found.as_ref().is_none_or(|(earliest, _)| at < *earliest) {
            self.found = Some((at, step));
        }
    }
}
