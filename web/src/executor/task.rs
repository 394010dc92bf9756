//! Tasks for a lesson or for the host.
//!
//! Each works on a copy of the run. The run on screen is paused until the copy replaces it.

use setpoint_run::task::Task;

use super::{Executor, Job, JobKind, JobProgress, JobState, SLICE_MS, slice};
use crate::browser::wall_ms;

/// A task's first slice runs at least this many steps. That costs little, and is nearly always
/// enough to set up a lesson's step.
const MIN_STEPS: u32 = 600;
/// JobProgress is shown only for work that takes longer than this.
const PROGRESS_DELAY_MS: f64 = 400.0;

/// A callback that updates the screen when a task has ended.
pub type OnDone = Box<dyn FnOnce()>;

/// Boxes a callback. This is needed because an `async` closure does not coerce its return value.
pub fn on_done(callback: impl FnOnce() + 'static) -> OnDone {
    Box::new(callback)
}

struct TaskJob {
    task: Task<OnDone>,
    added_at: f64,
    on_done: Option<OnDone>,
    on_cancel: OnDone,
}

impl Executor {
    /// Queues a task. If it is short and no other is running, it finishes before this returns.
    pub fn start_task(self, task: Task<OnDone>, on_cancel: OnDone) {
        let job = TaskJob { task, added_at: wall_ms(), on_done: None, on_cancel };
        self.start(JobKind::Task, Box::new(job), &mut slice(SLICE_MS, MIN_STEPS));
    }
}

impl Job for TaskJob {
    fn proceed(&mut self, must_yield: &mut dyn FnMut() -> bool) -> JobState {
        self.on_done = self.task.proceed(must_yield);
        if self.on_done.is_some() {
            JobState::Done
        } else if wall_ms() > self.added_at + PROGRESS_DELAY_MS {
            JobState::Paused(JobProgress::ReachedMs(self.task.reached_ms()))
        } else {
            JobState::Paused(JobProgress::Hidden)
        }
    }

    fn finish(self: Box<Self>) {
        if let Some(on_done) = self.on_done {
            on_done();
        }
    }

    fn cancel(self: Box<Self>) {
        (self.on_cancel)();
    }
}
