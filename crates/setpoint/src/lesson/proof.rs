//! Plays a lesson as a learner would, to prove that it can be finished and that it is true.

use super::attempt::{Attempt, Wait};
use super::{Catalogue, Error, Glossary, Lesson, Script, Step, Target};
use crate::chore::at_once;
use crate::{Pacer, Run};

/// How long a slow learner reads before acting, and before going on.
const READING_MS: u64 = 20_000;
const SHORTEST_IDLING_MS: u64 = 60_000;
/// Long enough for a back-off to end, or for pods to leave a node that has failed.
const SHORTEST_CHEATING_MS: u64 = 600_000;

/// Plays the lesson once, and gives all that is wrong with it, up to a step that cannot be done.
///
/// Every solution must meet its goals, doing nothing and cheats must not, and every check must hold.
/// With an odd seed the learner acts at once. With an even one, they leave the cluster running as
/// they read.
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
    let reading_ms = if seed.is_multiple_of(2) { READING_MS } else { 0 };
    let mut proof = Proof { run: Run::new(seed), reading_ms, errors: Vec::new() };
    for step in &lesson.steps {
        if !proof.play_step(step, pacer).await {
            break;
        }
    }
    proof.errors
}

struct Proof {
    run: Run,
    reading_ms: u64,
    errors: Vec<Error>,
}

/// A step that has begun, on a copy of its own.
#[derive(Clone)]
struct Branch {
    attempt: Attempt,
    run: Run,
}

impl Proof {
    /// Tells whether the step got done.
    async fn play_step(&mut self, step: &Step, pacer: &Pacer) -> bool {
        self.errors.extend(step.set_up(&mut self.run, pacer).await);
        let premises = step.false_premises(&self.run).into_iter();
        self.errors.extend(premises.map(|(premise, reason)| Error::new(premise.line, reason)));
        let opening = self.run.clone();
        let mut run = opening.clone();
        let begun = Branch { attempt: Attempt::begin(step, &mut run, pacer).await, run };

        let solved = self.play(step, &begun, step.solution.as_ref(), Wait::FULL, pacer).await;
        let actor = step.solution.as_ref().map(|_| "the solution");
        self.errors.extend(solved.attempt.errors(step, &solved.run, actor));
        if !solved.attempt.are_goals_met() {
            return false;
        }
        let took_ms = solved.attempt.latest().state.world.now_ms() - begun.run.now_ms();
        self.try_idling(step, &begun, took_ms, pacer).await;
        self.try_other_solutions(step, &begun, pacer).await;
        self.try_cheats(step, &begun, took_ms, pacer).await;
        self.check_references(step, &opening, &solved);
        self.run = solved.run;
        self.run.advance_paced(self.reading_ms, pacer).await;
        true
    }

    /// Plays the script, if there is one, and notes its commands that fail.
    async fn play(
        &mut self,
        step: &Step,
        begun: &Branch,
        script: Option<&Script>,
        wait: Wait,
        pacer: &Pacer,
    ) -> Branch {
        let Branch { mut attempt, mut run } = begun.clone();
        let mut submitted = None;
        if let Some(script) = script {
            run.advance_paced(self.reading_ms, pacer).await;
            submitted = Some(attempt.submit(script, &mut run, pacer).await);
        }
        attempt.wait(step, &mut run, wait, pacer).await;
        run.finish(pacer).await;
        self.errors.extend(submitted.iter().flat_map(|script| script.failures(&run)));
        Branch { attempt, run }
    }

    async fn try_idling(&mut self, step: &Step, begun: &Branch, took_ms: u64, pacer: &Pacer) {
        let Some(solution) = &step.solution else { return };
        let wait = Wait::of(SHORTEST_IDLING_MS.max(2 * took_ms));
        if self.play(step, begun, None, wait, pacer).await.attempt.are_goals_met() {
            let message = "doing nothing meets this step's goals too. Make them stricter, or \
                           remove the solution if the learner is only to watch";
            self.errors.push(Error::new(solution.line, message));
        }
    }

    async fn try_other_solutions(&mut self, step: &Step, begun: &Branch, pacer: &Pacer) {
        for script in &step.other_solutions {
            let end = self.play(step, begun, Some(script), Wait::FULL, pacer).await;
            for error in end.attempt.errors(step, &end.run, Some("it")) {
                let message = format!("this other solution fails at {error}");
                self.errors.push(Error::new(script.line, message));
            }
        }
    }

    async fn try_cheats(&mut self, step: &Step, begun: &Branch, took_ms: u64, pacer: &Pacer) {
        let wait = Wait::of(SHORTEST_CHEATING_MS.max(2 * took_ms));
        for script in &step.cheats {
            if self.play(step, begun, Some(script), wait, pacer).await.attempt.are_goals_met() {
                let message = "this cheat meets the step's goals. Make them stricter";
                self.errors.push(Error::new(script.line, message));
            }
        }
    }

    fn check_references(&mut self, step: &Step, opening: &Run, solved: &Branch) {
        let clusters = [opening.cluster(), solved.run.cluster()];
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
            let reason = inquiry.answer(opening, &solved.attempt).err();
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
