//! A controller's card: what is desired, and the stepper that changes it.

use leptos::prelude::*;
use setpoint::why::Question;
use setpoint_insight::facts::objects::InspectTarget;
use setpoint_viewmodel::commands;
use setpoint_viewmodel::view::Workload;

use super::Stage;
use super::panel::{fault_badges, panel};
use super::shape::em;
use crate::buttons::{card_title, inspect_button, select_card, why_button};
use crate::icon::{self, icon};
use crate::session::Session;
use crate::signals::follow;
use crate::text::{aria_bool, chip, prose, tag};

#[component]
pub fn WorkloadCard(stage: Stage, id: String) -> impl IntoView {
    let session = stage.ui.session;
    let placement = stage.placement(id.clone());
    let id = StoredValue::new(id);
    let workload = follow(move || session.snapshot.view.read().workload(&id.read_value()).cloned());
    let name = workload.read_untracked().name.clone();
    let subject =
        StoredValue::new(workload.with_untracked(|workload| {
            InspectTarget::new(&workload.kind, &workload.namespace, &name)
        }));
    let card = NodeRef::new();
    stage.measurer.watch(card);

    let is_focused = Memo::new(move |_| session.is_focused(&id.read_value()));
    let is_selected = Memo::new(move |_| session.is_selected(&subject.read_value()));
    let why = workload.with_untracked(|workload| {
        let question = Question::object(&workload.kind, &workload.namespace, &workload.name);
        why_button(session.selection, &format!("{} {name}", workload.kind), question)
    });
    let title = move || {
        match session.has_inspector() {
        true => card_title(stage.ui, subject.get_value()),
        false => view! {
            <button class="bare" title="Show its figures and its loop" aria-pressed=move || aria_bool(is_focused.get())>
                <span class="clip">{subject.get_value().name}</span>
            </button>
        }
        .into_any(),
    }
    };
    let lag_notes = move || {
        let note = |text: String| view! { <p class="belief" data-belief="">{text}</p> };
        workload.get().lag_notes.into_iter().map(note).collect_view()
    };

    view! {
        <div
            class="placed box workload"
            class:is-focused=move || is_focused.get() && !session.has_inspector()
            class:is-selected=move || is_selected.get()
            role="group"
            aria-label=format!("{} {name}", workload.read_untracked().kind)
            data-id=id.get_value()
            data-card=id.get_value()
            data-workload=name.clone()
            data-offers=control_name(&workload.read_untracked().kind)
            node_ref=card
            style:translate=move || placement.read().rect.translate()
            style:width=move || em(placement.read().rect.width)
            on:pointerenter=move |_| stage.enter(&id.read_value())
            on:pointerleave=move |_| stage.leave()
            on:click=move |event| {
                session.selection.focus(Some(id.get_value()));
                select_card(session, &event, subject.get_value());
            }
        >
            <div class="row">
                <p class="eyebrow grow clip">{workload.read_untracked().kind.clone()}</p>
                {inspect_button(stage.ui.dialogs, subject.get_value())}
            </div>
            <h2>{title}</h2>
            {stepper(session, workload)}
            <div class="chips">{move || workload.get().images.into_iter().map(chip).collect_view()}</div>
            <div class="row verdict">
                {move || session.visibility.shows("verdict").then(|| workload.with(|workload| tag(workload.verdict.tone, &workload.verdict.word)))}
                {why}
            </div>
            {panel(stage.ui, name.clone(), Memo::new(move |_| workload.read().panel.clone()))}
            {fault_badges(Memo::new(move |_| session.snapshot.view.read().faults_on_workload(&workload.read())))}
            {lag_notes}
            {move || workload.get().note.map(|note| view! { <small>{prose(&note)}</small> })}
        </div>
    }
    .into_any()
}

/// The name under which a lesson offers the controls of a workload of this kind.
pub fn control_name(kind: &str) -> &'static str {
    if kind.ends_with("Job") { "suspend" } else { "rollout" }
}

pub fn stepper(session: Session, workload: Memo<Workload>) -> AnyView {
    let name = workload.read_untracked().name.clone();
    let scale_by = move |change: i64| {
        let workload = workload.get_untracked();
        if let Some(replicas) = workload.desired.checked_add_signed(change) {
            session.click_or_report(&commands::scale(&workload, replicas));
        }
    };
    view! {
        <div class="row stepper" hidden=!workload.read_untracked().is_scalable>
            <button
                data-control="scale"
                aria-label=format!("Decrease replicas of {name}")
                aria-disabled=move || aria_bool(workload.read().desired == 0)
                on:click=move |_| scale_by(-1)
            >
                {icon(icon::MINUS)}
            </button>
            <b>{move || workload.read().desired.to_string()}</b>
            <button data-control="scale" aria-label=format!("Increase replicas of {name}") on:click=move |_| scale_by(1)>
                {icon(icon::PLUS)}
            </button>
            <small class="clip">"replicas"</small>
        </div>
    }
    .into_any()
}
