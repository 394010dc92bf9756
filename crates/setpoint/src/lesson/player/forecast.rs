//! Whether the step can still be finished from where the learner has got to.
//!
//! No program can try all that a learner might do. So this tries, on copies, every way that the
//! lesson knows, and says no more than that none of them works.

use super::{Ending, Phase, Player};
use crate::lesson::attempt::{Attempt, PATIENCE_MS, Wait};
use crate::lesson::facts::Facts;
use crate::lesson::rehearsal::Rehearsed;
use crate::lesson::{Mismatch, MismatchKind, Script, Step, plain};
use crate::state::Moment;
use crate::{Chore, Pacer, Run};

/// How much longer than in the rehearsal a step may take once nothing more is due to happen.
const SLACK_MS: u64 = 60_000;
/// A long solution is taken up from its last few commands only.
const MOST_REMAINDERS: usize = 8;

#[derive(Default)]
pub(super) struct Forecast {
    /// As of the latest one that has ended.
    pub finding: Option<Mismatch>,
    /// Where the latest one set out from.
    basis: Option<Basis>,
    under_way: Option<Chore<Option<Mismatch>>>,
}

/// Work under way cannot be cloned, so a clone begins it again.
impl Clone for Forecast {
    fn clone(&self) -> Forecast {
        let basis = self.basis.filter(|_| self.under_way.is_none());
        Forecast { finding: self.finding.clone(), basis, under_way: None }
    }
}

#[derive(Clone, Copy, PartialEq)]
struct Basis {
    moment: Moment,
    inputs: usize,
    rewinds: u64,
}

impl Player {
    /// Finds out whether the lesson has a mistake in this step, and whether the step can still be
    /// finished. Call [`Player::observe`] first.
    pub fn look_ahead(&mut self, run: &Run) {
        self.look_ahead_within(run, &mut || false);
    }

    /// The same, but gives up when `must_yield` says so. Tells whether it is done.
    ///
    /// The next call carries on, even if the clock has moved. It begins again if the learner has acted.
    pub fn look_ahead_within(&mut self, run: &Run, must_yield: &mut dyn FnMut() -> bool) -> bool {
        let Some(rehearsed) = self.rehearsal.proceed(must_yield) else { return false };
        let basis = Basis::of(run);
        let Some(attempt) = self.open_attempt(&rehearsed, run) else {
            self.forecast = Forecast { basis: Some(basis), ..Forecast::default() };
            return true;
        };
        let is_outdated = self.forecast.under_way.is_none() && self.forecast.basis != Some(basis);
        if is_outdated || self.has_unexamined_input(run) {
            let lesson = self.lesson.clone();
            let at = self.at;
            let attempt = attempt.clone();
            let undisturbed = self.undisturbed_end.clone();
            let mut run = run.clone();
            run.history.branch();
            let chore = Chore::new(async move |pacer| {
                try_ways(lesson.step(at), &attempt, &run, &rehearsed, undisturbed.as_deref(), pacer)
                    .await
            });
            self.forecast.basis = Some(basis);
            self.forecast.under_way = Some(chore);
        }
        let Some(chore) = &mut self.forecast.under_way else { return true };
        let Some(finding) = chore.proceed(must_yield) else { return false };
        self.forecast.finding = finding;
        self.forecast.under_way = None;
        true
    }

    /// Whether the learner has acted or rewound since [`Player::look_ahead`] last began.
    pub fn has_unexamined_input(&self, run: &Run) -> bool {
        let now = Basis::of(run);
        self.forecast
            .basis
            .is_none_or(|then| then.inputs != now.inputs || then.rewinds != now.rewinds)
    }

    /// The attempt, if its end is in question.
    fn open_attempt(&self, rehearsed: &Rehearsed, run: &Run) -> Option<&Attempt> {
        let attempt = self.attempt.as_ref()?;
        let is_open = self.phase() == Phase::Working
            && !attempt.latest().is_over()
            && !attempt.latest().judges.is_lost()
            && run.state().moment() >= attempt.began();
        (is_open && rehearsed.attempt.are_goals_met()).then_some(attempt)
    }
}

impl Basis {
    fn of(run: &Run) -> Basis {
        let state = run.state();
        Basis { moment: state.moment(), inputs: state.inputs, rewinds: run.history.rewinds() }
    }
}

impl Step {
    /// Every way to finish it that the lesson knows, where `None` is to wait. The learner may have
    /// done a part of the solution already, so what is left of it counts too.
    pub(in crate::lesson) fn ways(&self) -> Vec<Option<Script>> {
        let remainders =
            self.solution.iter().flat_map(|solution| solution.remainders(MOST_REMAINDERS));
        let scripts = self.solution.iter().cloned().chain(remainders).map(Some);
        scripts.chain([None]).chain(self.other_solutions.iter().cloned().map(Some)).collect()
    }
}

async fn try_ways(
    step: &Step,
    attempt: &Attempt,
    run: &Run,
    rehearsed: &Rehearsed,
    undisturbed: Option<&Facts>,
    pacer: &Pacer,
) -> Option<Mismatch> {
    let wait = Wait { most_ms: PATIENCE_MS, most_idle_ms: rehearsed.took_ms() + SLACK_MS };
    let mut meets_goals = false;
    let mut unmet = Vec::from_iter(0..step.goals.len());
    for way in step.ways() {
        let mut attempt = attempt.clone();
        let mut run = run.clone();
        attempt.catch_up(step, &run, pacer).await;
        if let Some(script) = way {
            attempt.submit(&script, &mut run, pacer).await;
        }
        if attempt.wait(step, &mut run, wait, pacer).await {
            if Ending::of(step, &attempt, rehearsed, undisturbed).is_final() {
                return None;
            }
            meets_goals = true;
        }
        let goals = &attempt.latest().judges.goals;
        unmet
            .retain(|at| goals.get(*at).is_some_and(|goal| goal.has_looked() && !goal.truth.holds));
    }
    if meets_goals || step.goals.is_empty() {
        return Some(Mismatch::new(MismatchKind::OutcomeInDoubt, Vec::new()));
    }
    let goals = unmet.into_iter().filter_map(|at| step.goals.get(at));
    let details = goals.map(|goal| format!("“{}”", plain(&goal.description)));
    Some(Mismatch::new(MismatchKind::GoalOutOfReach, details.collect()))
}
