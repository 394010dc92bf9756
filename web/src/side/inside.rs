//! The "Inside the loop" tab: one controller, in four panes. Only the open pane is computed.

use leptos::prelude::*;

use super::controller::controller_choice;
use super::{Panel, cache, queue, recent_activity::RecentActivity, reconcile, sequence};
use crate::features::lazy;
use crate::session::{InsidePane, Session};
use crate::text::aria_bool;

const PANES: [(InsidePane, &str); 4] = [
    (InsidePane::Reconcile, "Reconcile"),
    (InsidePane::Cache, "Cache"),
    (InsidePane::Queue, "Queue"),
    (InsidePane::Sequence, "Sequence"),
];

pub fn panel(session: Session) -> AnyView {
    let open = session.selection.pane;
    let tab = move |(pane, name): (InsidePane, &'static str)| {
        view! {
            <button class="small" aria-pressed=move || aria_bool(open.get() == pane) on:click=move |_| open.set(pane)>
                {name}
            </button>
        }
    };
    let pane = move || match open.get() {
        InsidePane::Reconcile => {
            view! { {reconcile::pane(session)} <RecentActivity session /> }.into_any()
        }
        InsidePane::Cache => lazy!(panels, cache::pane as Panel).view_with(session),
        InsidePane::Queue => lazy!(panels, queue::pane as Panel).view_with(session),
        InsidePane::Sequence => lazy!(panels, sequence::pane as Panel).view_with(session),
    };
    view! {
        <h2 class="controller">{controller_choice(session, "Controller")}</h2>
        <div class="row loop-choice" role="group" aria-label="Part of the controller">{PANES.map(tab)}</div>
        {pane}
    }
    .into_any()
}
