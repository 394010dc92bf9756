//! The side panel: the inside of one control loop, and what has just happened.

mod cache;
mod happenings;
mod history;
mod inside;
mod queue;
mod reconcile;
mod scope;
mod sequence;

use leptos::prelude::*;

use crate::session::Session;
use inside::InsideLoop;
pub use scope::{Scope, controller_choice};

#[component]
pub fn SidePanel(session: Session) -> impl IntoView {
    view! {
        <aside class="side" aria-label="Inside the loop" tabindex="0">
            <p class="eyebrow">"Inside the loop"</p>
            <InsideLoop session />
        </aside>
    }
    .into_any()
}
