//! Checks whether the cluster, as a step begins, is the one that the step describes.
//!
//! Four things can show that it is not: a change that the learner made after the previous step was
//! done, a precondition that does not hold, a link to objects that do not exist, and a copy on
//! which the step does not go as written. None of them counts if it is also true of the reference
//! run.

use std::collections::BTreeSet;
use std::rc::Rc;

use setpoint_run::session::OutsideIo;
use setpoint_run::task::Pacer;
use setpoint_run::{Run, RunInternals};

use super::Player;
use crate::lesson::attempt::StepAttempt;
use crate::lesson::goal_trial::step_to;
use crate::lesson::snapshot::{ClusterSnapshot, SnapshotKey};
use crate::lesson::{LessonStep, LinkTarget, Mismatch, MismatchKind, plain_text};

impl Player {
    /// What the learner has changed since the present step was done.
    ///
    /// It compares the cluster with a copy that was left alone from then on. So neither the passing
    /// of time nor the learner's own way of meeting the goals counts as a change.
    pub(super) async fn changes_since_done(
        &self,
        run: &Run,
        pacer: &Pacer,
    ) -> BTreeSet<SnapshotKey> {
        let now = run.history().end();
        let Some(done) = self.attempt.as_ref().map(StepAttempt::latest) else {
            return BTreeSet::new();
        };
        if done.is_on_track(run) && done.state.inputs == now.inputs {
            return BTreeSet::new();
        }
        let mut untouched = done.state.clone();
        let until_ms = now.world.now_ms();
        while untouched.world.now_ms() < until_ms
            || untouched.next_due_ms().is_some_and(|due_ms| due_ms <= until_ms)
        {
            step_to(&mut untouched, until_ms, &mut OutsideIo { disk: None, on_end: &mut |_| {} });
            pacer.pause(untouched.world.now_ms()).await;
        }
        ClusterSnapshot::of(&now.world.cluster)
            .differences(&ClusterSnapshot::of(&untouched.world.cluster))
    }

    /// Checks `initial_run`, and records how the step will end on it if the learner does not
    /// interfere.
    pub(super) async fn check_initial_state(&mut self, pacer: &Pacer) -> Option<Mismatch> {
        let lesson = self.lesson.clone();
        let step = lesson.step(self.step_index);
        if !step.depends_on_cluster() && self.setup_errors.is_empty() {
            return None;
        }
        let changes = std::mem::take(&mut self.changes);
        let claims = false_claims(step, &self.initial_run);
        if !changes.is_empty() || !claims.is_empty() || !self.setup_errors.is_empty() {
            let reference = self.reference.finish(pacer).await;
            let actual = ClusterSnapshot::of(self.initial_run.cluster());
            let expected = ClusterSnapshot::of(reference.initial_run.cluster());
            let false_in_reference = false_claims(step, &reference.initial_run);
            let changed =
                changes.iter().filter_map(|change| actual.describe_difference(change, &expected));
            let mut details = Vec::from_iter(changed);
            // A change says more exactly what a false claim would only repeat.
            if details.is_empty() {
                details
                    .extend(claims.into_iter().filter(|claim| !false_in_reference.contains(claim)));
            }
            if !details.is_empty() || self.setup_errors.len() > reference.setup_errors.len() {
                return Some(self.mismatch(MismatchKind::Opening, details));
            }
        }
        let attempt =
            StepAttempt::solve(step, &step.checks, &mut self.initial_run.clone(), pacer).await;
        let has_happened = has_already_happened(step, &attempt);
        if has_happened || !attempt.is_as_described() {
            let reference = self.reference.finish(pacer).await;
            if reference.does_better_than(&attempt) {
                return Some(self.mismatch(MismatchKind::Opening, Vec::new()));
            }
            if has_happened && !has_already_happened(step, &reference.attempt) {
                let detail = "What the step asks you to predict has already happened.";
                return Some(self.mismatch(MismatchKind::Opening, vec![detail.into()]));
            }
        }
        self.undisturbed_end = Some(Rc::new(attempt.snapshot()));
        None
    }
}

impl LessonStep {
    /// A recall question or a trial is the same whatever the cluster holds.
    fn depends_on_cluster(&self) -> bool {
        let has_claims = !self.goals.is_empty()
            || !self.checks.is_empty()
            || !self.preconditions.is_empty()
            || self.experiment.is_some();
        let links_to_objects =
            self.links.iter().any(|(_, target)| matches!(target, LinkTarget::Objects(_)));
        has_claims || (self.trial.is_none() && (self.question.is_none() || links_to_objects))
    }
}

/// A sentence for each precondition that does not hold, and each link to objects that do not exist.
fn false_claims(step: &LessonStep, run: &Run) -> Vec<String> {
    let preconditions = step.unmet_preconditions(run).into_iter();
    let preconditions = preconditions.map(|(precondition, _)| {
        format!("The step expects this: {}.", plain_text(&precondition.description))
    });
    let dead_links = step.links.iter().filter_map(|(_, target)| match target {
        LinkTarget::Objects(objects) if objects.matching(run.cluster()).is_empty() => {
            Some(format!("The step points at `{}`, and there was none.", objects.0))
        }
        _ => None,
    });
    let mut claims = Vec::from_iter(preconditions.chain(dead_links));
    claims.dedup();
    claims
}

/// Whether a prediction's goals held before anything was done.
fn has_already_happened(step: &LessonStep, attempt: &StepAttempt) -> bool {
    step.predicts() && attempt.latest().state.moment() == attempt.started_at()
}
