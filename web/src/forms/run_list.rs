//! The list of stored runs, each of which can be named, opened or deleted.

use leptos::prelude::*;
use wasm_bindgen::JsValue;

use crate::course::CourseRoute;
use crate::storage::StoredRun;
use crate::text::aria_bool;
use crate::ui::Ui;

const MAX_NAME_CHARS: u32 = 80;

#[component]
pub fn RunList(ui: Ui) -> impl IntoView {
    let storage = ui.storage;
    let listed = Memo::new(move |before: Option<&Vec<String>>| {
        storage.changed.track();
        // A deleted run keeps its row, so that a second press restores it and does not delete
        // another.
        let mut keys = before.cloned().unwrap_or_default();
        for (key, kept) in storage.with(StoredRun::all) {
            if kept.as_ref().map_or(true, StoredRun::is_worth_keeping) && !keys.contains(&key) {
                keys.push(key);
            }
        }
        keys
    });
    view! {
        <div class="kept-runs" role="group" aria-labelledby="kept-title">
            <h3 class="eyebrow" id="kept-title">"Sandbox runs"</h3>
            <p class="explanation" hidden=move || !listed.read().is_empty()>
                "None yet. One is kept from your first command outside a lesson."
            </p>
            <ul><For each=move || listed.get() key=String::clone children=move |key| row(ui, key) /></ul>
        </div>
    }
    .into_any()
}

fn row(ui: Ui, key: String) -> AnyView {
    let storage = ui.storage;
    let text = storage.with(|entries| entries.get(&key)).unwrap_or_default();
    let kept = StoredRun::parse(&text);
    let is_here = ui.runs.tab.read_value().key == key;
    let key = StoredValue::new(key);
    let is_elsewhere = Memo::new(move |_| {
        storage.changed.track();
        storage.store().claimed_elsewhere().contains(&key.read_value())
    });
    let deleted = RwSignal::new(None::<String>);
    let problem =
        RwSignal::new(kept.as_ref().err().map(|reason| format!("It cannot be read. {reason}")));
    let is_readable = kept.is_ok();
    let StoredRun { name, origin, summary, saved_at_ms, .. } = kept.unwrap_or_default();

    let open = move |_| match ui.open_stored_run(&key.get_value()) {
        Ok(()) => {
            ui.dialogs.close();
            ui.navigate(CourseRoute::Sandbox);
        }
        Err(reason) => problem.set(Some(reason)),
    };
    let delete_or_restore = move |_| {
        if is_elsewhere.get_untracked() {
            return;
        }
        let key = key.get_value();
        let held = storage.with(|entries| {
            let held = entries.get(&key);
            entries.set(&key, deleted.get_untracked().as_deref());
            held
        });
        deleted.set(held);
    };
    let is_deleted = move || deleted.read().is_some();
    let state = move || match () {
        _ if is_deleted() => "Deleted".into(),
        _ if is_here => "Open here".into(),
        _ if is_elsewhere.get() => "Open in another tab".into(),
        _ => date(saved_at_ms),
    };
    let summary = if origin.is_empty() { summary } else { format!("{origin} · {summary}") };
    view! {
        <li class="box" class:is-deleted=is_deleted data-kept-run=if is_here { "here" } else { "" }>
            <div class="row">
                <input
                    class="grow"
                    aria-label="Name of the run"
                    placeholder="Name this run"
                    maxlength=MAX_NAME_CHARS
                    value=name
                    readonly=move || !is_readable || is_deleted() || is_elsewhere.get()
                    on:input=move |event| ui.rename_run(&key.get_value(), event_target_value(&event).trim())
                />
                <button class="small" class:is-unseen=is_deleted hidden=is_here || !is_readable on:click=open>"Open"</button>
                <button class="small delete" hidden=is_here aria-disabled=move || aria_bool(is_elsewhere.get()) on:click=delete_or_restore>
                    {move || if is_deleted() { "Take back" } else { "Delete" }}
                </button>
            </div>
            <small hidden=!is_readable><b>{state}</b> " · " {summary}</small>
            {move || problem.get().map(|problem| view! { <small class="bad" role="alert">{problem}</small> })}
        </li>
    }
    .into_any()
}

fn date(ms: i64) -> String {
    let date = js_sys::Date::new(&JsValue::from_f64(ms as f64));
    date.to_locale_string("default", &JsValue::UNDEFINED).into()
}
