//! One go at a step, by the learner or by a script on a copy: from its start to its goals.

use super::facts::Facts;
use super::follower::{Experiment, Follower};
use super::script::Submitted;
use super::{Error, Goal, Script, Step};
use crate::goal::Judge;
use crate::state::{Moment, State};
use crate::{Origin, Pacer, Run};

/// How long a solution may take to meet its goals.
pub const PATIENCE_MS: u64 = 30 * 60_000;
const STRIDE_MS: u64 = 1000;

#[derive(Clone)]
pub(super) struct Attempt {
    start: Follower,
    latest: Follower,
    experiment: Option<Submitted>,
}

/// How long to wait for a step's goals.
#[derive(Clone, Copy)]
pub(super) struct Wait {
    pub most_ms: u64,
    /// How long of that may pass with nothing at all due in the cluster or the terminal.
    pub most_idle_ms: u64,
}

impl Wait {
    pub const FULL: Wait = Wait::of(PATIENCE_MS);

    pub const fn of(ms: u64) -> Wait {
        Wait { most_ms: ms, most_idle_ms: ms }
    }
}

impl Step {
    /// Writes its files and runs its set-ups. Gives what failed.
    pub(super) async fn set_up(&self, run: &mut Run, pacer: &Pacer) -> Vec<Error> {
        // A step starts from where the cluster has got to, even if the learner is looking back.
        run.seek(run.end_ms());
        let mut problems = Vec::new();
        for file in &self.files {
            let refusal = run.add_scene_file(&file.name, file.text.as_bytes()).err();
            problems.extend(refusal.map(|reason| Error::new(self.line, reason)));
        }
        for setup in &self.setups {
            run.interrupt();
            let submitted = setup.submit(run, Origin::Scene, pacer).await;
            run.finish(pacer).await;
            problems.extend(submitted.failures(run));
        }
        problems
    }
}

impl Attempt {
    /// Begins the step's history, and starts its experiment.
    pub async fn begin(step: &Step, run: &mut Run, pacer: &Pacer) -> Attempt {
        Attempt::begin_with(step, &step.checks, run, pacer).await
    }

    /// Plays the step's solution, and lets the terminal finish.
    pub async fn solve(step: &Step, checks: &[Goal], run: &mut Run, pacer: &Pacer) -> Attempt {
        let mut attempt = Attempt::begin_with(step, checks, run, pacer).await;
        if let Some(solution) = &step.solution {
            attempt.submit(solution, run, pacer).await;
        }
        if attempt.wait(step, run, Wait::FULL, pacer).await {
            run.finish(pacer).await;
        }
        attempt
    }

    async fn begin_with(step: &Step, checks: &[Goal], run: &mut Run, pacer: &Pacer) -> Attempt {
        if step.experiment.is_some() {
            run.interrupt();
        }
        let start = Follower::new(run, step, checks);
        let mut attempt = Attempt { latest: start.clone(), start, experiment: None };
        if let Some(script) = &step.experiment {
            attempt.experiment = Some(script.submit(run, Origin::Scene, pacer).await);
        }
        attempt.catch_up(step, run, pacer).await;
        attempt
    }

    /// For a run in which the work has already begun, at `start`.
    pub fn resume(step: &Step, start: &Run, has_experiment: bool) -> Attempt {
        let mut start = Follower::new(start, step, &step.checks);
        if !has_experiment {
            start.experiment = Experiment::Interrupted;
        }
        Attempt { latest: start.clone(), start, experiment: None }
    }

    pub fn first_state(&self) -> &State {
        &self.start.state
    }

    pub fn began(&self) -> Moment {
        self.start.state.moment()
    }

    pub fn latest(&self) -> &Follower {
        &self.latest
    }

    /// Of the cluster as far as it has been followed.
    pub fn facts(&self) -> Facts {
        Facts::of(&self.latest.state.world.cluster)
    }

    pub fn are_goals_met(&self) -> bool {
        self.latest.judges.have_concluded()
    }

    /// Whether, with the goals met, all that the step claims has come true.
    pub fn is_as_described(&self) -> bool {
        self.are_goals_met()
            && !self.latest.experiment.has_failed()
            && self.latest.judges.checks.iter().all(|check| check.truth.holds)
    }

