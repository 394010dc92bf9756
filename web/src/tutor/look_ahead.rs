//! The lesson's look-ahead, which tries the step on copies of the run in the background.

use leptos::prelude::*;

use super::Tutor;
use crate::executor::{BACKGROUND_SLICE_MS, Job, JobKind, JobProgress, JobState};

/// The passing of time alone seldom puts a goal out of reach, so that check can wait this long.
const IDLE_DELAY_MS: f64 = 5000.0;

/// The lesson's player holds the task, and begins it again when the learner acts.
struct LookAheadJob(Tutor);

impl Tutor {
    /// Schedules a look-ahead after the run has changed. It is urgent if the learner made the
    /// change.
    pub(super) fn schedule_look_ahead(self, is_urgent: bool) {
        let delay_ms = if is_urgent { BACKGROUND_SLICE_MS } else { IDLE_DELAY_MS };
        self.session.executor.schedule(JobKind::LookAhead, Box::new(LookAheadJob(self)), delay_ms);
    }
}

impl Job for LookAheadJob {
    fn proceed(&mut self, must_yield: &mut dyn FnMut() -> bool) -> JobState {
        let tutor = self.0;
        if untrack(|| tutor.clock.activity()).is_exclusive() {
            return JobState::Paused(JobProgress::Hidden);
        }
        let mut player = tutor.player.write_value();
        let Some(player) = player.as_mut() else { return JobState::Done };
        let is_done =
            tutor.session.engine.with_run(|run| player.look_ahead_within(run, must_yield));
        tutor.publish(player);
        if is_done { JobState::Done } else { JobState::Paused(JobProgress::Hidden) }
    }
}
