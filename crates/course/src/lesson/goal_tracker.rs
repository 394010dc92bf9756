//! Judges a step's goals by replaying the run's history, one event at a time.
//!
//! The page moves a run by frames, and may rewind it. Following its log on a copy makes the
//! verdict the same however that is done.

use std::rc::Rc;

use setpoint_insight::goal::next_evaluation_ms;
use setpoint_run::TerminalId;
use setpoint_run::history::LoggedInput;
use setpoint_run::session::OutsideIo;
use setpoint_run::state::{RunInput, RunState};
use setpoint_run::{Origin, Run, RunInternals, TranscriptEntry};

use super::step_goals::StepGoals;
use super::{LessonStep, StepGoal};

#[derive(Clone)]
pub(super) struct GoalTracker {
    pub state: RunState,
    /// The latest input that has been applied. It identifies the branch of history being followed.
    input: Option<Rc<LoggedInput>>,
    /// The number of inputs once the step's own have been applied. Later inputs are the learner's.
    own_inputs: usize,
    pub judges: StepGoals,
    pub experiment: ExperimentState,
}

/// How far a step's experiment, which is its `run` block, has got.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum ExperimentState {
    Running {
        commands_left: usize,
        has_failed: bool,
    },
    /// A step without a `run` block starts in this state.
    Ended {
        has_failed: bool,
    },
    Interrupted,
}

impl GoalTracker {
    /// If the step has an experiment, that must be the run's next input.
    pub fn new(run: &Run, step: &LessonStep, checks: &[StepGoal]) -> GoalTracker {
        let state = run.state().clone();
        let experiment = match &step.experiment {
            Some(script) => ExperimentState::Running {
                commands_left: script.commands().len(),
                has_failed: false,
            },
            None => ExperimentState::Ended { has_failed: false },
        };
        let mut follower = GoalTracker {
            input: run.history().track().input_before(&state).cloned(),
            own_inputs: state.inputs + usize::from(step.experiment.is_some()),
            judges: StepGoals::new(&step.goals, checks),
            experiment,
            state,
        };
        follower.judge();
        follower
    }

    /// Whether there is nothing more to judge: the goals are met, or the experiment was
    /// interrupted.
    pub fn is_over(&self) -> bool {
        self.judges.have_concluded() || self.experiment == ExperimentState::Interrupted
    }

    pub fn has_learner_acted(&self) -> bool {
        self.state.inputs > self.own_inputs
    }

    pub fn is_on_track(&self, run: &Run) -> bool {
        run.history().track().passes_through(&self.state, self.input.as_ref())
    }

    /// Does one small piece of work, unless it has caught up with the run. Returns whether it did.
    pub fn step(&mut self, run: &Run) -> bool {
        if self.judges.step_after_goal(&self.state) {
            return true;
        }
        let has_moved = !self.is_over() && self.move_towards(run);
        if has_moved {
            self.judge();
        }
        has_moved
    }

    /// Advances to the next event, input or periodic check of the goals. Returns false if the run
    /// has not got that far.
    fn move_towards(&mut self, run: &Run) -> bool {
        let now = self.state.moment();
        let target = run.state().moment();
        let beat_ms = next_evaluation_ms(now.ms);
        if now.steps >= target.steps {
            let is_reached = beat_ms <= target.ms;
            if is_reached {
                self.state.move_clock(beat_ms);
            }
            return is_reached;
        }
        let inputs = &run.history().track().inputs;
        let input = inputs.get(self.state.inputs).filter(|next| next.applied_at.steps == now.steps);
        let experiment = &mut self.experiment;
        let on_end = &mut |entry: &TranscriptEntry| experiment.on_command_end(entry);
        let outside = &mut OutsideIo { disk: run.disk(), on_end };
        match (input, input.map(|next| next.applied_at.ms).or(self.state.next_due_ms())) {
            (_, None) => return false,
            (_, Some(due_ms)) if beat_ms < due_ms => self.state.move_clock(beat_ms),
            // Judge once before a command runs, as it may stop the clients and discard their
            // counts.
            (_, Some(due_ms)) if now.ms < due_ms && self.state.next_event_ms() != Some(due_ms) => {
                self.state.move_clock(due_ms);
            }
            (Some(logged), _) => self.apply_input(logged, run),
            (None, Some(due_ms)) => self.state.tick(due_ms, outside),
        }
        true
    }

    fn apply_input(&mut self, logged: &Rc<LoggedInput>, run: &Run) {
        let input = logged.saved.input.clone();
        if matches!(input, RunInput::Interrupt(TerminalId::FIRST) | RunInput::GiveUp)
            && self.experiment.is_running()
        {
            self.experiment = ExperimentState::Interrupted;
        }
        let on_end = &mut |entry: &TranscriptEntry| self.experiment.on_command_end(entry);
        // Only inputs that were accepted are logged.
        _ = self.state.apply(input, &mut OutsideIo { disk: run.disk(), on_end });
        self.input = Some(logged.clone());
        self.judges.reset_backoff();
    }

    fn judge(&mut self) {
        if self.state.is_working() {
            return;
        }
        // `exit` ends a script before its last command.
        if let ExperimentState::Running { has_failed, .. } = self.experiment
            && self.state.inputs >= self.own_inputs
            && !self.state.terminals.first.is_busy()
        {
            self.experiment = ExperimentState::Ended { has_failed };
        }
        self.judges.observe(&self.state);
        if matches!(self.experiment, ExperimentState::Ended { .. }) {
            self.judges.conclude_if_met(&self.state);
        }
    }
}

impl ExperimentState {
    pub fn is_running(self) -> bool {
        matches!(self, ExperimentState::Running { .. })
    }

    pub fn has_failed(self) -> bool {
        self == ExperimentState::Ended { has_failed: true }
    }

    fn on_command_end(&mut self, entry: &TranscriptEntry) {
        let ExperimentState::Running { commands_left, has_failed } = *self else { return };
        if entry.origin != Origin::Scene {
            return;
        }
        let has_failed = has_failed || entry.status != Some(0);
        *self = match commands_left.saturating_sub(1) {
            0 => ExperimentState::Ended { has_failed },
            commands_left => ExperimentState::Running { commands_left, has_failed },
        };
    }
}
