//! The bar under the stage: one message at a time, and what can be done to the whole cluster.

mod index;
mod suggestions;

use leptos::prelude::*;
use setpoint_viewmodel::commands;

use crate::dialogs::Dialog;
use crate::executor::JobKind;
use crate::icon::{self, icon};
use crate::script_editor;
use crate::session::Feedback;
use crate::text::{abridged, aria_bool, format_time, prose};
use crate::ui::Ui;
use index::WorkloadIndex;
pub use suggestions::is_first_visit;
use suggestions::suggestion;

const STOPPED: (&str, &str) =
    ("Time is stopped. ", "The cluster cannot react until you press Play or Step.");

#[derive(Clone, PartialEq)]
enum GuideMessage {
    Working,
    Error(String),
    Note(&'static str, String),
    TimeIsStopped,
    Hint(&'static str),
    Suggestion(&'static str),
}

#[component]
pub fn Guide(ui: Ui) -> impl IntoView {
    let Ui { session, playback, dialogs, .. } = ui;
    let is_dismissed = RwSignal::new(false);
    let reached_ms = move || session.executor.reached_ms(JobKind::Task);
    let message =
        Memo::new(move |_| match (session.messages.feedback.get(), playback.is_playing()) {
            _ if reached_ms().is_some() => Some(GuideMessage::Working),
            (Some(Feedback::Error(error)), _) => Some(GuideMessage::Error(error)),
            (Some(Feedback::Hint(text)), _) => Some(GuideMessage::Hint(text)),
            (Some(Feedback::Note(lead, what)), _) => Some(GuideMessage::Note(lead, what)),
            (Some(Feedback::Accepted), false) => Some(GuideMessage::TimeIsStopped),
            _ if is_dismissed.get() => None,
            _ => suggestion(session).map(GuideMessage::Suggestion),
        });
    Effect::new(move || match message.get() {
        Some(GuideMessage::TimeIsStopped) => {
            session.messages.announce(&[STOPPED.0, STOPPED.1].concat())
        }
        Some(GuideMessage::Working) => {
            session.messages.announce("Working ahead. The guide can stop it.")
        }
        _ => {}
    });

    let section = NodeRef::<leptos::html::Section>::new();
    let dismiss = move |_| {
        match message.get_untracked() {
            Some(GuideMessage::Suggestion(_)) => is_dismissed.set(true),
            Some(GuideMessage::Working) => session.executor.cancel(JobKind::Task),
            _ => {}
        }
        session.messages.feedback.set(None);
        // The button is about to be removed, and the focus would be lost with it.
        _ = section.get_untracked().map(|section| section.focus());
    };
    let progress = move || format!("At {}", format_time(reached_ms().unwrap_or(0)));
    let draw = move |message: GuideMessage| {
        let dismiss_button = match message {
            GuideMessage::Working => view! { <button class="small" on:click=dismiss>"Stop"</button> }.into_any(),
            _ => view! { <button class="bare" aria-label="Dismiss" on:click=dismiss>{icon(icon::CLOSE)}</button> }.into_any(),
        };
        let (class, lead, text) = match &message {
            GuideMessage::Working => ("wait", "Working ahead. ", progress.into_any()),
            GuideMessage::Error(error) => ("bad", "That did not work. ", error.clone().into_any()),
            GuideMessage::Note(lead, detail) => ("wait", *lead, prose(detail)),
            GuideMessage::TimeIsStopped => ("wait", STOPPED.0, prose(STOPPED.1)),
            GuideMessage::Hint(text) => ("tip", "What to watch: ", prose(text)),
            GuideMessage::Suggestion(text) => ("tip", "Try this: ", prose(text)),
        };
        view! {
            <div class=format!("row message {class}") data-message=class>
                <p class="grow"><b>{lead}</b> {text}</p>
                {move || ui.runs.replaced.read().is_some().then(|| view! {
                    <button class="small" hidden=move || !ui.course.route.read().shows_sandbox() on:click=move |_| ui.reopen_replaced_run()>"Back to my run"</button>
                })}
                {dismiss_button}
            </div>
        }
    };

    let add_pod = move |_| {
        let before = session.snapshot.view.get_untracked();
        session.click_or_report(&commands::add_bare_pod(&before));
        let view = session.snapshot.view.read_untracked();
        let added = view.pods.iter().find(|pod| before.pod(&pod.id).is_none());
        session.selection.scroll_target.set(added.map(|pod| pod.id.clone()));
    };
    let empty = Memo::new(move |_| {
        if session.visibility.is_restricted() {
            None
        } else {
            commands::empty_cluster(&session.snapshot.view.read())
        }
    });
    let is_bare = move || {
        let has_tools = session.visibility.offers("add-pod") || session.visibility.shows("editor");
        !has_tools && message.read().is_none() && session.snapshot.view.read().workloads.len() < 2
    };
    view! {
        <section class="guide" class:is-bare=is_bare role="group" aria-label="Guide" tabindex="-1" node_ref=section>
            {move || message.get().map(draw)}
            <WorkloadIndex session />
            <div class="row tools">
                <button class="small" data-control="add-pod" title="A pod that no controller owns" on:click=add_pod>
                    {abridged("Add", " a bare", " pod")}
                </button>
                <button class="small" data-part="editor" on:click=move |_| dialogs.open(Dialog::Manifest)>"Apply YAML"</button>
                <button class="small" data-part=script_editor::PANEL hidden=move || ui.script_editor.is_open.get() on:click=move |_| ui.open_script_editor()>
                    {abridged("Write", " a", " controller")}
                </button>
                <button
                    class="small"
                    hidden=move || session.visibility.is_restricted()
                    aria-disabled=move || aria_bool(empty.read().is_none())
                    on:click=move |_| _ = empty.get_untracked().map(|script| session.click_or_report(&script))
                >
                    {abridged("Empty", " the cluster", "")}
                </button>
            </div>
        </section>
    }
    .into_any()
}
