//! The side panel: the inside of one control loop, the answer to a "Why?", who owns what, the
//! control plane, or a queue's metrics.

mod cache;
mod control_plane;
mod controller;
mod history;
mod inside;
mod metrics;
mod owners;
mod queue;
mod recent_activity;
mod reconcile;
mod sequence;
mod why;

use leptos::prelude::*;

use crate::features::lazy;
use crate::session::{Session, SideTab};
use crate::text::aria_bool;
use crate::ui::Ui;
pub use controller::controller_choice;
pub use why::chain;

type Panel = fn(Session) -> AnyView;
type UiPanel = fn(Ui) -> AnyView;

#[component]
pub fn SidePanel(ui: Ui) -> impl IntoView {
    let session = ui.session;
    let shown = Memo::new(move |_| {
        let chosen = session.selection.tab.get();
        let offered = || {
            SideTab::ALL
                .into_iter()
                .filter(|(_, part, _)| session.visibility.shows(part))
                .map(|(tab, ..)| tab)
        };
        // The "Why?" tab is blank until something is asked, so it is the last choice of fallback.
        let fallback = || offered().min_by_key(|tab| *tab == SideTab::Why);
        offered().find(|tab| *tab == chosen).or_else(fallback).unwrap_or_default()
    });
    let tab = move |(tab, part, label): (SideTab, &'static str, &'static str)| {
        view! {
            <button
                class="bare eyebrow"
                data-part=part
                aria-label=label
                aria-pressed=move || aria_bool(shown.get() == tab)
                on:click=move |_| session.selection.tab.set(tab)
            >
                {label}
            </button>
        }
    };
    let content = move || match shown.get() {
        SideTab::Inside => inside::panel(session),
        SideTab::Why => lazy!(panels, why::panel as UiPanel).view_with(ui),
        SideTab::Owners => lazy!(panels, owners::panel as UiPanel).view_with(ui),
        SideTab::ControlPlane => lazy!(panels, control_plane::panel as Panel).view_with(session),
        SideTab::Metrics => lazy!(panels, metrics::panel as Panel).view_with(session),
    };
    view! {
        <section class="side" role=ui.landmark("region") aria-label="Side panel" tabindex="0">
            <div class="row side-tabs">{SideTab::ALL.map(tab)}</div>
            {content}
        </section>
    }
    .into_any()
}
