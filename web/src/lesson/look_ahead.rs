//! Runs the lesson's look-ahead, which tries the step on copies of the run, in short background
//! slices.

use gloo_timers::callback::Timeout;
use leptos::prelude::*;

use super::Tutor;
use crate::player::slice;

/// Nobody waits for this work, so it takes only a part of a frame.
const SLICE_MS: f64 = 8.0;
const BETWEEN_SLICES_MS: u32 = 8;
/// The passing of time alone seldom puts a goal out of reach, so that check can wait this long.
const IDLE_DELAY_MS: u32 = 5000;

/// The timer of the next slice.
pub(super) enum NextSlice {
    None,
    Soon { _timer: Timeout },
    Later { _timer: Timeout },
}

impl Tutor {
    /// Schedules a slice after the run has changed. It is urgent if the learner made the change.
    pub(super) fn schedule_look_ahead(self, is_urgent: bool) {
        let mut next = self.next_slice.write_value();
        let timer = |ms: u32| Timeout::new(ms, move || self.look_ahead());
        *next = match *next {
            NextSlice::None | NextSlice::Later { .. } if is_urgent => {
                NextSlice::Soon { _timer: timer(BETWEEN_SLICES_MS) }
            }
            NextSlice::None => NextSlice::Later { _timer: timer(IDLE_DELAY_MS) },
            NextSlice::Soon { .. } | NextSlice::Later { .. } => return,
        };
    }

    fn look_ahead(self) {
        self.next_slice.set_value(NextSlice::None);
        let session = self.session;
        let others = [session.tasks.is_running, session.is_working, session.is_being_judged];
        if others.iter().any(|is_at_work| is_at_work.get_untracked()) {
            return self.schedule_look_ahead(true);
        }
        let mut player = self.player.write_value();
        let Some(player) = player.as_mut() else { return };
        let is_done =
            session.with_run(|run| player.look_ahead_within(run, &mut slice(SLICE_MS, 1)));
        self.publish(player);
        if !is_done {
            self.schedule_look_ahead(true);
        }
    }
}
