//! A move through time, made a step at a time so that a page can go on answering meanwhile.

use std::rc::Rc;

use super::History;
use super::stops::{Scout, just_before};
use super::undo::Undo;
use crate::Run;
use crate::state::{Moment, State};

/// How far to look for a stop, unless a command or the log has something later.
const HORIZON_MS: u64 = 3_600_000;
/// A reaction may be a fight that never ends.
const MOST_STEPS_SKIPPED: u32 = 2000;
const BEGAN: &str = "The cluster began";

/// Each does what the method of [`Run`] with that name does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Move {
    /// [`Run::step`]
    Step,
    /// [`Run::step_back`]
    StepBack,
    /// [`Run::skip`]
    Skip,
    /// [`Run::undo`]
    Undo,
    /// [`Run::seek`]
    Seek(u64),
}

/// A move under way, on a copy of the run. Dropping it leaves no trace.
pub struct Journey {
    run: Run,
    /// `None` once it has arrived.
    leg: Option<Leg>,
    scout: Scout,
    news: Option<String>,
}

enum Leg {
    Seeking(Moment),
    Undoing(Undo),
    /// Through the reaction that is under way, and then on to a stop.
    Reacting {
        steps_left: u32,
    },
    /// If there is no stop by the limit, it goes back to `start`.
    Forwards {
        limit: Moment,
        start: Box<History>,
    },
    /// Replays from a checkpoint to the limit. If it meets no stop, it tries the checkpoint before.
    Backwards {
        limit: Moment,
        checkpoint: Rc<State>,
        latest_stop: Option<Rc<State>>,
    },
}

impl Journey {
    /// Nothing has moved yet.
    pub fn new(run: &Run, to: Move) -> Journey {
        let (mut run, mut news) = (run.clone(), None);
        let leg = match to {
            Move::Step => Some(Leg::forwards(&run.history)),
            Move::StepBack => just_before(run.state().moment())
                .map(|limit| Leg::backwards(&mut run.history, limit)),
            Move::Skip => Some(Leg::Reacting { steps_left: MOST_STEPS_SKIPPED }),
            Move::Undo => Undo::begin(&run.history).map(|(undo, words)| {
                news = Some(words);
                Leg::Undoing(undo)
            }),
            Move::Seek(ms) => Some(Leg::Seeking(Moment::end_of(ms))),
        };
        Journey { run, leg, scout: Scout::default(), news }
    }

    /// Goes on until `must_yield` says to stop, and tells whether it has arrived.
    pub fn proceed(&mut self, must_yield: &mut dyn FnMut() -> bool) -> bool {
        let Journey { run, leg, scout, news } = self;
        while let Some(current) = leg.take() {
            *leg = current.step(run, scout, news);
            if must_yield() {
                break;
            }
        }
        leg.is_none()
    }

    /// How far it has got.
    pub fn now_ms(&self) -> u64 {
        self.run.now_ms()
    }

    /// Goes the rest of the way. Gives the run, and what the move has to say.
    pub fn finish(mut self) -> (Run, Option<String>) {
        self.proceed(&mut || false);
        (self.run, self.news)
    }
}

impl Leg {
    fn forwards(history: &History) -> Leg {
        let terminal = &history.state.terminal;
        let deadline_ms = terminal.wake_ms().filter(|_| !terminal.waits_without_deadline());
        let horizon_ms = deadline_ms.unwrap_or(0).max(history.end().moment().ms + HORIZON_MS);
        Leg::Forwards { limit: Moment::end_of(horizon_ms), start: Box::new(history.clone()) }
    }

    fn backwards(history: &mut History, limit: Moment) -> Leg {
        let checkpoint = history.checkpoints.latest_by(just_before(limit).unwrap_or(limit));
        history.return_to(&checkpoint);
        Leg::Backwards { limit, checkpoint, latest_stop: None }
    }

    /// Takes one step, and gives what is left to do.
    fn step(self, run: &mut Run, scout: &mut Scout, news: &mut Option<String>) -> Option<Leg> {
        // `None` if there was no step to take, and otherwise whether it led to a stop.
        let mut step_by = |run: &mut Run, limit| {
            let stop = run.drive(|history, outside| scout.step(history, limit, outside))?;
            Some(stop.map(|stop| *news = Some(stop)).is_some())
        };
        match self {
            Leg::Seeking(target) => {
                let has_arrived =
                    run.drive(|history, outside| history.seek(target, outside, &mut || true));
                (!has_arrived).then_some(self)
            }
            Leg::Undoing(undo) => undo.step(run).map(Leg::Undoing),
            Leg::Reacting { steps_left } => {
                let goes_on = steps_left > 0
                    && run.is_reacting()
                    && step_by(run, Moment::end_of(u64::MAX)).is_some();
                Some(match goes_on {
                    true => Leg::Reacting { steps_left: steps_left - 1 },
                    false => Leg::forwards(&run.history),
                })
            }
            Leg::Forwards { limit, start } => match step_by(run, limit) {
                Some(is_stop) => (!is_stop).then_some(Leg::Forwards { limit, start }),
                None => {
                    run.history = *start;
                    None
                }
            },
            Leg::Backwards { limit, checkpoint, mut latest_stop } => {
                if let Some(is_stop) = step_by(run, limit) {
                    if is_stop {
                        latest_stop = Some(Rc::new(run.state().clone()));
                    }
                    return Some(Leg::Backwards { limit, checkpoint, latest_stop });
                }
                if latest_stop.is_none() && checkpoint.moment().steps > 0 {
                    return Some(Leg::backwards(&mut run.history, checkpoint.moment()));
                }
                news.get_or_insert_with(|| BEGAN.into());
                run.history.return_to(&latest_stop.unwrap_or(checkpoint));
                None
            }
        }
    }
}
