//! The inside of one controller, in four panes. Only the open one is worked out.

use leptos::prelude::*;

use super::scope::{Pane, controller_choice};
use super::{cache, happenings::Happenings, queue, reconcile, sequence};
use crate::session::Session;
use crate::text::truth;

const PANES: [(Pane, &str); 4] = [
    (Pane::Reconcile, "Reconcile"),
    (Pane::Cache, "Cache"),
    (Pane::Queue, "Queue"),
    (Pane::Sequence, "Sequence"),
];

#[component]
pub fn InsideLoop(session: Session) -> impl IntoView {
    let open = session.scope.pane;
    let tab = move |(pane, name): (Pane, &'static str)| {
        view! {
            <button class="small" aria-pressed=move || truth(open.get() == pane) on:click=move |_| open.set(pane)>
                {name}
            </button>
        }
    };
    let pane = move || match open.get() {
        Pane::Reconcile => view! { {reconcile::pane(session)} <Happenings session /> }.into_any(),
        Pane::Cache => cache::pane(session),
        Pane::Queue => queue::pane(session),
        Pane::Sequence => sequence::pane(session),
    };
    view! {
        <h2 class="controller">{controller_choice(session, "Controller")}</h2>
        <div class="row loop-choice" role="group" aria-label="Part of the controller">{PANES.map(tab)}</div>
        {pane}
    }
    .into_any()
}
