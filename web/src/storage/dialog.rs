//! The "Your work" dialog: the stored runs, export and import, and the way to delete everything.

use leptos::html::Input;
use leptos::prelude::*;
use setpoint_course::lesson::CourseProgress;

use super::run_list::RunList;
use super::{Durability, backup, migrate, notice};
use crate::app::Ui;
use crate::course::CourseRoute;
use crate::session::Feedback;
use crate::share::files;

/// What a file turned out to hold.
pub enum LoadedFile {
    Work,
    Progress,
    Run,
}

impl Ui {
    /// Downloads all stored work as one file.
    pub fn save_work(self) {
        self.save_now();
        let text = self.storage.with(backup::export);
        match files::download(backup::FILE_NAME, &text) {
            Ok(()) => self.storage.exported.set_value(text),
            Err(reason) => self.session.show_feedback(Feedback::Error(reason)),
        }
    }

    /// Loads any kind of file that Setpoint saves for a learner: work, progress or a run.
    pub fn load_file(self, text: &str) -> Result<LoadedFile, String> {
        let text = text.trim();
        let load_error = |reason| format!("Nothing was loaded. {reason}");
        let loaded = if text.is_empty() {
            return Err("That file is empty.".into());
        } else if backup::is_backup(text) {
            self.storage.with(|entries| backup::import(entries, text)).map_err(load_error)?;
            LoadedFile::Work
        } else if text.starts_with("setpoint-") {
            let progress = CourseProgress::parse(text).map_err(load_error)?;
            self.storage.with(|entries| migrate::merge_progress(entries, &progress));
            LoadedFile::Progress
        } else if self.has_sandbox() {
            self.open_run(text, "A file")?;
            self.navigate(CourseRoute::Sandbox);
            return Ok(LoadedFile::Run);
        } else {
            return Err(load_error("It is not the file of your work, or of your progress.".into()));
        };
        self.storage.changed.notify();
        self.resume_imported_work();
        Ok(loaded)
    }
}

impl LoadedFile {
    pub fn message(&self) -> &'static str {
        match self {
            LoadedFile::Work => "The file's work was added to yours.",
            LoadedFile::Progress => "The file's progress was added to yours.",
            LoadedFile::Run => "",
        }
    }
}

#[component]
pub fn WorkForm(ui: Ui) -> impl IntoView {
    let Ui { storage, dialogs, .. } = ui;
    ui.save_now();
    storage.store().refresh();
    let status = RwSignal::new(Ok(""));
    let on_file =
        move |text: Result<String, String>| match text.and_then(|text| ui.load_file(&text)) {
            Ok(LoadedFile::Run) => dialogs.close(),
            result => _ = status.try_set(result.map(|loaded| loaded.message())),
        };
    let chooser = NodeRef::<Input>::new();
    let load = move |_| {
        if let Some(input) = chooser.get_untracked() {
            files::read_chosen(&input, Box::new(on_file));
        }
    };
    let unread = move || {
        let count = storage.status.read().unread;
        (count > 0).then(|| view! { <p class="explanation">{notice::unread(count)}</p> })
    };
    let is_in_browser = !matches!(
        storage.status.read_untracked().condition,
        Durability::Off | Durability::Platform | Durability::NoPlatform
    );

    view! {
        <div class="sheet">
            <h2 id="dialog-title">"Your work"</h2>
            <p class="explanation">{move || notice::describe_status(&storage.status.read())}</p>
            {unread}
            {ui.has_sandbox().then(|| view! { <RunList ui /> })}
            <div class="row actions">
                <button on:click=move |_| ui.save_work()>"Save it all to a file"</button>
                <button on:click=move |_| _ = chooser.get_untracked().map(|input| input.click())>"Load a file"</button>
                <input type="file" accept=".json,.txt" hidden=true node_ref=chooser on:change=load />
            </div>
            {move || match status.get() {
                Ok(message) => view! { <p role="status" class:spoken=message.is_empty()>{message}</p> }.into_any(),
                Err(reason) => view! { <pre class="problem" role="alert">{reason}</pre> }.into_any(),
            }}
            {is_in_browser.then(|| forget_section(ui))}
            <div class="row buttons">
                <button data-first="" on:click=move |_| dialogs.close()>"Close"</button>
            </div>
        </div>
    }
    .into_any()
}

/// Forgetting cannot be undone, so it takes two presses in two places.
fn forget_section(ui: Ui) -> AnyView {
    view! {
        <details class="forgetting">
            <summary>"On a shared computer?"</summary>
            <p class="explanation">
                "This removes every run, text, setting and all progress that Setpoint keeps in this browser for this site, in every tab. It cannot be taken back."
            </p>
            <button class="bad" on:click=move |_| ui.storage.store().forget_everything()>"Forget everything"</button>
        </details>
    }
    .into_any()
}
