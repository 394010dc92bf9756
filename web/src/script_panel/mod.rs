//! The script editor's panel: the script, its buttons, and below them the result, the log or the
//! function reference.

mod functions;
mod report;

use leptos::ev::Event;
use leptos::html::Div;
use leptos::prelude::*;
use setpoint_insight::facts::scripts::{ScriptLogEntry, ScriptView};
use setpoint_insight::tone::Tone;
use setpoint_run::RunInternals;
use setpoint_run::interpreter::hint_for;

use crate::editor::{Editor, Language};
use crate::features::lazy;
use crate::files::download;
use crate::icon::{self, icon};
use crate::script_editor::{CheckState, EXTENSION, PANEL, ScriptMessage, ScriptPane, scripts_in};
use crate::text::{aria_bool, format_time, prose, tag};
use crate::ui::Ui;
use functions::functions;
pub use report::CounterexampleBar;
use report::{note, report};

const PANES: [(ScriptPane, &str); 3] = [
    (ScriptPane::Log, "Log"),
    (ScriptPane::Result, "Result"),
    (ScriptPane::Functions, "Functions"),
];

#[component]
pub fn ScriptPanel(ui: Ui) -> impl IntoView {
    let is_shown =
        Memo::new(move |_| ui.script_editor.is_open.get() && ui.session.visibility.shows(PANEL));
    let frame = |status| view! { <section class="script-editor">{status}</section> }.into_any();
    let lazy_panel =
        move || lazy!(scripts, panel as fn(Ui) -> AnyView).view(move |panel| panel(ui), frame);
    move || is_shown.get().then(lazy_panel)
}

fn panel(ui: Ui) -> AnyView {
    let Ui { session, script_editor, tutor, .. } = ui;
    let draft = script_editor.draft;
    let script = Memo::new(move |_| {
        let name = draft.name();
        session
            .engine
            .watch_run(|run| ScriptView::all(run.cluster()))
            .into_iter()
            .find(|script| script.name == name)
    });
    let failure = Memo::new(move |_| {
        let script = script.read();
        let script = script.as_ref().filter(|script| script.source == *draft.buffer.text.read())?;
        script.log.last()?.line_error.clone()
    });
    Effect::new(move |was_marked: Option<bool>| {
        let failure = failure.get();
        if failure.is_some() || was_marked == Some(true) {
            draft.mark_error(failure.clone().map(hint_for));
        }
        failure.is_some()
    });

    // An edit makes the hints and the check's result stale. A counterexample is still worth
    // reading, so it stays.
    let edited = move |_| {
        ui.script_editor.save_script();
        draft.buffer.hints.set(Vec::new());
        if !matches!(
            *script_editor.check_state.read_untracked(),
            CheckState::None | CheckState::Broken(_)
        ) {
            script_editor.clear();
        }
    };
    let apply = move |()| match untrack(|| tutor.has_trial()) {
        true => ui.script_editor.start_check(),
        false => ui.script_editor.start_script(),
    };
    view! {
        <section class="script-editor" role=ui.landmark("region") data-part=PANEL aria-label="Your controller">
            {head(ui, script)}
            <Editor editors=ui.editors buffer=draft.buffer language=Language::SCRIPT apply=Callback::new(apply) on_edit=Callback::new(edited) />
            {move || script_editor.message.get().map(|message| message_row(ui, message))}
            {buttons(ui, script)}
            {panes(ui, script)}
        </section>
    }
    .into_any()
}

fn head(ui: Ui, script: Memo<Option<ScriptView>>) -> AnyView {
    let Ui { session, script_editor, tutor, .. } = ui;
    let draft = script_editor.draft;
    let state = Memo::new(move |_| match script.read().as_ref() {
        None => (Tone::Idle, "Not started"),
        Some(script) if !script.is_running => (Tone::Idle, "Stopped"),
        Some(script) if script.source != *draft.buffer.text.read() => {
            (Tone::Wait, "Another version runs")
        }
        Some(_) => (Tone::Good, "Running"),
    });
    let rename = move |event: Event| {
        let file =
            format!("{}{EXTENSION}", event_target_value(&event).trim().trim_end_matches(EXTENSION));
        match session.engine.with_run(scripts_in).into_iter().find(|(name, _)| *name == file) {
            Some((file, text)) => script_editor.load_script(&file, &text),
            None => draft.file.set(file),
        }
    };
    let save = move |_| {
        let (file, text) = draft.script();
        script_editor.report(download(&file, &text));
    };
    let close = move |_| {
        script_editor.is_open.set(false);
        ui.focus_on("[popovertarget=new-menu], .guide [data-part=controller-script]");
    };
    view! {
        <div class="row script-editor-head">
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
            <button class="bare" aria-label="Close the script" hidden=move || !session.visibility.shows("editor") on:click=close>
                {icon(icon::CLOSE)}
            </button>
        </div>
    }
    .into_any()
}

