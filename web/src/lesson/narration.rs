//! Says aloud how a step gets on: its goals, its hints and its outcome.

use leptos::prelude::*;
use setpoint::lesson::{Block, GoalState, Mismatch, Phase, Step, plain};

use super::step::{Live, TIME_IS_STOPPED, verdict_on};
use crate::app::Ui;

/// What is worth telling of a lesson's standing.
#[derive(Clone, PartialEq)]
struct Moment {
    step: usize,
    phase: Phase,
    goals: Vec<GoalState>,
    hints: usize,
    is_stopped: bool,
    mismatch: Option<Mismatch>,
}

impl Moment {
    fn has_begun(&self) -> bool {
        matches!(self.phase, Phase::Working | Phase::Done)
    }
}

pub fn narrate(ui: Ui, live: Live, steps: usize) {
    let moment = Memo::new(move |_| Moment {
        step: live.step.get(),
        phase: live.phase.get(),
        goals: live.goals.read().iter().map(|it| it.state).collect(),
        hints: live.hints.get(),
        is_stopped: live.phase.get() == Phase::Working && !ui.player.is_playing(),
        mismatch: live.mismatch.get(),
    });
    Effect::new(move |before: Option<Moment>| {
        let now = moment.get();
        let before = before.filter(|it| it.step == now.step);
        let mut news = Vec::new();
        match before {
            Some(_) => ui.narrator.catch_up(),
            None => news.push(format!("Step {} of {steps}.", now.step + 1)),
        }
        untrack(|| ui.tutor.with_step(|step| tell(step, live, &now, before.as_ref(), &mut news)));
        // A preview is opened afresh at every pause in typing.
        if before.is_some() || !ui.course.is_at_desk() {
            ui.narrator.say(&news.join(" "));
        }
        now
    });
}

fn tell(step: &Step, live: Live, now: &Moment, before: Option<&Moment>, news: &mut Vec<String>) {
    let known = before.filter(|moment| moment.has_begun()).map_or(&[][..], |moment| &moment.goals);
    for (at, (goal, state)) in step.goals.iter().zip(&now.goals).enumerate() {
        let lead = match state {
            _ if !now.has_begun() || known.get(at) == Some(state) => continue,
            GoalState::Open => "To do",
            GoalState::Met => "Goal met",
            GoalState::Lost => "Goal missed",
        };
        news.push(format!("{lead}: {}.", plain(&goal.description)));
    }
    if let Some(mismatch) = &now.mismatch {
        if before.is_none_or(|moment| moment.mismatch != now.mismatch) {
            news.extend([mismatch.kind.headline(), mismatch.kind.consequence()].map(String::from));
            news.extend(mismatch.details.iter().map(|detail| detail.replace('`', "")));
            news.push("The lesson has a button, Set it right.".into());
        }
    } else if now.is_stopped && !before.is_some_and(|moment| moment.is_stopped) {
        news.push(TIME_IS_STOPPED.into());
    }
    if now.phase == Phase::Asking && before.is_none_or(|moment| moment.phase != Phase::Asking) {
        news.push("It asks a question.".into());
    }
    let Some(before) = before else { return };
    for hint in step.hints.iter().take(now.hints).skip(before.hints) {
        news.push(format!("Hint: {}", spoken(hint)));
    }
    if now.phase == Phase::Done && before.phase != Phase::Done {
        if live.is_explained.get() {
            news.extend(reply(step, live.answer.get()));
            news.push(spoken(&step.explanation));
        }
        let ending = if live.is_complete.get() { "Lesson complete." } else { "This step is done." };
        news.push(ending.into());
    }
}

fn reply(step: &Step, answer: Option<usize>) -> Option<String> {
    let question = step.question.as_ref()?;
    let choice = question.choices.get(answer?)?;
    let right = question.choices.iter().find(|it| it.is_right && !choice.is_right);
    let right = right.map(|it| format!("The answer is: {}.", plain(&it.text))).unwrap_or_default();
    Some(format!("{} {} {right}", verdict_on(question, choice), plain(&choice.reply)))
}

fn spoken(blocks: &[Block]) -> String {
    let words = |block: &Block| match block {
        Block::Paragraph(text) => plain(text) + " ",
        Block::List { items, .. } => items.iter().map(|it| plain(it) + " ").collect(),
        Block::Code { text, .. } | Block::Commands(text) => format!("{}. ", text.trim()),
    };
    blocks.iter().map(words).collect()
}
