//! What the page is doing with the run on screen. It does one thing at a time.

use leptos::prelude::*;

use super::Playback;
use crate::executor::JobKind;

/// The activities, from the highest priority to the lowest.
#[derive(Clone, Copy, PartialEq)]
pub enum Activity {
    /// A task for a lesson or the host is about to replace the run.
    RunningTask,
    /// A seek is about to replace the run.
    Seeking,
    /// Commands have more work at this instant than fitted in one frame.
    RunningCommands,
    /// A lesson has yet to judge all that has been played.
    Judging,
    /// The clock is running to the end of the terminal's command.
    Skipping,
    Playing,
    /// The clock is stopped, and the forecast is unfinished.
    Forecasting,
    Idle,
}

impl Activity {
    /// Whether the clock and background work have to wait for this.
    pub fn is_exclusive(self) -> bool {
        matches!(
            self,
            Activity::RunningTask
                | Activity::Seeking
                | Activity::RunningCommands
                | Activity::Judging
        )
    }
}

impl Playback {
    pub fn activity(self) -> Activity {
        let session = self.session;
        let is_watched = self.is_in_viewport.get() && !self.is_hidden.get();
        let may_move = is_watched && !session.is_held.get();
        if session.executor.is_running(JobKind::Task) {
            Activity::RunningTask
        } else if session.executor.is_running(JobKind::Seek) {
            Activity::Seeking
        } else if session.snapshot.is_working.get() {
            Activity::RunningCommands
        } else if self.is_being_judged.get() {
            Activity::Judging
        } else if may_move && self.is_skipping.get() {
            Activity::Skipping
        } else if may_move && self.is_playing() {
            Activity::Playing
        } else if session.forecast.has_work.get() {
            Activity::Forecasting
        } else {
            Activity::Idle
        }
    }
}
