//! The latest entries of the journal, newest first. The list is not an ARIA live region, because it
//! changes constantly.

use leptos::prelude::*;
use setpoint::why::Question;
use setpoint_viewmodel::view::RecentChange;

use crate::buttons::why_button;
use crate::session::Session;
use crate::text::{format_time, prose};

#[component]
pub fn RecentActivity(session: Session) -> impl IntoView {
    let happenings = Memo::new(move |_| session.snapshot.view.read().happenings.clone());
    let item = move |happening: RecentChange| {
        let label = format!("{} {}", happening.actor, happening.text.replace('`', ""));
        let why = why_button(session.selection, &label, Question::Change(happening.id));
        view! {
            <li>
                <time class="mono">{format_time(happening.at_ms)}</time>
                <p><b>{happening.actor}</b> " " {prose(&happening.text)} {why}</p>
            </li>
        }
    };
    view! {
        <div>
            <h3 class="eyebrow">"What just happened"</h3>
            <ol class="happenings">
                // The text is part of the key, since a reset gives the same ids to other entries.
                <For each=move || happenings.get() key=|entry| format!("{} {}", entry.id, entry.text) children=item />
            </ol>
        </div>
    }
    .into_any()
}
