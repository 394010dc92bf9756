//! Lessons: Markdown files of steps, predictions and goals, and the proof that one can be finished.
//!
//! ```
//! use setpoint::lesson::{self, Lesson};
//!
//! let lesson = Lesson::parse("first", &lesson::template("first")).unwrap();
//! assert_eq!(lesson::test(&lesson, 1), []);
//! ```

mod attempt;
mod catalogue;
mod draft;
mod facts;
mod follower;
mod glossary;
mod inquiry;
mod judges;
mod mismatch;
mod parse;
mod player;
mod progress;
mod proof;
mod rehearsal;
mod script;
mod stage;
mod text;
mod trial;
mod wanderer;

use std::fmt;
use std::sync::LazyLock;

use crate::Run;
use crate::goal::Judge;
use inquiry::Inquiry;

pub use catalogue::{Catalogue, Entry};
#[doc(hidden)]
pub use draft::draft;
pub use draft::template;
pub use glossary::Glossary;
#[doc(hidden)]
pub use glossary::Term;
#[doc(hidden)]
pub use mismatch::{Mismatch, MismatchKind};
#[doc(hidden)]
#[doc(hidden)]
pub use player::Bookmark;
pub use player::{GoalStanding, GoalState, Phase, Player, Standing};
#[doc(hidden)]
pub use progress::{LessonProgress, Progress};
pub use proof::test;
#[doc(hidden)]
pub use proof::test_paced;
#[doc(hidden)]
pub use script::Script;
#[doc(hidden)]
pub use stage::{CONTROLS, Objects, PANELS, PARTS, RUNGS, Stage};
#[doc(hidden)]
pub use text::{Block, Inline, Target, plain};
#[doc(hidden)]
pub use trial::Trial;
pub use wanderer::wander;

/// Something wrong with a lesson.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub struct Error {
    /// In the lesson's file, counted from 1.
    pub line: u32,
    /// What is the matter.
    pub message: String,
}

impl Error {
    fn new(line: u32, message: impl Into<String>) -> Error {
        Error { line, message: message.into() }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "line {}: {}", self.line, self.message)
    }
}

impl std::error::Error for Error {}

#[doc(hidden)]
impl From<Error> for crate::Hint {
    fn from(error: Error) -> crate::Hint {
        crate::Hint { line: error.line, text: error.message }
    }
}

/// One lesson file, understood.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Lesson {
    /// The name of its file, without `.md`.
    pub name: String,
    /// What its front matter gives as `id`: a name that stays the same when its file or title changes.
    pub id: Option<String>,
    /// Its heading.
    pub title: String,
    /// A sentence for the catalogue.
    pub summary: String,
    /// The part of the course that it belongs to.
    pub track: Track,
    /// Its place in that track.
    pub order: u32,
    /// How long it takes a learner.
    pub minutes: u32,
    /// The commands that set the scene would give the answer away, and are not to be shown.
    #[doc(hidden)]
    pub is_incident: bool,
    /// One at least.
    #[doc(hidden)]
    pub steps: Vec<Step>,
}

impl Lesson {
    fn step(&self, at: usize) -> &Step {
        static NONE: LazyLock<Step> = LazyLock::new(Step::default);
        self.steps.get(at).unwrap_or_else(|| &NONE)
    }
}

/// A part of the course.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub struct Track {
    /// Tracks are listed by this.
    pub number: u32,
    /// `The loop`
    pub title: String,
}

