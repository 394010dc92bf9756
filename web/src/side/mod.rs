//! The side panel: the inside of one control loop, the answer to a "Why?", who owns what, the control
//! plane, or a queue's metrics.

mod cache;
mod control_plane;
mod happenings;
mod history;
mod inside;
mod metrics;
mod owners;
mod queue;
mod reconcile;
mod scope;
mod sequence;
mod why;

use leptos::prelude::*;

use crate::app::Ui;
use crate::text::truth;
use inside::InsideLoop;
use scope::Tab;
pub use scope::{Scope, controller_choice};
pub use why::{chain, why_button};

/// Each with its name as a panel, and its label.
const TABS: [(Tab, &str, &str); 5] = [
    (Tab::Inside, "inside", "Inside the loop"),
    (Tab::Why, "why", "Why?"),
    (Tab::Owners, "owners", "Owners"),
    (Tab::ControlPlane, "control-plane", "Control plane"),
    (Tab::Metrics, "metrics", "Metrics"),
];

#[component]
pub fn SidePanel(ui: Ui) -> impl IntoView {
    let session = ui.session;
    let shown = Memo::new(move |_| {
        let chosen = session.scope.tab.get();
        let offered = || TABS.into_iter().filter(|(_, part, _)| session.shows(part)).map(|it| it.0);
        // Why? is blank until something is asked, so it is the last to stand in.
        let stand_in = || offered().min_by_key(|tab| *tab == Tab::Why);
        offered().find(|tab| *tab == chosen).or_else(stand_in).unwrap_or_default()
    });
    let tab = move |(tab, part, label): (Tab, &'static str, &'static str)| {
        view! {
            <button
                class="bare eyebrow"
                data-part=part
                aria-label=label
                aria-pressed=move || truth(shown.get() == tab)
                on:click=move |_| session.scope.tab.set(tab)
            >
                {label}
            </button>
        }
    };
    let content = move || match shown.get() {
        Tab::Inside => view! { <InsideLoop session /> }.into_any(),
        Tab::Why => why::why_panel(ui),
        Tab::Owners => owners::owners_panel(ui),
        Tab::ControlPlane => control_plane::panel(session),
        Tab::Metrics => metrics::panel(session),
    };
    view! {
        <section class="side" role=ui.landmark("region") aria-label="Side panel" tabindex="0">
            <div class="row side-tabs">{TABS.map(tab)}</div>
            {content}
        </section>
    }
    .into_any()
}
