//! The code editor: a plain `<textarea>` over a highlighted copy of its text.
//!
//! The browser handles the caret, undo and input methods, and Tab moves the focus as usual.

mod highlight;
mod markdown;
mod rhai;

use leptos::html::Textarea;
use leptos::prelude::*;
use setpoint::Hint;

use crate::text::prose;

/// A longer text is not highlighted, because doing so on every key press would cause lag.
const MAX_HIGHLIGHTED_BYTES: usize = 200_000;

/// An editor's text and its errors.
#[derive(Clone, Copy, Default)]
pub struct Buffer {
    pub text: RwSignal<String>,
    /// The error as kubectl printed it.
    pub error: RwSignal<Option<String>>,
    pub hints: RwSignal<Vec<Hint>>,
}

impl Buffer {
    pub fn load(self, text: String) {
        self.text.set(text);
        self.error.set(None);
        self.hints.set(Vec::new());
    }
}

/// The kind of text that an editor holds.
#[derive(Clone, Copy)]
pub struct Language {
    /// The field's accessible name.
    pub name: &'static str,
    pub placeholder: &'static str,
    /// Gives a `<div>` of escaped HTML for each line, and flags those whose numbers it is given.
    pub highlight: fn(&str, &[u32]) -> String,
}

impl Language {
    const MANIFEST: Language = Language {
        name: "Manifest",
        placeholder: "apiVersion: apps/v1\nkind: Deployment\n…",
        highlight: highlight::html,
    };
    pub const LESSON: Language =
        Language { name: "Text of the lesson", placeholder: "", highlight: markdown::html };
    pub const SCRIPT: Language =
        Language { name: "Script", placeholder: "", highlight: rhai::html };
}

#[component]
pub fn Editor(
    buffer: Buffer,
    apply: Callback<()>,
    #[prop(default = Language::MANIFEST)] language: Language,
) -> impl IntoView {
    let Buffer { text, error, hints } = buffer;
    let field = NodeRef::<Textarea>::new();
    let is_plain = move || text.read().len() > MAX_HIGHLIGHTED_BYTES;
    let highlighted = move || {
        let marked: Vec<u32> = hints.read().iter().map(|hint| hint.line).collect();
        if is_plain() { String::new() } else { (language.highlight)(&text.read(), &marked) }
    };
    let hint = move |hint: &Hint| {
        let line = hint.line;
        view! {
            <li data-hint=line.to_string()>
                <button class="small" on:click=move |_| _ = go_to_line(field, line)>{format!("Line {line}")}</button>
                <span>{prose(&hint.text)}</span>
            </li>
        }
        .into_any()
    };
    let error_view =
        |error| view! { <pre class="problem" role="alert" tabindex="0">{error}</pre> }.into_any();
    Effect::new(move || {
        if error.read().is_some() {
            let first = hints.read_untracked().first().map(|hint| hint.line);
            request_animation_frame(move || _ = first.and_then(|line| go_to_line(field, line)));
        }
    });

    view! {
        <div class="code editor" class:is-plain=is_plain>
            <div class="layers">
                <div class="lines" aria-hidden="true" inner_html=highlighted></div>
                <textarea
                    aria-label=language.name
                    placeholder=language.placeholder
                    autocapitalize="off"
                    spellcheck="false"
                    data-first=""
                    node_ref=field
                    prop:value=move || text.get()
                    on:input=move |event| text.set(event_target_value(&event))
                    on:keydown=move |event| {
                        if event.key() == "Enter" && (event.ctrl_key() || event.meta_key()) {
                            event.prevent_default();
                            apply.run(());
                        }
                    }
                ></textarea>
            </div>
        </div>
        <div class="objections">
            <ul class="hints" aria-live="polite">{move || hints.read().iter().map(hint).collect_view()}</ul>
            {move || error.get().map(error_view)}
        </div>
    }
    .into_any()
}

/// Puts the caret at the end of a line, and scrolls to it.
fn go_to_line(field: NodeRef<Textarea>, line: u32) -> Option<()> {
    let field = field.try_get_untracked()??;
    let text = field.value();
    let through = text.split('\n').take(line as usize).map(|row| row.encode_utf16().count() + 1);
    let end = through.sum::<usize>().saturating_sub(1) as u32;
    field.set_selection_range(end, end).ok()?;
    field.focus().ok()?;
    let row =
        field.previous_element_sibling()?.query_selector(&format!(":scope > :nth-child({line})"));
    let top = wasm_bindgen::JsCast::unchecked_into::<web_sys::HtmlElement>(row.ok()??).offset_top();
    let frame = field.parent_element()?.parent_element()?;
    frame.set_scroll_top(top - frame.client_height() / 2);
    Some(())
}

/// Returns highlighted HTML for read-only YAML, which is shown with line numbers.
pub fn listing(text: &str) -> String {
    highlight::html(text.trim_end(), &[])
}
