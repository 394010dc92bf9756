//! Shows the history that broke a script, in place of the learner's own run.

use leptos::prelude::*;
use setpoint::Run;
use setpoint_insight::facts::scripts::ScriptView;
use setpoint_run::RunInternals;

use super::ScriptEditor;
use crate::executor::JobKind;
use crate::session::Replacement;

/// The learner's own run, set aside while a counterexample is on screen.
#[derive(Clone)]
pub struct SuspendedRun {
    run: Run,
    was_playing: bool,
    /// `Snapshot::run_generation` when the counterexample was shown. If another run has replaced it
    /// since, this one is not restored.
    replacements: u32,
}

impl ScriptEditor {
    /// Shows the counterexample's run at the simulated time `ms`.
    pub fn show_counterexample_at(self, ms: u64) {
        let ScriptEditor { session, playback, .. } = self;
        let Some(broken) = self.counterexample.get_value() else { return };
        let own = untrack(|| self.suspended_run()).unwrap_or_else(|| SuspendedRun {
            run: session.engine.with_run(Run::clone),
            was_playing: untrack(|| playback.is_playing()),
            replacements: 0,
        });
        super::scripts_in(&broken).iter().for_each(|script| _ = self.draft.mark_seen(script));
        let is_there = broken.now_ms() == ms;
        playback.pause();
        self.change_run(broken);
        let replacements = session.snapshot.run_generation.get_untracked();
        self.suspended.set(Some(SuspendedRun { replacements, ..own }));
        if !is_there {
            playback.seek(ms);
        }
    }

    pub fn is_showing_counterexample(self) -> bool {
        let count = self.session.snapshot.run_generation.get();
        self.suspended.read().as_ref().is_some_and(|suspended| suspended.replacements == count)
    }

    fn suspended_run(self) -> Option<SuspendedRun> {
        self.suspended.get().filter(|_| self.is_showing_counterexample())
    }

    /// Returns the learner's own run, if a counterexample is on screen in its place.
    pub fn run_before_counterexample(self) -> Option<Run> {
        untrack(|| self.suspended_run()).map(|suspended| suspended.run)
    }

    /// Restores the learner's own run, if a counterexample is on screen.
    pub fn close_counterexample(self) {
        if let Some(SuspendedRun { run, was_playing, .. }) = untrack(|| self.suspended_run()) {
            self.suspended.set(None);
            self.change_run(run);
            if was_playing { self.playback.play() } else { self.playback.pause() }
        }
    }

    fn change_run(self, run: Run) {
        let script = ScriptView::all(run.cluster()).pop().map(|script| script.name);
        self.session.executor.cancel(JobKind::Task);
        self.session.replace(run, Replacement::NewRun);
        self.session.selection.inspect_controller(script);
    }
}
