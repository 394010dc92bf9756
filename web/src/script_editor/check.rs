//! "Try to break it": runs the script checker in time slices, and shows the counterexample that it
//! finds.

use gloo_timers::callback::Timeout;
use leptos::prelude::*;
use setpoint::Run;
use setpoint::check::{Check, Counterexample, Plan, Progress};
use setpoint_insight::facts::scripts::ScriptView;
use setpoint_run::RunInternals;

use super::ScriptPane;
use crate::app::Ui;
use crate::player::{SLICE_MS, slice};
use crate::signals::set_if_changed;

#[derive(Clone, Default, PartialEq)]
pub enum CheckState {
    #[default]
    None,
    Preparing,
    Running(Progress),
    Stopped,
    /// The script passed in this many histories.
    Survived(u32),
    Broken(CheckFailure),
}

#[derive(Clone, PartialEq)]
pub struct CheckFailure {
    /// The script's text at the time of the check.
    pub source: String,
    /// The counterexample's commands, each as its time, its description and its text.
    pub actions: Vec<(u64, String, String)>,
    pub at_ms: u64,
    pub violation: String,
}

/// The learner's own run, set aside while a counterexample is on screen.
#[derive(Clone)]
pub struct SuspendedRun {
    run: Run,
    was_playing: bool,
    /// `Session::run_generation` when the counterexample was shown. If another run has replaced it
    /// since, this one is not restored.
    replacements: u32,
}

impl CheckState {
    pub fn is_in_progress(&self) -> bool {
        matches!(self, CheckState::Preparing | CheckState::Running(_))
    }
}

impl Ui {
    pub fn start_check(self) {
        let Ui { session, script_editor, tutor, .. } = self;
        self.close_counterexample();
        script_editor.clear();
        script_editor.draft.buffer.hints.set(Vec::new());
        script_editor.check_state.set(CheckState::Preparing);
        script_editor.pane.set(ScriptPane::Result);
        let begin = move |loaded: Result<(), String>| {
            // The check may have been stopped or restarted while the interpreter was downloading.
            if *script_editor.check_state.read_untracked() != CheckState::Preparing {
                return;
            }
            let (file, source) = script_editor.draft.script();
            let in_sandbox = |run: &Run| Check::new(run, &file, &source, &Plan::default());
            let check = || tutor.check(&source).unwrap_or_else(|| session.with_run(in_sandbox));
            match loaded.and_then(|()| check()) {
                Ok(check) => self.schedule_check_slice(check),
                Err(error) => {
                    script_editor.clear();
                    script_editor.show_error(&error);
                }
            }
        };
        session.interpreter.load_if(true, Box::new(begin));
    }

    pub(super) fn stop_check(self) {
        self.script_editor.check_timer.set_value(None);
        self.script_editor.check_state.set(CheckState::Stopped);
    }

    fn schedule_check_slice(self, mut check: Check) {
        let progress = CheckState::Running(check.progress());
        set_if_changed(self.script_editor.check_state, progress);
        self.script_editor.check_timer.set_value(Some(Timeout::new(0, move || {
            match check.proceed(&mut slice(SLICE_MS, 1)) {
                true => self.finish_check(&check),
                false => self.schedule_check_slice(check),
            }
        })));
    }

    fn finish_check(self, check: &Check) {
        let Ui { session, script_editor, .. } = self;
        let Some(found) = check.counterexample() else {
            let histories = check.progress().histories;
            script_editor.check_state.set(CheckState::Survived(histories));
            session.announce(&format!("The script survived {histories} histories."));
            return self.tutor.accept(check);
        };
        script_editor
            .check_state
            .set(CheckState::Broken(to_check_failure(found, script_editor.draft.script().1)));
        script_editor.pane.set(ScriptPane::Result);
        script_editor.draft.mark_error(&found.fault);
        script_editor.counterexample.set_value(Some(found.run.clone()));
        self.show_counterexample_at(found.at_ms);
        session
            .announce(&format!("A history breaks the script. {}", violation_with_figures(found)));
    }

    /// Shows the counterexample's run at the simulated time `ms`.
    pub(super) fn show_counterexample_at(self, ms: u64) {
        let Ui { session, script_editor, player, .. } = self;
        let Some(broken) = script_editor.counterexample.get_value() else { return };
        let own = untrack(|| self.suspended_run()).unwrap_or_else(|| SuspendedRun {
            run: session.with_run(Run::clone),
            was_playing: untrack(|| player.is_playing()),
            replacements: 0,
        });
        super::scripts_in(&broken)
            .iter()
            .for_each(|script| _ = script_editor.draft.mark_seen(script));
        let is_there = broken.now_ms() == ms;
        player.pause();
        self.change_run(broken);
        let replacements = session.run_generation.get_untracked();
        script_editor.suspended.set(Some(SuspendedRun { replacements, ..own }));
        if !is_there {
            player.seek(ms);
        }
    }

    pub(super) fn is_showing_counterexample(self) -> bool {
        let count = self.session.run_generation.get();
        self.script_editor
            .suspended
            .read()
            .as_ref()
            .is_some_and(|suspended| suspended.replacements == count)
    }

    fn suspended_run(self) -> Option<SuspendedRun> {
        self.script_editor.suspended.get().filter(|_| self.is_showing_counterexample())
    }

    /// Returns the learner's own run, if a counterexample is on screen in its place.
    pub fn run_before_counterexample(self) -> Option<Run> {
        untrack(|| self.suspended_run()).map(|suspended| suspended.run)
    }

    /// Restores the learner's own run, if a counterexample is on screen.
    pub(super) fn close_counterexample(self) {
        if let Some(SuspendedRun { run, was_playing, .. }) = untrack(|| self.suspended_run()) {
            self.script_editor.suspended.set(None);
            self.change_run(run);
            if was_playing { self.player.play() } else { self.player.pause() }
        }
    }

    fn change_run(self, run: Run) {
        let script = ScriptView::all(run.cluster()).pop().map(|script| script.name);
        self.session.tasks.cancel_all();
        self.session.replace(run);
        self.session.selection.inspect_controller(script);
    }
}

fn to_check_failure(found: &Counterexample, source: String) -> CheckFailure {
    let actions = found.commands.iter().zip(found.story());
    let actions = actions
        .map(|((at_ms, command), description)| (*at_ms, description, command.clone()))
        .collect();
    CheckFailure { source, actions, at_ms: found.at_ms, violation: violation_with_figures(found) }
}

fn violation_with_figures(found: &Counterexample) -> String {
    match &found.figures {
        Some(figures) => format!("{} {figures}", found.fault),
        None => found.fault.clone(),
    }
}
