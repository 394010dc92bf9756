//! What the player does to a run. Any of it may take long, so all of it can be paused.

use std::collections::BTreeSet;
use std::rc::Rc;

use super::{Forecast, Lesson, Phase, Player};
use crate::lesson::attempt::Attempt;
use crate::lesson::rehearsal::Rehearsal;
use crate::{Pacer, Run};

/// Each does what the method without the suffix does, for a [`Chore`](crate::Chore).
#[doc(hidden)]
impl Player {
    pub async fn resume_paced(
        lesson: Lesson,
        seed: u32,
        step: usize,
        pacer: &Pacer,
    ) -> (Player, Run) {
        let lesson = Rc::new(lesson);
        let at = step.min(lesson.steps.len().saturating_sub(1));
        let mut run = Run::new(seed);
        for earlier in &lesson.steps[..at] {
            earlier.set_up(&mut run, pacer).await;
            Attempt::solve(earlier, &[], &mut run, pacer).await;
        }
        let problems = lesson.step(at).set_up(&mut run, pacer).await;
        let rehearsal = Rehearsal::from(lesson.clone(), at, run.clone(), problems.clone());
        let mut player = Player { problems, ..Player::new(lesson, at, &run, rehearsal) };
        player.begin_unless_asking(&mut run, pacer).await;
        (player, run)
    }

    pub async fn answer_paced(&mut self, choice: usize, run: &mut Run, pacer: &Pacer) {
        let choices = self.step().question.as_ref().map_or(0, |question| question.choices.len());
        if self.phase() == Phase::Asking && choice < choices {
            self.answer = Some(choice);
            self.begin_unless_asking(run, pacer).await;
        }
    }

    pub async fn restart_step_paced(&mut self, run: &mut Run, pacer: &Pacer) {
        self.earlier_mark = self.mark();
        if self.obstacle.take().is_some() {
            let rehearsed = self.rehearsal.finish(pacer).await;
            self.opening = rehearsed.opening.clone();
            self.problems.clone_from(&rehearsed.problems);
            self.undisturbed_end = None;
        }
        *run = with_files_of(run, self.opening.clone());
        self.begin_unless_asking(run, pacer).await;
    }

    pub async fn show_me_paced(&mut self, run: &mut Run, pacer: &Pacer) {
        self.is_shown |= self.step().trial.is_some();
        let Some(solution) = self.step().solution.clone().filter(|_| !self.is_unanswered()) else {
            return;
        };
        self.restart_step_paced(run, pacer).await;
        self.is_shown = true;
        if let Some(attempt) = &self.attempt {
            attempt.submit(&solution, run, pacer).await;
        }
        self.catch_up(run, pacer).await;
    }

    pub async fn next_paced(&mut self, run: &mut Run, pacer: &Pacer) -> bool {
        let at = self.at + 1;
        if self.phase() != Phase::Done || at >= self.lesson.steps.len() {
            return false;
        }
        let changes = &self.changes | &self.changes_since_done(run, pacer).await;
        let lesson = self.lesson.clone();
        let problems = lesson.step(at).set_up(run, pacer).await;
        let rehearsal = self.rehearsal.next(lesson.clone(), at);
        *self = Player { changes, problems, ..Player::new(lesson, at, run, rehearsal) };
        self.obstacle = self.examine_opening(pacer).await;
        self.begin_unless_asking(run, pacer).await;
        true
    }
}

impl Player {
    fn new(lesson: Rc<Lesson>, at: usize, opening: &Run, rehearsal: Rehearsal) -> Player {
        Player {
            lesson,
            seed: opening.seed(),
            at,
            opening: opening.clone(),
            problems: Vec::new(),
            rehearsal,
            changes: BTreeSet::new(),
            obstacle: None,
            undisturbed_end: None,
            attempt: None,
            ending: None,
            forecast: Forecast::default(),
            answer: None,
            earlier_mark: None,
            hints: 0,
            is_shown: false,
            has_survived: false,
        }
    }

    pub(super) fn is_unanswered(&self) -> bool {
        self.step().question.is_some() && self.answer.is_none()
    }

    pub(super) async fn begin_unless_asking(&mut self, run: &mut Run, pacer: &Pacer) {
        if self.obstacle.is_some() || self.is_unanswered() {
            return;
        }
        self.attempt = Some(Attempt::begin(self.step(), run, pacer).await);
        self.ending = None;
        self.forecast = Forecast::default();
        self.catch_up(run, pacer).await;
    }

    pub(super) async fn catch_up(&mut self, run: &Run, pacer: &Pacer) {
        while !self.observe_within(run, &mut || true) {
            pacer.pause(run.now_ms()).await;
        }
    }
}

/// Adds the files that the learner has made, which starting the step again must not cost them.
fn with_files_of(own: &Run, mut run: Run) -> Run {
    for (name, text) in own.files() {
        if !run.state().world.files.contains(name) {
            // They fitted beside the lesson's own files before.
            _ = run.add_file(name, text.as_bytes());
        }
    }
    run
}
