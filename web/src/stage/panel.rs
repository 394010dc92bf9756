//! The gauges, rows and controls that the view describes for a card, whatever its kind.

use leptos::prelude::*;
use setpoint_insight::tone::Tone;
use setpoint_viewmodel::view::{Badge, Control, Gauge, GaugeBound, GaugeSegment, Panel, PanelRow};

use super::shape::number;
use crate::buttons::inspect_button;
use crate::dialogs::Dialogs;
use crate::session::Session;
use crate::signals::follow;
use crate::text::{aria_bool, prose, tag};
use crate::ui::Ui;

pub fn panel(ui: Ui, owner: String, panel: Memo<Panel>) -> AnyView {
    view! {
        <div class="panel">
            {move || panel.read().gauges.iter().map(gauge).collect_view()}
            {rows(ui.dialogs, Memo::new(move |_| panel.read().rows.clone()))}
            {move || (!ui.session.has_inspector()).then(|| controls(ui.session, owner.clone(), panel))}
        </div>
    }
    .into_any()
}

/// `owner` is added to the buttons' accessible names, to tell them from those of other cards.
pub fn controls(session: Session, owner: String, panel: Memo<Panel>) -> AnyView {
    // Each button is created once, so that Pause keeps the focus as it becomes Resume.
    let count = panel.read_untracked().controls.len();
    let button = |index: usize| {
        let control = follow(move || panel.read().controls.get(index).cloned());
        let owner = owner.clone();
        let label = move || format!("{}: {owner}", control.read().label);
        button(session, control, Signal::derive(label), (move || control.read().label).into_any())
    };
    view! { <div class="controls">{(0..count).map(button).collect_view()}</div> }.into_any()
}

pub fn button(
    session: Session,
    control: Memo<Control>,
    name: Signal<String>,
    content: AnyView,
) -> AnyView {
    let run = move |_| {
        if let Some(command) = control.get_untracked().command {
            session.click_or_report(&command);
        }
    };
    view! {
        <button
            class="small"
            aria-label=move || name.get()
            aria-disabled=move || aria_bool(control.read().command.is_none())
            title=move || control.get().command.unwrap_or_default()
            on:click=run
        >
            {content}
        </button>
    }
    .into_any()
}

pub fn rows(dialogs: Dialogs, rows: Memo<Vec<PanelRow>>) -> AnyView {
    let row = move |row: &PanelRow| {
        view! {
            <li class=format!("row {}", row.tone.map_or("plain", |tone| tone.name())) data-id=row.pod_id.clone()>
                <span class="mark"></span>
                {row.badge.as_ref().map(badge)}
                <span class="grow" title=row.text.replace('`', "")>{prose(&row.text)}</span>
                <b>{row.value.clone()}</b>
                {row.subject.clone().map(|subject| inspect_button(dialogs, subject))}
            </li>
        }
    };
    view! { <ul class="rows">{move || rows.get().iter().map(row).collect_view()}</ul> }.into_any()
}

pub fn badge(badge: &Badge) -> AnyView {
    let class = if badge.is_former { "badge is-former" } else { "badge" };
    // The space keeps the badge a separate word for screen readers and copied text.
    view! { <span class=class>{badge.text.clone()}</span> " " }.into_any()
}

/// The active faults that affect a card.
pub fn fault_badges(faults: Memo<Vec<String>>) -> AnyView {
    view! {
        <div class="badges" hidden=move || faults.read().is_empty()>
            {move || faults.read().iter().map(|fault| tag(Tone::Bad, fault)).collect_view()}
        </div>
    }
    .into_any()
}

fn gauge(gauge: &Gauge) -> AnyView {
    let part = |class: &str, amount: u64, text: &String| {
        let share = format!("{}%", number(100.0 * amount as f64 / gauge.scale as f64));
        view! { <span class=class.to_owned() style:width=share>{text.clone()}</span> }
    };
    let segment = |segment: &GaugeSegment| part(segment.tone.name(), segment.amount, &segment.text);
    let bound = |bound: &GaugeBound| part("bound", bound.at, &bound.text);
    view! {
        <div class="gauge">
            <p>{gauge.text.clone()}</p>
            <div class="bar" aria-hidden="true">{gauge.segments.iter().map(segment).collect_view()}</div>
            {gauge.bounds.iter().map(bound).collect_view()}
        </div>
    }
    .into_any()
}
