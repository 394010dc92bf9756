//! The gauges, rows and controls that the view describes for a card, whatever its kind.

use leptos::prelude::*;
use setpoint::view::{Badge, Bound, Control, Gauge, Panel, Row, Segment};

use super::shape::number;
use crate::app::Ui;
use crate::dialogs::inspect_button;
use crate::session::Session;
use crate::signals::follow;
use crate::text::{prose, truth};

/// `owner` tells its buttons from those of other cards, for whoever hears them.
pub fn panel(ui: Ui, owner: String, panel: Memo<Panel>) -> AnyView {
    // Made once each, so that Pause keeps the focus as it becomes Resume.
    let count = panel.read_untracked().controls.len();
    let button = |at: usize| {
        let control = follow(move || panel.read().controls.get(at).cloned());
        let owner = owner.clone();
        let label = move || format!("{}: {owner}", control.read().label);
        button(
            ui.session,
            control,
            Signal::derive(label),
            (move || control.read().label).into_any(),
        )
    };
    view! {
        <div class="panel">
            {move || panel.read().gauges.iter().map(gauge).collect_view()}
            {rows(ui, Memo::new(move |_| panel.read().rows.clone()))}
            <div class="controls">{(0..count).map(button).collect_view()}</div>
        </div>
    }
    .into_any()
}

pub fn button(
    session: Session,
    control: Memo<Control>,
    name: Signal<String>,
    face: AnyView,
) -> AnyView {
    let run = move |_| {
        if let Some(command) = control.get_untracked().command {
            session.act(&command);
        }
    };
    view! {
        <button
            class="small"
            aria-label=move || name.get()
            aria-disabled=move || truth(control.read().command.is_none())
            title=move || control.get().command.unwrap_or_default()
            on:click=run
        >
            {face}
        </button>
    }
    .into_any()
}

pub fn rows(ui: Ui, rows: Memo<Vec<Row>>) -> AnyView {
    let row = move |row: &Row| {
        view! {
            <li class=format!("row {}", row.tone.map_or("plain", |tone| tone.name()))>
                <span class="mark"></span>
                {row.badge.as_ref().map(badge)}
                <span class="grow" title=row.text.replace('`', "")>{prose(&row.text)}</span>
                <b>{row.value.clone()}</b>
                {row.subject.clone().map(|subject| inspect_button(ui, subject))}
            </li>
        }
    };
    view! { <ul class="rows">{move || rows.get().iter().map(row).collect_view()}</ul> }.into_any()
}

pub fn badge(badge: &Badge) -> AnyView {
    let class = if badge.is_former { "badge is-former" } else { "badge" };
    // The space keeps it a word of its own for whoever reads the text without the layout.
    view! { <span class=class>{badge.text.clone()}</span> " " }.into_any()
}

fn gauge(gauge: &Gauge) -> AnyView {
    let part = |class: &str, amount: u64, text: &String| {
        let share = format!("{}%", number(100.0 * amount as f64 / gauge.scale as f64));
        view! { <span class=class.to_owned() style:width=share>{text.clone()}</span> }
    };
    let segment = |it: &Segment| part(it.tone.name(), it.amount, &it.text);
    let bound = |it: &Bound| part("bound", it.at, &it.text);
    view! {
        <div class="gauge">
            <p>{gauge.text.clone()}</p>
            <div class="bar" aria-hidden="true">{gauge.segments.iter().map(segment).collect_view()}</div>
            {gauge.bounds.iter().map(bound).collect_view()}
        </div>
    }
    .into_any()
}
