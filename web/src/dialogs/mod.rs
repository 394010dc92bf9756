//! The forms, one at a time, in a modal dialog that gives the focus back when it closes.

mod edit;
mod export;
mod files;
mod inspector;
mod labels;
mod manifest;
mod pod;

use leptos::html;
use leptos::prelude::*;
use setpoint::Draft;
use setpoint::view::{Pod, Service, Subject, commands};
use wasm_bindgen::JsCast;

use crate::app::Ui;
use crate::session::Session;
use crate::share::{EmbedForm, ShareForm};
use crate::storage::{KeptText, Storage, Version, WorkForm, keys};
use edit::EditForm;
use export::Export;
use files::Files;
pub use inspector::inspect_button;
use labels::LabelForm;
use manifest::ManifestForm;
use pod::PodDetails;

#[derive(Clone)]
pub enum Dialog {
    /// The pod with this id.
    Pod(String),
    Relabel(Box<Pod>),
    Selector(Box<Service>),
    Manifest,
    Share,
    Work,
    Embed,
    Edit(Draft),
    Export,
    Inspect(Subject),
}

#[derive(Clone, Copy)]
pub struct Dialogs {
    element: NodeRef<html::Dialog>,
    shown: RwSignal<Option<Dialog>>,
    session: Session,
    pub files: Files,
    /// The text that `kubectl edit` opened, and what the learner has made of it so far.
    pub edit: RwSignal<Option<(String, String)>>,
    /// Escape cancels an edit, and whoever knows vi presses it without thinking.
    cancelled_edits: KeptText,
}

impl Dialogs {
    pub fn new(session: Session, storage: Storage) -> Dialogs {
        Dialogs {
            element: NodeRef::new(),
            shown: RwSignal::default(),
            session,
            files: Files::new(storage),
            edit: RwSignal::default(),
            cancelled_edits: KeptText::new(storage, keys::CANCELLED_EDIT),
        }
    }

    /// The file that is on the screen or has unwritten edits, and its text.
    pub fn file_in_editor(self) -> Option<(String, String)> {
        // A browser may report the field as changed, and so have it written, as the page is left.
        let is_shown = matches!(*self.shown.read_untracked(), Some(Dialog::Manifest));
        let shown = self.files.open.get_untracked().filter(|_| is_shown);
        self.files.unsaved().or(shown.zip(Some(self.files.buffer.text.get_untracked())))
    }

    /// Has the present effect run again whenever what is in an editor may have changed.
    pub fn track(self) {
        self.shown.track();
        self.files.buffer.text.track();
        self.edit.track();
    }

    /// Shows what [`file_in_editor`](Self::file_in_editor) gave.
    pub fn resume_file(self, name: String, text: String) {
        self.files.switch(self.session, Some(name));
        self.files.buffer.text.set(text);
        self.open(Dialog::Manifest);
    }

    /// Answers `kubectl edit`, with the text if it was saved.
    fn end_edit(self, saved: Option<&str>) {
        let edited =
            self.edit.write().take().filter(|(opened, text)| saved.is_none() && opened != text);
        if let Some(((_, text), draft)) = edited.zip(self.session.draft.get_untracked()) {
            self.cancelled_edits.add(Version { file: draft.subject, ..Version::of(text) });
        }
        self.session.close_editor(saved);
    }

    pub fn open(self, dialog: Dialog) {
        self.shown.set(Some(dialog));
    }

    pub fn close(self) {
        self.files.save(self.session);
        if let Some(element) = self.element.get_untracked() {
            element.close();
        }
        self.shown.set(None);
    }

    /// Opens the dialog around a form that has just been drawn, and selects its first field.
    fn present(self) -> Option<()> {
        let element = self.element.get_untracked()?;
        if !element.open() {
            element.show_modal().ok()?;
        }
        let first = element.query_selector("[data-first]").ok()??;
        first.unchecked_ref::<web_sys::HtmlElement>().focus().ok()?;
        first.dyn_ref::<web_sys::HtmlInputElement>()?.select();
        Some(())
    }
}

