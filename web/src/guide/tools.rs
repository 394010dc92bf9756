//! What can be done to the whole cluster. The sandbox has these in its New menu, and a lesson or a
//! lab has them in a bar under the stage.

use leptos::prelude::*;
use setpoint_insight::facts::objects::InspectTarget;
use setpoint_viewmodel::commands;

use super::index::WorkloadIndex;
use crate::script_editor;
use crate::session::Session;
use crate::text::abridged;
use crate::ui::Ui;

#[component]
pub fn Guide(ui: Ui) -> impl IntoView {
    let session = ui.session;
    let is_shown = Memo::new(move |_| {
        let has_tools = session.visibility.offers("add-pod");
        let has_index =
            !session.visibility.shows("map") && session.snapshot.view.read().workloads.len() > 1;
        session.visibility.is_restricted()
            && (has_tools
                || has_index
                || session.visibility.shows(script_editor::PANEL)
                    && !ui.script_editor.is_open.get())
    });
    let bar = move || {
        view! {
            <div class="guide" role="group" aria-label="Tools">
                {move || (!session.visibility.shows("map")).then(|| view! { <WorkloadIndex session /> })}
                <div class="row tools">
                    <button class="small" data-control="add-pod" title="A pod that no controller owns" on:click=move |_| add_bare_pod(session)>
                        {abridged("Add", " a bare", " pod")}
                    </button>
                    <button class="small" data-part=script_editor::PANEL hidden=move || ui.script_editor.is_open.get() on:click=move |_| ui.open_script_editor()>
                        {abridged("Write", " a", " controller")}
                    </button>
                </div>
            </div>
        }
    };
    move || is_shown.get().then(bar)
}

pub fn add_bare_pod(session: Session) {
    let before = session.snapshot.view.get_untracked();
    session.click_or_report(&commands::add_bare_pod(&before));
    let view = session.snapshot.view.read_untracked();
    let Some(added) = view.pods.iter().find(|pod| before.pod(&pod.id).is_none()) else { return };
    session.selection.scroll_target.set(Some(added.id.clone()));
    if untrack(|| session.has_inspector()) {
        session.selection.select(InspectTarget::new("Pod", &added.namespace, &added.name));
    }
}
