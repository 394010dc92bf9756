//! Replaces the sandbox's run with another. The old one stays among the stored runs.

use leptos::prelude::*;
use setpoint::{Opened, Run, SavedRun};
use setpoint_run::RunInternals;
use setpoint_viewmodel::timeline::Timeline;

use super::Ui;
use crate::executor::{JobKind, OnDone};
use crate::session::{Feedback, Replacement};
use crate::storage::{StoredRun, TabRun, UnsentInput, keys, new_run_key};

/// The origin of a run that Reset began. Like one with no origin, it needs no saving until it has
/// work.
pub const OPENING: &str = "The opening scene";
const STILL_KEPT: &str = "It is still under Your work.";

impl Ui {
    pub fn reset_run(self) {
        self.leave_run(TabRun::new(new_run_key(), OPENING));
        self.session.reset();
        self.save_now();
        if self.runs.replaced.read_untracked().is_some() {
            self.session
                .messages
                .show(Feedback::Note("Reset. ", "Your earlier run is kept.".into()));
        }
    }

    /// Like [`reset_run`](Self::reset_run), but starts from another scene.
    pub fn start_run(self, origin: &str, script: &str) {
        self.leave_run(TabRun::new(new_run_key(), origin));
        self.session.executor.cancel(JobKind::Task);
        self.session.start(script);
        self.save_now();
    }

    /// Opens a link or a file's text. If it cannot be opened, the present run stays.
    pub fn open_run(self, text: &str, origin: &str) -> Result<(), String> {
        let origin = origin.to_owned();
        self.replay(SavedRun::parse(text)?, "", move |Opened { run, departure, .. }| {
            self.leave_run(TabRun::new(new_run_key(), &origin));
            self.put_in_sandbox(run, false);
            self.save_now();
            self.session.messages.show(match departure {
                Some(departure) => {
                    Feedback::Note("Opened, with a difference. ", departure.to_string())
                }
                None => Feedback::Note(
                    "Opened. ",
                    "Press Play, or drag the timeline to see how it came to this.".into(),
                ),
            });
        });
        Ok(())
    }

    /// Undoes the last command. After a rewind that also discards the later commands, so the run is
    /// first stored as it is.
    pub fn undo(self) {
        let is_own = self.course.route.read_untracked().shows_sandbox()
            && self.script_editor.run_before_counterexample().is_none();
        let would_lose_more =
            |run: &Run| run.can_undo() && Timeline::of(run, None).commands_ahead > 0;
        if is_own && self.session.engine.with_run(would_lose_more) {
            let origin = self.runs.tab.read_value().stored.origin.clone();
            self.leave_run(TabRun::new(new_run_key(), &origin));
        }
        self.playback.undo();
    }

    /// Shows a run that the host has supplied. It is stored once the learner has changed it.
    pub fn open_host_run(self, run: Run) {
        self.leave_run(TabRun::new(new_run_key(), ""));
        self.runs.replaced.set(None);
        self.session.replace(run, Replacement::NewRun);
    }

    /// Called before each script from the host. A script that set the lab up on an earlier visit
    /// expects the opening scene again, so the restored run is put aside, and the learner can
    /// reopen it with one press.
    pub fn prepare_for_host_script(self, script: &str) {
        if self.session.is_touched.get_untracked() || !self.has_sandbox() {
            return;
        }
        let tab = self.runs.tab.get_value();
        if tab.stored.has_work && tab.stored.host_setup == script {
            self.leave_run(TabRun::new(new_run_key(), ""));
            self.put_in_sandbox(self.session.engine.opening_scene(), self.is_sandbox_playing());
            self.session.messages.show(Feedback::Note("", "Your earlier run is kept.".into()));
        }
        let mut tab = self.runs.tab.write_value();
        if !tab.is_stored && tab.stored.host_setup.is_empty() {
            tab.stored.host_setup = script.into();
        }
    }

    pub fn open_stored_run(self, key: &str) -> Result<(), String> {
        self.resume(key, move |was_different| {
            // A new tab resumes the latest run, which should now be this one.
            let now_ms = js_sys::Date::now() as i64;
            self.storage.with(|entries| self.runs.tab.write_value().mark_latest(entries, now_ms));
            self.save_now();
            if !was_different {
                self.session
                    .messages
                    .show(Feedback::Note("Opened. ", "It is as you left it.".into()));
            }
        })
    }

    pub fn reopen_replaced_run(self) {
        let replaced = self.runs.replaced.get_untracked();
        if let Some(Err(reason)) = replaced.map(|key| self.open_stored_run(&key)) {
            self.session.messages.show(Feedback::Error(reason));
        }
    }

    /// Resumes this tab's own run, or else the latest, unless another tab has that open.
    pub fn restore_run(self, starts_fresh: bool) {
        let store = self.storage.store();
        let own = store.get_for_tab(keys::TAB_RUN);
        let all = self.storage.with(StoredRun::all);
        if starts_fresh {
            // The fresh run is stored, so that the next tab does not go back to the previous one.
            self.runs.tab.write_value().stored.origin =
                if all.is_empty() { "" } else { OPENING }.into();
            return self.save_now();
        }
        let elsewhere = store.claimed_elsewhere();
        for (key, kept) in all.iter().skip(1) {
            let is_open = elsewhere.contains(key) || own.as_ref() == Some(key);
            if kept.as_ref().is_ok_and(|kept| !kept.is_worth_keeping()) && !is_open {
                self.storage.with(|entries| entries.set(key, None));
            }
        }
        let latest = all.first().map(|(key, _)| key.clone()).filter(|key| !elsewhere.contains(key));
        // In an embedded lab, the reader must be told that this is not what the page's author set
        // up.
        let needs_greeting = own.is_none() || !self.options.read_value().is_page;
        let Some(key) = own.or(latest).filter(|key| all.iter().any(|(other, _)| other == key))
        else {
            return;
        };
        // The greeting must not replace feedback shown meanwhile, such as the error for a damaged
        // link.
        let greet = move |_| {
            let is_quiet = self.session.messages.feedback.read_untracked().is_none();
            let is_shown = self.course.route.read_untracked().shows_sandbox();
            if needs_greeting && is_quiet && is_shown && self.with_sandbox(Run::has_work) {
                self.session.messages.show(Feedback::Note(
                    "Welcome back. ",
                    "This is the run that you left.".into(),
                ));
            }
        };
        self.claim_run(&key);
        if let Err(reason) = self.resume(&key, greet) {
            self.session
                .messages
                .show(Feedback::Error(format!("Your run was not opened. {reason} {STILL_KEPT}")));
        }
    }

