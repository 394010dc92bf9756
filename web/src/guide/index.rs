//! A row of buttons, one for each workload, since some may be scrolled out of view on the stage.

use leptos::prelude::*;

use crate::session::Session;
use crate::signals::follow;
use crate::text::aria_bool;

#[component]
pub fn WorkloadIndex(session: Session) -> impl IntoView {
    let ids = Memo::new(move |_| {
        session
            .snapshot
            .view
            .read()
            .workloads
            .iter()
            .map(|workload| workload.id.clone())
            .collect::<Vec<_>>()
    });
    let entry = move |id: String| {
        let id = StoredValue::new(id);
        let workload =
            follow(move || session.snapshot.view.read().workload(&id.read_value()).cloned());
        let ready = move || {
            workload.with(|workload| {
                format!("{}/{}", workload.summary.ladder.ready.value.unwrap_or(0), workload.desired)
            })
        };
        view! {
            <button
                class=move || format!("small {}", workload.read().summary.status.tone.name())
                title="Ready of desired. Click to show it."
                aria-pressed=move || aria_bool(session.is_focused(&id.read_value()))
                on:click=move |_| {
                    session.selection.focus(Some(id.get_value()));
                    session.selection.scroll_target.set(Some(id.get_value()));
                }
            >
                <span class="mark"></span>
                {workload.read_untracked().name.clone()}
                <span class="mono">{ready}</span>
            </button>
        }
        .into_any()
    };
    view! {
        <div class="row index" role="group" aria-label="Workloads" hidden=move || ids.read().len() < 2>
            <For each=move || ids.get() key=String::clone children=entry />
        </div>
    }
    .into_any()
}
