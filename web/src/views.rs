//! The tabs above the stage, and those of its views that have no lanes.

use leptos::prelude::*;
use setpoint_viewmodel::map::verdict_counts;

use crate::features::lazy;
use crate::session::{InspectorTab, Session, StageView};
use crate::stage::{ClusterMap, namespace_switch};
use crate::text::{aria_bool, tag};
use crate::ui::Ui;
use crate::{control_plane, loops, map};

/// Each view, with its label and its panel's name.
const VIEWS: [(StageView, &str, &str); 4] = [
    (StageView::Map, "Map", "map"),
    (StageView::Workload, "Workload", "stage"),
    (StageView::Nodes, "Nodes", "nodes"),
    (StageView::ControlPlane, "Control plane", "control-plane"),
];

#[component]
pub fn StageViews(ui: Ui) -> impl IntoView {
    let session = ui.session;
    let shown = Memo::new(move |_| session.stage_view());
    let is_map = Memo::new(move |_| shown.get() == StageView::Map);
    let is_control_plane = Memo::new(move |_| shown.get() == StageView::ControlPlane);
    // The lanes are built afresh after the map, so that no pod of another workload fades out.
    let lanes_or_map = move || match is_map.get() {
        true => {
            let graph = lazy!(panels, map::view as fn(Ui) -> AnyView).view_with(ui);
            view! { <div class="viewport" data-part="map">{graph}</div> }.into_any()
        }
        false => view! { <ClusterMap ui /> }.into_any(),
    };
    let control_plane = move || {
        let panel = lazy!(panels, control_plane::panel as fn(Session) -> AnyView);
        view! { <div class="viewport">{loops::in_control_plane_view(ui)} {panel.view_with(session)}</div> }
    };
    view! { {lanes_or_map} {move || is_control_plane.get().then(control_plane)} }.into_any()
}

/// Whether the stage's views are chosen by tabs.
pub fn has_tabs(session: Session) -> bool {
    session.visibility.shows("map") || session.has_inspector()
}

pub fn tabs(session: Session) -> AnyView {
    let shown = Memo::new(move |_| session.stage_view());
    let tab = move |(view, label, panel): (StageView, &'static str, &'static str)| {
        view! {
            <button
                class="bare"
                data-part=panel
                hidden=move || view == StageView::ControlPlane && !session.has_inspector()
                aria-pressed=move || aria_bool(shown.get() == view)
                on:click=move |_| session.selection.view.set(Some(view))
            >
                {label}
            </button>
        }
    };
    let counts = Memo::new(move |_| {
        let view = session.snapshot.view.read();
        if view.workloads.len() > 1 { verdict_counts(&view) } else { Vec::new() }
    });
    view! {
        <div class="row views">
            <div class="row tab-row" role="group" aria-label="Arrange the stage">{VIEWS.map(tab)}</div>
            <p class="row verdict-counts" data-part="verdict">
                {move || counts.read().iter().map(|(tone, count)| tag(*tone, count)).collect_view()}
            </p>
            <button
                class="small"
                data-part="inspector"
                title="Every object, by kind or by owner"
                hidden=move || shown.get() != StageView::Map
                on:click=move |_| {
                    session.selection.tab.set(Some(InspectorTab::Objects));
                    session.selection.inspector_wanted.notify();
                }
            >
                "All objects"
            </button>
            {namespace_switch(session)}
        </div>
    }
    .into_any()
}
