//! Suggests what a newcomer might try, one thing at a time.

use leptos::prelude::*;
use setpoint::Origin;

use crate::session::Session;
use crate::text::prose;

/// The suggestions in order, each with the prefix of the command that shows that it was tried.
const BY_CLICK: [(&str, &str); 4] = [
    ("kubectl delete pod ", "Kill a pod, and watch what the ReplicaSet does about it."),
    ("sim ready ", "Make a pod unready. Is it replaced? Does it still get requests?"),
    ("kubectl label ", "Drag a pod out of the fence, or relabel it `app=debug`."),
    ("kubectl scale ", "Pause, change the number of replicas, then Step through the reaction."),
];
const LAST: &str = "Type `kubectl get pods -o wide` in the terminal, or `help` for more.";

#[component]
pub fn Suggestion(session: Session) -> impl IntoView {
    let text = Memo::new(move |_| suggestion(session));
    let draw = |text| {
        view! { <p class="message tip suggestion" data-message="tip"><b>"Try this: "</b> {prose(text)}</p> }
    };
    move || text.get().map(draw)
}

/// Returns the first suggestion not yet followed. There is none once the learner has typed a
/// command or changed the opening scene's workloads.
fn suggestion(session: Session) -> Option<&'static str> {
    if session.visibility.is_restricted() {
        return None;
    }
    let transcript = session.snapshot.transcript.read();
    let is_opening =
        matches!(&session.snapshot.view.read().workloads[..], [only] if only.kind == "ReplicaSet");
    if !is_opening || transcript.iter().any(|entry| entry.origin == Origin::Typed) {
        return None;
    }
    let was_tried = |start| transcript.iter().any(|entry| entry.command.starts_with(start));
    Some(BY_CLICK.iter().find(|(start, _)| !was_tried(start)).map_or(LAST, |(_, text)| text))
}

/// Whether nothing has been tried yet, so that the stage can point at a Kill button.
pub fn is_first_visit(session: Session) -> bool {
    suggestion(session).is_some()
        && session.snapshot.transcript.read().iter().all(|entry| entry.origin == Origin::Scene)
}