/// A few sentences, with something to predict, to do or to watch.
#[derive(Clone, Debug, Default, PartialEq)]
#[doc(hidden)]
pub struct Step {
    /// Of its heading.
    pub line: u32,
    /// Its heading.
    pub title: String,
    /// What is shown from its start.
    pub text: Vec<Block>,
    /// What must be answered before anything else happens.
    pub question: Option<Question>,
    /// The step is done when all hold at one instant.
    pub goals: Vec<Goal>,
    /// The mildest first.
    pub hints: Vec<Vec<Block>>,
    /// What "Show me" plays.
    pub solution: Option<Script>,
    /// A script to mend. The step is done when one has survived its check.
    pub trial: Option<Trial>,
    /// What is shown once it is done.
    pub explanation: Vec<Block>,
    /// Whether the explanation is the debrief of an incident.
    pub is_debrief: bool,
    /// What the screen shows, with all that earlier steps revealed.
    pub stage: Stage,
    /// Added to the run as the step begins.
    pub files: Vec<File>,
    /// The first step's begin with the lesson's own.
    setups: Vec<Script>,
    experiment: Option<Script>,
    /// What holds as it begins.
    premises: Vec<Goal>,
    /// What holds as it ends.
    checks: Vec<Goal>,
    /// Right answers besides the solution.
    other_solutions: Vec<Script>,
    /// Scripts that must not meet its goals.
    cheats: Vec<Script>,
    inquiries: Vec<Inquiry>,
    /// Those of all its text, each with its line.
    links: Vec<(u32, Target)>,
}

impl Step {
    /// Whether it asks what time alone will bring. The clock must not run on before such a step.
    pub fn foretells(&self) -> bool {
        let is_unaided =
            self.setups.is_empty() && self.experiment.is_none() && self.solution.is_none();
        self.predicts() && is_unaided && !self.goals.is_empty()
    }

    /// Whether its question is a prediction.
    pub fn predicts(&self) -> bool {
        self.question.as_ref().is_some_and(|question| question.is_prediction)
    }

    /// How many cheats it lists, and how many right answers besides the solution.
    pub fn count_cheats_and_other_solutions(&self) -> (usize, usize) {
        (self.cheats.len(), self.other_solutions.len())
    }

    /// Its premises that do not hold, each with the reason for its author.
    fn false_premises(&self, run: &Run) -> Vec<(&Goal, String)> {
        let reason = |premise: &Goal| {
            let mut judge = premise.judge()?;
            judge.observe(run.cluster(), &|command| run.state().try_aside(command));
            let untrue = || format!("this does not hold as the step begins: {}", judge.evidence());
            judge.mistake(run.cluster()).or_else(|| (!judge.truth.holds).then(untrue))
        };
        self.premises.iter().filter_map(|premise| Some((premise, reason(premise)?))).collect()
    }
}

/// A file that a lesson gives the learner.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
#[doc(hidden)]
pub struct File {
    /// As commands name it.
    pub name: String,
    /// What it holds at first.
    pub text: String,
}

/// A question with one right answer.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
#[doc(hidden)]
pub struct Question {
    /// The cluster is to stand still until it is answered. Otherwise it is a recall question.
    pub is_prediction: bool,
    /// What is asked.
    pub text: Vec<Block>,
    /// Two at least.
    pub choices: Vec<Choice>,
}

/// One answer to a [`Question`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
#[doc(hidden)]
pub struct Choice {
    /// The answer.
    pub text: Vec<Inline>,
    /// Whether it is the right one.
    pub is_right: bool,
    /// What to say to whoever chose it. Only the right one may lack this.
    pub reply: Vec<Inline>,
}

/// Something to bring about.
#[derive(Clone, Debug, PartialEq)]
#[doc(hidden)]
pub struct Goal {
    /// Of its statement in the goal language.
    pub line: u32,
    /// In plain words.
    pub description: Vec<Inline>,
    source: String,
}

impl Goal {
    /// The parser has refused any goal for which this is `None`.
    fn judge(&self) -> Option<Judge> {
        Judge::parse(&self.source, "default").ok()
    }
}

/// A lesson's name is also a file name, a part of a URL and a key in saved progress.
///
/// # Errors
/// If it could not be all of those.
pub fn check_name(name: &str) -> Result<(), String> {
    let is_plain = |byte: u8| byte.is_ascii_lowercase() || byte.is_ascii_digit() || byte == b'-';
    match name {
        "glossary" => {
            Err("`glossary` is the name of the glossary, so no lesson can have it".into())
        }
        _ if (1..=48).contains(&name.len()) && name.bytes().all(is_plain) => Ok(()),
        _ => Err(format!(
            "a lesson's name is 1 to 48 lower-case letters, digits and hyphens, unlike {name:?}"
        )),
    }
}
