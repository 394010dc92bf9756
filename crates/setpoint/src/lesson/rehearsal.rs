//! A step as its author meant it: played by its solution, on the cluster that the earlier solutions
//! leave.
//!
//! It tells the learner's doing from the lesson's own mistakes, and gives the cluster to go back to.
//! It is worked out a slice at a time, and only waited for when something depends on it.

use std::cell::RefCell;
use std::rc::Rc;

use super::attempt::Attempt;
use super::{Error, Lesson, Step};
use crate::{Chore, Pacer, Run};

/// Clones share the work and its result.
#[derive(Clone)]
pub(super) struct Rehearsal(Rc<RefCell<Work>>);

enum Work {
    UnderWay(Chore<Rehearsed>),
    Done(Rc<Rehearsed>),
}

pub(super) struct Rehearsed {
    /// The run once the step is set up.
    pub opening: Run,
    /// The commands that failed on the way there.
    pub problems: Vec<Error>,
    pub attempt: Attempt,
    /// What is wrong with the step's goals, checks and experiment.
    pub mistakes: Vec<Error>,
    end: Run,
}

impl Rehearsal {
    /// Of a step that has been set up by solutions alone.
    pub fn from(lesson: Rc<Lesson>, at: usize, opening: Run, problems: Vec<Error>) -> Rehearsal {
        Rehearsal::of(Chore::new(async move |pacer| {
            Rehearsed::play(lesson.step(at), opening, problems, pacer).await
        }))
    }

    /// Of the step after this one's, which is step `at`.
    pub fn next(&self, lesson: Rc<Lesson>, at: usize) -> Rehearsal {
        let earlier = self.clone();
        Rehearsal::of(Chore::new(async move |pacer| {
            let mut run = earlier.finish(pacer).await.end.clone();
            let problems = lesson.step(at).set_up(&mut run, pacer).await;
            Rehearsed::play(lesson.step(at), run, problems, pacer).await
        }))
    }

    fn of(chore: Chore<Rehearsed>) -> Rehearsal {
        Rehearsal(Rc::new(RefCell::new(Work::UnderWay(chore))))
    }

    /// Its result, if that has been worked out.
    pub fn result(&self) -> Option<Rc<Rehearsed>> {
        match &*self.0.borrow() {
            Work::UnderWay(_) => None,
            Work::Done(result) => Some(result.clone()),
        }
    }

    /// Works until `must_yield` says to stop, and gives its result if it has got that far.
    pub fn proceed(&self, must_yield: &mut dyn FnMut() -> bool) -> Option<Rc<Rehearsed>> {
        let mut work = self.0.borrow_mut();
        if let Work::UnderWay(chore) = &mut *work {
            *work = Work::Done(Rc::new(chore.proceed(must_yield)?));
        }
        drop(work);
        self.result()
    }

    pub async fn finish(&self, pacer: &Pacer) -> Rc<Rehearsed> {
        loop {
            match self.proceed(&mut || true) {
                Some(result) => return result,
                None => pacer.pause(self.reached_ms()).await,
            }
        }
    }

    fn reached_ms(&self) -> u64 {
        match &*self.0.borrow() {
            Work::UnderWay(chore) => chore.reached_ms(),
            Work::Done(result) => result.end.now_ms(),
        }
    }
}

impl Rehearsed {
    async fn play(step: &Step, opening: Run, problems: Vec<Error>, pacer: &Pacer) -> Rehearsed {
        let mut end = opening.clone();
        let attempt = Attempt::solve(step, &step.checks, &mut end, pacer).await;
        let mistakes = attempt.errors(step, &end, step.solution.as_ref().map(|_| "the solution"));
        Rehearsed { opening, problems, attempt, mistakes, end }
    }

    /// How long the step took.
    pub fn took_ms(&self) -> u64 {
        self.attempt.latest().state.world.now_ms() - self.attempt.began().ms
    }

    /// Whether the other attempt fails in something that this one does not.
    pub fn outdoes(&self, other: &Attempt) -> bool {
        if !other.are_goals_met() || !self.attempt.are_goals_met() {
            return self.attempt.are_goals_met();
        }
        let own = self.attempt.latest();
        let other = other.latest();
        let mut checks = own.judges.checks.iter().zip(&other.judges.checks);
        (other.experiment.has_failed() && !own.experiment.has_failed())
            || checks.any(|(own, other)| own.truth.holds && !other.truth.holds)
    }
}
