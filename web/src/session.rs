//! The run, and the signals that show it. Every change to the cluster passes through here.

use std::sync::Arc;

use leptos::prelude::*;
use setpoint::view::{Summary, View, Workload};
use setpoint::{Draft, OPENING_SCENE, Origin, Run, TranscriptEntry};

use crate::interpreter::{Interpreter, is_missing_for};
use crate::narration::Voice;
use crate::options::{Content, Options};
use crate::player::Lookout;
use crate::side::Scope;

const DEFAULT_SEED: u32 = 1;
/// A scene that takes longer, or never ends, goes on in the terminal.
const LONGEST_SCENE_MS: u64 = 600_000;
const HELD: &str = "The cluster stands still until you have chosen an answer in the lesson.";

/// What came of the learner's last action, while it is worth showing.
#[derive(Clone, PartialEq)]
pub enum Feedback {
    Accepted,
    Refused(String),
    /// What to do or look for, now that something is broken.
    Hint(&'static str),
    /// A few words to lead with, and a sentence.
    Note(&'static str, String),
}

#[derive(Clone, Copy)]
pub struct Session {
    run: StoredValue<Run, LocalStorage>,
    pub seed: u32,
    pub interpreter: Interpreter,
    /// How often another run has taken the screen.
    pub replacements: RwSignal<u32>,
    /// The script that Reset goes back to.
    opening: StoredValue<String>,
    /// The only panels to show. `None` shows them all.
    pub panels: RwSignal<Option<Vec<String>>>,
    /// Likewise, the only controls.
    pub controls: RwSignal<Option<Vec<String>>>,
    /// Neither time nor a command may change the cluster, as while a prediction is open.
    pub is_held: RwSignal<bool>,
    chosen_workload: RwSignal<Option<String>>,
    /// Fires whenever the run may have changed.
    shown: Trigger,
    pub scope: Scope,
    lookout: Lookout,
    /// The stage is arranged by node, and not by owner.
    pub is_by_node: RwSignal<bool>,
    /// The only namespace that the stage is to show.
    pub namespace: RwSignal<Option<String>>,
    pub view: RwSignal<View>,
    pub transcript: RwSignal<Vec<Arc<TranscriptEntry>>>,
    pub now_ms: RwSignal<u64>,
    pub end_ms: RwSignal<u64>,
    pub is_in_past: RwSignal<bool>,
    pub can_undo: RwSignal<bool>,
    pub is_busy: RwSignal<bool>,
    pub feedback: RwSignal<Option<Feedback>>,
    /// The id of something that the stage should scroll into sight.
    pub revealed: RwSignal<Option<String>>,
    /// A selector for what a lesson is pointing at.
    pub ringed: RwSignal<Option<String>>,
    /// What `kubectl edit` is waiting on.
    pub draft: RwSignal<Option<Draft>>,
    pub voice: Voice,
}

impl Session {
    pub fn new(options: &Options) -> Session {
        let seed = options.seed.unwrap_or(DEFAULT_SEED);
        let opening = match &options.content {
            Content::Sandbox | Content::Course => OPENING_SCENE,
            Content::Lesson(_) | Content::LessonText(_) => "",
            Content::Scene(script) => script,
        };
        // A scene with a script in it is set once the interpreter has come.
        let run = scene(seed, if is_missing_for(opening) { "" } else { opening });
        let session = Session {
            seed,
            interpreter: Interpreter::new(options.assets.clone()),
            replacements: RwSignal::default(),
            opening: StoredValue::new(opening.into()),
            panels: RwSignal::new(options.panels.clone()),
            controls: RwSignal::new(options.controls.clone()),
            is_held: RwSignal::default(),
            view: RwSignal::new(run.view()),
            run: StoredValue::new_local(run),
            chosen_workload: RwSignal::default(),
            shown: Trigger::new(),
            scope: Scope::default(),
            is_by_node: RwSignal::default(),
            namespace: RwSignal::default(),
            lookout: Lookout::new(),
            transcript: RwSignal::default(),
            now_ms: RwSignal::default(),
            end_ms: RwSignal::default(),
            is_in_past: RwSignal::default(),
            can_undo: RwSignal::default(),
            is_busy: RwSignal::default(),
            feedback: RwSignal::default(),
            revealed: RwSignal::default(),
            ringed: RwSignal::default(),
            draft: RwSignal::default(),
            voice: Voice::new(),
        };
        session.lookout.keep_watch(session);
        session.show();
        session
    }

    /// Whether the panel of this name is to be shown.
    pub fn shows(self, name: &str) -> bool {
        self.panels.read().as_ref().is_none_or(|shown| shown.iter().any(|each| each == name))
    }

    /// Whether the control of this name is to be shown.
    pub fn offers(self, name: &str) -> bool {
        self.controls.read().as_ref().is_none_or(|shown| shown.iter().any(|each| each == name))
    }

    /// Whether a lesson or the host has chosen what is shown.
    pub fn is_restricted(self) -> bool {
        self.panels.read().is_some() || self.controls.read().is_some()
    }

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
        if self.is_held.get_untracked() {
            self.tell(Feedback::Refused(HELD.into()));
            return Err(HELD.into());
        }
        let last_before = self.transcript.with_untracked(|all| all.last().map(|entry| entry.id));
        self.run.update_value(|run| run.submit(script, origin));
        self.show();

        let transcript = self.transcript.get_untracked();
        let mut errors = None::<String>;
        for entry in transcript.iter().filter(|entry| Some(entry.id) > last_before) {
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
        errors.map_or(Ok(()), |errors| Err(errors.trim().to_owned()))
    }

    /// Answers `kubectl edit`, with the text if it was saved.
    pub fn close_editor(self, saved: Option<&str>) {
        self.run.update_value(|run| run.close_editor(saved));
        self.show();
    }

    pub fn interrupt(self) {
        self.run.update_value(Run::interrupt);
        self.show();
        self.announce("Interrupted.");
    }

    /// Makes one of the run's moves through time, and says where it led or why it led nowhere.
    pub fn travel(self, go: fn(&mut Run) -> Option<String>, lead: &'static str, nowhere: &str) {
        if self.is_held.get_untracked() {
            return self.tell(Feedback::Refused(HELD.into()));
        }
        let news = self.run.try_update_value(go).flatten();
        self.show();
        self.tell(news.map_or(Feedback::Note("", nowhere.into()), |it| Feedback::Note(lead, it)));
    }

    pub fn reset(self) {
        self.start(&self.opening.get_value());
        self.announce("The cluster is back at the opening scene.");
    }

    pub fn start(self, script: &str) {
        self.replace(scene(self.seed, script));
    }

    pub fn replace(self, run: Run) {
        self.run.set_value(run);
        *self.replacements.write() += 1;
        self.transcript.set(Vec::new());
        self.chosen_workload.set(None);
        self.is_by_node.set(false);
        self.namespace.set(None);
        self.scope.look_into(None);
        self.feedback.set(None);
        self.show();
    }

    /// Lends the run to something that may put an earlier state, or another run, in its place.
    pub fn rework(self, change: impl FnOnce(&mut Run)) {
        self.run.update_value(change);
        self.transcript.set(Vec::new());
        self.feedback.set(None);
        self.show();
    }

    /// Shows it in the guide, and says it aloud.
    pub fn tell(self, feedback: Feedback) {
        match &feedback {
            Feedback::Accepted => {}
            Feedback::Refused(reason) => self.announce(reason),
            Feedback::Hint(text) => self.announce(text),
            Feedback::Note(lead, text) => self.announce(&format!("{lead}{text}")),
        }
        self.feedback.set(Some(feedback));
    }

    /// Unlike [`look`](Self::look), this subscribes to nothing.
    pub fn with_run<T>(self, look: impl FnOnce(&Run) -> T) -> T {
        self.run.with_value(look)
    }

    /// Lends the run to the player, which moves its clock and then calls [`show`](Self::show).
    pub fn drive(self, advance: impl FnOnce(&mut Run)) {
        self.run.update_value(advance);
    }

    /// Brings the signals up to date with the run.
    pub fn show(self) {
        self.run.with_value(|run| {
            set_if_changed(self.now_ms, run.now_ms());
            set_if_changed(self.end_ms, run.end_ms());
            set_if_changed(self.is_in_past, run.is_in_past());
            set_if_changed(self.can_undo, run.can_undo());
            set_if_changed(self.is_busy, run.is_busy());
            self.lookout.look_ahead(run);
            let (namespace, forecast) = (self.namespace.get_untracked(), self.lookout.forecast);
            let view = run.view_in(namespace.as_deref(), &forecast.read_value());
            // The choice ends with its namespace.
            set_if_changed(self.namespace, view.namespace.clone());
            set_if_changed(self.view, view);
            // In a replay, the edit has already been made.
            set_if_changed(self.draft, run.draft().filter(|_| !run.is_in_past()));
            let transcript = self.transcript.with_untracked(|shown| copy_transcript(run, shown));
            set_if_changed(self.transcript, transcript);
        });
        self.shown.notify();
    }

    /// Reads what the view leaves out. A memo that does so runs again after each [`show`](Self::show).
    pub fn look<T>(self, read: impl FnOnce(&Run) -> T) -> T {
        self.shown.track();
        self.run.with_value(read)
    }

    /// A hint stays, as it is about what is yet to come.
    pub fn clear_feedback(self) {
        self.feedback.write().take_if(|feedback| !matches!(feedback, Feedback::Hint(_)));
    }

    pub fn announce(self, text: &str) {
        self.voice.say_start_of(text);
    }

    /// Makes a workload the subject of the ladder and the side panel.
    pub fn focus(self, workload: Option<String>) {
        if workload.is_some() {
            set_if_changed(self.chosen_workload, workload);
        }
    }

    pub fn focused_workload(self, view: &View) -> Option<&Workload> {
        let chosen = self.chosen_workload.get();
        chosen.and_then(|id| view.workload(&id)).or(view.workloads.first())
    }

    pub fn is_focused(self, workload: &str) -> bool {
        self.focused_workload(&self.view.read()).is_some_and(|focused| focused.id == workload)
    }

    pub fn focused_summary(self) -> Summary {
        let view = self.view.read();
        self.focused_workload(&view).map_or(&view.summary, |workload| &workload.summary).clone()
    }
}

pub fn set_if_changed<T: PartialEq + Send + Sync + 'static>(signal: RwSignal<T>, value: T) {
    if *signal.read_untracked() != value {
        signal.set(value);
    }
}

/// A fresh run, played to the end of a script.
fn scene(seed: u32, script: &str) -> Run {
    let mut run = Run::new(seed);
    run.submit(script, Origin::Scene);
    while run.is_busy() && run.now_ms() < LONGEST_SCENE_MS {
        run.advance(100);
    }
    // So that a page which opens paused has some requests to its name.
    run.advance(1000);
    run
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
