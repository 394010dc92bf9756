//! The buttons that many cards share.

use leptos::prelude::*;
use setpoint::why::Question;
use setpoint_insight::facts::objects::InspectTarget;
use web_sys::{Element, MouseEvent};

use crate::dialogs::Dialogs;
use crate::icon::{self, icon};
use crate::session::{Selection, Session};
use crate::ui::Ui;

/// `label` tells the button from the others for screen readers, as in `Why? Pod web-x7k2p`.
pub fn why_button(selection: Selection, label: &str, question: Question) -> AnyView {
    view! {
        <button class="small why" data-part="why" aria-label=format!("Why? {label}") on:click=move |_| selection.ask(question.clone())>
            "Why?"
        </button>
    }
    .into_any()
}

/// Opens the inspector from an object's card.
pub fn inspect_button(dialogs: Dialogs, subject: InspectTarget) -> AnyView {
    let label = format!("Inspect {} {}", subject.kind, subject.name);
    view! {
        <button
            class="bare inspect"
            data-control="inspect"
            aria-label=label
            title="Inspect: describe, YAML, events"
            on:click=move |_| dialogs.inspect(subject.clone())
        >
            {icon(icon::INSPECT)}
        </button>
    }
    .into_any()
}

/// A card's name. With an inspector beside the stage, it is the button that selects the card.
pub fn card_title(ui: Ui, subject: InspectTarget) -> AnyView {
    let title = move || {
        let name = view! { <span class="clip">{subject.name.clone()}</span> };
        if !ui.session.has_inspector() {
            return name.into_any();
        }
        let label = format!("Inspect {} {}", subject.kind, subject.name);
        let subject = subject.clone();
        view! { <button class="bare title" aria-label=label on:click=move |_| ui.dialogs.inspect(subject.clone())>{name}</button> }
            .into_any()
    };
    title.into_any()
}

/// Selects a card's object, unless the click was on one of the card's own controls.
pub fn select_card(session: Session, event: &MouseEvent, subject: InspectTarget) {
    let control = event_target::<Element>(event).closest("button, select");
    if untrack(|| session.has_inspector()) && control == Ok(None) {
        session.selection.select(subject);
    }
}
