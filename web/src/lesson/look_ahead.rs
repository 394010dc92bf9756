//! Lets the lesson try its step on copies, in short slices beside the running cluster.

use gloo_timers::callback::Timeout;
use leptos::prelude::*;

use super::Tutor;
use crate::player::slice;

/// Nobody waits for this work, so it takes only a part of a frame.
const SLICE_MS: f64 = 8.0;
const BETWEEN_SLICES_MS: u32 = 8;
/// Time alone seldom puts a goal out of reach, so it is looked into at leisure.
const AFTER_TIME_MS: u32 = 5000;

/// The timer of the next slice.
pub(super) enum NextSlice {
    None,
    Soon { _timer: Timeout },
    Later { _timer: Timeout },
}

impl Tutor {
    /// The run has changed. It is urgent if the learner has changed it.
    pub(super) fn plan_look_ahead(self, is_urgent: bool) {
        let mut next = self.next_slice.write_value();
        let timer = |ms: u32| Timeout::new(ms, move || self.look_ahead());
        *next = match *next {
            NextSlice::None | NextSlice::Later { .. } if is_urgent => {
                NextSlice::Soon { _timer: timer(BETWEEN_SLICES_MS) }
            }
            NextSlice::None => NextSlice::Later { _timer: timer(AFTER_TIME_MS) },
            NextSlice::Soon { .. } | NextSlice::Later { .. } => return,
        };
    }

    fn look_ahead(self) {
        self.next_slice.set_value(NextSlice::None);
        let session = self.session;
        let others = [session.chores.are_under_way, session.is_working, session.is_being_judged];
        if others.iter().any(|is_at_work| is_at_work.get_untracked()) {
            return self.plan_look_ahead(true);
        }
        let mut player = self.player.write_value();
        let Some(player) = player.as_mut() else { return };
        let is_done =
            session.with_run(|run| player.look_ahead_within(run, &mut slice(SLICE_MS, 1)));
        self.publish(player);
        if !is_done {
            self.plan_look_ahead(true);
        }
    }
}
