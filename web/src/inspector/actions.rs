//! The controls of the selected object, at the inspector's foot.

use leptos::prelude::*;
use setpoint_insight::facts::objects::InspectTarget;
use setpoint_run::RunInternals;
use setpoint_viewmodel::nodes::NodesView;
use setpoint_viewmodel::view::Panel;

use crate::session::{Session, StageView};
use crate::signals::follow;
use crate::stage::{self, PodActions};
use crate::ui::Ui;

pub fn actions(ui: Ui, subject: InspectTarget) -> AnyView {
    let session = ui.session;
    let name = subject.name.clone();
    let content = match subject.kind.as_str() {
        "Pod" => of_pod(ui, subject),
        "Service" => of_service(ui, subject),
        "Node" => of_panel(session, name, "nodes", move || {
            let nodes = session.engine.watch_run(|run| NodesView::of(run.cluster()));
            Some(nodes.cards.into_iter().find(|node| node.name == subject.name)?.panel)
        }),
        "Namespace" => of_panel(session, name, "namespaces", move || {
            let view = session.snapshot.view.read();
            view.namespaces.iter().find(|namespace| namespace.name == subject.name)?.panel.clone()
        }),
        _ => of_workload(session, subject),
    };
    view! { <div class="side-foot">{content}</div> }.into_any()
}

/// Draws the controls while their object exists. They are built once, so that they keep the focus.
fn while_found<T: Clone + Default + PartialEq + Send + Sync + 'static>(
    find: impl Fn() -> Option<T> + Send + Sync + 'static,
    draw: impl Fn(Memo<T>) -> AnyView + Send + 'static,
) -> AnyView {
    let found = Memo::new(move |_| find());
    let is_found = Memo::new(move |_| found.read().is_some());
    (move || is_found.get().then(|| untrack(|| draw(follow(move || found.get()))))).into_any()
}

pub fn of_pod(ui: Ui, subject: InspectTarget) -> AnyView {
    while_found(
        move || ui.session.snapshot.view.read().pod_named(&subject).cloned(),
        move |pod| view! { <div class="grow"><PodActions ui pod /></div> }.into_any(),
    )
}

fn of_service(ui: Ui, subject: InspectTarget) -> AnyView {
    while_found(
        move || ui.session.snapshot.view.read().service_named(&subject).cloned(),
        move |service| {
            view! {
                <div class="row" data-control="traffic">"Clients" {stage::rate_choice(ui.session, service)}</div>
                {stage::selector_button(ui.dialogs, service)}
            }
            .into_any()
        },
    )
}

fn of_workload(session: Session, subject: InspectTarget) -> AnyView {
    let name = subject.name.clone();
    let offers = stage::control_name(&subject.kind);
    while_found(
        move || session.snapshot.view.read().workload_named(&subject).cloned(),
        move |workload| {
            let panel = Memo::new(move |_| workload.read().panel.clone());
            // In the Workload view, the card has the stepper.
            let is_on_card = Memo::new(move |_| session.stage_view() == StageView::Workload);
            view! {
                {move || (!is_on_card.get()).then(|| stage::stepper(session, workload))}
                <div class="stack" data-offers=offers>{stage::controls(session, name.clone(), panel)}</div>
            }
            .into_any()
        },
    )
}

fn of_panel(
    session: Session,
    name: String,
    offers: &'static str,
    find: impl Fn() -> Option<Panel> + Send + Sync + 'static,
) -> AnyView {
    while_found(find, move |panel| {
        view! { <div class="stack" data-offers=offers>{stage::controls(session, name.clone(), panel)}</div> }
            .into_any()
    })
}
