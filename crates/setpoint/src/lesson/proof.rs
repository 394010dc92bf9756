//! Plays a lesson as a learner would, to prove that it can be finished and that it is true.

use std::rc::Rc;

use super::player::PATIENCE_MS;
use super::{Catalogue, Error, Glossary, Lesson, Player, Target};
use crate::chore::at_once;
use crate::{Origin, Pacer, Run};

/// How long a slow learner reads before acting, and before going on.
const READING_MS: u64 = 20_000;
const SHORTEST_IDLING_MS: u64 = 60_000;

/// Plays the lesson once, and gives all that is wrong with it, up to a step that cannot be done.
///
/// Every solution must meet its goals, doing nothing must not, and every check must hold. With an
/// odd seed the learner acts at once. With an even one, they leave the cluster running as they read.
///
/// ```
/// use setpoint::lesson::{self, Lesson};
///
/// let text = lesson::template("first").replace("--replicas=3", "--replicas=4");
/// let errors = lesson::test(&Lesson::parse("first", &text).unwrap(), 1);
/// assert!(errors[0].message.starts_with("the solution does not meet this goal"));
/// ```
pub fn test(lesson: &Lesson, seed: u32) -> Vec<Error> {
    at_once(async |pacer| test_paced(lesson, seed, pacer).await)
}

/// As [`test()`], for a [`Chore`](crate::Chore).
#[doc(hidden)]
pub async fn test_paced(lesson: &Lesson, seed: u32, pacer: &Pacer) -> Vec<Error> {
    let (player, run) = Player::at_step(Rc::new(lesson.clone()), seed, 0, true, pacer).await;
    let reading_ms = if seed.is_multiple_of(2) { READING_MS } else { 0 };
    let mut proof = Proof { player, run, reading_ms, errors: Vec::new() };
    while proof.play_step(pacer).await && proof.player.next_paced(&mut proof.run, pacer).await {}
    proof.errors
}

struct Proof {
    player: Player,
    run: Run,
    reading_ms: u64,
    errors: Vec<Error>,
}

impl Proof {
    /// Tells whether the step got done.
    async fn play_step(&mut self, pacer: &Pacer) -> bool {
        let step = self.player.step().clone();
        self.errors.extend(self.player.standing().problems);
        if self.player.attempt.is_none() {
            self.player.begin_work(&mut self.run, pacer).await;
        }
        // `Lesson::test_trials` proves those.
        self.player.has_survived = true;
        let (mut idler, mut idle_run) = (self.player.clone(), self.run.clone());
        let mut solution = None;
        if let Some(script) = &step.solution {
            self.run.advance_paced(self.reading_ms, pacer).await;
            solution = Some(script.submit(&mut self.run, Origin::Typed, pacer).await);
        }
        let is_done = self.player.wait(&mut self.run, PATIENCE_MS, pacer).await;
        let took_ms = self.run.now_ms() - idle_run.now_ms();
        self.run.finish(pacer).await;
        for script in self.player.experiment.iter().chain(&solution) {
            self.errors.extend(script.failures(&self.run));
        }
        self.judge(is_done);
        if !is_done {
            return false;
        }
        if let Some(solution) = &step.solution
            && idler.wait(&mut idle_run, SHORTEST_IDLING_MS.max(2 * took_ms), pacer).await
        {
            let message = "doing nothing meets this step's goals too. Make them stricter, or \
                           remove the solution if the learner is only to watch";
            self.errors.push(Error::new(solution.line, message));
        }
        self.check_references();
        self.run.advance_paced(self.reading_ms, pacer).await;
        true
    }

    fn judge(&mut self, is_done: bool) {
        let (step, before) = (self.player.step(), self.errors.len());
        let Some(end) = self.player.attempt.as_ref().map(|attempt| attempt.latest()) else {
            return;
        };
        let unmet = match step.solution {
            Some(_) => "the solution does not meet this goal",
            None => "there is no solution, and waiting does not meet this goal",
        };
        let untrue = match &step.question {
            Some(question) if question.is_prediction => "the right answer is not what happens",
            _ => "this check does not hold when the step is done",
        };
        let goals = step.goals.iter().zip(&end.goals).map(|pair| (pair, unmet));
        let checks = step.checks.iter().zip(&end.checks).map(|pair| (pair, untrue));
        for ((goal, judge), complaint) in goals.chain(checks.filter(|_| is_done)) {
            let failure = || format!("{complaint}: {}", judge.evidence());
            let message = judge.mistake(&end.state.world.cluster);
            let message = message.or_else(|| (!judge.truth.holds).then(failure));
            self.errors.extend(message.map(|message| Error::new(goal.line, message)));
        }
        if !is_done && self.errors.len() == before {
            self.errors.push(Error::new(step.line, "this step's `run` block does not end"));
        }
    }

    fn check_references(&mut self) {
        let step = self.player.step();
        let clusters = [self.player.opening.cluster(), self.run.cluster()];
        for (line, target) in &step.links {
            if let Target::Objects(objects) = target
                && clusters.iter().all(|cluster| objects.members(cluster).is_empty())
            {
                let message = format!("there is no `{}` before or after this step", objects.0);
                self.errors.push(Error::new(*line, message));
            }
        }
        if let Some(name) =
            step.stage.inside.as_ref().filter(|it| clusters[1].controller(it).is_none())
        {
            self.errors.push(Error::new(step.line, format!("no controller is called `{name}`")));
        }
        for inquiry in &step.inquiries {
            let reason = self.player.inquire(inquiry).err();
            self.errors.extend(reason.map(|reason| Error::new(inquiry.line, reason)));
        }
    }
}

impl Lesson {
    /// Its links to terms and to lessons that the course lacks.
    pub fn broken_links(&self, glossary: &Glossary, catalogue: &Catalogue) -> Vec<Error> {
        let complaint = |target: &Target| match target {
            Target::Term(term) if glossary.get(term).is_none() => {
                Some(format!("the glossary has no term `{term}`"))
            }
            Target::Lesson(name) if catalogue.get(name).is_none() => {
                Some(format!("there is no lesson `{name}`"))
            }
            _ => None,
        };
        let links = self.steps.iter().flat_map(|step| &step.links);
        links.filter_map(|(line, target)| Some(Error::new(*line, complaint(target)?))).collect()
    }
}
