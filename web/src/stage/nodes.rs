//! The stage arranged by node, and the switch between that and the map.

use leptos::prelude::*;
use setpoint_run::RunInternals;
use setpoint_viewmodel::nodes::NodesView;

use super::panel::{button, panel, rows};
use crate::icon::{self, icon};
use crate::session::Session;
use crate::signals::follow;
use crate::text::{aria_bool, tag};
use crate::ui::Ui;

pub fn arrangement_switch(session: Session) -> AnyView {
    let choice = |label: &'static str, is_by_node: bool| {
        view! {
            <button
                class="bare"
                aria-pressed=move || aria_bool(session.selection.is_by_node.get() == is_by_node)
                on:click=move |_| session.selection.is_by_node.set(is_by_node)
            >
                {label}
            </button>
        }
    };
    view! {
        <div class="row arrangement" hidden=move || !session.visibility.shows("stage")>
            {super::namespaces::namespace_switch(session)}
            <div class="row" role="group" aria-label="Arrange the stage" data-part="nodes">
                {choice("By owner", false)} "·" {choice("By node", true)}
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
                <small>"worker nodes"</small>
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
    view! {
        <div class="box node" role="group" aria-label=name.clone() data-node=name.clone()>
            <div class="row"><h2 class="clip">{name.clone()}</h2> {states}</div>
            {panel(ui, name.clone(), Memo::new(move |_| node.read().panel.clone()))}
            <p class="truth">{move || node.read().real_state.unwrap_or_default()}</p>
            {rows(ui.dialogs, Memo::new(move |_| node.read().pods.clone()))}
        </div>
    }
    .into_any()
}
