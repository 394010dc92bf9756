//! The side panel: the inside of one control loop, or the answer to a "Why?".

mod cache;
mod happenings;
mod history;
mod inside;
mod queue;
mod reconcile;
mod scope;
mod sequence;
mod why;

use leptos::prelude::*;

use crate::session::Session;
use crate::text::truth;
use inside::InsideLoop;
pub use scope::{Scope, controller_choice};
pub use why::why_button;

#[component]
pub fn SidePanel(session: Session) -> impl IntoView {
    let shows_why = Memo::new(move |_| {
        session.shows("why") && (session.scope.shows_why.get() || !session.shows("inside"))
    });
    let tab = move |(is_why, name): (bool, &'static str)| {
        view! {
            <button
                class="bare eyebrow"
                data-part=if is_why { "why" } else { "inside" }
                aria-pressed=move || truth(shows_why.get() == is_why)
                on:click=move |_| session.scope.shows_why.set(is_why)
            >
                {name}
            </button>
        }
    };
    let content = move || match shows_why.get() {
        true => why::why_panel(session),
        false => view! { <InsideLoop session /> }.into_any(),
    };
    view! {
        <aside class="side" aria-label="Inside the loop" tabindex="0">
            <div class="row side-tabs">{[(false, "Inside the loop"), (true, "Why?")].map(tab)}</div>
            {content}
        </aside>
    }
    .into_any()
}
