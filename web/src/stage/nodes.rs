//! The stage arranged by node, and the switch that lessons have for it.

use leptos::prelude::*;
use setpoint_insight::facts::objects::InspectTarget;
use setpoint_run::RunInternals;
use setpoint_viewmodel::nodes::NodesView;

use super::panel::{button, panel, rows};
use crate::buttons::{card_title, select_card};
use crate::icon::{self, icon};
use crate::session::{Session, StageView};
use crate::signals::follow;
use crate::text::{aria_bool, tag};
use crate::ui::Ui;

pub fn arrangement_switch(session: Session) -> AnyView {
    let choice = |label: &'static str, view: StageView| {
        view! {
            <button
                class="bare"
                aria-pressed=move || aria_bool(session.stage_view() == view)
                on:click=move |_| session.selection.view.set(Some(view))
            >
                {label}
            </button>
        }
    };
    view! {
        <div class="row arrangement" hidden=move || !session.visibility.shows("stage")>
            {super::namespaces::namespace_switch(session)}
            <div class="row" role="group" aria-label="Arrange the stage" data-part="nodes">
                {choice("By owner", StageView::Workload)} "·" {choice("By node", StageView::Nodes)}
            </div>
        </div>
    }
    .into_any()
}

#[component]
pub fn NodeCards(ui: Ui) -> impl IntoView {
    let session = ui.session;
    let nodes = Memo::new(move |_| session.engine.watch_run(|run| NodesView::of(run.cluster())));
    let names = move || nodes.read().cards.iter().map(|card| card.name.clone()).collect::<Vec<_>>();
    let step = move |index: usize, sign| {
        let control = Memo::new(move |_| nodes.read().resize_controls[index].clone());
        button(session, control, control.read_untracked().label.to_owned().into(), icon(sign))
    };
    view! {
        <div class="viewport by-node" data-offers="nodes">
            <div class="row stepper" data-control="nodes">
                {step(0, icon::MINUS)}
                <b>{move || nodes.read().workers.to_string()}</b>
                {step(1, icon::PLUS)}
                <small>"worker nodes" {move || session.has_inspector().then_some(". Select a node to cordon it, drain it or power it off.")}</small>
            </div>
            <div class="nodes">
                <For each=names key=String::clone children=move |name| card(ui, nodes, name) />
            </div>
            <small>{move || nodes.read().footnote.clone().unwrap_or_default()}</small>
        </div>
    }
    .into_any()
}

fn card(ui: Ui, nodes: Memo<NodesView>, name: String) -> AnyView {
    let wanted = name.clone();
    let node = follow(move || nodes.read().cards.iter().find(|card| card.name == wanted).cloned());
    let states =
        move || node.read().states.iter().map(|(tone, word)| tag(*tone, word)).collect_view();
    let subject = StoredValue::new(InspectTarget::new("Node", "", &name));
    // The card of the pods that have no node stands for no object.
    let is_node = !node.read_untracked().panel.controls.is_empty();
    let title = if is_node { card_title(ui, subject.get_value()) } else { name.clone().into_any() };
    view! {
        <div
            class="box node"
            class:is-selected=move || ui.session.is_selected(&subject.read_value())
            role="group"
            aria-label=name.clone()
            data-node=name.clone()
            on:click=move |event| {
                if is_node {
                    select_card(ui.session, &event, subject.get_value());
                }
            }
        >
            <div class="row"><h2 class="clip">{title}</h2> {states}</div>
            {panel(ui, name.clone(), Memo::new(move |_| node.read().panel.clone()))}
            <p class="truth">{move || node.read().real_state.unwrap_or_default()}</p>
            {rows(ui.dialogs, Memo::new(move |_| node.read().pods.clone()))}
        </div>
    }
    .into_any()
}
