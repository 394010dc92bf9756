//! Whether the cluster, as a step begins, is the one that the step describes.
//!
//! Four things can show that it is not: a change that the learner made after the step before was
//! done, a premise that does not hold, a pointer that finds nothing, and a copy on which the step does
//! not go as written. None counts if the same is true of the rehearsal.

use std::collections::BTreeSet;
use std::rc::Rc;

use super::Player;
use crate::goal::step_to;
use crate::lesson::attempt::Attempt;
use crate::lesson::facts::{Facts, Subject};
use crate::lesson::{Mismatch, MismatchKind, Step, Target, plain};
use crate::session::Outside;
use crate::{Pacer, Run};

impl Player {
    /// What the learner has changed since the present step was done.
    ///
    /// It compares with a copy that was left alone from then on, so what time brings is no change, and
    /// neither is the learner's own way of meeting the goals.
    pub(super) async fn changes_since_done(&self, run: &Run, pacer: &Pacer) -> BTreeSet<Subject> {
        let now = run.history.end();
        let Some(done) = self.attempt.as_ref().map(Attempt::latest) else { return BTreeSet::new() };
        if done.is_on_track(run) && done.state.inputs == now.inputs {
            return BTreeSet::new();
        }
        let mut untouched = done.state.clone();
        let until_ms = now.world.now_ms();
        while untouched.world.now_ms() < until_ms
            || untouched.next_due_ms().is_some_and(|due_ms| due_ms <= until_ms)
        {
            step_to(&mut untouched, until_ms, &mut Outside { disk: None, on_end: &mut |_| {} });
            pacer.pause(untouched.world.now_ms()).await;
        }
        Facts::of(&now.world.cluster).differences(&Facts::of(&untouched.world.cluster))
    }

    /// Examines [`Player::opening`], and notes how the step will end on it if it is left alone.
    pub(super) async fn examine_opening(&mut self, pacer: &Pacer) -> Option<Mismatch> {
        let lesson = self.lesson.clone();
        let step = lesson.step(self.at);
        if !step.depends_on_cluster() && self.problems.is_empty() {
            return None;
        }
        let changes = std::mem::take(&mut self.changes);
        let claims = false_claims(step, &self.opening);
        if !changes.is_empty() || !claims.is_empty() || !self.problems.is_empty() {
            let rehearsed = self.rehearsal.finish(pacer).await;
            let actual = Facts::of(self.opening.cluster());
            let expected = Facts::of(rehearsed.opening.cluster());
            let excused = false_claims(step, &rehearsed.opening);
            let changed = changes.iter().filter_map(|change| actual.contrast(change, &expected));
            let mut details = Vec::from_iter(changed);
            // A change says more exactly what a false claim would only repeat.
            if details.is_empty() {
                details.extend(claims.into_iter().filter(|claim| !excused.contains(claim)));
            }
            if !details.is_empty() || self.problems.len() > rehearsed.problems.len() {
                return Some(self.mismatch(MismatchKind::Opening, details));
            }
        }
        let attempt = Attempt::solve(step, &step.checks, &mut self.opening.clone(), pacer).await;
        let has_happened = is_foregone(step, &attempt);
        if has_happened || !attempt.is_as_described() {
            let rehearsed = self.rehearsal.finish(pacer).await;
            if rehearsed.outdoes(&attempt) {
                return Some(self.mismatch(MismatchKind::Opening, Vec::new()));
            }
            if has_happened && !is_foregone(step, &rehearsed.attempt) {
                let detail = "What the step asks you to predict has already happened.";
                return Some(self.mismatch(MismatchKind::Opening, vec![detail.into()]));
            }
        }
        self.undisturbed_end = Some(Rc::new(attempt.facts()));
        None
    }
}

impl Step {
    /// A question from memory, or a script to mend, is the same whatever is on the stage.
    fn depends_on_cluster(&self) -> bool {
        let has_claims = !self.goals.is_empty()
            || !self.checks.is_empty()
            || !self.premises.is_empty()
            || self.experiment.is_some();
        let points = self.links.iter().any(|(_, target)| matches!(target, Target::Objects(_)));
        has_claims || (self.trial.is_none() && (self.question.is_none() || points))
    }
}

/// A sentence for each premise that does not hold, and each pointer that finds nothing.
fn false_claims(step: &Step, run: &Run) -> Vec<String> {
    let premises = step.false_premises(run).into_iter();
    let premises = premises
        .map(|(premise, _)| format!("The step expects this: {}.", plain(&premise.description)));
    let pointers = step.links.iter().filter_map(|(_, target)| match target {
        Target::Objects(objects) if objects.members(run.cluster()).is_empty() => {
            Some(format!("The step points at `{}`, and there was none.", objects.0))
        }
        _ => None,
    });
    let mut claims = Vec::from_iter(premises.chain(pointers));
    claims.dedup();
    claims
}

/// Whether a prediction's goals held before anything was done.
fn is_foregone(step: &Step, attempt: &Attempt) -> bool {
    step.predicts() && attempt.latest().state.moment() == attempt.began()
}
