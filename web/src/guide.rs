//! The bar under the stage: one message at a time, and what can be done to the whole cluster.

use leptos::prelude::*;
use setpoint::Origin;
use setpoint::view::commands;

use crate::app::Ui;
use crate::dialogs::Dialog;
use crate::icon::{self, icon};
use crate::session::{Feedback, Session};
use crate::text::{prose, truth};

/// What to try, in order, each with the start of the command that shows that it was tried.
const SUGGESTIONS: [(&str, &str); 5] = [
    ("kubectl delete pod", "Kill a pod, and watch what the ReplicaSet does about it."),
    ("sim ready", "Make a pod unready. Is it replaced? Does it still get requests?"),
    ("kubectl label", "Drag a pod out of the fence, or relabel it `app=debug`."),
    ("kubectl scale", "Pause, change the number of replicas, then Step through the reaction."),
    ("kubectl get", "Type `kubectl get pods -o wide` in the terminal."),
];

#[derive(Clone, PartialEq)]
enum Message {
    Refused(String),
    Stepped(String),
    TimeIsStopped,
    Suggestion(usize),
}

/// The first suggestion that the learner has not followed.
fn next_suggestion(session: Session, earliest: usize) -> Option<usize> {
    let transcript = session.transcript.read();
    let was_tried = |start| {
        transcript
            .iter()
            .any(|entry| entry.origin != Origin::Scene && entry.command.starts_with(start))
    };
    (earliest..SUGGESTIONS.len()).find(|at| !was_tried(SUGGESTIONS[*at].0))
}

/// Whether the very first suggestion stands, so that the stage can point at its button.
pub fn is_first_visit(session: Session) -> bool {
    session.transcript.read().iter().all(|entry| entry.origin == Origin::Scene)
}

#[component]
pub fn Guide(ui: Ui) -> impl IntoView {
    let Ui { session, player, dialogs } = ui;
    let is_dismissed = RwSignal::new(false);
    // It only moves forwards, though the transcript forgets.
    let suggestion = Memo::new(move |last: Option<&Option<usize>>| {
        next_suggestion(session, last.copied().unwrap_or(Some(0))?)
    });
    let message = Memo::new(move |_| match (session.feedback.get(), player.is_playing()) {
        (Some(Feedback::Refused(error)), _) => Some(Message::Refused(error)),
        (Some(Feedback::Stepped(what)), _) => Some(Message::Stepped(what)),
        (Some(Feedback::Accepted), false) => Some(Message::TimeIsStopped),
        _ if is_dismissed.get() || session.view.read().workloads.len() != 1 => None,
        _ => suggestion.get().map(Message::Suggestion),
    });

    let section = NodeRef::<leptos::html::Section>::new();
    let dismiss = move |_| {
        if matches!(message.get_untracked(), Some(Message::Suggestion(_))) {
            is_dismissed.set(true);
        }
        session.feedback.set(None);
        // The button is about to go, and would take the focus with it.
        _ = section.get_untracked().map(|section| section.focus());
    };
    let draw = move |message: Message| {
        let (class, lead, text) = match &message {
            Message::Refused(error) => ("bad", "That did not work. ", error.clone().into_any()),
            Message::Stepped(what) => ("wait", "One step: ", prose(what)),
            Message::TimeIsStopped => (
                "wait",
                "Time is stopped. ",
                prose("The cluster cannot react until you press Play or Step."),
            ),
            Message::Suggestion(at) => ("tip", "Try this: ", prose(SUGGESTIONS[*at].1)),
        };
        view! {
            <div class=format!("row message {class}") data-message=class>
                <p class="grow"><b>{lead}</b> {text}</p>
                <button class="bare" aria-label="Dismiss" on:click=dismiss>{icon(icon::CLOSE)}</button>
            </div>
        }
    };

    let add_pod = move |_| {
        let command = session.view.with_untracked(commands::add_bare_pod);
        session.act(&command);
    };
    let empty = Memo::new(move |_| commands::empty_cluster(&session.view.read()));
    view! {
        <section class="guide" aria-label="Guide" tabindex="-1" node_ref=section>
            {move || message.get().map(draw)}
            <div class="row tools">
                <button class="small" title="A pod that no controller owns" on:click=add_pod>
                    "Add a bare pod"
                </button>
                <button class="small" on:click=move |_| dialogs.open(Dialog::Manifest)>"Apply YAML"</button>
                <button
                    class="small"
                    aria-disabled=move || truth(empty.read().is_none())
                    on:click=move |_| _ = empty.get_untracked().map(|script| session.act(&script))
                >
                    "Empty the cluster"
                </button>
            </div>
        </section>
    }
    .into_any()
}
