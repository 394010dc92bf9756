//! All that a pod's card says and does, for when its shape has no room for it.

use leptos::prelude::*;

use crate::app::Ui;
use crate::stage::{PodActions, follow};
use crate::text::{label_chips, prose, tag};

#[component]
pub fn PodDetails(ui: Ui, id: String) -> impl IntoView {
    let find = Memo::new(move |_| ui.session.view.read().pod(&id).cloned());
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

    view! {
        <div class="sheet">
            <h2 id="dialog-title">{format!("Pod {}", pod.read_untracked().name)}</h2>
            <dl class="facts">{facts}</dl>
            <div class="row buttons">
                <div class="grow" hidden=move || find.read().is_none()>
                    <PodActions ui pod />
                </div>
                <button data-first="" on:click=move |_| ui.dialogs.close()>"Close"</button>
            </div>
        </div>
    }
    .into_any()
}
