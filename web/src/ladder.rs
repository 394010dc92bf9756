//! The summary of the focused workload: six figures (the "ladder"), and a one-line verdict.

use leptos::prelude::*;
use setpoint_insight::tone::Tone;
use setpoint_viewmodel::view::{Ladder, Rung};

use crate::buttons::why_button;
use crate::session::{Session, StageView};
use crate::stage::arrangement_switch;
use crate::text::{prose, tag};
use crate::views;

#[component]
pub fn SummaryBar(session: Session) -> impl IntoView {
    let ladder = Memo::new(move |_| session.focused_summary().ladder);
    let status = Memo::new(move |_| session.focused_summary().status);
    // With only one workload there is no doubt whose figures these are.
    let subject = Memo::new(move |_| {
        let view = session.snapshot.view.read();
        let workload =
            session.selection.focused_workload(&view).filter(|_| view.workloads.len() > 1);
        workload.map(|workload| workload.name.clone())
    });

    // The text changes as a wait counts down. These memos keep the buttons from being rebuilt,
    // which would lose the focus.
    let reveal = Memo::new(move |_| status.read().reveal.clone());
    let question = Memo::new(move |_| {
        // The inspector already explains a workload that is fine.
        let is_explained = session.has_inspector() && status.read().tone == Tone::Good;
        status.read().subject.clone().filter(|_| !is_explained)
    });
    let look = move |command: String| {
        let title = command.clone();
        view! { <button class="small" title=title on:click=move |_| session.click_or_report(&command)>"Look"</button> }
    };

    let rung = move |id: &'static str, name, meaning, pick: fn(&Ladder) -> Rung| {
        let rung = move || pick(&ladder.read());
        let unit = if id == "requests" { "%" } else { "" };
        view! {
            <div
                class=move || format!("rung {}", rung().tone.name())
                title=meaning
                data-ladder=id
                data-value=move || rung().value.map(|value| value.to_string()).unwrap_or_default()
            >
                <dt>{name}</dt>
                <dd>{move || rung().value.map_or("–".into(), |value| format!("{value}{unit}"))}</dd>
            </div>
        }
    };

    // Under tabs, the figures belong to the Workload view, and only if that shows their workload.
    let has_tabs = Memo::new(move |_| views::has_tabs(session));
    let is_hidden = Memo::new(move |_| {
        let view = session.snapshot.view.read();
        let has_no_workload =
            || session.only_lane(&view).is_some_and(|lane| lane.workloads.is_empty());
        has_tabs.get() && (session.stage_view() != StageView::Workload || has_no_workload())
    });

    view! {
        <section class="summary" class:has-tabs=move || has_tabs.get() role="group" aria-label="Summary">
            {move || has_tabs.get().then(|| views::tabs(session))}
            <dl class="ladder" data-part="ladder" hidden=move || is_hidden.get()>
                {rung("desired", "Desired", "The pods that are wanted now", |ladder| ladder.desired)}
                {rung("counted", "Counted", "Pods that the controller counts, running or not", |ladder| ladder.counted)}
                {rung("running", "Running", "Counted pods whose containers are running", |ladder| ladder.running)}
                {rung("ready", "Ready", "Counted pods that pass their readiness checks", |ladder| ladder.ready)}
                {rung("endpoints", "Ready endpoints", "Its pods that a Service lists as ready", |ladder| ladder.endpoints)}
                {rung("requests", "Requests OK", "Requests answered in the last 10 seconds", |ladder| ladder.requests)}
            </dl>
            <div class="row status" data-part="verdict" hidden=move || is_hidden.get() data-status=move || status.read().tone.name()>
                {move || subject.get().map(|name| view! { <b class="subject clip">{name}</b> })}
                {move || status.with(|status| tag(status.tone, &status.word))}
                <p class="grow">{move || prose(&status.read().text)}</p>
                {move || reveal.get().map(look)}
                {move || question.get().map(|question| why_button(session.selection, "This verdict", question))}
            </div>
            {move || (!has_tabs.get()).then(|| arrangement_switch(session))}
        </section>
    }
    .into_any()
}
