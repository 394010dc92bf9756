//! Announces a step's progress to screen readers: its goals, its hints and its outcome.

use leptos::prelude::*;
use setpoint::lesson::{GoalState, Phase};
use setpoint_course::lesson::{LessonStep, Mismatch, TextBlock, plain_text};

use super::step::{StepMemos, TIME_IS_STOPPED, verdict_on};
use crate::ui::Ui;

/// The parts of a lesson's state whose changes are announced.
#[derive(Clone, PartialEq)]
struct StepSnapshot {
    step: usize,
    phase: Phase,
    goals: Vec<GoalState>,
    hints: usize,
    is_stopped: bool,
    mismatch: Option<Mismatch>,
}

impl StepSnapshot {
    fn has_begun(&self) -> bool {
        matches!(self.phase, Phase::Working | Phase::Done)
    }
}

pub fn narrate(ui: Ui, live: StepMemos, steps: usize) {
    let snapshot = Memo::new(move |_| StepSnapshot {
        step: live.step.get(),
        phase: live.phase.get(),
        goals: live.goals.read().iter().map(|goal| goal.state).collect(),
        hints: live.hints.get(),
        is_stopped: live.phase.get() == Phase::Working && !ui.playback.is_playing(),
        mismatch: live.mismatch.get(),
    });
    Effect::new(move |before: Option<StepSnapshot>| {
        let now = snapshot.get();
        let before = before.filter(|previous| previous.step == now.step);
        let mut sentences = Vec::new();
        match before {
            Some(_) => ui.narrator.announce_changes(),
            None => sentences.push(format!("Step {} of {steps}.", now.step + 1)),
        }
        untrack(|| {
            ui.tutor.with_step(|step| {
                describe_changes(step, live, &now, before.as_ref(), &mut sentences)
            })
        });
        // A preview is reopened at every pause in typing, so its opening is not announced.
        if before.is_some() || !ui.course.is_in_lesson_editor() {
            ui.narrator.say(&sentences.join(" "));
        }
        now
    });
}

fn describe_changes(
    step: &LessonStep,
    live: StepMemos,
    now: &StepSnapshot,
    before: Option<&StepSnapshot>,
    sentences: &mut Vec<String>,
) {
    let known =
        before.filter(|snapshot| snapshot.has_begun()).map_or(&[][..], |snapshot| &snapshot.goals);
    for (index, (goal, state)) in step.goals.iter().zip(&now.goals).enumerate() {
        let lead = match state {
            _ if !now.has_begun() || known.get(index) == Some(state) => continue,
            GoalState::Open => "To do",
            GoalState::Met => "Goal met",
            GoalState::Lost => "Goal missed",
        };
        sentences.push(format!("{lead}: {}.", plain_text(&goal.description)));
    }
    if let Some(mismatch) = &now.mismatch {
        if before.is_none_or(|snapshot| snapshot.mismatch != now.mismatch) {
            sentences
                .extend([mismatch.kind.headline(), mismatch.kind.consequence()].map(String::from));
            sentences.extend(mismatch.details.iter().map(|detail| detail.replace('`', "")));
            sentences.push("The lesson has a button, Set it right.".into());
        }
    } else if now.is_stopped && !before.is_some_and(|snapshot| snapshot.is_stopped) {
        sentences.push(TIME_IS_STOPPED.into());
    }
    if now.phase == Phase::Asking && before.is_none_or(|snapshot| snapshot.phase != Phase::Asking) {
        sentences.push("It asks a question.".into());
    }
    let Some(before) = before else { return };
    for hint in step.hints.iter().take(now.hints).skip(before.hints) {
        sentences.push(format!("Hint: {}", spoken(hint)));
    }
    if now.phase == Phase::Done && before.phase != Phase::Done {
        if live.is_explained.get() {
            sentences.extend(reply(step, live.answer.get()));
            sentences.push(spoken(&step.explanation));
        }
        let ending = if live.is_complete.get() { "Lesson complete." } else { "This step is done." };
        sentences.push(ending.into());
    }
}

fn reply(step: &LessonStep, answer: Option<usize>) -> Option<String> {
    let question = step.question.as_ref()?;
    let choice = question.choices.get(answer?)?;
    let right = question.choices.iter().find(|other| other.is_right && !choice.is_right);
    let right = right
        .map(|other| format!("The answer is: {}.", plain_text(&other.text)))
        .unwrap_or_default();
    Some(format!("{} {} {right}", verdict_on(question, choice), plain_text(&choice.reply)))
}

fn spoken(blocks: &[TextBlock]) -> String {
    let words = |block: &TextBlock| match block {
        TextBlock::Paragraph(text) => plain_text(text) + " ",
        TextBlock::List { items, .. } => items.iter().map(|item| plain_text(item) + " ").collect(),
        TextBlock::Code { text, .. } | TextBlock::Commands(text) => format!("{}. ", text.trim()),
    };
    blocks.iter().map(words).collect()
}
