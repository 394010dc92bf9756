//! The side panel: the inside of one control loop, the answer to a "Why?", who owns what, the
//! control plane, or a queue's metrics.

mod cache;
mod control_plane;
mod happenings;
mod history;
mod inside;
mod metrics;
mod owners;
mod queue;
mod reconcile;
mod selection;
mod sequence;
mod why;

use leptos::prelude::*;

use crate::app::Ui;
use crate::text::aria_bool;
use inside::InsideLoop;
use selection::SideTab;
pub use selection::{SideSelection, controller_choice};
pub use why::{chain, why_button};

/// Each tab, with its panel name and its label.
const TABS: [(SideTab, &str, &str); 5] = [
    (SideTab::Inside, "inside", "Inside the loop"),
    (SideTab::Why, "why", "Why?"),
    (SideTab::Owners, "owners", "Owners"),
    (SideTab::ControlPlane, "control-plane", "Control plane"),
    (SideTab::Metrics, "metrics", "Metrics"),
];

#[component]
pub fn SidePanel(ui: Ui) -> impl IntoView {
    let session = ui.session;
    let shown = Memo::new(move |_| {
        let chosen = session.selection.tab.get();
        let offered =
            || TABS.into_iter().filter(|(_, part, _)| session.shows(part)).map(|(tab, ..)| tab);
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
        SideTab::Inside => view! { <InsideLoop session /> }.into_any(),
        SideTab::Why => why::why_panel(ui),
        SideTab::Owners => owners::owners_panel(ui),
        SideTab::ControlPlane => control_plane::panel(session),
        SideTab::Metrics => metrics::panel(session),
    };
    view! {
        <section class="side" role=ui.landmark("region") aria-label="Side panel" tabindex="0">
            <div class="row side-tabs">{TABS.map(tab)}</div>
            {content}
        </section>
    }
    .into_any()
}