    /// Tells whether it caught up before `must_yield` said to stop.
    pub fn follow(&mut self, step: &Step, run: &Run, must_yield: &mut dyn FnMut() -> bool) -> bool {
        if !self.latest.is_on_track(run) || run.state().moment() < self.latest.state.moment() {
            if !self.start.is_on_track(run) {
                self.start = Follower::new(run, step, &step.checks);
                // The run has branched off before the step began, which leaves the experiment out.
                if step.experiment.is_some() {
                    self.start.experiment = Experiment::Interrupted;
                }
            }
            self.latest = self.start.clone();
        }
        while self.latest.step(run) {
            if must_yield() {
                return false;
            }
        }
        true
    }

    /// Starts a script in the terminal as a learner would: after the experiment, and in place of any
    /// command of their own.
    pub async fn submit(&self, script: &Script, run: &mut Run, pacer: &Pacer) -> Submitted {
        let limit_ms = run.now_ms() + PATIENCE_MS;
        let is_typed_ahead = self.latest.has_learner_acted();
        while is_typed_ahead && is_in_scene(run) && run.now_ms() < limit_ms {
            run.advance_paced(STRIDE_MS, pacer).await;
        }
        if !is_in_scene(run) {
            run.interrupt();
        }
        script.submit(run, Origin::Typed, pacer).await
    }

    /// Moves the clock until the goals are met or lost, or the wait is up. Tells whether they are met.
    pub async fn wait(&mut self, step: &Step, run: &mut Run, wait: Wait, pacer: &Pacer) -> bool {
        let until_ms = run.now_ms() + wait.most_ms;
        let mut idle_ms = 0;
        self.catch_up(step, run, pacer).await;
        while !self.latest.is_over()
            && !self.latest.judges.is_lost()
            && run.now_ms() < until_ms
            && idle_ms < wait.most_idle_ms
        {
            idle_ms = if run.ms_to_next_event().is_none() { idle_ms + STRIDE_MS } else { 0 };
            run.advance_paced(STRIDE_MS, pacer).await;
            self.catch_up(step, run, pacer).await;
        }
        self.are_goals_met()
    }

    pub async fn catch_up(&mut self, step: &Step, run: &Run, pacer: &Pacer) {
        while !self.follow(step, run, &mut || true) {
            pacer.pause(run.now_ms()).await;
        }
    }

    /// What an author should hear of an attempt that ought to have succeeded. `actor` is what made it.
    pub fn errors(&self, step: &Step, run: &Run, actor: Option<&str>) -> Vec<Error> {
        let unmet = match actor {
            Some(actor) => format!("{actor} does not meet this goal"),
            None => "there is no solution, and waiting does not meet this goal".into(),
        };
        let untrue = match step.predicts() {
            true => "the right answer is not what happens",
            false => "this check does not hold when the step is done",
        };
        let error = |goal: &Goal, judge: &Judge, complaint: &str| {
            // A goal for a copy is not tried until the others hold.
            let is_false = judge.has_looked() && !judge.truth.holds;
            let failure = || is_false.then(|| format!("{complaint}: {}", judge.evidence()));
            let message = judge.mistake(&self.latest.state.world.cluster).or_else(failure)?;
            Some(Error::new(goal.line, message))
        };
        let judges = &self.latest.judges;
        let goals = step.goals.iter().zip(&judges.goals);
        let mut errors =
            Vec::from_iter(goals.filter_map(|(goal, judge)| error(goal, judge, &unmet)));
        if self.are_goals_met() {
            let checks = step.checks.iter().zip(&judges.checks);
            errors.extend(checks.filter_map(|(check, judge)| error(check, judge, untrue)));
        } else if errors.is_empty() {
            errors.push(Error::new(step.line, "this step's `run` block does not end"));
        }
        let failures = self.experiment.iter().flat_map(|script| script.failures(run));
        failures.chain(errors).collect()
    }
}

/// Whether the terminal is running a command of the lesson's own.
pub(super) fn is_in_scene(run: &Run) -> bool {
    run.transcript().any(|entry| entry.origin == Origin::Scene && entry.status.is_none())
}
