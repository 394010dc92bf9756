//! Changing the sandbox's run for another. The one that is left stays among the kept runs.

use leptos::prelude::*;
use setpoint::{Opened, Run, SavedRun};

use crate::app::Ui;
use crate::session::{Feedback, Sequel};
use crate::storage::{KeptRun, TabRun, Unsent, keys, new_run_key};

/// The origin of a run that Reset began. Like one with no origin, it needs no saving until it has work.
pub const OPENING: &str = "The opening scene";
const STILL_KEPT: &str = "It is still under Your work.";

impl Ui {
    pub fn reset_run(self) {
        self.leave_run(TabRun::new(new_run_key(), OPENING));
        self.session.reset();
        self.save_now();
        if self.runs.replaced.read_untracked().is_some() {
            self.session.tell(Feedback::Note("Reset. ", "Your earlier run is kept.".into()));
        }
    }

    /// As [`reset_run`](Self::reset_run), with another scene.
    pub fn start_run(self, origin: &str, script: &str) {
        self.leave_run(TabRun::new(new_run_key(), origin));
        self.session.chores.stop();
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
            self.session.tell(match departure {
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

    /// In the past, Undo also forgets the commands that lie ahead. So the run is first kept as it is.
    pub fn undo(self) {
        let is_own = self.course.place.read_untracked().shows_sandbox()
            && self.run_before_detour().is_none();
        let would_lose_more = |run: &Run| run.can_undo() && run.timeline(None).commands_ahead > 0;
        if is_own && self.session.with_run(would_lose_more) {
            let origin = self.runs.tab.read_value().kept.origin.clone();
            self.leave_run(TabRun::new(new_run_key(), &origin));
        }
        self.player.undo();
    }

    /// Shows a run that the host has handed in. It is kept once the learner has touched it.
    pub fn take_hosts_run(self, run: Run) {
        self.leave_run(TabRun::new(new_run_key(), ""));
        self.runs.replaced.set(None);
        self.session.replace(run);
    }

    /// For before each script of the host's. One that set the lab up at an earlier visit expects the
    /// opening scene again, so the run that has come back is left, to be taken back with one press.
    pub fn prepare_for_hosts_script(self, script: &str) {
        if self.session.is_touched.get_untracked() || !self.has_sandbox() {
            return;
        }
        let tab = self.runs.tab.get_value();
        if tab.kept.has_work && tab.kept.hosts_setup == script {
            self.leave_run(TabRun::new(new_run_key(), ""));
            self.put_in_sandbox(self.session.opening_scene(), self.is_sandbox_playing());
            self.session.tell(Feedback::Note("", "Your earlier run is kept.".into()));
        }
        let mut tab = self.runs.tab.write_value();
        if !tab.is_stored && tab.kept.hosts_setup.is_empty() {
            tab.kept.hosts_setup = script.into();
        }
    }

    pub fn open_kept(self, key: &str) -> Result<(), String> {
        self.resume(key, move |was_different| {
            // So that a new tab carries on with this one.
            let now_ms = js_sys::Date::now() as i64;
            self.storage.with(|entries| self.runs.tab.write_value().mark_latest(entries, now_ms));
            self.save_now();
            if !was_different {
                self.session.tell(Feedback::Note("Opened. ", "It is as you left it.".into()));
            }
        })
    }

    pub fn take_back_run(self) {
        let replaced = self.runs.replaced.get_untracked();
        if let Some(Err(reason)) = replaced.map(|key| self.open_kept(&key)) {
            self.session.tell(Feedback::Refused(reason));
        }
    }

    /// Carries on with this tab's own run, or else with the latest, unless another tab has that open.
    pub fn restore_run(self, starts_fresh: bool) {
        let store = self.storage.store();
        let own = store.get_for_tab(keys::TAB_RUN);
        let all = self.storage.with(KeptRun::all);
        if starts_fresh {
            // It is stored, so that the next tab does not go back to the run before.
            self.runs.tab.write_value().kept.origin =
                if all.is_empty() { "" } else { OPENING }.into();
            return self.save_now();
        }
        let elsewhere = store.claimed_elsewhere();
        for (key, kept) in all.iter().skip(1) {
            let is_open = elsewhere.contains(key) || own.as_ref() == Some(key);
            if kept.as_ref().is_ok_and(|kept| !kept.is_own()) && !is_open {
                self.storage.with(|entries| entries.set(key, None));
            }
        }
        let latest = all.first().map(|(key, _)| key.clone()).filter(|key| !elsewhere.contains(key));
        // In someone else's page, the reader must know that this is not what its author set up.
        let needs_greeting = own.is_none() || !self.options.read_value().is_page;
        let Some(key) = own.or(latest).filter(|key| all.iter().any(|(other, _)| other == key))
        else {
            return;
        };
        // What has been said meanwhile, as of a damaged link, still holds.
        let greet = move |_| {
            let is_quiet = self.session.feedback.read_untracked().is_none();
            let is_shown = self.course.place.read_untracked().shows_sandbox();
            if needs_greeting && is_quiet && is_shown && self.with_sandbox(Run::has_work) {
                self.session.tell(Feedback::Note(
                    "Welcome back. ",
                    "This is the run that you left.".into(),
                ));
            }
        };
        self.claim_run(&key);
        if let Err(reason) = self.resume(&key, greet) {
            self.session
                .tell(Feedback::Refused(format!("Your run was not opened. {reason} {STILL_KEPT}")));
        }
    }

    /// Goes on at once, unless a kept run is about to take the screen.
    pub fn when_restored(self, sequel: Sequel) {
        let mut waiting = self.runs.after_restoring.write_value();
        match waiting.as_mut() {
            Some(waiting) => waiting.push(sequel),
            None => {
                drop(waiting);
                sequel();
            }
        }
    }

    /// `then` is told whether the run came out differently, which has been said.
    fn resume(self, key: &str, then: impl FnOnce(bool) + 'static) -> Result<(), String> {
        let text =
            self.storage.with(|entries| entries.get(key)).ok_or("That run has been deleted.")?;
        let kept = KeptRun::parse(&text)?;
        let saved = (!kept.run.is_empty()).then(|| SavedRun::parse(&kept.run)).transpose()?;
        let tab = TabRun { key: key.into(), kept, is_stored: true };
        let arrive = move |opened: Option<Opened>| {
            let said = self.session.feedback.get_untracked();
            let KeptRun { is_playing, unsent, .. } = tab.kept.clone();
            let had_work = self.with_sandbox(Run::has_work);
            self.leave_run(tab);
            let departure = opened.as_ref().and_then(|opened| opened.departure.clone());
            match opened {
                Some(opened) => self.put_in_sandbox(opened.run, is_playing),
                None if had_work => self.put_in_sandbox(self.session.opening_scene(), is_playing),
                None => {}
            }
            self.put_back_unsent(unsent);
            self.session.feedback.set(said);
            if let Some(departure) = &departure {
                self.session
                    .tell(Feedback::Note("Opened, with a difference. ", departure.to_string()));
            }
            then(departure.is_some());
        };
        match saved {
            Some(saved) => self.replay(saved, STILL_KEPT, move |opened| arrive(Some(opened))),
            None => arrive(None),
        }
        Ok(())
    }

    fn replay(
        self,
        saved: SavedRun,
        failure_note: &'static str,
        arrive: impl FnOnce(Opened) + 'static,
    ) {
        self.runs.after_restoring.write_value().get_or_insert_default();
        let arrival = move |outcome| {
            match outcome {
                Ok(Some(opened)) => arrive(opened),
                Ok(None) => {}
                Err(reason) => {
                    self.session.tell(Feedback::Refused(format!("{reason} {failure_note}")))
                }
            }
            let waiting = self.runs.after_restoring.write_value().take();
            waiting.into_iter().flatten().for_each(|sequel| sequel());
        };
        self.player.errands.open(saved, Box::new(arrival));
    }

    /// Saves the run for the last time, and makes `next` this tab's own.
    fn leave_run(self, next: TabRun) {
        self.player.errands.cancel_opening();
        self.dialogs.files.save(self.session);
        self.save_now();
        let mut left = std::mem::replace(&mut *self.runs.tab.write_value(), next);
        // What has been typed stays on the screen, and so goes on with the next run.
        let unsent = Unsent { edit: self.dialogs.edit.write().take(), ..Unsent::default() };
        let kept = KeptRun { unsent, ..left.kept.clone() };
        if kept.is_own() && left.is_stored {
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
        let rename = |kept: KeptRun| KeptRun { name: name.into(), ..kept };
        self.storage.with(|entries| {
            let mut tab = self.runs.tab.write_value();
            if tab.key == key {
                let kept = rename(tab.kept.clone());
                tab.save(entries, kept, &new_run_key);
            } else if let Some(Ok(kept)) = entries.get(key).map(|text| KeptRun::parse(&text)) {
                entries.set(key, Some(&rename(kept).write()));
            }
        });
    }
}
