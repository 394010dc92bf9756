//! Which of the inspector's tabs apply, and the row that shows them.

use leptos::prelude::*;
use setpoint_insight::facts::objects::InspectTarget;
use setpoint_viewmodel::objects::has_controller;

use crate::session::InspectorTab::{self, *};
use crate::session::{Session, TabSubject};
use crate::text::aria_bool;

/// Each tab in order, with its label and the name of the panel that it belongs to.
const TABS: [(InspectorTab, &str, Option<&str>); 15] = [
    (Why, "Why?", Some("why")),
    (Controller, "Controller", Some("inside")),
    (Summary, "Summary", None),
    (Yaml, "YAML", None),
    (Describe, "Describe", None),
    (Events, "Events", None),
    (Logs, "Logs", None),
    (Objects, "Objects", None),
    (Owners, "Owners", Some("owners")),
    (ControlPlane, "Control plane", Some("control-plane")),
    (Reconcile, "Reconcile", Some("inside")),
    (Cache, "Cache", Some("inside")),
    (Queue, "Queue", Some("inside")),
    (Sequence, "Sequence", Some("inside")),
    (Metrics, "Metrics", Some("metrics")),
];

/// The tabs that are to be shown, and that apply to the selected object if they are about one.
pub fn offered(session: Session, object: Option<&InspectTarget>) -> Vec<InspectorTab> {
    let has_inspector = session.has_inspector();
    let applies = |tab: InspectorTab| match (tab, object) {
        _ if !has_inspector => tab != Controller,
        // The control plane is then a view of the stage, and Why? begins with the summary.
        (ControlPlane, _) => false,
        (Summary, Some(object)) => object.kind == "Pod" && !session.visibility.shows("why"),
        (Logs, Some(object)) => object.kind == "Pod",
        (Controller, Some(object)) => is_controlled(session, object),
        _ => object.is_some() || tab.subject() != TabSubject::Object,
    };
    let is_shown =
        |panel: Option<&str>| panel.map_or(has_inspector, |name| session.visibility.shows(name));
    let offered = TABS.iter().filter(|(tab, _, panel)| is_shown(*panel) && applies(*tab));
    offered.map(|(tab, ..)| *tab).collect()
}

fn is_controlled(session: Session, object: &InspectTarget) -> bool {
    let view = session.snapshot.view.read();
    match view.workload_named(object) {
        Some(workload) => !workload.loops.is_empty(),
        // A pod that has gone keeps the tab, which shows what replaced it.
        None if object.kind == "Pod" => {
            view.pod_named(object).is_none_or(|pod| pod.workload.is_some())
        }
        None => has_controller(&object.kind),
    }
}

/// The chosen tab if it is offered, or else the best of those that are.
pub fn shown(session: Session, offered: &[InspectorTab]) -> Option<InspectorTab> {
    let chosen = session.selection.tab.get().filter(|tab| offered.contains(tab));
    // Without a selected object, the "Why?" tab is blank until something is asked.
    let rank = |tab: &InspectorTab| (*tab != Reconcile, *tab == Why);
    chosen.or_else(|| match session.has_inspector() {
        true => offered.first().copied(),
        false => offered.iter().copied().min_by_key(rank),
    })
}

/// The whole inspector has a row for each subject. A few panels share one row.
pub fn in_row(
    session: Session,
    mut tabs: Vec<InspectorTab>,
    about: Option<TabSubject>,
) -> Vec<InspectorTab> {
    if session.has_inspector() {
        tabs.retain(|tab| Some(tab.subject()) == about && *tab != Describe);
    }
    tabs
}

pub fn row(
    tabs: Memo<Vec<InspectorTab>>,
    shown: Signal<Option<InspectorTab>>,
    choose: Callback<InspectorTab>,
) -> AnyView {
    let button = move |tab: InspectorTab| {
        let (_, label, panel) = TABS.into_iter().find(|entry| entry.0 == tab)?;
        // Where Describe has no tab, it is reached from YAML.
        let is_shown = move || match shown.get() {
            Some(Describe) if !tabs.read().contains(&Describe) => tab == Yaml,
            shown => shown == Some(tab),
        };
        Some(view! {
            <button class="bare" data-part=panel aria-pressed=move || aria_bool(is_shown()) on:click=move |_| choose.run(tab)>
                {label}
            </button>
        })
    };
    view! {
        <div class="row tab-row side-tabs" role="group" aria-label="Views">
            <For each=move || tabs.get() key=|tab| *tab as u8 children=button />
        </div>
    }
    .into_any()
}
