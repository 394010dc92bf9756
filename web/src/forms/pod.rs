//! A pod's details and actions in a dialog, for pods that are drawn too small to show them.

use leptos::prelude::*;
use setpoint_insight::facts::objects::InspectTarget;

use super::inspector::inspector;
use crate::signals::follow;
use crate::stage::PodActions;
use crate::text::{label_chips, prose, tag};
use crate::ui::Ui;

pub fn form(ui: Ui, id: String) -> AnyView {
    let find = Memo::new(move |_| ui.session.snapshot.view.read().pod(&id).cloned());
    let pod = follow(move || find.get());
    let fact = |name, value: AnyView| view! { <dt>{name}</dt> <dd>{value}</dd> };
    let facts = move || {
        let Some(pod) = find.get() else { return fact("Status", prose("It is gone.")).into_any() };
        let or = |text: Option<String>, otherwise| prose(text.as_deref().unwrap_or(otherwise));
        [
            fact("Status", tag(pod.tone, &pod.state)),
            fact("Namespace", prose(&pod.namespace)),
            fact(
                "Labels",
                view! { <div class="chips">{label_chips(&pod.labels)}</div> }.into_any(),
            ),
            fact("Owner", or(pod.owner, "None, so nothing would replace it")),
            fact("Node", or(pod.node, "None yet")),
            fact("Address", or(pod.ip, "None")),
            fact("Note", or(pod.trouble.or(pod.note), "Nothing unusual")),
        ]
        .into_any()
    };

    let subject = pod.with_untracked(|pod| InspectTarget::new("Pod", &pod.namespace, &pod.name));
    let summary = view! { <dl class="facts">{facts}</dl> };
    let actions = view! { <div class="grow" hidden=move || find.read().is_none()><PodActions ui pod /></div> };
    inspector(ui, subject, Some(summary.into_any()), Some(actions.into_any()))
}
