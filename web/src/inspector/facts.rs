//! A pod's state in a few lines.

use leptos::prelude::*;
use setpoint_insight::facts::objects::InspectTarget;

use crate::session::Session;
use crate::text::{label_chips, prose, tag};

pub fn of_pod(session: Session, subject: InspectTarget) -> AnyView {
    let pod = Memo::new(move |_| session.snapshot.view.read().pod_named(&subject).cloned());
    let fact = |name, value: AnyView| view! { <dt>{name}</dt> <dd>{value}</dd> }.into_any();
    let facts = move || {
        let Some(pod) = pod.get() else {
            return vec![fact("Status", prose("It is gone, or not on the stage."))];
        };
        let or = |text: Option<String>, otherwise| prose(text.as_deref().unwrap_or(otherwise));
        let labels = view! { <div class="chips">{label_chips(&pod.labels)}</div> };
        let mut facts = vec![
            fact("Status", tag(pod.tone, &pod.state)),
            fact("Labels", labels.into_any()),
            fact("Address", or(pod.ip, "None")),
        ];
        // The whole inspector has the namespace in its heading, and links to the other two.
        if !session.has_inspector() {
            facts.push(fact("Namespace", prose(&pod.namespace)));
            facts.push(fact("Owner", or(pod.owner, "None, so nothing would replace it")));
            facts.push(fact("Node", or(pod.node, "None yet")));
        }
        facts.extend(pod.trouble.or(pod.note).map(|note| fact("Note", prose(&note))));
        facts
    };
    view! { <dl class="facts">{facts}</dl> }.into_any()
}
