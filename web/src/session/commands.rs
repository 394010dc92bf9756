//! Gives the run its commands, and says what came of them.
//!
//! Most are done at once. One that takes long goes on between frames, and others wait behind it.

use std::collections::VecDeque;

use leptos::prelude::*;
use setpoint::{Origin, Run};

use super::{Feedback, Session};
use crate::interpreter::is_missing_for;
use crate::player::{SLICE_MS, slice};
use crate::signals::set_if_changed;

/// More than any click needs, so that its form always has the answer at once.
const LEAST_STEPS: u32 = 4;
const TAKEN_BACK: &str = "All that the command did since the clock last moved is taken back.";

#[derive(Default)]
pub(super) struct Backlog {
    waiting: VecDeque<(String, Origin)>,
    /// Where the script that is at work came from, and the id of the last entry before its own.
    given: Option<(Origin, Option<u64>)>,
    /// What to go back to if the work is stopped, since a run cannot be cut off within an instant.
    before: Option<Run>,
}

impl Session {
    /// Runs the command that a click stands for. An error is what it printed.
    pub fn click(self, command: &str) -> Result<(), String> {
        self.submit(command, Origin::Click)
    }

    /// As [`click`](Self::click), for controls with no room for an error: the guide shows it.
    pub fn act(self, command: &str) {
        if let Err(error) = self.click(command) {
            self.feedback.set(Some(Feedback::Refused(error)));
        }
    }

    /// Runs a script, or starts to. An error is what its commands that failed at once printed.
    pub fn submit(self, script: &str, origin: Origin) -> Result<(), String> {
        // A command can also come by a script's name from a file, or from the list of files.
        let in_files =
            |run: &Run| run.files().any(|it| is_missing_for(it.0) || is_missing_for(it.1));
        let is_named = is_missing_for(script);
        if !is_named && !self.interpreter.is_loading() && !self.with_run(in_files) {
            return self.submit_now(script, origin);
        }
        self.tell(Feedback::Note("", "Loading the interpreter of scripts…".into()));
        let (script, run) = (script.to_owned(), self.replacements.get_untracked());
        let sequel = move |loaded: Result<(), String>| match loaded {
            _ if self.replacements.get_untracked() != run => {}
            Err(reason) if is_named => self.tell(Feedback::Refused(reason)),
            _ => {
                self.clear_feedback();
                _ = self.submit_now(&script, origin);
            }
        };
        self.interpreter.load_if(true, Box::new(sequel));
        Ok(())
    }

    fn submit_now(self, script: &str, origin: Origin) -> Result<(), String> {
        self.refuse_if_held()?;
        set_if_changed(self.is_touched, true);
        self.backlog.write_value().waiting.push_back((script.into(), origin));
        let failure = self.work();
        self.show();
        failure.map_or(Ok(()), |(_, errors)| Err(errors))
    }

    /// Does one more slice of the commands that could not be done at once.
    pub fn resume_commands(self) {
        if let Some((Origin::Click, errors)) = self.work() {
            self.feedback.set(Some(Feedback::Refused(errors)));
        }
        if !self.has_work() {
            self.show();
        }
    }

    /// Lends the run to something that moves it on. The caller then shows it.
    pub fn drive<T>(self, advance: impl FnOnce(&mut Run) -> T) -> T {
        let mut run = self.run.write_value();
        if run.ms_to_next_event() != Some(0) {
            self.backlog.write_value().before = Some(run.clone());
        }
        let result = advance(&mut run);
        drop(run);
        set_if_changed(self.is_working, self.has_work());
        result
    }

    /// Answers `kubectl edit`, with the text if it was saved.
    pub fn close_editor(self, saved: Option<&str>) {
        self.chores.stop();
        self.run.update_value(|run| run.close_editor(saved));
        self.show();
    }

    pub fn interrupt(self) {
        self.chores.stop();
        let before = self.backlog.write_value().before.take();
        self.backlog.set_value(Backlog::default());
        let mut run = self.run.write_value();
        let is_done = run.work_within(&mut slice(SLICE_MS, LEAST_STEPS));
        let was_taken_back = before.filter(|_| !is_done).map(|before| *run = before).is_some();
        run.interrupt();
        drop(run);
        self.show();
        match was_taken_back {
            true => self.tell(Feedback::Note("Interrupted. ", TAKEN_BACK.into())),
            false => self.announce("Interrupted."),
        }
    }

    pub(super) fn has_work(self) -> bool {
        let backlog = self.backlog.read_value();
        self.with_run(Run::is_working) || backlog.given.is_some() || !backlog.waiting.is_empty()
    }

    /// Works for one slice. Gives the errors of the last script that it finished, if that had any.
    fn work(self) -> Option<(Origin, String)> {
        let (mut run, mut backlog) = (self.run.write_value(), self.backlog.write_value());
        let (mut must_yield, mut failure) = (slice(SLICE_MS, LEAST_STEPS), None);
        while run.work_within(&mut must_yield) {
            if let Some((origin, last_before)) = backlog.given.take() {
                failure = self.report(&run, last_before).map(|errors| (origin, errors));
            }
            // An input comes after all else in its millisecond, which a frame may have cut short.
            let is_due = !backlog.waiting.is_empty()
                && (run.is_in_past() || run.advance_within(0, &mut must_yield));
            let Some((script, origin)) = is_due.then(|| backlog.waiting.pop_front()).flatten()
            else {
                break;
            };
            let last_before = run.transcript().next_back().map(|entry| entry.id);
            backlog.before = Some(run.clone());
            run.begin(&script, origin);
            backlog.given = Some((origin, last_before));
        }
        failure
    }

    /// Gives what the script's commands that failed printed.
    fn report(self, run: &Run, last_before: Option<u64>) -> Option<String> {
        let mut errors = None::<String>;
        for entry in run.transcript().filter(|entry| Some(entry.id) > last_before) {
            if entry.status.is_some_and(|status| status != 0) {
                let said = entry.notices.iter().map(|notice| format!("{notice}\n"));
                errors
                    .get_or_insert_default()
                    .extend([entry.stderr.clone()].into_iter().chain(said));
            }
        }
        // A hint says what to watch for once the command has run.
        if errors.is_some() || !matches!(*self.feedback.read_untracked(), Some(Feedback::Hint(_))) {
            self.feedback.set(errors.is_none().then_some(Feedback::Accepted));
        }
        errors.map(|errors| errors.trim().to_owned())
    }
}
