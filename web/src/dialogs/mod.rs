//! Which dialog is open, and the text of `kubectl edit`, which outlives the dialog.

use leptos::html;
use leptos::prelude::*;
use setpoint::Draft;
use setpoint_insight::facts::objects::InspectTarget;
use setpoint_viewmodel::view::{PodView, ServiceView};
use wasm_bindgen::JsCast;

use crate::session::Session;
use crate::storage::{Storage, TextVersion, VersionedText, keys};

#[derive(Clone)]
pub enum Dialog {
    Relabel(Box<PodView>),
    Selector(Box<ServiceView>),
    Share,
    Work,
    Embed,
    /// The lesson that is being written, as Markdown.
    EmbedLesson(String),
    Edit(Draft),
    Export,
    Inspect(InspectTarget),
}

#[derive(Clone, Copy)]
pub struct Dialogs {
    pub element: NodeRef<html::Dialog>,
    pub shown: RwSignal<Option<Dialog>>,
    session: Session,
    /// The text that `kubectl edit` opened, and the learner's edited version of it.
    pub edit: RwSignal<Option<(String, String)>>,
    /// Cancelled edits are saved, because Escape cancels an edit and vi users press it out of
    /// habit.
    pub cancelled_edits: VersionedText,
}

impl Dialogs {
    pub fn new(session: Session, storage: Storage) -> Dialogs {
        Dialogs {
            element: NodeRef::new(),
            shown: RwSignal::default(),
            session,
            edit: RwSignal::default(),
            cancelled_edits: VersionedText::new(storage, keys::CANCELLED_EDIT),
        }
    }

    /// Ends `kubectl edit`. `saved` is the edited text, or `None` if the edit was cancelled.
    pub fn end_edit(self, saved: Option<&str>) {
        let edited =
            self.edit.write().take().filter(|(opened, text)| saved.is_none() && opened != text);
        if let Some(((_, text), draft)) = edited.zip(self.session.snapshot.draft.get_untracked()) {
            self.cancelled_edits.add(TextVersion { file: draft.subject, ..TextVersion::of(text) });
        }
        self.session.close_editor(saved);
    }

    pub fn open(self, dialog: Dialog) {
        self.shown.set(Some(dialog));
    }

    /// Shows an object in the inspector, or in a dialog where there is none beside the stage.
    pub fn inspect(self, subject: InspectTarget) {
        if !untrack(|| self.session.has_inspector()) {
            return self.open(Dialog::Inspect(subject));
        }
        self.session.messages.announce(&format!("Selected {} {}.", subject.kind, subject.name));
        self.session.selection.select(subject);
        self.session.selection.inspector_wanted.notify();
    }

    pub fn close(self) {
        if let Some(element) = self.element.get_untracked() {
            element.close();
        }
        self.shown.set(None);
    }

    /// Opens the dialog around a form that has just been drawn, and selects its first field.
    pub fn present(self) -> Option<()> {
        // The dialog may have been closed since the form was drawn.
        self.shown.read_untracked().as_ref()?;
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
