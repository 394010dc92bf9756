//! The sandbox's run: keeping it, sharing it, and changing it for another.

mod autosave;
mod dialog;
mod embed;
pub mod files;
mod replace;
mod snippet;
mod unsent;

use leptos::prelude::*;
use setpoint::Run;

use crate::app::Ui;
use crate::session::Sequel;
use crate::storage::{TabRun, new_run_key};
pub use dialog::ShareForm;
pub use embed::EmbedForm;

#[derive(Clone, Copy)]
pub struct Runs {
    /// Where the sandbox's run is kept.
    pub tab: StoredValue<TabRun>,
    /// The key of the run that this one has replaced, while that can be taken back with one press.
    pub replaced: RwSignal<Option<String>>,
    /// The sandbox's run and whether it was playing, while a lesson has the screen.
    parked: StoredValue<Option<(Run, bool)>, LocalStorage>,
    /// What waits for the kept run, while that is being played again.
    after_restoring: StoredValue<Option<Vec<Sequel>>, LocalStorage>,
    /// What comes before the `#` of a link. Without it there are no links.
    pub address: StoredValue<Option<String>>,
    /// The address of the folder that holds setpoint.js, if there is one.
    pub site: StoredValue<Option<String>>,
}

impl Runs {
    pub fn new() -> Runs {
        Runs {
            tab: StoredValue::new(TabRun::new(new_run_key(), "")),
            replaced: RwSignal::default(),
            parked: StoredValue::new_local(None),
            after_restoring: StoredValue::new_local(None),
            address: StoredValue::default(),
            site: StoredValue::default(),
        }
    }
}

impl Ui {
    /// Keeps the sandbox's run safe, so that a lesson may put its own on the screen.
    pub fn park_sandbox(self) {
        let sandbox = (self.with_sandbox(Run::clone), self.is_sandbox_playing());
        self.runs.parked.set_value(Some(sandbox));
    }

    pub fn unpark_sandbox(self) {
        let parked = self.runs.parked.write_value().take();
        if let Some((run, is_playing)) = parked {
            self.put_in_sandbox(run, is_playing);
        }
    }

    /// The learner's own run, even while a lesson or a counter-example has the screen.
    pub fn with_sandbox<T>(self, look: impl FnOnce(&Run) -> T) -> T {
        match (&*self.runs.parked.read_value(), self.run_before_detour()) {
            (Some((run, _)), _) => look(run),
            (None, Some(run)) => look(&run),
            (None, None) => self.session.with_run(look),
        }
    }

    fn is_sandbox_playing(self) -> bool {
        let parked = self.runs.parked.read_value().as_ref().map(|(_, is_playing)| *is_playing);
        parked.unwrap_or_else(|| untrack(|| self.player.is_playing()))
    }

    fn put_in_sandbox(self, run: Run, is_playing: bool) {
        if self.runs.parked.read_value().is_some() {
            return self.runs.parked.set_value(Some((run, is_playing)));
        }
        self.session.chores.stop();
        self.session.replace(run);
        if is_playing { self.player.play() } else { self.player.pause() }
    }
}
