//! Shows one form at a time, in a modal dialog that restores the focus when it closes.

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
use setpoint_insight::facts::objects::InspectTarget;
use setpoint_viewmodel::commands;
use setpoint_viewmodel::view::{PodView, ServiceView};
use wasm_bindgen::JsCast;

use crate::app::Ui;
use crate::session::Session;
use crate::share::{EmbedForm, ShareForm};
use crate::storage::{Storage, TextVersion, VersionedText, WorkForm, keys};
use edit::EditForm;
use export::ExportForm;
use files::FileEditor;
pub use inspector::inspect_button;
use labels::LabelForm;
use manifest::ManifestForm;
use pod::PodDetails;

#[derive(Clone)]
pub enum Dialog {
    /// The pod with this id.
    Pod(String),
    Relabel(Box<PodView>),
    Selector(Box<ServiceView>),
    Manifest,
    Share,
    Work,
    Embed,
    Edit(Draft),
    Export,
    Inspect(InspectTarget),
}

#[derive(Clone, Copy)]
pub struct Dialogs {
    element: NodeRef<html::Dialog>,
    shown: RwSignal<Option<Dialog>>,
    session: Session,
    pub files: FileEditor,
    /// The text that `kubectl edit` opened, and the learner's edited version of it.
    pub edit: RwSignal<Option<(String, String)>>,
    /// Cancelled edits are saved, because Escape cancels an edit and vi users press it out of
    /// habit.
    cancelled_edits: VersionedText,
}

impl Dialogs {
    pub fn new(session: Session, storage: Storage) -> Dialogs {
        Dialogs {
            element: NodeRef::new(),
            shown: RwSignal::default(),
            session,
            files: FileEditor::new(storage),
            edit: RwSignal::default(),
            cancelled_edits: VersionedText::new(storage, keys::CANCELLED_EDIT),
        }
    }

    /// Returns the name and text of the file that is on screen or has unwritten edits.
    pub fn file_in_editor(self) -> Option<(String, String)> {
        // A browser may fire `change` as the page is left, which writes the file. So a file that is
        // on screen is returned even if it has no unwritten edits.
        let is_shown = matches!(*self.shown.read_untracked(), Some(Dialog::Manifest));
        let shown = self.files.open.get_untracked().filter(|_| is_shown);
        self.files.unsaved().or(shown.zip(Some(self.files.buffer.text.get_untracked())))
    }

    /// Subscribes the current effect to the contents of the editors.
    pub fn track(self) {
        self.shown.track();
        self.files.buffer.text.track();
        self.edit.track();
    }

    /// Reopens a file that [`file_in_editor`](Self::file_in_editor) returned.
    pub fn resume_file(self, name: String, text: String) {
        self.files.switch(self.session, Some(name));
        self.files.buffer.text.set(text);
        self.open(Dialog::Manifest);
    }

    /// Ends `kubectl edit`. `saved` is the edited text, or `None` if the edit was cancelled.
    fn end_edit(self, saved: Option<&str>) {
        let edited =
            self.edit.write().take().filter(|(opened, text)| saved.is_none() && opened != text);
        if let Some(((_, text), draft)) = edited.zip(self.session.draft.get_untracked()) {
            self.cancelled_edits.add(TextVersion { file: draft.subject, ..TextVersion::of(text) });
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
    // `kubectl edit` blocks the terminal, so its editor is reopened if anything else closes it.
    Effect::new(move || {
        let is_closed = dialogs.shown.read().is_none();
        if let Some(draft) = ui.session.draft.get_untracked().filter(|_| is_closed) {
            dialogs.open(Dialog::Edit(draft));
        }
    });
    let escape = move |_: web_sys::Event| {
        if is_editing() { dialogs.end_edit(None) } else { dialogs.close() }
    };
    // The element that opened the dialog may have been removed meanwhile, such as a pod's card.
    let restore_focus = move |_: web_sys::Event| {
        let root = ui.root.try_get_untracked().flatten();
        let has_focus = |root: web_sys::HtmlDivElement| root.query_selector(":focus:not(dialog *)");
        if root.is_some_and(|root| has_focus(root) == Ok(None))
            && document().has_focus() == Ok(true)
        {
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
            Dialog::Export => view! { <ExportForm ui /> }.into_any(),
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
            on:close=restore_focus
        >
            {move || dialogs.shown.get().map(form)}
            {move || dialogs.shown.read().is_some().then(|| ui.session.live_region.render())}
        </dialog>
    }
    .into_any()
}

/// The command's error, if any, and the Cancel and Apply buttons.
#[component]
fn FormFooter(ui: Ui, problem: RwSignal<Option<String>>, apply: Callback<()>) -> impl IntoView {
    view! {
        {move || problem.get().map(|problem| view! { <pre class="problem" role="alert" tabindex="0">{problem}</pre> })}
        <div class="row buttons">
            <button on:click=move |_| ui.dialogs.close()>"Cancel"</button>
            <button class="primary" on:click=move |_| apply.run(())>"Apply"</button>
        </div>
    }
    .into_any()
}
