//! Edits a set of labels, and shows the command that the edit stands for.

use leptos::ev::KeyboardEvent;
use leptos::html::Button;
use leptos::prelude::*;
use setpoint_viewmodel::commands;
use setpoint_viewmodel::view::{Label, PodView, ServiceView};

use super::FormFooter;
use crate::icon::{self, icon};
use crate::text::prose;
use crate::ui::Ui;

/// Gives the command for the edited labels, or says why there is none.
type CommandFor = Box<dyn Fn(&[Label]) -> Result<String, String> + Send + Sync>;

pub fn pod_form(ui: Ui, pod: PodView) -> AnyView {
    let title = format!("Relabel {}", pod.name);
    let explanation = "Controllers and Services find their pods by labels alone. Change a value, to `debug` say, and see who lets go.";
    let labels = pod.labels.clone();
    form(ui, title, explanation, labels, Box::new(move |labels| commands::relabel(&pod, labels)))
}

pub fn selector_form(ui: Ui, service: ServiceView) -> AnyView {
    let title = format!("Selector of Service {}", service.name);
    let explanation = "A Service sends requests to the ready pods that have all of these labels, whoever owns them.";
    let labels = service.selector.clone();
    let command = move |labels: &[Label]| commands::set_selector(&service, labels);
    form(ui, title, explanation, labels, Box::new(command))
}

fn form(
    ui: Ui,
    title: String,
    explanation: &'static str,
    mut labels: Vec<Label>,
    command: CommandFor,
) -> AnyView {
    if labels.is_empty() {
        labels.push(Label::default());
    }
    // A removed row becomes `None`, so that the others keep their indexes and their focus.
    let rows = RwSignal::new(labels.into_iter().map(Some).collect::<Vec<_>>());
    let command =
        Memo::new(move |_| command(&rows.get().into_iter().flatten().collect::<Vec<_>>()));
    let problem = RwSignal::new(None);
    let add_button = NodeRef::<Button>::new();

    let apply = Callback::new(move |()| {
        match command.get_untracked().and_then(|command| ui.session.click(&command)) {
            Ok(()) => ui.dialogs.close(),
            Err(error) => problem.set(Some(error)),
        }
    });
    let on_key = move |event: KeyboardEvent| {
        if event.key() == "Enter" && !event.is_composing() {
            // Otherwise the key would also press the button that gets the focus back.
            event.prevent_default();
            apply.run(());
        }
    };

    let row = move |index: u64| {
        let index = index as usize;
        let label = move || rows.read().get(index).cloned().flatten().unwrap_or_default();
        let set = move |label| rows.update(|rows| rows[index] = label);
        let initial = untrack(label);
        let is_new = initial.key.is_empty();
        view! {
            <div class="row">
                <input
                    aria-label="Key"
                    placeholder="key"
                    autocapitalize="off"
                    spellcheck="false"
                    data-first=is_new
                    value=initial.key
                    on:input=move |event| set(Some(Label { key: event_target_value(&event), ..label() }))
                    on:keydown=on_key
                />
                "="
                <input
                    aria-label=move || format!("Value of {}", label().key)
                    placeholder="value"
                    autocapitalize="off"
                    spellcheck="false"
                    data-first=index == 0
                    value=initial.value
                    on:input=move |event| set(Some(Label { value: event_target_value(&event), ..label() }))
                    on:keydown=on_key
                />
                <button
                    class="bare"
                    aria-label=move || format!("Remove {}", label().key)
                    on:click=move |_| {
                        _ = add_button.get_untracked().map(|button| button.focus());
                        set(None);
                    }
                >
                    {icon(icon::CLOSE)}
                </button>
            </div>
        }
        .into_any()
    };
    let present_rows = move || {
        let rows = rows.read();
        (0..)
            .zip(rows.iter())
            .filter_map(|(index, row)| row.as_ref().and(Some(index)))
            .collect::<Vec<u64>>()
    };

    view! {
        <div class="sheet">
            <h2 id="dialog-title">{title}</h2>
            <p class="explanation">{prose(explanation)}</p>
            <div class="pairs">
                <For each=present_rows key=|index| *index children=row />
                <button class="small" node_ref=add_button on:click=move |_| rows.write().push(Some(Label::default()))>
                    {icon(icon::PLUS)}
                    "Add a label"
                </button>
            </div>
            <pre class="preview">
                {move || command.get().map_or_else(|error| format!("# {error}"), |command| format!("$ {command}"))}
            </pre>
            <FormFooter dialogs=ui.dialogs problem apply />
        </div>
    }
    .into_any()
}
