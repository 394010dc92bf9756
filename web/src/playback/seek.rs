//! Moves to another time in the run. A seek works on a copy, which then replaces the run.

use leptos::prelude::*;
use setpoint::Run;
use setpoint_run::task::Task;
use setpoint_run::{Arrival, RunInternals, TimeMove};

use crate::executor::{Job, JobKind, JobProgress, JobState, SLICE_MS, slice};
use crate::session::{Feedback, Replacement, Session};

/// In a cluster this small, the first slice of a seek always runs `SMALL_CLUSTER_MIN_STEPS`. That
/// costs little, and nearly always finishes the seek.
const SMALL_CLUSTER_PODS: usize = 32;
const SMALL_CLUSTER_MIN_STEPS: u32 = 1000;
const AT_REST: &str = "Nothing is due. The cluster is at rest.";

struct SeekJob {
    session: Session,
    to: TimeMove,
    task: Task<Arrival>,
    /// The position of the run on screen when the seek began.
    origin: (u64, u64),
    arrival: Option<Arrival>,
}

/// Begins a seek, in place of any that is running.
pub fn seek(session: Session, to: TimeMove) {
    if session.ensure_mutable().is_err() {
        return;
    }
    session.executor.cancel(JobKind::Seek);
    let is_small = session.snapshot.view.read_untracked().pods.len() <= SMALL_CLUSTER_PODS;
    let min_steps = if is_small { SMALL_CLUSTER_MIN_STEPS } else { 1 };
    let task = session.engine.with_run(|run| to.task(run));
    let job =
        SeekJob { session, to, task, origin: session.engine.with_run(position), arrival: None };
    session.executor.start(JobKind::Seek, Box::new(job), &mut slice(SLICE_MS, min_steps));
}

impl Job for SeekJob {
    fn proceed(&mut self, must_yield: &mut dyn FnMut() -> bool) -> JobState {
        // Whatever the learner has done since the seek began must not be overwritten.
        if self.session.engine.with_run(position) != self.origin
            || self.session.ensure_idle().is_err()
        {
            return JobState::Done;
        }
        self.arrival = self.task.proceed(must_yield);
        match self.arrival {
            Some(_) => JobState::Done,
            None => JobState::Paused(JobProgress::ReachedMs(self.task.reached_ms())),
        }
    }

    fn finish(self: Box<Self>) {
        let Some(Arrival { run, description }) = self.arrival else { return };
        self.session.replace(run, Replacement::Seek);
        if let Some(feedback) = seek_feedback(self.to, description) {
            self.session.messages.show(feedback);
        }
    }
}

fn position(run: &Run) -> (u64, u64) {
    (run.revision(), run.now_ms())
}

/// Describes where a seek ended, or why it did not move.
fn seek_feedback(to: TimeMove, description: Option<String>) -> Option<Feedback> {
    let (lead, nowhere) = match to {
        TimeMove::Step => ("One step: ", AT_REST),
        TimeMove::StepBack => ("Back to: ", "This is the start of the run."),
        TimeMove::Skip => ("Skipped to: ", AT_REST),
        TimeMove::Undo => ("Undone: ", "There is nothing to undo."),
        TimeMove::Seek(_) => return None,
    };
    Some(match description {
        None => Feedback::Note("", nowhere.into()),
        Some(description) => Feedback::Note(lead, description),
    })
}
