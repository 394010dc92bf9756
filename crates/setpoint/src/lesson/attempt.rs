//! Judges a step's goals by going over the run's history again, one event at a time.
//!
//! The page moves a run by frames, and may rewind it. Following its log on a copy makes the
//! verdict the same however that is done.

use std::rc::Rc;

use super::Goal;
use crate::Run;
use crate::goal::{Judge, next_beat_ms};
use crate::history::Logged;
use crate::session::Outside;
use crate::state::State;

#[derive(Clone)]
pub(super) struct Attempt {
    start: Follower,
    latest: Follower,
}

#[derive(Clone)]
pub(super) struct Follower {
    pub state: State,
    /// The latest input that it has taken, by which it knows its own branch of history.
    input: Option<Rc<Logged>>,
    pub goals: Vec<Judge>,
    pub checks: Vec<Judge>,
    /// Until the step's experiment has ended, how many inputs there are once it has begun.
    experiment: Option<usize>,
    pub is_done: bool,
}

impl Attempt {
    /// If there is an experiment, it must be the run's next input.
    pub fn begin(run: &Run, goals: &[Goal], checks: &[Goal], has_experiment: bool) -> Attempt {
        // The parser has refused any goal that would be dropped here.
        let judges = |all: &[Goal]| {
            all.iter().filter_map(|goal| Judge::parse(&goal.source, "default").ok()).collect()
        };
        let state = run.state().clone();
        let mut start = Follower {
            input: input_before(run, &state).cloned(),
            goals: judges(goals),
            checks: judges(checks),
            experiment: has_experiment.then_some(state.inputs + 1),
            is_done: false,
            state,
        };
        start.judge();
        Attempt { latest: start.clone(), start }
    }

    pub fn latest(&self) -> &Follower {
        &self.latest
    }

    /// Tells whether it caught up before `must_yield` said to stop.
    ///
    /// `None` if the run has branched off before the attempt began, so that it must begin anew.
    pub fn follow(&mut self, run: &Run, must_yield: &mut dyn FnMut() -> bool) -> Option<bool> {
        if self.latest.is_done {
            return Some(true);
        }
        if !self.latest.is_on_track(run) || run.state().moment() < self.latest.state.moment() {
            self.latest = self.start.clone();
        }
        self.latest.is_on_track(run).then_some(())?;
        while !self.latest.is_done && self.latest.step_towards(run) {
            self.latest.judge();
            if must_yield() {
                return Some(false);
            }
        }
        Some(true)
    }
}

impl Follower {
    fn is_on_track(&self, run: &Run) -> bool {
        let next = run.history.track().inputs.get(self.state.inputs);
        input_before(run, &self.state).map(Rc::as_ptr) == self.input.as_ref().map(Rc::as_ptr)
            && next.is_none_or(|next| next.given >= self.state.moment())
    }

    /// Goes on to the next event, input or beat, unless the run has not got that far.
    fn step_towards(&mut self, run: &Run) -> bool {
        let (now, target) = (self.state.moment(), run.state().moment());
        let beat_ms = next_beat_ms(now.ms);
        if now.steps >= target.steps {
            let is_reached = beat_ms <= target.ms;
            if is_reached {
                self.state.move_clock(beat_ms);
            }
            return is_reached;
        }
        let inputs = &run.history.track().inputs;
        let input = inputs.get(self.state.inputs).filter(|it| it.given.steps == now.steps);
        let outside = &mut Outside { disk: run.disk(), on_end: &mut |_| {} };
        match (input, input.map(|it| it.given.ms).or(self.state.next_due_ms())) {
            (_, None) => return false,
            (_, Some(due_ms)) if beat_ms < due_ms => self.state.move_clock(beat_ms),
            // A look before a command acts, as it may stop the clients and take their counts away.
            (_, Some(due_ms)) if now.ms < due_ms && self.state.next_event_ms() != Some(due_ms) => {
                self.state.move_clock(due_ms);
            }
            (Some(logged), _) => {
                // Only inputs that were accepted are logged.
                _ = self.state.apply(logged.saved.input.clone(), outside);
                self.input = Some(logged.clone());
            }
            (None, Some(due_ms)) => self.state.tick(due_ms, outside),
        }
        true
    }

    fn judge(&mut self) {
        if self.state.is_working() {
            return;
        }
        let Follower { state, goals, checks, experiment, .. } = self;
        let (cluster, ask) = (&state.world.cluster, &|command: &str| state.try_aside(command));
        for judge in goals.iter_mut().chain(checks.iter_mut().filter(|it| it.needs_history())) {
            judge.observe(cluster, ask);
        }
        experiment.take_if(|inputs| state.inputs >= *inputs && !state.terminal.is_busy());
        let are_met = |goals: &[Judge]| goals.iter().all(|goal| goal.truth.holds);
        if experiment.is_none() && are_met(goals) {
            // Slow measures may be a second old, and the verdict must be about this instant.
            goals.iter_mut().chain(checks).for_each(|judge| judge.observe_afresh(cluster, ask));
            self.is_done = are_met(goals);
        }
    }
}

fn input_before<'a>(run: &'a Run, state: &State) -> Option<&'a Rc<Logged>> {
    run.history.track().inputs.get(state.inputs.checked_sub(1)?)
}
