//! Runs long work in time slices, each job on its own copy of the run. The run on screen is moved
//! only by playback, which advances its clock, its commands and its forecast in each frame.
//!
//! Jobs of one kind run in the order in which they were added, and different kinds take turns. No
//! job changes the run on screen before it has finished, so cancelling one loses nothing.

mod queue;
mod slice;
mod task;

use gloo_timers::callback::Timeout;
use leptos::prelude::*;

use crate::browser::wall_ms;
use crate::signals::set_if_changed;
use queue::Queue;
pub use queue::ReservationId;
pub use slice::{SLICE_MS, slice};
pub use task::{OnDone, on_done};

/// Nobody waits for a lesson's look-ahead, so it works for this long and then rests for as long.
pub const BACKGROUND_SLICE_MS: f64 = 8.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum JobKind {
    /// Work for a lesson or for the host. The run on screen must not change meanwhile.
    Task,
    /// A move to another time in the run.
    Seek,
    /// The replay of a saved run.
    Open,
    /// The check of a controller script.
    Check,
    /// The search for signs that a lesson's step can no longer be finished.
    LookAhead,
}

/// Work that can be paused. Each job drives one of the engine's tasks.
pub trait Job {
    /// Works until the job is done or `must_yield` returns true.
    fn proceed(&mut self, must_yield: &mut dyn FnMut() -> bool) -> JobState;

    /// Delivers the result. By now the job no longer counts as running.
    fn finish(self: Box<Self>) {}

    /// Called in place of `finish` if the job is cancelled.
    fn cancel(self: Box<Self>) {}
}

pub enum JobState {
    Paused(JobProgress),
    Done,
}

/// How far a running job has got.
#[derive(Clone, Copy, PartialEq)]
pub enum JobProgress {
    /// There is nothing to show.
    Hidden,
    /// The simulated time that the job has reached.
    ReachedMs(u64),
    Percent(u64),
}

#[derive(Clone, Copy)]
pub struct Executor {
    queue: StoredValue<Queue<Box<dyn Job>>, LocalStorage>,
    /// The timer of the next slice. There is none while no job is waiting for one.
    timer: StoredValue<Option<Timeout>, LocalStorage>,
    /// The progress of the running job of each kind.
    progress: RwSignal<[Option<JobProgress>; JobKind::COUNT]>,
}

impl JobKind {
    const COUNT: usize = JobKind::LookAhead as usize + 1;

    fn slice_ms(self) -> f64 {
        if self == JobKind::LookAhead { BACKGROUND_SLICE_MS } else { SLICE_MS }
    }

    fn rest_ms(self) -> f64 {
        if self == JobKind::LookAhead { BACKGROUND_SLICE_MS } else { 0.0 }
    }
}

impl Executor {
    pub fn new() -> Executor {
        Executor {
            queue: StoredValue::new_local(Queue::new()),
            timer: StoredValue::new_local(None),
            progress: RwSignal::default(),
        }
    }

    /// Adds a job. Unless another of its kind is running, its first slice runs now, until
    /// `must_yield` returns true. So a short job finishes before this returns.
    pub fn start(self, kind: JobKind, job: Box<dyn Job>, must_yield: &mut dyn FnMut() -> bool) {
        self.queue.write_value().push(kind, job, wall_ms());
        if !untrack(|| self.is_running(kind)) {
            self.work(kind, must_yield);
        }
    }

    /// Adds a job whose first slice runs after a delay. If one of its kind is already queued, that
    /// one is kept instead, and runs no later than this one would have.
    pub fn schedule(self, kind: JobKind, job: Box<dyn Job>, delay_ms: f64) {
        let has_changed = self.queue.write_value().schedule(kind, job, wall_ms() + delay_ms);
        if has_changed {
            self.set_timer();
        }
    }

    /// Stands in for a job that has to wait for a download. A reservation counts as running, and
    /// can be cancelled.
    pub fn reserve(self, kind: JobKind, progress: JobProgress) -> ReservationId {
        self.publish(kind, Some(progress));
        self.queue.write_value().reserve(kind)
    }

    /// Ends a reservation. Returns false if it has been cancelled.
    pub fn release(self, id: ReservationId) -> bool {
        let kind = self.queue.write_value().release(id);
        kind.inspect(|kind| self.publish(*kind, None)).is_some()
    }

    /// Cancels every job and reservation of this kind.
    pub fn cancel(self, kind: JobKind) {
        let jobs = self.queue.write_value().remove_all(kind);
        self.publish(kind, None);
        if !jobs.is_empty() {
            self.set_timer();
        }
        jobs.into_iter().for_each(Job::cancel);
    }

    /// Whether a job of this kind has begun, and is waiting for its next slice.
    pub fn is_running(self, kind: JobKind) -> bool {
        self.progress(kind).is_some()
    }

    pub fn reached_ms(self, kind: JobKind) -> Option<u64> {
        match self.progress(kind)? {
            JobProgress::ReachedMs(ms) => Some(ms),
            JobProgress::Hidden | JobProgress::Percent(_) => None,
        }
    }

    pub fn percent(self, kind: JobKind) -> Option<u64> {
        match self.progress(kind)? {
            JobProgress::Percent(percent) => Some(percent),
            JobProgress::Hidden | JobProgress::ReachedMs(_) => None,
        }
    }

    fn progress(self, kind: JobKind) -> Option<JobProgress> {
        self.progress.read()[kind as usize]
    }

    /// Runs one slice. When a job finishes, the next of its kind begins at once, so that no input
    /// can come between them.
    fn work(self, kind: JobKind, must_yield: &mut dyn FnMut() -> bool) {
        // A job's result may reach the host, which may remove the simulator and so the queue.
        while let Some(mut job) = self.queue.try_update_value(|queue| queue.pop(kind)).flatten() {
            if let JobState::Paused(progress) = job.proceed(must_yield) {
                self.publish(kind, Some(progress));
                self.queue.write_value().put_back(kind, job, wall_ms() + kind.rest_ms());
                break;
            }
            self.publish(kind, None);
            job.finish();
        }
        self.set_timer();
    }

    fn set_timer(self) {
        let Some(next) = self.queue.try_with_value(Queue::next_due) else { return };
        self.timer.set_value(next.map(|(kind, due_at)| {
            let delay_ms = (due_at - wall_ms()).ceil() as u32;
            Timeout::new(delay_ms, move || self.work(kind, &mut slice(kind.slice_ms(), 1)))
        }));
    }

    fn publish(self, kind: JobKind, progress: Option<JobProgress>) {
        let mut all = self.progress.get_untracked();
        all[kind as usize] = progress;
        set_if_changed(self.progress, all);
    }
}
