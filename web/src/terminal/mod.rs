//! The terminal: every command, typed or clicked, with its output.

mod completion;
mod entry;
mod history;
mod prompt;

use leptos::ev::MouseEvent;
use leptos::html::{Div, Textarea};
use leptos::prelude::*;
use setpoint_run::RunInternals;

use crate::icon::{self, icon};
use crate::text::{aria_bool, format_time};
use crate::ui::Ui;
use prompt::Prompt;

/// The setting that holds the terminal's height.
const TERMINAL: &str = "terminal";

#[component]
pub fn Terminal(ui: Ui) -> impl IntoView {
    let session = ui.session;
    let screen = NodeRef::<Div>::new();
    let field = NodeRef::<Textarea>::new();
    let draft = ui.prompt;
    let listed = RwSignal::new(String::new());
    let is_tall = RwSignal::new(ui.storage.setting(TERMINAL).as_deref() == Some("tall"));
    let resize = move |_| {
        is_tall.update(|is_tall| *is_tall = !*is_tall);
        ui.storage.set_setting(TERMINAL, if is_tall.get_untracked() { "tall" } else { "short" });
    };

    let is_waiting =
        Memo::new(move |_| session.snapshot.is_busy.get() || session.snapshot.is_working.get());
    let is_mystery = Memo::new(move |_| ui.tutor.is_mystery());
    let ids =
        move || session.snapshot.transcript.read().iter().map(|entry| entry.id).collect::<Vec<_>>();
    let row = move |id: u64| {
        let entry = Memo::new(move |_| {
            session.snapshot.transcript.read().iter().find(|entry| entry.id == id).cloned()
        });
        (move || {
            entry
                .read()
                .as_deref()
                .map(|shown| entry::entry(shown, ui.tutor.is_open(), is_mystery.get()))
        })
        .into_any()
    };

    Effect::new(move || {
        session.snapshot.transcript.track();
        is_waiting.track();
        draft.track();
        is_tall.track();
        listed.track();
        // By the next frame the new lines are in the page.
        request_animation_frame(move || {
            if let Some(screen) = screen.try_get_untracked().flatten() {
                screen.set_scroll_top(screen.scroll_height());
            }
        });
    });
    let focus_prompt = move |event: MouseEvent| {
        let selection = window().get_selection().ok().flatten();
        let is_selecting = selection.is_some_and(|selection| selection.type_() == "Range");
        let is_on_fold = event_target::<web_sys::Element>(&event).local_name() == "summary";
        if !is_selecting && !is_on_fold {
            _ = field.get_untracked().map(|field| field.focus());
        }
    };

    view! {
        <section class="terminal" role=ui.landmark("region") data-part="terminal" class:is-tall=move || is_tall.get() aria-label="Commands and their output">
            <div class="screen" node_ref=screen on:click=focus_prompt>
                <For each=ids key=|id| *id children=row />
                {move || is_waiting.get().then(|| view! { <Waiting ui /> })}
                <Prompt ui field draft listed />
            </div>
            <button
                class="resize"
                aria-label="Show more output"
                title="Show more output"
                aria-pressed=move || aria_bool(is_tall.get())
                on:click=resize
            >
                {move || icon(if is_tall.get() { icon::DOWN } else { icon::UP })}
            </button>
        </section>
    }
    .into_any()
}

/// Shown while a command takes time. A click on its buttons bubbles, and focuses the prompt.
#[component]
fn Waiting(ui: Ui) -> impl IntoView {
    let Ui { session, playback, .. } = ui;
    let progress = move || {
        if session.snapshot.is_working.get() {
            let percent = session.engine.watch_run(|run| run.percent_diagnosed());
            return percent
                .map_or("Working…".into(), |percent| format!("Looking ahead: {percent}%"));
        }
        let transcript = session.snapshot.transcript.read();
        let running = transcript.iter().find(|entry| entry.status.is_none());
        let waited_ms =
            running.map_or(0, |entry| session.snapshot.now_ms.get().saturating_sub(entry.at_ms));
        let stopped = if playback.is_playing() { "" } else { ", and time is stopped" };
        format!("Running for {}{stopped}", format_time(waited_ms))
    };
    view! {
        <div class="row waiting">
            <button on:click=move |_| playback.fast_forward()>"Fast-forward"</button>
            <button title="Ctrl-C" on:click=move |_| session.interrupt()>"Interrupt"</button>
            <span>{progress}</span>
        </div>
    }
    .into_any()
}