    /// Calls `callback` once any saved run has finished replaying, or at once if none is.
    pub fn when_restored(self, callback: OnDone) {
        let mut waiting = self.runs.after_restoring.write_value();
        match waiting.as_mut() {
            Some(waiting) => waiting.push(callback),
            None => {
                drop(waiting);
                callback();
            }
        }
    }

    /// Opens a stored run. `callback` is told whether the replay differed from the original, which
    /// the learner has then already been told.
    fn resume(self, key: &str, callback: impl FnOnce(bool) + 'static) -> Result<(), String> {
        let text =
            self.storage.with(|entries| entries.get(key)).ok_or("That run has been deleted.")?;
        let kept = StoredRun::parse(&text)?;
        let saved = (!kept.run.is_empty()).then(|| SavedRun::parse(&kept.run)).transpose()?;
        let tab = TabRun { key: key.into(), stored: kept, is_stored: true };
        let on_opened = move |opened: Option<Opened>| {
            let feedback = self.session.messages.feedback.get_untracked();
            let StoredRun { is_playing, unsent, .. } = tab.stored.clone();
            let had_work = self.with_sandbox(Run::has_work);
            self.leave_run(tab);
            let departure = opened.as_ref().and_then(|opened| opened.departure.clone());
            match opened {
                Some(opened) => self.put_in_sandbox(opened.run, is_playing),
                None if had_work => {
                    self.put_in_sandbox(self.session.engine.opening_scene(), is_playing)
                }
                None => {}
            }
            self.restore_unsent(unsent);
            self.session.messages.feedback.set(feedback);
            if let Some(departure) = &departure {
                self.session
                    .messages
                    .show(Feedback::Note("Opened, with a difference. ", departure.to_string()));
            }
            callback(departure.is_some());
        };
        match saved {
            Some(saved) => self.replay(saved, STILL_KEPT, move |opened| on_opened(Some(opened))),
            None => on_opened(None),
        }
        Ok(())
    }

    fn replay(
        self,
        saved: SavedRun,
        failure_note: &'static str,
        on_opened: impl FnOnce(Opened) + 'static,
    ) {
        self.runs.after_restoring.write_value().get_or_insert_default();
        let on_result = move |result| {
            match result {
                Ok(opened) => on_opened(opened),
                Err(reason) => {
                    self.session.messages.show(Feedback::Error(format!("{reason} {failure_note}")))
                }
            }
            self.finish_restoring();
        };
        self.session.open(saved, Box::new(on_result));
    }

    /// Runs the callbacks that were waiting for a replay which has been cancelled. An effect runs
    /// only after the code that cancelled it, so the callbacks see the run that took its place. If
    /// that is another replay, they wait for it instead.
    pub(super) fn follow_cancelled_replays(self) {
        Effect::new(move || {
            if !self.session.executor.is_running(JobKind::Open) {
                untrack(|| self.finish_restoring());
            }
        });
    }

    fn finish_restoring(self) {
        let waiting = self.runs.after_restoring.write_value().take();
        waiting.into_iter().flatten().for_each(|callback| callback());
    }

    /// Saves the run for the last time, and makes `next` this tab's own.
    fn leave_run(self, next: TabRun) {
        self.session.executor.cancel(JobKind::Open);
        self.files.save();
        self.save_now();
        let mut left = std::mem::replace(&mut *self.runs.tab.write_value(), next);
        // What has been typed stays on the screen, and so goes on with the next run.
        let unsent =
            UnsentInput { edit: self.dialogs.edit.write().take(), ..UnsentInput::default() };
        let kept = StoredRun { unsent, ..left.stored.clone() };
        if kept.is_worth_keeping() && left.is_stored {
            self.storage.with(|entries| left.save(entries, kept, &new_run_key));
            self.runs.replaced.set(Some(left.key));
        } else {
            self.storage.with(|entries| left.remove(entries));
        }
        self.session.is_touched.set(false);
        let own = self.runs.tab.read_value().key.clone();
        if self.runs.tab.read_value().is_stored {
            self.claim_run(&own);
        }
        self.runs.replaced.write().take_if(|replaced| *replaced == own);
    }

    pub fn rename_run(self, key: &str, name: &str) {
        let rename = |kept: StoredRun| StoredRun { name: name.into(), ..kept };
        self.storage.with(|entries| {
            let mut tab = self.runs.tab.write_value();
            if tab.key == key {
                let kept = rename(tab.stored.clone());
                tab.save(entries, kept, &new_run_key);
            } else if let Some(Ok(kept)) = entries.get(key).map(|text| StoredRun::parse(&text)) {
                entries.set(key, Some(&rename(kept).write()));
            }
        });
    }
}
