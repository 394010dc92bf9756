//! What the player does to a run. Any of it may take long, so all of it can be paused.

use std::rc::Rc;

use super::{Error, Lesson, Phase, Player};
use crate::{Origin, Pacer, Run};

/// How long a solution may take to meet its goals.
pub const PATIENCE_MS: u64 = 30 * 60_000;

/// Each does what the method without the suffix does, for a [`Chore`](crate::Chore).
#[doc(hidden)]
impl Player {
    pub async fn resume_paced(
        lesson: Lesson,
        seed: u32,
        step: usize,
        pacer: &Pacer,
    ) -> (Player, Run) {
        Player::at_step(Rc::new(lesson), seed, step, false, pacer).await
    }

    pub async fn answer_paced(&mut self, choice: usize, run: &mut Run, pacer: &Pacer) {
        let choices = self.step().question.as_ref().map_or(0, |question| question.choices.len());
        if self.phase() == Phase::Asking && choice < choices {
            self.answer = Some(choice);
            self.begin_work(run, pacer).await;
        }
    }

    pub async fn restart_step_paced(&mut self, run: &mut Run, pacer: &Pacer) {
        let mut trial = Player { attempt: None, ..self.clone() };
        if !trial.solve(&mut self.opening.clone(), pacer).await {
            let (fresh, _) =
                Player::at_step(self.lesson.clone(), self.seed, self.at, false, pacer).await;
            (self.opening, self.problems) = (fresh.opening, fresh.problems);
        }
        *run = self.opening.clone();
        if self.attempt.is_some() {
            self.begin_work(run, pacer).await;
        }
    }

    pub async fn show_me_paced(&mut self, run: &mut Run, pacer: &Pacer) {
        self.is_shown |= self.step().trial.is_some();
        if let Some(solution) = self.step().solution.clone().filter(|_| self.attempt.is_some()) {
            self.restart_step_paced(run, pacer).await;
            self.is_shown = true;
            solution.submit(run, Origin::Typed, pacer).await;
            self.catch_up(run, pacer).await;
        }
    }

    pub async fn next_paced(&mut self, run: &mut Run, pacer: &Pacer) -> bool {
        let goes_on = self.phase() == Phase::Done && self.at + 1 < self.lesson.steps.len();
        if goes_on {
            self.enter(self.at + 1, run, pacer).await;
        }
        goes_on
    }
}

impl Player {
    pub(crate) async fn at_step(
        lesson: Rc<Lesson>,
        seed: u32,
        step: usize,
        judges_checks: bool,
        pacer: &Pacer,
    ) -> (Player, Run) {
        let mut run = Run::new(seed);
        let last = step.min(lesson.steps.len().saturating_sub(1));
        let mut player = Player {
            lesson,
            seed,
            at: 0,
            opening: run.clone(),
            attempt: None,
            experiment: None,
            judges_checks,
            answer: None,
            hints: 0,
            is_shown: false,
            has_survived: false,
            problems: Vec::new(),
        };
        player.enter(0, &mut run, pacer).await;
        for at in 1..=last {
            player.solve(&mut run, pacer).await;
            player.enter(at, &mut run, pacer).await;
        }
        (player, run)
    }

    /// Moves the clock until the step is done, for so long at most. Tells whether it is.
    pub(crate) async fn wait(&mut self, run: &mut Run, ms: u64, pacer: &Pacer) -> bool {
        let until_ms = run.now_ms() + ms;
        self.catch_up(run, pacer).await;
        while self.phase() == Phase::Working && run.now_ms() < until_ms && !self.is_lost() {
            run.advance_paced(1000, pacer).await;
            self.catch_up(run, pacer).await;
        }
        self.phase() == Phase::Done
    }

    pub(crate) async fn begin_work(&mut self, run: &mut Run, pacer: &Pacer) {
        let experiment = self.step().experiment.clone();
        if experiment.is_some() {
            run.interrupt();
        }
        self.attempt = Some(self.attempt_from(run, experiment.is_some()));
        self.experiment = None;
        if let Some(script) = experiment {
            self.experiment = Some(script.submit(run, Origin::Scene, pacer).await);
        }
        self.catch_up(run, pacer).await;
    }

    async fn catch_up(&mut self, run: &Run, pacer: &Pacer) {
        while !self.observe_within(run, &mut || true) {
            pacer.pause(run.now_ms()).await;
        }
    }

    fn is_lost(&self) -> bool {
        let mut goals = self.attempt.iter().flat_map(|attempt| &attempt.latest().goals);
        goals.any(|goal| goal.truth.is_lost())
    }

    async fn solve(&mut self, run: &mut Run, pacer: &Pacer) -> bool {
        if self.attempt.is_none() {
            self.begin_work(run, pacer).await;
        }
        if let Some(solution) = &self.step().solution {
            solution.submit(run, Origin::Typed, pacer).await;
        }
        self.has_survived = true;
        let is_done = self.wait(run, PATIENCE_MS, pacer).await;
        run.finish(pacer).await;
        is_done
    }

    async fn enter(&mut self, at: usize, run: &mut Run, pacer: &Pacer) {
        (self.at, self.answer, self.hints, self.is_shown) = (at, None, 0, false);
        (self.attempt, self.experiment, self.has_survived) = (None, None, false);
        // A step starts from where the cluster has got to, even if the learner is looking back.
        run.seek(run.end_ms());
        let (step, mut problems) = (self.step(), Vec::new());
        for file in &step.files {
            let refusal = run.add_scene_file(&file.name, file.text.as_bytes()).err();
            problems.extend(refusal.map(|reason| Error::new(step.line, reason)));
        }
        for setup in &step.setups {
            run.interrupt();
            let submitted = setup.submit(run, Origin::Scene, pacer).await;
            run.finish(pacer).await;
            problems.extend(submitted.failures(run));
        }
        (self.problems, self.opening) = (problems, run.clone());
        if self.step().question.is_none() {
            self.begin_work(run, pacer).await;
        }
    }
}
