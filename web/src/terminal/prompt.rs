//! The line that the learner types on. It grows for a paste or an unfinished command.

use leptos::ev::KeyboardEvent;
use leptos::html::Textarea;
use leptos::prelude::*;
use setpoint::view::commands;
use setpoint::{Origin, is_complete};
use web_sys::HtmlTextAreaElement;

use super::history::History;
use crate::session::Session;

const MOST_ROWS: usize = 5;

#[component]
pub fn Prompt(
    session: Session,
    field: NodeRef<Textarea>,
    draft: RwSignal<String>,
) -> impl IntoView {
    let history = StoredValue::new(History::default());

    let submit = move |text: &str| {
        history.update_value(|history| history.remember(text));
        let is_manifest = commands::is_manifest(text);
        let script = if is_manifest { commands::apply(text) } else { text.to_owned() };
        let outcome = session.submit(&script, Origin::Typed);
        // A manifest that was refused stays, to be mended.
        if outcome.is_ok() || !is_manifest {
            draft.set(String::new());
        }
    };
    let on_key = move |event: KeyboardEvent| {
        let field = event_target::<HtmlTextAreaElement>(&event);
        let text = field.value();
        let caret = field.selection_start().ok().flatten().unwrap_or(0);
        let has_selection = field.selection_end().ok().flatten() != Some(caret);
        let line_breaks = || text.encode_utf16().zip(0..).filter(|(unit, _)| *unit == 0x0A);
        let recall = |line: Option<Option<String>>| _ = line.flatten().map(|line| draft.set(line));

        match event.key().as_str() {
            _ if event.is_composing() || event.shift_key() => return,
            "Enter" if commands::is_manifest(&text) || is_complete(&text) => submit(&text),
            "ArrowUp" if line_breaks().all(|(_, at)| at >= caret) => {
                recall(history.try_update_value(|history| history.older(&text)));
            }
            "ArrowDown" if line_breaks().all(|(_, at)| at < caret) => {
                recall(history.try_update_value(History::newer));
            }
            "c" if event.ctrl_key() && !has_selection => {
                history.update_value(|history| history.remember(&text));
                draft.set(String::new());
                session.interrupt();
            }
            _ => return,
        }
        event.prevent_default();
    };
    let rows = move || draft.read().split('\n').count().min(MOST_ROWS).to_string();
    let advice = Memo::new(move |_| match draft.read().as_str() {
        text if commands::is_manifest(text) => "# YAML: Enter applies it, Ctrl-C clears it",
        text if text.contains('\n') && !is_complete(text) => "# unfinished: type on, or Ctrl-C",
        _ => "",
    });

    view! {
        <div class="prompt">
            <textarea
                aria-label="Terminal"
                placeholder="type a kubectl command, or paste YAML"
                autocapitalize="off"
                autocomplete="off"
                spellcheck="false"
                enterkeyhint="send"
                rows=rows
                node_ref=field
                prop:value=move || draft.get()
                on:input=move |event| draft.set(event_target_value(&event))
                on:keydown=on_key
            ></textarea>
        </div>
        <p class="advice">{move || advice.get()}</p>
    }
    .into_any()
}
