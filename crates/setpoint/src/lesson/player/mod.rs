//! Takes a learner through a lesson. It draws nothing, and does not own the run.

mod moves;

use std::rc::Rc;

use setpoint_api::Object;
use setpoint_cluster::Cluster;

use super::attempt::Attempt;
use super::script::Submitted;
use super::{Error, Inquiry, Lesson, Step};
use crate::Run;
use crate::chore::at_once;
use crate::goal::Judge;
use crate::why::{self, Answer};
pub(super) use moves::PATIENCE_MS;

/// A lesson under way. Methods that take the run mutably may replace it with another.
///
/// The page owns the [`Run`], and shows it to the player whenever it has changed.
///
/// ```
/// use setpoint::lesson::{self, Lesson, Phase, Player};
///
/// let lesson = Lesson::parse("first", &lesson::template("first")).unwrap();
/// let (mut player, mut run) = Player::start(lesson, 1);
/// run.execute("kubectl scale deployment web --replicas=3; sleep 10");
/// player.observe(&run);
/// assert_eq!(player.standing().phase, Phase::Done);
/// ```
#[derive(Clone)]
pub struct Player {
    lesson: Rc<Lesson>,
    pub(super) seed: u32,
    pub(super) at: usize,
    /// The run as the step began.
    pub(super) opening: Run,
    /// `None` until the step's question is answered.
    pub(super) attempt: Option<Attempt>,
    pub(super) experiment: Option<Submitted>,
    /// Checks are for authors, and can be slow.
    judges_checks: bool,
    answer: Option<usize>,
    hints: usize,
    is_shown: bool,
    /// A script has passed the step's trial.
    pub(super) has_survived: bool,
    problems: Vec<Error>,
}

/// Where the learner stands.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Standing {
    /// Counted from 0.
    pub step: usize,
    /// How many there are.
    pub steps: usize,
    /// Of this step.
    pub phase: Phase,
    /// The choice that the learner has committed to.
    pub answer: Option<usize>,
    /// One for each of [`Step::goals`].
    pub goals: Vec<GoalStanding>,
    /// How many of [`Step::hints`] have been asked for.
    pub hints: usize,
    /// Whether the solution has been played.
    pub is_shown: bool,
    /// Whether the last step is done.
    pub is_complete: bool,
    /// The commands that failed while the step was set up.
    pub problems: Vec<Error>,
}

/// How far a step has got.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Phase {
    /// Its question is open.
    Asking,
    /// Its experiment is running, or its goals are not all met.
    Working,
    /// The reply to the answer and the explanation are due. It stays done, whatever happens next.
    Done,
}

/// How one goal stands.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct GoalStanding {
    /// Whether it holds.
    pub state: GoalState,
    /// `now 2`, `12 s of 30 s`
    pub reading: Option<String>,
}

/// Whether a goal holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GoalState {
    /// Not yet.
    Open,
    /// For now, at least.
    Met,
    /// What it forbids has happened, so the step must be restarted or rewound.
    Lost,
}

impl Player {
    /// Sets the scene, and gives the run for the first step.
    pub fn start(lesson: Lesson, seed: u32) -> (Player, Run) {
        Player::resume(lesson, seed, 0)
    }

    /// Starts at a later step, or the last, by playing the solutions of those before it.
    pub fn resume(lesson: Lesson, seed: u32, step: usize) -> (Player, Run) {
        at_once(async |pacer| Player::resume_paced(lesson, seed, step, pacer).await)
    }

    /// What is being played.
    pub fn lesson(&self) -> &Lesson {
        &self.lesson
    }

    /// The present step.
    pub fn step(&self) -> &Step {
        static NONE: std::sync::LazyLock<Step> = std::sync::LazyLock::new(Step::default);
        self.lesson.steps.get(self.at).unwrap_or_else(|| &NONE)
    }

    /// Judges all that the run has gone through since the last call, however far it has moved.
    pub fn observe(&mut self, run: &Run) {
        self.observe_within(run, &mut || false);
    }

