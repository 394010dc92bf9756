//! The choice of namespace, and a card for each that has limits or is being deleted.

use leptos::prelude::*;
use setpoint::why::Question;
use setpoint_insight::facts::objects::InspectTarget;
use setpoint_insight::tone::Tone;
use setpoint_viewmodel::view::NamespaceView;

use super::panel::panel;
use crate::buttons::{card_title, inspect_button, select_card, why_button};
use crate::session::{Session, StageView};
use crate::signals::follow;
use crate::text::{prose, tag};
use crate::ui::Ui;

pub fn namespace_switch(session: Session) -> AnyView {
    let view = session.snapshot.view;
    let chosen = Memo::new(move |_| view.read().namespace.clone().unwrap_or_default());
    let names = Memo::new(move |_| {
        view.read().namespaces.iter().map(|namespace| namespace.name.clone()).collect::<Vec<_>>()
    });
    // The selector is hidden until the learner has created a namespace.
    let is_hidden = move || {
        matches!(session.stage_view(), StageView::Nodes | StageView::ControlPlane)
            || chosen.read().is_empty()
                && view.read().namespaces.iter().all(|namespace| namespace.is_built_in)
    };
    let option = move |name: String| {
        let text = if name.is_empty() { "All namespaces".into() } else { name.clone() };
        view! { <option value=name.clone() prop:selected=move || *chosen.read() == name>{text}</option> }
    };
    let choose = move |event| {
        session
            .selection
            .namespace
            .set(Some(event_target_value(&event)).filter(|name| !name.is_empty()));
        session.refresh();
    };
    view! {
        <select aria-label="Namespace" data-part="namespaces" hidden=is_hidden on:change=choose>
            {move || [String::new()].into_iter().chain(names.get()).map(option).collect_view()}
        </select>
    }
    .into_any()
}

pub fn namespace_cards(ui: Ui) -> AnyView {
    let names = Memo::new(move |_| {
        let view = ui.session.snapshot.view.read();
        let with_cards = view.namespaces.iter().filter(|namespace| namespace.panel.is_some());
        with_cards.map(|namespace| namespace.name.clone()).collect::<Vec<_>>()
    });
    view! {
        <div class="namespaces" data-part="namespaces" data-offers="namespaces">
            <For each=move || names.get() key=String::clone children=move |name| card(ui, name) />
        </div>
    }
    .into_any()
}

fn card(ui: Ui, name: String) -> AnyView {
    let session = ui.session;
    let wanted = name.clone();
    let label = format!("Namespace {name}");
    let namespace: Memo<NamespaceView> = follow(move || {
        session
            .snapshot
            .view
            .read()
            .namespaces
            .iter()
            .find(|namespace| namespace.name == wanted)
            .cloned()
    });
    let subject = StoredValue::new(InspectTarget::new("Namespace", "", &name));
    let phase = move || match namespace.read().is_terminating {
        true => tag(Tone::Wait, "Terminating"),
        false => tag(Tone::Good, "Active"),
    };
    let verdict = move || {
        let verdict = namespace.get().verdict?;
        Some(view! {
            <p class="outlook" data-part="verdict">{tag(verdict.tone, &verdict.word)} " " {prose(&verdict.text)}</p>
        })
    };
    view! {
        <div
            class="box"
            class:is-selected=move || session.is_selected(&subject.read_value())
            role="group"
            aria-label=label.clone()
            data-namespace=name.clone()
            on:click=move |event| select_card(session, &event, subject.get_value())
        >
            <div class="row">
                <p class="eyebrow">"Namespace"</p>
                <h2 class="clip" title=name.clone()>{card_title(ui, subject.get_value())}</h2>
                {phase}
                <span class="grow"></span>
                {why_button(session.selection, &label, Question::object("Namespace", "", &name))}
                {inspect_button(ui.dialogs, subject.get_value())}
            </div>
            {verdict}
            {panel(ui, name.clone(), follow(move || namespace.get().panel))}
        </div>
    }
    .into_any()
}
