//! The latest entries of the journal, newest first. It is not a live region: it never rests.

use leptos::prelude::*;
use setpoint::view::Happening;
use setpoint::why::Question;

use super::why_button;
use crate::session::Session;
use crate::text::{clock, prose};

#[component]
pub fn Happenings(session: Session) -> impl IntoView {
    let happenings = Memo::new(move |_| session.view.read().happenings.clone());
    let item = move |happening: Happening| {
        let label = format!("{} {}", happening.actor, happening.text.replace('`', ""));
        let why = why_button(session, &label, Question::Change(happening.id));
        view! {
            <li>
                <time class="mono">{clock(happening.at_ms)}</time>
                <p><b>{happening.actor}</b> " " {prose(&happening.text)} {why}</p>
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
