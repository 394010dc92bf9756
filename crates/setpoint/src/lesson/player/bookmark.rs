//! A step in hand, with the learner's own run, in a form that outlives the page.

use setpoint_api::{Value, json, map};

use super::Player;
use crate::lesson::attempt::Attempt;
use crate::lesson::facts::Facts;
use crate::lesson::{Lesson, Step};
use crate::share::Position;
use crate::state::{Input, State};
use crate::{Pacer, Run, SavedRun};

const FORMAT: &str = "setpoint-lesson-run";
const VERSION: i64 = 1;

/// Where a learner is within a step. See [`Player::bookmark`].
#[derive(Clone, Debug, PartialEq)]
pub struct Bookmark {
    /// Counted from 0.
    pub step: usize,
    run: SavedRun,
    /// Where in the run the step was set up.
    opening: Position,
    /// Where its work began, if it has.
    began: Option<Position>,
    /// The learner had changed the cluster between steps, and that had not been set right.
    is_disturbed: bool,
    /// The choice, and whether it was the right one.
    answer: Option<(usize, bool)>,
    earlier_mark: Option<bool>,
    hints: usize,
    is_shown: bool,
    has_survived: bool,
}

#[doc(hidden)]
impl Player {
    /// All that [`Player::resume_at`] needs to carry on from this instant.
    pub fn bookmark(&self, run: &Run) -> Bookmark {
        let track = run.history.track();
        let position = |state: &State| Position::of(state, track);
        // A run that has branched off before the step has no opening but its present.
        let opened = self.opening.state();
        let is_on_track = track
            .passes_through(opened, self.opening.history.track().input_before(opened))
            && run.history.end().moment() >= opened.moment();
        let opening = if is_on_track { opened } else { run.state() };
        let began = self.attempt.as_ref().map(|attempt| position(attempt.first_state()));
        let choices = self.step().question.as_ref().map_or(&[][..], |question| &question.choices);
        Bookmark {
            step: self.at,
            run: run.save(),
            opening: position(opening),
            began,
            is_disturbed: !is_on_track || self.obstacle.is_some() || !self.changes.is_empty(),
            answer: self.answer.and_then(|at| Some((at, choices.get(at)?.is_right))),
            earlier_mark: self.earlier_mark,
            hints: self.hints,
            is_shown: self.is_shown,
            has_survived: self.has_survived,
        }
    }

    /// Whether the learner has done anything in this step that a fresh start would lack.
    pub fn has_work(&self, run: &Run) -> bool {
        run.has_work() || self.answer.is_some() || self.has_survived
    }

    /// Carries on with the learner's own run. The lesson or the engine may have changed since, so the
    /// step examines that run as it does any that it begins on.
    pub async fn resume_at(lesson: Lesson, bookmark: Bookmark, pacer: &Pacer) -> (Player, Run) {
        let mut replay = bookmark.run.clone().replay();
        while replay.proceed(&mut || true) == Ok(false) {
            pacer.pause(replay.reached_ms()).await;
        }
        let opened = replay.finish().ok();
        let seed = opened.as_ref().map_or(1, |opened| opened.run.seed());
        let (mut player, fresh) = Player::resume_paced(lesson, seed, bookmark.step, pacer).await;
        let Some(opened) = opened.filter(|_| player.at == bookmark.step) else {
            return (player, fresh);
        };
        let mut run = opened.run;

        let described =
            std::mem::replace(&mut player.opening, cut(&run, bookmark.opening, pacer).await);
        if bookmark.is_disturbed || opened.departure.is_some() {
            player.changes =
                Facts::of(player.opening.cluster()).differences(&Facts::of(described.cluster()));
        }
        player.attempt = None;
        player.ending = None;
        player.obstacle = player.examine_opening(pacer).await;
        player.answer = bookmark.answer_to(player.step());
        player.earlier_mark = bookmark.earlier_mark;
        player.hints = bookmark.hints.min(player.step().hints.len());
        player.is_shown = bookmark.is_shown;
        player.has_survived = bookmark.has_survived;

        match bookmark.began.filter(|_| player.obstacle.is_none() && !player.is_unanswered()) {
            Some(began) => {
                let start = cut(&run, began, pacer).await;
                let has_experiment = is_experiment_next(player.step(), &start, &run);
                player.attempt = Some(Attempt::resume(player.step(), &start, has_experiment));
                player.catch_up(&run, pacer).await;
            }
            None => player.begin_unless_asking(&mut run, pacer).await,
        }
        (player, run)
    }
}

