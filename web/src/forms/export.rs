//! The "Export YAML" dialog: the learner's objects, to apply to a real cluster.

use leptos::prelude::*;
use setpoint::Run;

use crate::editor::listing;
use crate::text::prose;
use crate::ui::Ui;

const FILE_NAME: &str = "manifests.yaml";

pub fn form(ui: Ui) -> AnyView {
    let text = ui.session.engine.with_run(Run::export);
    let explanation = if text.is_empty() {
        "You have made no objects, so there is nothing to export."
    } else {
        "Your objects, without status, defaults or what controllers made. On a real cluster, run `kubectl apply -f manifests.yaml`."
    };
    let is_empty = text.is_empty();
    let lines = listing(&text);
    let url =
        format!("data:application/yaml;charset=utf-8,{}", js_sys::encode_uri_component(&text));
    view! {
        <div class="sheet is-wide">
            <h2 id="dialog-title">"Export YAML"</h2>
            <p class="explanation">{prose(explanation)}</p>
            <div class="code" role="region" aria-label="Manifests" tabindex="0" hidden=is_empty>
                <div class="lines" inner_html=lines></div>
            </div>
            <div class="row buttons">
                <button data-first="" on:click=move |_| ui.dialogs.close()>"Close"</button>
                <a class="download" hidden=is_empty href=url download=FILE_NAME>"Download"</a>
            </div>
        </div>
    }
    .into_any()
}
