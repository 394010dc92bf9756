//! The latest entries of the journal, newest first. It is not a live region: it never rests.

use leptos::prelude::*;
use setpoint::view::Happening;

use crate::session::Session;
use crate::text::{clock, prose};

#[component]
pub fn Happenings(session: Session) -> impl IntoView {
    let happenings = Memo::new(move |_| session.view.read().happenings.clone());
    let item = |happening: Happening| {
        view! {
            <li>
                <time class="mono">{clock(happening.at_ms)}</time>
                <p><b>{happening.actor}</b> " " {prose(&happening.text)}</p>
            </li>
        }
    };
    view! {
        <div>
            <h3 class="eyebrow">"What just happened"</h3>
            <ol class="happenings">
                // The text is in the key since a reset gives the same numbers to other entries.
                <For each=move || happenings.get() key=|each| format!("{} {}", each.id, each.text) children=item />
            </ol>
        </div>
    }
    .into_any()
}
