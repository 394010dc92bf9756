//! Takes pasted YAML, and applies it.

use leptos::prelude::*;
use setpoint::view::commands;

use super::Ending;
use crate::app::Ui;
use crate::text::prose;

#[component]
pub fn ManifestForm(ui: Ui, manifest: RwSignal<String>) -> impl IntoView {
    let problem = RwSignal::new(None);
    let apply = Callback::new(move |()| {
        match ui.session.click(&commands::apply(&manifest.get_untracked())) {
            Ok(()) => ui.dialogs.close(),
            Err(error) => problem.set(Some(error)),
        }
    });

    view! {
        <div class="sheet">
            <h2 id="dialog-title">"Apply YAML"</h2>
            <p class="explanation">
                {prose("Paste one manifest or several. They go to `kubectl apply -f -`, and never leave this tab.")}
            </p>
            <textarea
                class="manifest"
                aria-label="Manifest"
                placeholder="apiVersion: apps/v1\nkind: Deployment\n…"
                autocapitalize="off"
                spellcheck="false"
                data-first=""
                prop:value=manifest.get_untracked()
                on:input=move |event| manifest.set(event_target_value(&event))
                on:keydown=move |event| {
                    if event.key() == "Enter" && (event.ctrl_key() || event.meta_key()) {
                        event.prevent_default();
                        apply.run(());
                    }
                }
            ></textarea>
            <Ending ui problem apply />
        </div>
    }
    .into_any()
}
