//! The bench's column: the script, its buttons, and below them the result, the log or the functions.

use leptos::ev::{Event, KeyboardEvent};
use leptos::html::Div;
use leptos::prelude::*;
use setpoint::view::{LogEntry, Script, Tone};
use wasm_bindgen::JsCast;
use web_sys::{HtmlDocument, HtmlTextAreaElement};

use super::attack::Outcome;
use super::draft::ENDING;
use super::functions::functions;
use super::report::{note, report};
use super::{PANEL, Pane, scripts_in};
use crate::app::Ui;
use crate::editor::{Editor, Language};
use crate::icon::{self, icon};
use crate::share::files::download;
use crate::text::{clock, prose, tag, truth};

const PANES: [(Pane, &str); 3] =
    [(Pane::Log, "Log"), (Pane::Result, "Result"), (Pane::Functions, "Functions")];

#[component]
pub fn BenchPanel(ui: Ui) -> impl IntoView {
    let is_shown = Memo::new(move |_| ui.bench.is_open.get() && ui.session.shows(PANEL));
    move || is_shown.get().then(|| untrack(|| panel(ui)))
}

fn panel(ui: Ui) -> AnyView {
    let Ui { session, bench, tutor, .. } = ui;
    let draft = bench.draft;
    let script = Memo::new(move |_| {
        let name = draft.name();
        session.look(|run| run.scripts()).into_iter().find(|script| script.name == name)
    });
    let failure = Memo::new(move |_| {
        let script = script.read();
        let script = script.as_ref().filter(|it| it.source == *draft.buffer.text.read())?;
        script.log.last().filter(|entry| entry.line.is_some()).map(|entry| entry.text.clone())
    });
    Effect::new(move |was_marked: Option<bool>| {
        let failure = failure.get();
        if failure.is_some() || was_marked == Some(true) {
            draft.mark(failure.as_deref().unwrap_or_default());
        }
        failure.is_some()
    });

    // What was said of the text no longer holds. A history that broke it is still worth reading.
    let edited = move |_| {
        ui.keep_script();
        draft.buffer.hints.set(Vec::new());
        if !matches!(*bench.outcome.read_untracked(), Outcome::None | Outcome::Broken(_)) {
            bench.clear();
        }
    };
    let apply = move |()| match untrack(|| tutor.has_trial()) {
        true => ui.attack_script(),
        false => ui.start_script(),
    };
    view! {
        <section class="bench" role=ui.landmark("region") data-part=PANEL aria-label="Your controller">
            {head(ui, script)}
            <div class="stack" on:input=edited on:keydown=keep_indentation>
                <Editor buffer=draft.buffer apply=Callback::new(apply) language=Language::SCRIPT />
            </div>
            {move || bench.remark.get().map(|text| remark(ui, &text))}
            {buttons(ui, script)}
            {panes(ui, script)}
        </section>
    }
    .into_any()
}

fn head(ui: Ui, script: Memo<Option<Script>>) -> AnyView {
    let Ui { session, bench, tutor, .. } = ui;
    let draft = bench.draft;
    let state = Memo::new(move |_| match script.read().as_ref() {
        None => (Tone::Idle, "Not started"),
        Some(it) if !it.is_running => (Tone::Idle, "Stopped"),
        Some(it) if it.source != *draft.buffer.text.read() => (Tone::Wait, "Another version runs"),
        Some(_) => (Tone::Good, "Running"),
    });
    let rename = move |event: Event| {
        let file =
            format!("{}{ENDING}", event_target_value(&event).trim().trim_end_matches(ENDING));
        match session.with_run(scripts_in).into_iter().find(|it| it.0 == file) {
            Some((file, text)) => bench.offer(&file, &text),
            None => draft.file.set(file),
        }
    };
    let save = move |_| {
        let (file, text) = draft.script();
        bench.remark.set(download(&file, &text).err());
    };
    let close = move |_| {
        bench.is_open.set(false);
        ui.focus_on(".guide [data-part=controller-script]");
    };
    view! {
        <div class="row bench-head">
            <h2 class="spoken">"Your controller"</h2>
            <input
                class="mono"
                aria-label="Name of the script"
                title="The controller is named after its file. Give another script's name to open that."
                autocapitalize="off"
                spellcheck="false"
                readonly=move || tutor.is_open()
                prop:value=move || draft.file.get()
                on:change=rename
            />
            <div class="grow" data-script-state="">{move || tag(state.get().0, state.get().1)}</div>
            <button class="small" on:click=save>"Download"</button>
            <button class="bare" aria-label="Close the script" hidden=move || !session.shows("editor") on:click=close>
                {icon(icon::CLOSE)}
            </button>
        </div>
    }
    .into_any()
}

/// If it advises a command, that can be given with a click.
fn remark(ui: Ui, text: &str) -> AnyView {
    let advised = text.split('`').skip(1).step_by(2).find(|it| it.starts_with("sim stop "));
    let button = advised.map(String::from).map(|command| {
        let give = move |_| {
            ui.bench.remark.set(ui.session.click(&command).err());
            ui.focus_on(".bench .primary");
        };
        view! { <button class="small" on:click=give>"Stop the built-in one"</button> }
    });
    view! { <div class="row nudge wait" role="alert"><p class="grow">{prose(text)}</p> {button}</div> }
        .into_any()
}

