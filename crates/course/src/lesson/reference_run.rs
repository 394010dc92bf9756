//! The reference run of a step: the step as its author meant it, played by its solution on the
//! cluster that the earlier solutions leave.
//!
//! It tells the learner's changes from the lesson's own mistakes, and provides the cluster to go
//! back to. It is computed in slices, and only waited for when something depends on it.

use std::cell::RefCell;
use std::rc::Rc;

use setpoint_run::Run;
use setpoint_run::task::{Pacer, Task};

use super::attempt::StepAttempt;
use super::{Error, Lesson, LessonStep};

/// Clones share the work and its result.
#[derive(Clone)]
pub(super) struct ReferenceRun(Rc<RefCell<ReferenceState>>);

enum ReferenceState {
    Running(Task<ReferenceResult>),
    Done(Rc<ReferenceResult>),
}

pub(super) struct ReferenceResult {
    /// The run once the step is set up.
    pub initial_run: Run,
    /// The commands that failed during the set-up.
    pub setup_errors: Vec<Error>,
    pub attempt: StepAttempt,
    /// What is wrong with the step's goals, checks and experiment.
    pub mistakes: Vec<Error>,
    end: Run,
}

impl ReferenceRun {
    /// Starts the reference run of a step whose cluster was set up by solutions alone.
    pub fn from(
        lesson: Rc<Lesson>,
        step_index: usize,
        initial_run: Run,
        setup_errors: Vec<Error>,
    ) -> ReferenceRun {
        ReferenceRun::of(Task::new(async move |pacer| {
            ReferenceResult::play(lesson.step(step_index), initial_run, setup_errors, pacer).await
        }))
    }

    /// Starts the reference run of the following step, whose index is `step_index`.
    pub fn next(&self, lesson: Rc<Lesson>, step_index: usize) -> ReferenceRun {
        let earlier = self.clone();
        ReferenceRun::of(Task::new(async move |pacer| {
            let mut run = earlier.finish(pacer).await.end.clone();
            let setup_errors = lesson.step(step_index).set_up(&mut run, pacer).await;
            ReferenceResult::play(lesson.step(step_index), run, setup_errors, pacer).await
        }))
    }

    fn of(task: Task<ReferenceResult>) -> ReferenceRun {
        ReferenceRun(Rc::new(RefCell::new(ReferenceState::Running(task))))
    }

    /// The result, if it has been computed.
    pub fn result(&self) -> Option<Rc<ReferenceResult>> {
        match &*self.0.borrow() {
            ReferenceState::Running(_) => None,
            ReferenceState::Done(result) => Some(result.clone()),
        }
    }

    /// Works until `must_yield` returns true. Returns the result if it is complete.
    pub fn proceed(&self, must_yield: &mut dyn FnMut() -> bool) -> Option<Rc<ReferenceResult>> {
        let mut work = self.0.borrow_mut();
        if let ReferenceState::Running(task) = &mut *work {
            *work = ReferenceState::Done(Rc::new(task.proceed(must_yield)?));
        }
        drop(work);
        self.result()
    }

    pub async fn finish(&self, pacer: &Pacer) -> Rc<ReferenceResult> {
        loop {
            match self.proceed(&mut || true) {
                Some(result) => return result,
                None => pacer.pause(self.reached_ms()).await,
            }
        }
    }

    fn reached_ms(&self) -> u64 {
        match &*self.0.borrow() {
            ReferenceState::Running(task) => task.reached_ms(),
            ReferenceState::Done(result) => result.end.now_ms(),
        }
    }
}

impl ReferenceResult {
    async fn play(
        step: &LessonStep,
        initial_run: Run,
        setup_errors: Vec<Error>,
        pacer: &Pacer,
    ) -> ReferenceResult {
        let mut end = initial_run.clone();
        let attempt = StepAttempt::solve(step, &step.checks, &mut end, pacer).await;
        let mistakes = attempt.errors(step, &end, step.solution.as_ref().map(|_| "the solution"));
        ReferenceResult { initial_run, setup_errors, attempt, mistakes, end }
    }

    /// How long the step took.
    pub fn took_ms(&self) -> u64 {
        self.attempt.latest().state.world.now_ms() - self.attempt.started_at().ms
    }

    /// Whether the other attempt fails in something that this one does not.
    pub fn does_better_than(&self, other: &StepAttempt) -> bool {
        if !other.are_goals_met() || !self.attempt.are_goals_met() {
            return self.attempt.are_goals_met();
        }
        let own = self.attempt.latest();
        let other = other.latest();
        let mut checks = own.judges.checks.iter().zip(&other.judges.checks);
        (other.experiment.has_failed() && !own.experiment.has_failed())
            || checks.any(|(own, other)| own.result.holds && !other.result.holds)
    }
}
