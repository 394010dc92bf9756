//! Takes a learner through a lesson. It draws nothing, and does not own the run.

mod bookmark;
mod ending;
mod forecast;
mod moves;
mod opening;
mod standing;

use std::collections::BTreeSet;
use std::rc::Rc;

use super::attempt::Attempt;
use super::facts::{Facts, Subject};
use super::rehearsal::Rehearsal;
use super::{Error, Lesson, Mismatch, MismatchKind, Step};
use crate::Run;
use crate::chore::at_once;
use crate::why::Answer;
pub use bookmark::Bookmark;
use ending::Ending;
use forecast::Forecast;
pub use standing::{GoalStanding, GoalState, Phase, Standing};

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
    opening: Run,
    /// The commands that failed while it was set up.
    problems: Vec<Error>,
    rehearsal: Rehearsal,
    /// What the learner has changed between steps, until a step depends on the cluster.
    changes: BTreeSet<Subject>,
    /// Why the step cannot begin on `opening`.
    obstacle: Option<Mismatch>,
    /// How the step ends on `opening` if the learner only does as told. `None` if as in the rehearsal.
    undisturbed_end: Option<Rc<Facts>>,
    /// `None` until the step's question is answered.
    pub(super) attempt: Option<Attempt>,
    ending: Option<Ending>,
    forecast: Forecast,
    answer: Option<usize>,
    /// The mark that the answer got before the step was restarted.
    earlier_mark: Option<bool>,
    hints: usize,
    is_shown: bool,
    /// A script has passed the step's trial.
    pub(super) has_survived: bool,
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
        self.lesson.step(self.at)
    }

    /// Judges all that the run has gone through since the last call, however far it has moved.
    pub fn observe(&mut self, run: &Run) {
        self.observe_within(run, &mut || false);
    }

    /// The same, but gives up when `must_yield` says so. Tells whether it has caught up.
    #[doc(hidden)]
    pub fn observe_within(&mut self, run: &Run, must_yield: &mut dyn FnMut() -> bool) -> bool {
        if self.ending.as_ref().is_some_and(Ending::is_final) {
            return true;
        }
        let Some(attempt) = &mut self.attempt else { return true };
        // A step that ended wrongly is open again once the run is rewound.
        self.ending = None;
        attempt.follow(self.lesson.step(self.at), run, must_yield) && self.conclude(must_yield)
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
    /// If that was not the cluster that the step describes, it is instead the one that the solutions
    /// of the earlier steps leave. So this sets every [`Mismatch`] right.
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
        let Some(attempt) = &self.attempt else { return Vec::new() };
        let inquiries = self.step().inquiries.iter();
        inquiries
            .filter_map(|inquiry| inquiry.answer(&self.opening, attempt).ok())
            .flatten()
            .collect()
    }

    fn mismatch(&self, kind: MismatchKind, details: Vec<String>) -> Mismatch {
        // In an incident, what the step expects of the cluster is the very thing to find out.
        Mismatch::new(kind, if self.lesson.is_incident { Vec::new() } else { details })
    }
}
