//! "Your work": what is kept, the file that holds it all, and the way to forget it.

use leptos::html::Input;
use leptos::prelude::*;
use setpoint::lesson::Progress;

use super::run_list::RunList;
use super::{Condition, backup, migrate, notice};
use crate::app::Ui;
use crate::course::Place;
use crate::session::Feedback;
use crate::share::files;

/// What a file turned out to hold.
pub enum Loaded {
    Work,
    Progress,
    Run,
}

impl Ui {
    /// Offers all that is kept as one file.
    pub fn save_work(self) {
        self.save_now();
        let text = self.storage.with(backup::export);
        match files::download(backup::FILE_NAME, &text) {
            Ok(()) => self.storage.exported.set_value(text),
            Err(reason) => self.session.tell(Feedback::Refused(reason)),
        }
    }

    /// Takes any file that Setpoint saves for a learner, wherever it is handed in.
    pub fn load_file(self, text: &str) -> Result<Loaded, String> {
        let text = text.trim_start_matches('\u{feff}').trim();
        let refusal = |reason| format!("Nothing was loaded. {reason}");
        let loaded = if text.is_empty() {
            return Err("That file is empty.".into());
        } else if backup::is_backup(text) {
            self.storage.with(|entries| backup::import(entries, text)).map_err(refusal)?;
            Loaded::Work
        } else if text.starts_with("setpoint-") {
            let progress = Progress::parse(text).map_err(refusal)?;
            self.storage.with(|entries| migrate::merge_progress(entries, &progress));
            Loaded::Progress
        } else if self.has_sandbox() {
            self.open_run(text, "A file")?;
            self.go(Place::Sandbox);
            return Ok(Loaded::Run);
        } else {
            return Err(refusal("It is not the file of your work, or of your progress.".into()));
        };
        self.storage.changed.notify();
        self.take_up_loaded_work();
        Ok(loaded)
    }
}

impl Loaded {
    pub fn account(&self) -> &'static str {
        match self {
            Loaded::Work => "The file's work was added to yours.",
            Loaded::Progress => "The file's progress was added to yours.",
            Loaded::Run => "",
        }
    }
}

#[component]
pub fn WorkForm(ui: Ui) -> impl IntoView {
    let Ui { storage, dialogs, .. } = ui;
    ui.save_now();
    storage.store().refresh();
    let said = RwSignal::new(Ok(""));
    let take = move |text: Result<String, String>| match text.and_then(|text| ui.load_file(&text)) {
        Ok(Loaded::Run) => dialogs.close(),
        outcome => _ = said.try_set(outcome.map(|loaded| loaded.account())),
    };
    let chooser = NodeRef::<Input>::new();
    let load = move |_| {
        if let Some(input) = chooser.get_untracked() {
            files::read_chosen(&input, Box::new(take));
        }
    };
    let unread = move || {
        let count = storage.status.read().unread;
        (count > 0).then(|| view! { <p class="explanation">{notice::unread(count)}</p> })
    };
    let is_in_browser = !matches!(
        storage.status.read_untracked().condition,
        Condition::Off | Condition::Platform | Condition::NoPlatform
    );

    view! {
        <div class="sheet">
            <h2 id="dialog-title">"Your work"</h2>
            <p class="explanation">{move || notice::account(&storage.status.read())}</p>
            {unread}
            {ui.has_sandbox().then(|| view! { <RunList ui /> })}
            <div class="row actions">
                <button on:click=move |_| ui.save_work()>"Save it all to a file"</button>
                <button on:click=move |_| _ = chooser.get_untracked().map(|input| input.click())>"Load a file"</button>
                <input type="file" accept=".json,.txt" hidden=true node_ref=chooser on:change=load />
            </div>
            {move || match said.get() {
                Ok(account) => view! { <p role="status" class:spoken=account.is_empty()>{account}</p> }.into_any(),
                Err(reason) => view! { <pre class="problem" role="alert">{reason}</pre> }.into_any(),
            }}
            {is_in_browser.then(|| forgetting(ui))}
            <div class="row buttons">
                <button data-first="" on:click=move |_| dialogs.close()>"Close"</button>
            </div>
        </div>
    }
    .into_any()
}

/// It cannot be taken back, so it takes two presses, in two places.
fn forgetting(ui: Ui) -> AnyView {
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
