//! The bar under the stage: one message at a time, and what can be done to the whole cluster.

mod index;
mod suggestions;

use leptos::prelude::*;
use setpoint::view::commands;

use crate::app::Ui;
use crate::bench;
use crate::dialogs::Dialog;
use crate::icon::{self, icon};
use crate::session::Feedback;
use crate::text::{abridged, clock, prose, truth};
use index::WorkloadIndex;
pub use suggestions::is_first_visit;
use suggestions::suggestion;

const STOPPED: (&str, &str) =
    ("Time is stopped. ", "The cluster cannot react until you press Play or Step.");

#[derive(Clone, PartialEq)]
enum Message {
    Working,
    Refused(String),
    Note(&'static str, String),
    TimeIsStopped,
    Hint(&'static str),
    Suggestion(&'static str),
}

#[component]
pub fn Guide(ui: Ui) -> impl IntoView {
    let Ui { session, player, dialogs, .. } = ui;
    let is_dismissed = RwSignal::new(false);
    let message = Memo::new(move |_| match (session.feedback.get(), player.is_playing()) {
        _ if session.chores.reached_ms.read().is_some() => Some(Message::Working),
        (Some(Feedback::Refused(error)), _) => Some(Message::Refused(error)),
        (Some(Feedback::Hint(text)), _) => Some(Message::Hint(text)),
        (Some(Feedback::Note(lead, what)), _) => Some(Message::Note(lead, what)),
        (Some(Feedback::Accepted), false) => Some(Message::TimeIsStopped),
        _ if is_dismissed.get() => None,
        _ => suggestion(session).map(Message::Suggestion),
    });
    Effect::new(move || match message.get() {
        Some(Message::TimeIsStopped) => session.announce(&[STOPPED.0, STOPPED.1].concat()),
        Some(Message::Working) => session.announce("Working ahead. The guide can stop it."),
        _ => {}
    });

    let section = NodeRef::<leptos::html::Section>::new();
    let dismiss = move |_| {
        match message.get_untracked() {
            Some(Message::Suggestion(_)) => is_dismissed.set(true),
            Some(Message::Working) => session.chores.stop(),
            _ => {}
        }
        session.feedback.set(None);
        // The button is about to go, and would take the focus with it.
        _ = section.get_untracked().map(|section| section.focus());
    };
    let progress = move || format!("At {}", clock(session.chores.reached_ms.get().unwrap_or(0)));
    let draw = move |message: Message| {
        let way_out = match message {
            Message::Working => view! { <button class="small" on:click=dismiss>"Stop"</button> }.into_any(),
            _ => view! { <button class="bare" aria-label="Dismiss" on:click=dismiss>{icon(icon::CLOSE)}</button> }.into_any(),
        };
        let (class, lead, text) = match &message {
            Message::Working => ("wait", "Working ahead. ", progress.into_any()),
            Message::Refused(error) => ("bad", "That did not work. ", error.clone().into_any()),
            Message::Note(lead, what) => ("wait", *lead, prose(what)),
            Message::TimeIsStopped => ("wait", STOPPED.0, prose(STOPPED.1)),
            Message::Hint(text) => ("tip", "What to watch: ", prose(text)),
            Message::Suggestion(text) => ("tip", "Try this: ", prose(text)),
        };
        view! {
            <div class=format!("row message {class}") data-message=class>
                <p class="grow"><b>{lead}</b> {text}</p>
                {move || ui.runs.replaced.read().is_some().then(|| view! {
                    <button class="small" hidden=move || !ui.course.place.read().shows_sandbox() on:click=move |_| ui.take_back_run()>"Back to my run"</button>
                })}
                {way_out}
            </div>
        }
    };

    let add_pod = move |_| {
        let before = session.view.get_untracked();
        session.act(&commands::add_bare_pod(&before));
        let view = session.view.read_untracked();
        let added = view.pods.iter().find(|pod| before.pod(&pod.id).is_none());
        session.revealed.set(added.map(|pod| pod.id.clone()));
    };
    let empty = Memo::new(move |_| {
        if session.is_restricted() { None } else { commands::empty_cluster(&session.view.read()) }
    });
    let is_bare = move || {
        let has_tools = session.offers("add-pod") || session.shows("editor");
        !has_tools && message.read().is_none() && session.view.read().workloads.len() < 2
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
                <button class="small" data-part=bench::PANEL hidden=move || ui.bench.is_open.get() on:click=move |_| ui.open_bench()>
                    {abridged("Write", " a", " controller")}
                </button>
                <button
                    class="small"
                    hidden=move || session.is_restricted()
                    aria-disabled=move || truth(empty.read().is_none())
                    on:click=move |_| _ = empty.get_untracked().map(|script| session.act(&script))
                >
                    {abridged("Empty", " the cluster", "")}
                </button>
            </div>
        </section>
    }
    .into_any()
}
