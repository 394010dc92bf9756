//! Refreshes the session's signals from the run.

use std::sync::Arc;

use leptos::prelude::*;
use setpoint::{Run, TranscriptEntry};
use setpoint_viewmodel::view::View;

use super::Session;
use crate::signals::set_if_changed;

/// Long enough for most verdicts to appear in the same frame as the command.
const FIRST_LOOK_AHEAD_MS: f64 = 10.0;

impl Session {
    pub fn refresh(self) {
        self.look_ahead(FIRST_LOOK_AHEAD_MS);
        self.refresh_frame(true);
    }

    /// Works on the forecast for up to `ms` of real time. Returns whether work remains.
    pub fn look_ahead(self, ms: f64) -> bool {
        let is_wanted = self.computes_verdicts.get_value();
        let has_work = is_wanted && self.with_run(|run| self.forecast_driver.look_ahead(run, ms));
        set_if_changed(self.forecast_driver.has_work, has_work);
        has_work
    }

    /// Verdicts are computed only while some panel shows them. The effect first runs once the page
    /// has chosen its panels.
    pub(super) fn compute_verdicts_while_shown(self) {
        let is_wanted = Memo::new(move |_| self.shows("verdict") || self.selection.is_asking());
        Effect::new(move || {
            self.computes_verdicts.set_value(is_wanted.get());
            untrack(|| self.refresh());
        });
    }

    /// Refreshes the signals for one frame. A caller that does not ask for fresh verdicts must do
    /// so soon.
    pub fn refresh_frame(self, has_fresh_verdicts: bool) {
        set_if_changed(self.is_working, self.has_work());
        self.run.with_value(|run| {
            set_if_changed(self.now_ms, run.now_ms());
            set_if_changed(self.end_ms, run.end_ms());
            set_if_changed(self.is_in_past, run.is_in_past());
            set_if_changed(self.can_undo, run.can_undo());
            set_if_changed(self.is_busy, run.is_busy());
            let forecast = self.forecast_driver.forecast.read_value();
            let namespace = self.namespace.get_untracked();
            let view = match has_fresh_verdicts {
                _ if !self.computes_verdicts.get_value() => {
                    View::without_verdicts(run, namespace.as_deref())
                }
                true => View::with_verdicts(run, namespace.as_deref(), &forecast),
                false => View::keeping_verdicts(run, &self.view.read_untracked(), &forecast),
            };
            // If the chosen namespace has been deleted, this clears the choice.
            set_if_changed(self.namespace, view.namespace.clone());
            set_if_changed(self.view, view);
            // In a replay, the edit has already been made.
            set_if_changed(self.draft, run.draft().filter(|_| !run.is_in_past()));
            let transcript = self.transcript.with_untracked(|shown| copy_transcript(run, shown));
            set_if_changed(self.transcript, transcript);
        });
        self.notify_watchers();
    }

    /// Reads the run, for data that the view leaves out. A memo or effect that calls this runs
    /// again after each [`refresh`](Self::refresh).
    pub fn watch_run<T>(self, read: impl FnOnce(&Run) -> T) -> T {
        self.run_changed.track();
        self.run.with_value(read)
    }

    /// Reruns every memo and effect that has called [`watch_run`](Self::watch_run).
    pub fn notify_watchers(self) {
        self.run_changed.notify();
    }
}

/// Finished entries never change, so those already shown are shared and not copied again.
fn copy_transcript(run: &Run, shown: &[Arc<TranscriptEntry>]) -> Vec<Arc<TranscriptEntry>> {
    let copy = |entry: &TranscriptEntry| {
        let known =
            shown.binary_search_by_key(&entry.id, |old| old.id).ok().map(|index| &shown[index]);
        // After a rewind, one that had finished may be running again.
        known
            .filter(|old| old.status.is_some() && entry.status.is_some())
            .cloned()
            .unwrap_or_else(|| entry.clone().into())
    };
    run.transcript().map(copy).collect()
}