    /// The same, but gives up when `must_yield` says so. Tells whether it has caught up.
    #[doc(hidden)]
    pub fn observe_within(&mut self, run: &Run, must_yield: &mut dyn FnMut() -> bool) -> bool {
        let Some(attempt) = &mut self.attempt else { return true };
        attempt.follow(run, must_yield).unwrap_or_else(|| {
            self.attempt = Some(self.attempt_from(run, false));
            true
        })
    }

    /// As of the last call of [`Player::observe`].
    pub fn standing(&self) -> Standing {
        let judges = self.attempt.as_ref().map_or(&[][..], |attempt| &attempt.latest().goals);
        let goal = |at: usize| {
            let state = match judges.get(at).map(|judge| judge.truth) {
                Some(truth) if truth.holds => GoalState::Met,
                Some(truth) if truth.is_lost() => GoalState::Lost,
                _ => GoalState::Open,
            };
            let reading =
                judges.get(at).filter(|_| state != GoalState::Met).and_then(Judge::reading);
            GoalStanding { state, reading }
        };
        let steps = self.lesson.steps.len();
        Standing {
            step: self.at,
            steps,
            phase: self.phase(),
            answer: self.answer,
            goals: (0..self.step().goals.len()).map(goal).collect(),
            hints: self.hints,
            is_shown: self.is_shown,
            is_complete: self.phase() == Phase::Done && self.at + 1 >= steps,
            problems: self.problems.clone(),
        }
    }

    /// Commits to a choice, if the question is open, and starts the step's experiment.
    pub fn answer(&mut self, choice: usize, run: &mut Run) {
        at_once(async |pacer| self.answer_paced(choice, run, pacer).await);
    }

    /// Reveals one more hint, if there is one.
    pub fn hint(&mut self) {
        self.hints = self.step().hints.len().min(self.hints + 1);
    }

    /// Puts the cluster back as it was when the step began. The answer and the hints stay.
    ///
    /// If what the learner did earlier has left the step with no way through, the cluster is
    /// instead the one that the solutions of the earlier steps leave.
    pub fn restart_step(&mut self, run: &mut Run) {
        at_once(async |pacer| self.restart_step_paced(run, pacer).await);
    }

    /// Restarts the step, and starts its solution in the terminal. A question must be answered first.
    ///
    /// A trial's solution is for the caller to put in the editor.
    pub fn show_me(&mut self, run: &mut Run) {
        at_once(async |pacer| self.show_me_paced(run, pacer).await);
    }

    /// Goes on to the next step, if this one is done and not the last. Tells whether it did.
    pub fn next(&mut self, run: &mut Run) -> bool {
        at_once(async |pacer| self.next_paced(run, pacer).await)
    }

    /// The chains of causes that the step's debrief asks for, once the step is done.
    pub fn debrief(&self) -> Vec<Answer> {
        self.step().inquiries.iter().filter_map(|it| self.inquire(it).ok()).flatten().collect()
    }

    pub(super) fn inquire(&self, inquiry: &Inquiry) -> Result<Vec<Answer>, String> {
        let end = self.attempt.as_ref().map(Attempt::latest).filter(|latest| latest.is_done);
        let end = &end.ok_or("the step is not done")?.state.world.cluster;
        let cluster: &Cluster = if inquiry.is_after { end } else { self.opening.cluster() };
        let members = inquiry.objects.members(cluster);
        let object: &Object = members.first().ok_or("there is no such object at that time")?;
        let question = match inquiry.is_about_failed_request {
            true => why::Question::FailedRequest {
                namespace: object.namespace().into(),
                service: object.name().into(),
            },
            false => why::Question::object(object.kind(), object.namespace(), object.name()),
        };
        why::answer(cluster, &question)
    }

    pub(super) fn phase(&self) -> Phase {
        match &self.attempt {
            None => Phase::Asking,
            Some(_) if self.step().trial.is_some() && !self.has_survived => Phase::Working,
            Some(attempt) if attempt.latest().is_done => Phase::Done,
            Some(_) => Phase::Working,
        }
    }

    fn attempt_from(&self, run: &Run, has_experiment: bool) -> Attempt {
        let step = self.step();
        let checks = if self.judges_checks { &step.checks[..] } else { &[] };
        Attempt::begin(run, &step.goals, checks, has_experiment)
    }
}