impl Bookmark {
    /// A run of more than `most_unpacked_bytes` is compressed, to about a quarter.
    pub fn to_json(&self, most_unpacked_bytes: usize) -> String {
        let fields = map! {
            "format" => FORMAT,
            "version" => VERSION,
            "step" => self.step as i64,
            "run" => self.run.to_stored_text(most_unpacked_bytes),
            "hints" => self.hints as i64,
        };
        let mut fields = self.opening.write("opening", fields);
        if let Some(began) = self.began {
            fields = began.write("began", fields);
        }
        let fields = fields
            .with("answer", self.answer.map(|(at, _)| at as i64))
            .with("isRight", self.answer.map(|(_, is_right)| is_right))
            .with("earlierMark", self.earlier_mark)
            .with("isDisturbed", self.is_disturbed.then_some(true))
            .with("isShown", self.is_shown.then_some(true))
            .with("hasSurvived", self.has_survived.then_some(true));
        json::compact(&fields)
    }

    /// # Errors
    /// If it is damaged, or comes from a later Setpoint.
    pub fn parse(text: &str) -> Result<Bookmark, String> {
        let fields = json::parse(text)?;
        if fields["format"] != FORMAT || fields["version"].int() != VERSION {
            return Err(format!("it is not version {VERSION} of {FORMAT}"));
        }
        let count = |value: &Value| usize::try_from(value.as_int()?).ok();
        let mark = &fields["earlierMark"];
        Ok(Bookmark {
            step: count(&fields["step"]).ok_or("its step is missing")?,
            run: SavedRun::parse(fields["run"].str())?,
            opening: Position::read("opening", &fields).ok_or("its opening is missing")?,
            began: Position::read("began", &fields),
            is_disturbed: fields["isDisturbed"].is_true(),
            answer: count(&fields["answer"]).map(|at| (at, fields["isRight"].is_true())),
            earlier_mark: (!mark.is_null()).then(|| mark.is_true()),
            hints: count(&fields["hints"]).unwrap_or(0),
            is_shown: fields["isShown"].is_true(),
            has_survived: fields["hasSurvived"].is_true(),
        })
    }

    /// Whether the lesson, which may have been edited since, still has its step.
    pub fn fits(&self, lesson: &Lesson) -> bool {
        self.step < lesson.steps.len()
    }

    /// Whether it is of a later step, or has come further in the same one.
    pub fn is_later_than(&self, other: &Bookmark) -> bool {
        (self.step, self.run.extent()) > (other.step, other.run.extent())
    }

    /// Whether the [interpreter](crate::interpreter) should be installed before it is resumed.
    pub fn needs_interpreter(&self) -> bool {
        self.run.needs_interpreter()
    }

    /// `None` if the question has been edited so that the choice would get another mark.
    fn answer_to(&self, step: &Step) -> Option<usize> {
        let (at, was_right) = self.answer?;
        (step.question.as_ref()?.choices.get(at)?.is_right == was_right).then_some(at)
    }
}

/// The run as it was at that position, with nothing later.
async fn cut(run: &Run, position: Position, pacer: &Pacer) -> Run {
    let mut earlier = run.clone();
    let moment = position.moment_on(run.history.track());
    while !earlier.drive(|history, outside| history.seek(moment, outside, &mut || true)) {
        pacer.pause(earlier.now_ms()).await;
    }
    earlier.until_now()
}

fn is_experiment_next(step: &Step, start: &Run, run: &Run) -> bool {
    let next =
        run.history.track().inputs.get(start.state().inputs).map(|logged| &logged.saved.input);
    let is_next = |script: &crate::lesson::Script| matches!(next, Some(Input::Submit { text, .. }) if **text == *script.text);
    step.experiment.as_ref().is_none_or(is_next)
}
