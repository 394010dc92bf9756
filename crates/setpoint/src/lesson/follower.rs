//! Judges a step's goals by going over the run's history again, one event at a time.
//!
//! The page moves a run by frames, and may rewind it. Following its log on a copy makes the
//! verdict the same however that is done.

use std::rc::Rc;

use super::judges::Judges;
use super::{Goal, Step};
use crate::goal::next_beat_ms;
use crate::history::Logged;
use crate::session::Outside;
use crate::state::{Input, State};
use crate::{Origin, Run, TranscriptEntry};

#[derive(Clone)]
pub(super) struct Follower {
    pub state: State,
    /// The latest input that it has taken, by which it knows its own branch of history.
    input: Option<Rc<Logged>>,
    /// How many inputs there are once the step's own have been given. Later ones are the learner's.
    own_inputs: usize,
    pub judges: Judges,
    pub experiment: Experiment,
}

/// How far a step's `run` block has got.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Experiment {
    Running {
        commands_left: usize,
        has_failed: bool,
    },
    /// A step that has none begins like this.
    Ended {
        has_failed: bool,
    },
    Interrupted,
}

impl Follower {
    /// If the step has an experiment, that must be the run's next input.
    pub fn new(run: &Run, step: &Step, checks: &[Goal]) -> Follower {
        let state = run.state().clone();
        let experiment = match &step.experiment {
            Some(script) => {
                Experiment::Running { commands_left: script.commands().len(), has_failed: false }
            }
            None => Experiment::Ended { has_failed: false },
        };
        let mut follower = Follower {
            input: run.history.track().input_before(&state).cloned(),
            own_inputs: state.inputs + usize::from(step.experiment.is_some()),
            judges: Judges::new(&step.goals, checks),
            experiment,
            state,
        };
        follower.judge();
        follower
    }

    /// Whether there is no more to follow: the goals are met, or the experiment was interrupted.
    pub fn is_over(&self) -> bool {
        self.judges.have_concluded() || self.experiment == Experiment::Interrupted
    }

    pub fn has_learner_acted(&self) -> bool {
        self.state.inputs > self.own_inputs
    }

    pub fn is_on_track(&self, run: &Run) -> bool {
        run.history.track().passes_through(&self.state, self.input.as_ref())
    }

    /// Does one small piece of work, unless it has caught up with the run. Tells whether it did.
    pub fn step(&mut self, run: &Run) -> bool {
        if self.judges.work_on_copy(&self.state) {
            return true;
        }
        let has_moved = !self.is_over() && self.move_towards(run);
        if has_moved {
            self.judge();
        }
        has_moved
    }

    /// Goes on to the next event, input or beat, unless the run has not got that far.
    fn move_towards(&mut self, run: &Run) -> bool {
        let now = self.state.moment();
        let target = run.state().moment();
        let beat_ms = next_beat_ms(now.ms);
        if now.steps >= target.steps {
            let is_reached = beat_ms <= target.ms;
            if is_reached {
                self.state.move_clock(beat_ms);
            }
            return is_reached;
        }
        let inputs = &run.history.track().inputs;
        let input = inputs.get(self.state.inputs).filter(|next| next.given.steps == now.steps);
        let experiment = &mut self.experiment;
        let on_end = &mut |entry: &TranscriptEntry| experiment.note_end(entry);
        let outside = &mut Outside { disk: run.disk(), on_end };
        match (input, input.map(|next| next.given.ms).or(self.state.next_due_ms())) {
            (_, None) => return false,
            (_, Some(due_ms)) if beat_ms < due_ms => self.state.move_clock(beat_ms),
            // A look before a command acts, as it may stop the clients and take their counts away.
            (_, Some(due_ms)) if now.ms < due_ms && self.state.next_event_ms() != Some(due_ms) => {
                self.state.move_clock(due_ms);
            }
            (Some(logged), _) => self.take_input(logged, run),
            (None, Some(due_ms)) => self.state.tick(due_ms, outside),
        }
        true
    }

    fn take_input(&mut self, logged: &Rc<Logged>, run: &Run) {
        let input = logged.saved.input.clone();
        if matches!(input, Input::Interrupt | Input::GiveUp) && self.experiment.is_running() {
            self.experiment = Experiment::Interrupted;
        }
        let on_end = &mut |entry: &TranscriptEntry| self.experiment.note_end(entry);
        // Only inputs that were accepted are logged.
        _ = self.state.apply(input, &mut Outside { disk: run.disk(), on_end });
        self.input = Some(logged.clone());
        self.judges.expect_change();
    }

    fn judge(&mut self) {
        if self.state.is_working() {
            return;
        }
        // `exit` ends a script before its last command.
        if let Experiment::Running { has_failed, .. } = self.experiment
            && self.state.inputs >= self.own_inputs
            && !self.state.terminal.is_busy()
        {
            self.experiment = Experiment::Ended { has_failed };
        }
        self.judges.observe(&self.state);
        if matches!(self.experiment, Experiment::Ended { .. }) {
            self.judges.conclude_if_met(&self.state);
        }
    }
}

impl Experiment {
    pub fn is_running(self) -> bool {
        matches!(self, Experiment::Running { .. })
    }

    pub fn has_failed(self) -> bool {
        self == Experiment::Ended { has_failed: true }
    }

    fn note_end(&mut self, entry: &TranscriptEntry) {
        let Experiment::Running { commands_left, has_failed } = *self else { return };
        if entry.origin != Origin::Scene {
            return;
        }
        let has_failed = has_failed || entry.status != Some(0);
        *self = match commands_left.saturating_sub(1) {
            0 => Experiment::Ended { has_failed },
            commands_left => Experiment::Running { commands_left, has_failed },
        };
    }
}
