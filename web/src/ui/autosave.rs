//! Saves the sandbox's run and the lesson's step to the store. No timer runs while nothing changes.

use gloo_timers::callback::Timeout;
use leptos::prelude::*;
use setpoint::Run;
use setpoint_run::RunInternals;
use setpoint_run::saved::to_stored_text;
use setpoint_viewmodel::timeline::Timeline;

use super::Ui;
use super::replace::OPENING;
use crate::browser::wall_ms;
use crate::storage::{MAX_UNPACKED_BYTES, StoredRun, UnsentInput, keys, new_run_key};
use crate::text::format_time;

/// A tab that crashes gets no chance to save, so the learner's input is saved this soon.
const AFTER_INPUT_MS: u32 = 400;
/// While time merely passes, little would be lost, so saves are this far apart.
const WHILE_PLAYING_MS: u32 = 10_000;
/// A long run is saved less often: the wait is at least this many times what the last save took.
const SAVE_INTERVAL_FACTOR: f64 = 20.0;

impl Ui {
    pub fn autosave(self) {
        let Ui { session, playback, storage, .. } = self;
        // The time at which the next save is due, and its timer.
        let due = StoredValue::new_local(None::<(f64, Timeout)>);
        let last_cost_ms = StoredValue::new(0.0_f64);
        let save_within = move |ms: u32| {
            let ms = f64::from(ms).max(last_cost_ms.get_value() * SAVE_INTERVAL_FACTOR);
            let at = wall_ms() + ms;
            let save = move || {
                let began_at = wall_ms();
                due.set_value(None);
                self.save_now();
                last_cost_ms.set_value(wall_ms() - began_at);
            };
            if due.read_value().as_ref().is_none_or(|(due_at, _)| at < *due_at) {
                due.set_value(Some((at, Timeout::new(ms as u32, save))));
            }
        };
        Effect::new(move |is_running: Option<()>| {
            session.snapshot.transcript.track();
            self.tutor.track();
            self.track_unsent();
            playback.is_playing();
            if is_running.is_some() {
                save_within(AFTER_INPUT_MS);
            }
        });
        Effect::new(move || {
            session.engine.watch_run(|_| ());
            let has_own = self.runs.tab.read_value().is_stored || session.is_touched.get();
            match untrack(|| playback.is_playing()) {
                _ if !has_own => {}
                true => save_within(WHILE_PLAYING_MS),
                false => save_within(AFTER_INPUT_MS),
            }
        });
        Effect::new(move || {
            storage.changed.track();
            if storage.with(|entries| self.runs.tab.read_value().is_overwritten(entries)) {
                untrack(|| self.save_now());
            }
        });
        Effect::new(move || {
            if session.is_touched.get() {
                self.runs.replaced.set(None);
            }
        });
        storage.listen(move || self.save_now(), self.options.read_value().is_page);
    }

    pub fn save_now(self) {
        untrack(|| {
            self.save_run();
            self.save_lesson_run();
        });
    }

    fn save_run(self) {
        let mut tab = self.runs.tab.get_value();
        let is_chosen = !tab.stored.origin.is_empty();
        let is_another_scene = !["", OPENING].contains(&tab.stored.origin.as_str());
        // A run with only the host's commands need not be saved: the host runs them again on the
        // next visit.
        let is_learners = is_another_scene || tab.stored.has_work || self.session.is_touched.get();
        let has_work = is_learners && self.with_sandbox(Run::has_work);
        let unsent = self.unsent();
        if !has_work && !is_chosen && unsent == UnsentInput::default() && tab.stored.name.is_empty()
        {
            self.storage.with(|entries| tab.remove(entries));
            return self.runs.tab.set_value(tab);
        }
        let needs_run = has_work || is_another_scene;
        let kept = StoredRun {
            name: tab.stored.name.clone(),
            origin: if has_work && !is_chosen { OPENING.into() } else { tab.stored.origin.clone() },
            host_setup: tab.stored.host_setup.clone(),
            summary: self.with_sandbox(summary),
            has_work,
            is_playing: self.is_sandbox_playing(),
            saved_at_ms: js_sys::Date::now() as i64,
            run: if needs_run { self.with_sandbox(stored_text) } else { String::new() },
            unsent,
        };
        self.storage.with(|entries| tab.save(entries, kept, &new_run_key));
        let key = tab.key.clone();
        self.runs.tab.set_value(tab);
        self.claim_run(&key);
    }

    /// Marks the run as this tab's, for other tabs and for a reload.
    pub(super) fn claim_run(self, key: &str) {
        let store = self.storage.store();
        store.claim(key);
        store.set_for_tab(keys::TAB_RUN, Some(key));
    }
}

fn stored_text(run: &Run) -> String {
    to_stored_text(&run.save(), MAX_UNPACKED_BYTES)
}

fn summary(run: &Run) -> String {
    let files = run.files().count();
    let files = match files {
        0 => String::new(),
        1 => ", 1 file".into(),
        count => format!(", {count} files"),
    };
    match Timeline::of(run, None).marks.pop() {
        Some(last) => format!("{} long{files}. Last: {}", format_time(run.end_ms()), last.command),
        None => format!("No commands{files}"),
    }
}