fn message_row(ui: Ui, message: ScriptMessage) -> AnyView {
    let ScriptMessage { text, competitor } = message;
    let button = competitor.map(|name| {
        let run_command = move |_| {
            ui.script_editor.report(ui.session.click(&format!("sim stop {name}")));
            ui.focus_on(".script-editor .primary");
        };
        view! { <button class="small" on:click=run_command>"Stop the built-in one"</button> }
    });
    view! { <div class="row nudge wait" role="alert"><p class="grow">{prose(&text)}</p> {button}</div> }
        .into_any()
}

fn buttons(ui: Ui, script: Memo<Option<ScriptView>>) -> AnyView {
    let Ui { session, script_editor, tutor, .. } = ui;
    let is_trying = move || script_editor.check_state.read().is_in_progress();
    let is_running = move || {
        !ui.script_editor.is_showing_counterexample()
            && script.read().as_ref().is_some_and(|script| script.is_running)
    };
    let stop = move |_| {
        if is_running() {
            script_editor
                .report(session.click(&format!("sim stop {}", script_editor.draft.name())));
        }
    };
    let saved = script_editor.draft.saved;
    let text = script_editor.draft.buffer.text;
    let is_saved_version =
        move || saved.versions.read().iter().any(|version| version.text == *text.read());
    let bring_back = move |_| {
        ui.script_editor.load_earlier_script();
        ui.open_script_editor();
    };
    view! {
        <div class="row script-editor-buttons">
            <button
                class="primary"
                hidden=move || tutor.is_open() && !tutor.has_trial()
                on:click=move |_| if is_trying() { ui.script_editor.stop_check() } else { ui.script_editor.start_check() }
            >
                {move || if is_trying() { "Stop trying" } else { "Try to break it" }}
            </button>
            <button
                aria-label=move || if is_running() { "Restart the script" } else { "Start the script" }
                title="Run this text as a controller of the cluster on the screen"
                on:click=move |_| ui.script_editor.start_script()
            >
                {move || if is_running() { "Restart the script" } else { "Start" }}
            </button>
            <button aria-label="Stop the script" aria-disabled=move || aria_bool(!is_running()) on:click=stop>"Stop"</button>
            <button class="small" hidden=move || !saved.has_other_than(&text.read()) on:click=bring_back>
                {move || if is_saved_version() { "The text before" } else { "Bring my text back" }}
            </button>
        </div>
    }
    .into_any()
}

fn panes(ui: Ui, script: Memo<Option<ScriptView>>) -> AnyView {
    let open = ui.script_editor.pane;
    let tab = move |(pane, name): (ScriptPane, &'static str)| {
        view! {
            <button class="small" aria-pressed=move || aria_bool(open.get() == pane) on:click=move |_| open.set(pane)>
                {name}
            </button>
        }
    };
    let lines = Memo::new(move |_| script.read().as_ref().map(|script| script.log.clone()));
    let body = NodeRef::<Div>::new();
    // The latest line of a log and the end of a history matter most.
    Effect::new(move || {
        let shows_end = match open.get() {
            ScriptPane::Log => lines.read().is_some(),
            ScriptPane::Result => {
                matches!(*ui.script_editor.check_state.read(), CheckState::Broken(_))
            }
            ScriptPane::Functions => false,
        };
        request_animation_frame(move || {
            if let Some(body) = body.try_get_untracked().flatten() {
                body.set_scroll_top(if shows_end { body.scroll_height() } else { 0 });
            }
        });
    });
    let pane = move || match open.get() {
        ScriptPane::Log => (move || log(lines.get())).into_any(),
        ScriptPane::Result => report(ui),
        ScriptPane::Functions => functions(),
    };
    view! {
        <div class="row loop-choice" role="group" aria-label="Below the script">{PANES.map(tab)}</div>
        <div class="script-editor-pane" tabindex="0" role="group" aria-label="Log, result or functions" node_ref=body>{pane}</div>
    }
    .into_any()
}

fn log(lines: Option<Vec<ScriptLogEntry>>) -> AnyView {
    let line = |ScriptLogEntry { at_ms, is_error, text, .. }| {
        view! { <li class:is-error=is_error><time>{format_time(at_ms)}</time> <span>{text}</span></li> }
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
