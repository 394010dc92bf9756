//! The sandbox's run, which is set aside while a lesson has the screen.

use leptos::prelude::*;
use setpoint::Run;

use super::Ui;
use crate::executor::{JobKind, OnDone};
use crate::session::Replacement;
use crate::storage::{TabRun, new_run_key};

#[derive(Clone, Copy)]
pub struct SandboxRuns {
    /// The store's entry for the sandbox's run.
    pub tab: StoredValue<TabRun>,
    /// The key of the run that this one replaced, while "Back to my run" is on offer.
    pub replaced: RwSignal<Option<String>>,
    /// The sandbox's run and whether it was playing, while a lesson has the screen.
    parked: StoredValue<Option<(Run, bool)>, LocalStorage>,
    /// Callbacks that wait for a saved run to finish replaying. `None` if none is replaying.
    pub(super) after_restoring: StoredValue<Option<Vec<OnDone>>, LocalStorage>,
    /// The URL that links begin with, before the `#`. Without it, no links are offered.
    pub link_base: StoredValue<Option<String>>,
    /// The address of the folder that holds setpoint.js, if there is one.
    pub site: StoredValue<Option<String>>,
}

impl SandboxRuns {
    pub fn new() -> SandboxRuns {
        SandboxRuns {
            tab: StoredValue::new(TabRun::new(new_run_key(), "")),
            replaced: RwSignal::default(),
            parked: StoredValue::new_local(None),
            after_restoring: StoredValue::new_local(None),
            link_base: StoredValue::default(),
            site: StoredValue::default(),
        }
    }
}

impl Ui {
    /// Sets the sandbox's run aside, so that a lesson can show its own.
    pub fn park_sandbox(self) {
        self.files.save();
        let sandbox = (self.with_sandbox(Run::clone), self.is_sandbox_playing());
        self.runs.parked.set_value(Some(sandbox));
    }

    pub fn unpark_sandbox(self) {
        let parked = self.runs.parked.write_value().take();
        if let Some((run, is_playing)) = parked {
            self.put_in_sandbox(run, is_playing);
        }
    }

    /// Reads the learner's own run, even while a lesson or a counterexample is on screen.
    pub fn with_sandbox<T>(self, read: impl FnOnce(&Run) -> T) -> T {
        match (&*self.runs.parked.read_value(), self.script_editor.run_before_counterexample()) {
            (Some((run, _)), _) => read(run),
            (None, Some(run)) => read(&run),
            (None, None) => self.session.engine.with_run(read),
        }
    }

    pub(super) fn is_sandbox_playing(self) -> bool {
        let parked = self.runs.parked.read_value().as_ref().map(|(_, is_playing)| *is_playing);
        parked.unwrap_or_else(|| untrack(|| self.playback.is_playing()))
    }

    pub(super) fn put_in_sandbox(self, run: Run, is_playing: bool) {
        if self.runs.parked.read_value().is_some() {
            return self.runs.parked.set_value(Some((run, is_playing)));
        }
        self.session.executor.cancel(JobKind::Task);
        self.session.replace(run, Replacement::NewRun);
        if is_playing { self.playback.play() } else { self.playback.pause() }
    }
}
