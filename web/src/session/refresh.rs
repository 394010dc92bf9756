//! Refreshes the snapshot from the run.

use leptos::prelude::*;
use setpoint::Run;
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
        let is_wanted = self.forecast.is_enabled.get_value();
        let has_work = is_wanted && self.engine.with_run(|run| self.forecast.look_ahead(run, ms));
        set_if_changed(self.forecast.has_work, has_work);
        has_work
    }

    /// Verdicts are computed only while some panel shows them. The effect first runs once the page
    /// has chosen its panels.
    pub(super) fn compute_verdicts_while_shown(self) {
        let is_wanted =
            Memo::new(move |_| self.visibility.shows("verdict") || self.selection.is_asking());
        Effect::new(move || {
            self.forecast.is_enabled.set_value(is_wanted.get());
            untrack(|| self.refresh());
        });
    }

    /// Refreshes the signals for one frame. A caller that does not ask for fresh verdicts must do
    /// so soon.
    pub fn refresh_frame(self, has_fresh_verdicts: bool) {
        set_if_changed(self.snapshot.is_working, self.has_work());
        self.engine.with_run(|run| {
            let view = self.view_of(run, has_fresh_verdicts);
            // If the chosen namespace has been deleted, this clears the choice.
            set_if_changed(self.selection.namespace, view.namespace.clone());
            self.snapshot.update(run, view);
        });
        self.engine.notify_watchers();
    }

    fn view_of(self, run: &Run, has_fresh_verdicts: bool) -> View {
        let forecast = self.forecast.forecast.read_value();
        let namespace = self.selection.namespace.get_untracked();
        if !self.forecast.is_enabled.get_value() {
            View::without_verdicts(run, namespace.as_deref())
        } else if has_fresh_verdicts {
            View::with_verdicts(run, namespace.as_deref(), &forecast)
        } else {
            View::keeping_verdicts(run, &self.snapshot.view.read_untracked(), &forecast)
        }
    }
}
