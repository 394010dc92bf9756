//! Picks what happens next.

use setpoint_api::Time;

/// The earliest of the turns that it is shown. Of those due together, the first shown wins.
pub struct Soonest<T> {
    now: Time,
    found: Option<(Time, T)>,
}

impl<T> Soonest<T> {
    /// What is overdue counts as due `now`.
    pub fn after(now: Time) -> Soonest<T> {
        Soonest { now, found: None }
    }

    #[inline(always)]
    pub fn consider(&mut self, at: Option<Time>, turn: T) {
        if let Some(at) = at {
            self.weigh(at, turn);
        }
    }

    pub fn found(self) -> Option<(Time, T)> {
        self.found
    }

    fn weigh(&mut self, at: Time, turn: T) {
        let at = at.max(self.now);
        if self.found.as_ref().is_none_or(|(soonest, _)| at < *soonest) {
            self.found = Some((at, turn));
        }
    }
}
