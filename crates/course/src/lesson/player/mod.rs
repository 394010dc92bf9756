//! Takes a learner through a lesson. It draws nothing, and does not own the run.

mod actions;
mod bookmark;
mod initial_state;
mod outcome;
mod solvability;
mod standing;

use std::collections::BTreeSet;
use std::rc::Rc;

use setpoint_insight::why::Answer;
use setpoint_run::Run;
use setpoint_run::task::block_on;

use super::attempt::StepAttempt;
use super::reference_run::ReferenceRun;
use super::snapshot::{ClusterSnapshot, SnapshotKey};
use super::{Error, Lesson, LessonStep, Mismatch, MismatchKind};
pub use bookmark::Bookmark;
use outcome::AttemptOutcome;
use solvability::SolvabilityCheck;
pub use standing::{GoalStanding, GoalState, Phase, Standing};

/// Plays a lesson. Methods that take the run mutably may replace it with another.
///
/// The page owns the [`Run`], and passes it to [`Player::observe`] whenever it has changed.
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
    pub(super) step_index: usize,
    /// The run as the step began.
    initial_run: Run,
    /// The commands that failed while the step was set up.
    setup_errors: Vec<Error>,
    reference: ReferenceRun,
    /// What the learner has changed between steps. It is kept until a step depends on the cluster.
    changes: BTreeSet<SnapshotKey>,
    /// Why the step cannot begin on `initial_run`.
    initial_mismatch: Option<Mismatch>,
    /// How the step ends on `initial_run` if the learner only does as told. `None` means that it
    /// ends as in the reference run.
    undisturbed_end: Option<Rc<ClusterSnapshot>>,
    /// `None` until the step's question is answered.
    pub(super) attempt: Option<StepAttempt>,
    outcome: Option<AttemptOutcome>,
    solvability: SolvabilityCheck,
    answer: Option<usize>,
    /// The mark that the answer got before the step was restarted.
    earlier_mark: Option<bool>,
    hints: usize,
    is_solution_shown: bool,
    /// Whether a script has passed the step's trial.
    pub(super) has_passed_trial: bool,
}

impl Player {
    /// Sets up the first step, and returns the player with its run.
    pub fn start(lesson: Lesson, seed: u32) -> (Player, Run) {
        Player::resume(lesson, seed, 0)
    }

    /// Starts at a later step, by playing the solutions of those before it. An index past the end
    /// means the last step.
    pub fn resume(lesson: Lesson, seed: u32, step: usize) -> (Player, Run) {
        block_on(async |pacer| Player::resume_paced(lesson, seed, step, pacer).await)
    }

    /// The lesson being played.
    pub fn lesson(&self) -> &Lesson {
        &self.lesson
    }

    /// The current step.
    pub fn step(&self) -> &LessonStep {
        self.lesson.step(self.step_index)
    }

    /// Judges all that the run has gone through since the last call, however far it has moved.
    pub fn observe(&mut self, run: &Run) {
        self.observe_within(run, &mut || false);
    }

    /// Like [`Player::observe`], but stops early when `must_yield` returns true. Returns whether it
    /// has caught up.
    #[doc(hidden)]
    pub fn observe_within(&mut self, run: &Run, must_yield: &mut dyn FnMut() -> bool) -> bool {
        if self.outcome.as_ref().is_some_and(AttemptOutcome::is_final) {
            return true;
        }
        let Some(attempt) = &mut self.attempt else { return true };
        // A step that ended wrongly is open again once the run is rewound.
        self.outcome = None;
        attempt.follow(self.lesson.step(self.step_index), run, must_yield)
            && self.conclude(must_yield)
    }

    /// Commits to a choice, if the question is open, and starts the step's experiment.
    pub fn answer(&mut self, choice: usize, run: &mut Run) {
        block_on(async |pacer| self.answer_paced(choice, run, pacer).await);
    }

    /// Reveals one more hint, if there is one.
    pub fn hint(&mut self) {
        self.hints = self.step().hints.len().min(self.hints + 1);
    }

    /// Puts the cluster back as it was when the step began. The answer and the hints stay.
    ///
    /// If that was not the cluster that the step describes, the one left by the earlier steps'
    /// solutions is used instead. So this fixes every [`Mismatch`].
    pub fn restart_step(&mut self, run: &mut Run) {
        block_on(async |pacer| self.restart_step_paced(run, pacer).await);
    }

    /// Restarts the step, and starts its solution in the terminal. A question must be answered
    /// first.
    ///
    /// For a trial, the caller must put the solution in the editor.
    pub fn show_me(&mut self, run: &mut Run) {
        block_on(async |pacer| self.show_me_paced(run, pacer).await);
    }

    /// Goes on to the next step, if this one is done and not the last. Returns whether it did.
    pub fn next(&mut self, run: &mut Run) -> bool {
        block_on(async |pacer| self.next_paced(run, pacer).await)
    }

    /// The chains of causes that the step's debrief asks for, once the step is done.
    pub fn debrief(&self) -> Vec<Answer> {
        let Some(attempt) = &self.attempt else { return Vec::new() };
        let queries = self.step().why_queries.iter();
        queries
            .filter_map(|query| query.answer(&self.initial_run, attempt).ok())
            .flatten()
            .collect()
    }

    fn mismatch(&self, kind: MismatchKind, details: Vec<String>) -> Mismatch {
        // In an incident, the details would give away what the learner is meant to find out.
        Mismatch::new(kind, if self.lesson.is_incident { Vec::new() } else { details })
    }
}
