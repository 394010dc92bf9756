//! Brings the signals up to date with the run.

use std::sync::Arc;

use leptos::prelude::*;
use setpoint::{Run, TranscriptEntry};

use super::Session;
use crate::signals::set_if_changed;

/// Enough for most verdicts to be there in the same frame as the command.
const FIRST_LOOK_AHEAD_MS: f64 = 10.0;

impl Session {
    pub fn show(self) {
        self.look_ahead(FIRST_LOOK_AHEAD_MS);
        self.show_frame(true);
    }

    /// Works on the forecast for so long, and tells whether more is left.
    pub fn look_ahead(self, ms: f64) -> bool {
        let is_wanted = self.gives_verdicts.get_value();
        let has_work = is_wanted && self.with_run(|run| self.lookout.look_ahead(run, ms));
        set_if_changed(self.lookout.has_work, has_work);
        has_work
    }

    /// Verdicts are worked out only while some panel has a place for them. The effect first runs
    /// once the page has chosen its panels.
    pub(super) fn judge_while_wanted(self) {
        let is_wanted = Memo::new(move |_| self.shows("verdict") || self.scope.is_asking());
        Effect::new(move || {
            self.gives_verdicts.set_value(is_wanted.get());
            untrack(|| self.show());
        });
    }

    /// For the player. If it does not ask for fresh verdicts, it must do so soon.
    pub fn show_frame(self, has_fresh_verdicts: bool) {
        set_if_changed(self.is_working, self.has_work());
        self.run.with_value(|run| {
            set_if_changed(self.now_ms, run.now_ms());
            set_if_changed(self.end_ms, run.end_ms());
            set_if_changed(self.is_in_past, run.is_in_past());
            set_if_changed(self.can_undo, run.can_undo());
            set_if_changed(self.is_busy, run.is_busy());
            let forecast = self.lookout.forecast.read_value();
            let namespace = self.namespace.get_untracked();
            let view = match has_fresh_verdicts {
                _ if !self.gives_verdicts.get_value() => {
                    run.view_without_verdicts(namespace.as_deref())
                }
                true => run.view_in(namespace.as_deref(), &forecast),
                false => run.view_keeping_verdicts(&self.view.read_untracked(), &forecast),
            };
            // The choice ends with its namespace.
            set_if_changed(self.namespace, view.namespace.clone());
            set_if_changed(self.view, view);
            // In a replay, the edit has already been made.
            set_if_changed(self.draft, run.draft().filter(|_| !run.is_in_past()));
            let transcript = self.transcript.with_untracked(|shown| copy_transcript(run, shown));
            set_if_changed(self.transcript, transcript);
        });
        self.call_followers();
    }

    /// Reads what the view leaves out. A memo that does so runs again after each [`show`](Self::show).
    pub fn look<T>(self, read: impl FnOnce(&Run) -> T) -> T {
        self.shown.track();
        self.run.with_value(read)
    }

    /// Has everything that [looks](Self::look) at the run do so again.
    pub fn call_followers(self) {
        self.shown.notify();
    }
}

/// Finished entries never change, so those already shown are shared and not copied again.
fn copy_transcript(run: &Run, shown: &[Arc<TranscriptEntry>]) -> Vec<Arc<TranscriptEntry>> {
    let copy = |entry: &TranscriptEntry| {
        let known = shown.binary_search_by_key(&entry.id, |old| old.id).ok().map(|at| &shown[at]);
        // After a rewind, one that had finished may be running again.
        known
            .filter(|old| old.status.is_some() && entry.status.is_some())
            .cloned()
            .unwrap_or_else(|| entry.clone().into())
    };
    run.transcript().map(copy).collect()
}
