//! Moves a run through time in small steps, so that the page stays responsive meanwhile.

use std::rc::Rc;

use super::undo::Undo;
use super::{Run, RunInternals};
use crate::history::{RunHistory, StopFinder, just_before};
use crate::state::{Moment, RunState};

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

/// A [`TimeMove`] in progress. It works on a copy of the run, so dropping it cancels the move.
pub struct TimeTravel {
    run: Run,
    /// What is left to do, or `None` once the move is complete.
    stage: Option<TravelStage>,
    stop_finder: StopFinder,
    message: Option<String>,
}

enum TravelStage {
    Seeking(Moment),
    Undoing(Undo),
    /// Waits for the controllers to finish the work in progress, and then goes on to a stop.
    Reacting {
        steps_left: u32,
    },
    /// Advances to the next stop. If there is none by `limit`, it goes back to `start`.
    Forwards {
        limit: Moment,
        start: Box<RunHistory>,
    },
    /// Replays from a checkpoint to `limit`, and keeps the last stop. If there is none, it tries
    /// the previous checkpoint.
    Backwards {
        limit: Moment,
        checkpoint: Rc<RunState>,
        latest_stop: Option<Rc<RunState>>,
    },
}

impl TimeTravel {
    /// Prepares the move. Nothing moves until [`TimeTravel::proceed`] is called.
    pub fn new(run: &Run, to: TimeMove) -> TimeTravel {
        let mut run = run.clone();
        let mut message = None;
        let stage = match to {
            TimeMove::Step => Some(TravelStage::forwards(&run.history)),
            TimeMove::StepBack => just_before(run.state().moment())
                .map(|limit| TravelStage::backwards(&mut run.history, limit)),
            TimeMove::Skip => Some(TravelStage::Reacting { steps_left: MAX_STEPS_SKIPPED }),
            TimeMove::Undo => Undo::begin(&run.history).map(|(undo, description)| {
                message = Some(description);
                TravelStage::Undoing(undo)
            }),
            TimeMove::Seek(ms) => Some(TravelStage::Seeking(Moment::end_of(ms))),
        };
        TimeTravel { run, stage, stop_finder: StopFinder::default(), message }
    }

    /// Works until `must_yield` returns true. Returns whether the move is complete.
    pub fn proceed(&mut self, must_yield: &mut dyn FnMut() -> bool) -> bool {
        let TimeTravel { run, stage, stop_finder, message } = self;
        while let Some(current) = stage.take() {
            *stage = current.step(run, stop_finder, message);
            if must_yield() {
                break;
            }
        }
        stage.is_none()
    }

    /// The simulated time that the move has reached.
    pub fn now_ms(&self) -> u64 {
        self.run.now_ms()
    }

    /// Completes the move. Returns the run, and a message about where it stopped or what was
    /// undone.
    pub fn finish(mut self) -> (Run, Option<String>) {
        self.proceed(&mut || false);
        (self.run, self.message)
    }
}

impl TravelStage {
    fn forwards(history: &RunHistory) -> TravelStage {
        let terminal = &history.state().terminal;
        let deadline_ms = terminal.wake_ms().filter(|_| !terminal.waits_without_deadline());
        let horizon_ms = deadline_ms.unwrap_or(0).max(history.end().moment().ms + HORIZON_MS);
        TravelStage::Forwards {
            limit: Moment::end_of(horizon_ms),
            start: Box::new(history.clone()),
        }
    }

    fn backwards(history: &mut RunHistory, limit: Moment) -> TravelStage {
        let checkpoint =
            history.checkpoints.latest_at_or_before(just_before(limit).unwrap_or(limit));
        history.return_to(&checkpoint);
        TravelStage::Backwards { limit, checkpoint, latest_stop: None }
    }

    /// Takes one step, and returns what is left to do.
    fn step(
        self,
        run: &mut Run,
        stop_finder: &mut StopFinder,
        message: &mut Option<String>,
    ) -> Option<TravelStage> {
        // Returns `None` if there was no step to take, and otherwise whether it reached a stop.
        let mut step_by = |run: &mut Run, limit| {
            let stop =
                run.with_history(|history, outside| stop_finder.step(history, limit, outside))?;
            Some(stop.map(|stop| *message = Some(stop)).is_some())
        };
        match self {
            TravelStage::Seeking(target) => {
                let has_arrived = run
                    .with_history(|history, outside| history.seek(target, outside, &mut || true));
                (!has_arrived).then_some(self)
            }
            TravelStage::Undoing(undo) => undo.step(run).map(TravelStage::Undoing),
            TravelStage::Reacting { steps_left } => {
                let goes_on = steps_left > 0
                    && run.is_reacting()
                    && step_by(run, Moment::end_of(u64::MAX)).is_some();
                Some(match goes_on {
                    true => TravelStage::Reacting { steps_left: steps_left - 1 },
                    false => TravelStage::forwards(&run.history),
                })
            }
            TravelStage::Forwards { limit, start } => match step_by(run, limit) {
                Some(is_stop) => (!is_stop).then_some(TravelStage::Forwards { limit, start }),
                None => {
                    run.history = *start;
                    None
                }
            },
            TravelStage::Backwards { limit, checkpoint, mut latest_stop } => {
                if let Some(is_stop) = step_by(run, limit) {
                    if is_stop {
                        latest_stop = Some(Rc::new(run.state().clone()));
                    }
                    return Some(TravelStage::Backwards { limit, checkpoint, latest_stop });
                }
                if latest_stop.is_none() && checkpoint.moment().steps > 0 {
                    return Some(TravelStage::backwards(&mut run.history, checkpoint.moment()));
                }
                message.get_or_insert_with(|| START_MESSAGE.into());
                run.history.return_to(&latest_stop.unwrap_or(checkpoint));
                None
            }
        }
    }
}
