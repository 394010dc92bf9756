//! Moves a run through time. Each move can be paused, so that the page stays responsive meanwhile.

use super::undo::undo;
use super::{Run, RunInternals};
use crate::history::{StopFinder, just_before};
use crate::state::Moment;
use crate::task::{Pacer, Task};

/// How far past the end of the run Step looks for a stop, unless a command has a later deadline.
const HORIZON_MS: u64 = 3_600_000;
/// Skip gives up after this many steps, since two controllers may fight for ever.
const MAX_STEPS_SKIPPED: u32 = 2000;
const START_MESSAGE: &str = "The cluster began";

/// A way to move through time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TimeMove {
    /// [`Run::step`]
    Step,
    /// [`Run::step_back`]
    StepBack,
    /// Like [`Run::step`], but first lets the controllers finish the work that is in progress.
    Skip,
    /// [`Run::undo`]
    Undo,
    /// [`Run::seek`]
    Seek(u64),
}

/// The result of a [`TimeMove`].
pub struct Arrival {
    pub run: Run,
    /// Where the run stopped, or what was undone. It is `None` after a seek, and if there was
    /// nowhere to go.
    pub description: Option<String>,
}

impl TimeMove {
    /// A task that makes this move on a copy of the run.
    pub fn task(self, run: &Run) -> Task<Arrival> {
        let mut run = run.clone();
        Task::new(async move |pacer| {
            let description = self.make(&mut run, pacer).await;
            Arrival { run, description }
        })
    }

    /// Makes the move, and returns its [description](Arrival::description).
    pub(super) async fn make(self, run: &mut Run, pacer: &Pacer) -> Option<String> {
        let stops = &mut StopFinder::default();
        match self {
            TimeMove::Step => forwards(run, stops, pacer).await,
            TimeMove::StepBack => backwards(run, stops, pacer).await,
            TimeMove::Skip => {
                let passed = finish_reacting(run, stops, pacer).await;
                forwards(run, stops, pacer).await.or(passed)
            }
            TimeMove::Undo => undo(run, pacer).await,
            TimeMove::Seek(ms) => {
                run.seek_paced(Moment::end_of(ms), pacer).await;
                None
            }
        }
    }
}

/// Advances to the next stop. If there is none in sight, the run is put back as it was.
async fn forwards(run: &mut Run, stops: &mut StopFinder, pacer: &Pacer) -> Option<String> {
    let start = run.history.clone();
    let timed = start.state().terminals.iter().filter(|shell| !shell.waits_without_deadline());
    let deadline_ms = timed.filter_map(|shell| shell.wake_ms()).max();
    let limit = Moment::end_of(deadline_ms.unwrap_or(0).max(run.end_ms() + HORIZON_MS));
    while let Some(stop) = step(run, stops, limit) {
        if stop.is_some() {
            return stop;
        }
        pacer.pause(run.now_ms()).await;
    }
    run.history = start;
    None
}

/// Goes back to the previous stop. A run cannot go backwards, so this replays from a checkpoint and
/// keeps the last stop on the way. If there is none, it tries the checkpoint before.
async fn backwards(run: &mut Run, stops: &mut StopFinder, pacer: &Pacer) -> Option<String> {
    let mut limit = just_before(run.state().moment())?;
    loop {
        let checkpoint =
            run.history.checkpoints.latest_at_or_before(just_before(limit).unwrap_or(limit));
        run.history.return_to(&checkpoint);
        let mut latest = None;
        while let Some(stop) = step(run, stops, limit) {
            if let Some(description) = stop {
                latest = Some((Box::new(run.state().clone()), description));
            }
            pacer.pause(run.now_ms()).await;
        }
        if let Some((state, description)) = latest {
            run.history.return_to(&state);
            return Some(description);
        }
        if checkpoint.moment().steps == 0 {
            run.history.return_to(&checkpoint);
            return Some(START_MESSAGE.into());
        }
        limit = checkpoint.moment();
        pacer.pause(run.now_ms()).await;
    }
}

/// Lets the controllers finish the work in progress. Returns the last stop that was passed.
async fn finish_reacting(run: &mut Run, stops: &mut StopFinder, pacer: &Pacer) -> Option<String> {
    let mut passed = None;
    for _ in 0..MAX_STEPS_SKIPPED {
        if !run.is_reacting() {
            break;
        }
        let Some(stop) = step(run, stops, Moment::end_of(u64::MAX)) else { break };
        passed = stop.or(passed);
        pacer.pause(run.now_ms()).await;
    }
    passed
}

/// See [`StopFinder::step`].
fn step(run: &mut Run, stops: &mut StopFinder, limit: Moment) -> Option<Option<String>> {
    run.with_history(|history, outside| stops.step(history, limit, outside))
}