#[component]
pub fn DialogHost(ui: Ui) -> impl IntoView {
    let dialogs = ui.dialogs;
    let is_editing = move || matches!(*dialogs.shown.read_untracked(), Some(Dialog::Edit(_)));
    Effect::new(move || match ui.session.draft.get() {
        Some(draft) => dialogs.open(Dialog::Edit(draft)),
        None if is_editing() => dialogs.close(),
        None => {}
    });
    // The terminal waits for its editor, so nothing else may close that for good.
    Effect::new(move || {
        let is_closed = dialogs.shown.read().is_none();
        if let Some(draft) = ui.session.draft.get_untracked().filter(|_| is_closed) {
            dialogs.open(Dialog::Edit(draft));
        }
    });
    let escape = move |_: web_sys::Event| {
        if is_editing() { dialogs.end_edit(None) } else { dialogs.close() }
    };
    // What opened the dialog may have gone meanwhile, as a pod does.
    let rescue_focus = move |_: web_sys::Event| {
        let root = ui.root.try_get_untracked().flatten();
        let has_focus = |it: web_sys::HtmlDivElement| it.query_selector(":focus:not(dialog *)");
        if root.is_some_and(|it| has_focus(it) == Ok(None)) && document().has_focus() == Ok(true) {
            ui.focus_on(".map");
        }
    };

    let form = move |dialog| {
        Effect::new(move || _ = dialogs.present());
        match dialog {
            Dialog::Pod(id) => view! { <PodDetails ui id /> }.into_any(),
            Dialog::Share => view! { <ShareForm ui /> }.into_any(),
            Dialog::Work => view! { <WorkForm ui /> }.into_any(),
            Dialog::Embed => view! { <EmbedForm ui /> }.into_any(),
            Dialog::Manifest => view! { <ManifestForm ui /> }.into_any(),
            Dialog::Edit(draft) => view! { <EditForm ui draft /> }.into_any(),
            Dialog::Export => view! { <Export ui /> }.into_any(),
            Dialog::Inspect(subject) => inspector::inspector(ui, subject, None, None),
            Dialog::Relabel(pod) => view! {
                <LabelForm
                    ui
                    title=format!("Relabel {}", pod.name)
                    explanation="Controllers and Services find their pods by labels alone. Change a value, to `debug` say, and see who lets go."
                    labels=pod.labels.clone()
                    command=Box::new(move |labels| commands::relabel(&pod, labels))
                />
            }
            .into_any(),
            Dialog::Selector(service) => view! {
                <LabelForm
                    ui
                    title=format!("Selector of Service {}", service.name)
                    explanation="A Service sends requests to the ready pods that have all of these labels, whoever owns them."
                    labels=service.selector.clone()
                    command=Box::new(move |labels| commands::set_selector(&service, labels))
                />
            }
            .into_any(),
        }
    };

    view! {
        <dialog
            aria-labelledby="dialog-title"
            node_ref=dialogs.element
            on:cancel=escape
            on:close=rescue_focus
        >
            {move || dialogs.shown.get().map(form)}
            {move || dialogs.shown.read().is_some().then(|| ui.session.voice.region())}
        </dialog>
    }
    .into_any()
}

/// Why the command was refused, if it was, and the two buttons that end a form.
#[component]
fn Ending(ui: Ui, problem: RwSignal<Option<String>>, apply: Callback<()>) -> impl IntoView {
    view! {
        {move || problem.get().map(|problem| view! { <pre class="problem" role="alert" tabindex="0">{problem}</pre> })}
        <div class="row buttons">
            <button on:click=move |_| ui.dialogs.close()>"Cancel"</button>
            <button class="primary" on:click=move |_| apply.run(())>"Apply"</button>
        </div>
    }
    .into_any()
}