fn buttons(ui: Ui, script: Memo<Option<Script>>) -> AnyView {
    let Ui { session, bench, tutor, .. } = ui;
    let is_trying = move || bench.outcome.read().is_open();
    let is_running =
        move || !ui.is_on_detour() && script.read().as_ref().is_some_and(|it| it.is_running);
    let stop = move |_| {
        if is_running() {
            bench.remark.set(session.click(&format!("sim stop {}", bench.draft.name())).err());
        }
    };
    let own = bench.draft.own;
    let text = bench.draft.buffer.text;
    let is_own_shown =
        move || own.versions.read().iter().any(|version| version.text == *text.read());
    let bring_back = move |_| {
        ui.bring_script_back();
        ui.open_bench();
    };
    view! {
        <div class="row bench-buttons">
            <button
                class="primary"
                hidden=move || tutor.is_open() && !tutor.has_trial()
                on:click=move |_| if is_trying() { ui.stop_attack() } else { ui.attack_script() }
            >
                {move || if is_trying() { "Stop trying" } else { "Try to break it" }}
            </button>
            <button
                aria-label=move || if is_running() { "Restart the script" } else { "Start the script" }
                title="Run this text as a controller of the cluster on the screen"
                on:click=move |_| ui.start_script()
            >
                {move || if is_running() { "Restart the script" } else { "Start" }}
            </button>
            <button aria-label="Stop the script" aria-disabled=move || truth(!is_running()) on:click=stop>"Stop"</button>
            <button class="small" hidden=move || !own.has_other_than(&text.read()) on:click=bring_back>
                {move || if is_own_shown() { "The text before" } else { "Bring my text back" }}
            </button>
        </div>
    }
    .into_any()
}

fn panes(ui: Ui, script: Memo<Option<Script>>) -> AnyView {
    let open = ui.bench.pane;
    let tab = move |(pane, name): (Pane, &'static str)| {
        view! {
            <button class="small" aria-pressed=move || truth(open.get() == pane) on:click=move |_| open.set(pane)>
                {name}
            </button>
        }
    };
    let lines = Memo::new(move |_| script.read().as_ref().map(|it| it.log.clone()));
    let body = NodeRef::<Div>::new();
    // The latest line of a log and the end of a history matter most.
    Effect::new(move || {
        let shows_end = match open.get() {
            Pane::Log => lines.read().is_some(),
            Pane::Result => matches!(*ui.bench.outcome.read(), Outcome::Broken(_)),
            Pane::Functions => false,
        };
        request_animation_frame(move || {
            if let Some(body) = body.try_get_untracked().flatten() {
                body.set_scroll_top(if shows_end { body.scroll_height() } else { 0 });
            }
        });
    });
    let pane = move || match open.get() {
        Pane::Log => (move || log(lines.get())).into_any(),
        Pane::Result => report(ui),
        Pane::Functions => functions(),
    };
    view! {
        <div class="row loop-choice" role="group" aria-label="Below the script">{PANES.map(tab)}</div>
        <div class="bench-pane" tabindex="0" role="group" aria-label="Log, result or functions" node_ref=body>{pane}</div>
    }
    .into_any()
}

fn log(lines: Option<Vec<LogEntry>>) -> AnyView {
    let line = |LogEntry { at_ms, is_error, text, .. }| {
        view! { <li class:is-error=is_error><time>{clock(at_ms)}</time> <span>{text}</span></li> }
    };
    match lines {
        None => note("Once the script is started, what it does and says is listed here."),
        Some(lines) if lines.is_empty() => note("It has done and said nothing yet."),
        Some(lines) => {
            view! { <ol class="script-log">{lines.into_iter().map(line).collect_view()}</ol> }
                .into_any()
        }
    }
}

/// A new line begins where the last one did, or further in after a brace.
fn keep_indentation(event: KeyboardEvent) {
    let is_plain = !(event.ctrl_key() || event.meta_key() || event.is_composing());
    let field = event.target().and_then(|it| it.dyn_into::<HtmlTextAreaElement>().ok());
    let Some(field) = field.filter(|_| is_plain && event.key() == "Enter") else { return };
    let caret = field.selection_start().ok().flatten().unwrap_or(0) as usize;
    let before = Vec::from_iter(field.value().encode_utf16().take(caret));
    let before = String::from_utf16_lossy(&before);
    let line = before.rsplit('\n').next().unwrap_or_default();
    let indent = &line[..line.len() - line.trim_start().len()];
    let text = format!("\n{indent}{}", if line.ends_with('{') { "    " } else { "" });
    // The only way to insert that the browser's Undo knows of.
    let page = document().unchecked_into::<HtmlDocument>();
    if page.exec_command_with_show_ui_and_value("insertText", false, &text) == Ok(true) {
        event.prevent_default();
    }
}
