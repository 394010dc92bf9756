//! Says aloud what a sighted learner sees change: the goals, and the ladder's figures.
//!
//! These regions are the lesson's own, so that a command's output does not cut them off.

use gloo_timers::callback::Timeout;
use leptos::prelude::*;
use setpoint::lesson::{GoalState, Phase, plain};

use super::step::Live;
use crate::app::Ui;

/// Figures that pass more quickly are not worth a sentence.
const STEADY_MS: u32 = 800;

pub fn narration(ui: Ui, live: Live) -> AnyView {
    view! {
        <div class="spoken" role="status" data-narration="goals">{goals(ui, live)}</div>
        <div class="spoken" role="status" data-narration="figures">{figures(ui)}</div>
    }
    .into_any()
}

fn goals(ui: Ui, live: Live) -> RwSignal<String> {
    let said = RwSignal::default();
    let states = Memo::new(move |_| {
        let states: Vec<GoalState> = live.goals.read().iter().map(|it| it.state).collect();
        (live.step.get(), live.phase.get(), states)
    });
    Effect::watch(
        move || states.get(),
        move |(step, phase, now), before, _| {
            let before = before.filter(|(was, asked, _)| was == step && *asked != Phase::Asking);
            let mut news = String::new();
            for (at, state) in now.iter().enumerate().filter(|_| *phase != Phase::Asking) {
                let lead = match state {
                    _ if before.is_some_and(|(.., old)| old.get(at) == Some(state)) => continue,
                    GoalState::Open => "To do",
                    GoalState::Met => "Goal met",
                    GoalState::Lost => "Goal missed, so restart the step",
                };
                let words = ui.tutor.with_step(|it| Some(plain(&it.goals.get(at)?.description)));
                news += &format!("{lead}: {}. ", words.flatten().unwrap_or_default());
            }
            if *phase == Phase::Done {
                news += "This step is done.";
            }
            said.set(news);
        },
        false,
    );
    said
}

fn figures(ui: Ui) -> RwSignal<String> {
    let sentence = Memo::new(move |_| {
        let all = ui.session.focused_summary().ladder;
        let rungs = [
            (all.desired, "desired"),
            (all.counted, "counted"),
            (all.running, "running"),
            (all.ready, "ready"),
            (all.endpoints, "in the Service's endpoints"),
        ];
        let known = rungs.iter().filter_map(|(rung, name)| Some(format!("{} {name}", rung.value?)));
        let failing =
            all.requests.value.filter(|it| *it < 100).map(|_| "requests are failing".into());
        let parts: Vec<String> = known.chain(failing).collect();
        if parts.is_empty() { String::new() } else { format!("Pods: {}.", parts.join(", ")) }
    });
    let (said, timer) = (RwSignal::default(), StoredValue::new_local(None));
    Effect::new(move || {
        let sentence = sentence.get();
        timer.set_value(Some(Timeout::new(STEADY_MS, move || said.set(sentence))));
    });
    said
}
