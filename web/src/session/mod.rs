//! The run, and the signals that show it. Every change to the cluster passes through here.

mod chores;
mod commands;
mod showing;

use std::sync::Arc;

use leptos::prelude::*;
use setpoint::view::{Summary, View, Workload};
use setpoint::{Draft, OPENING_SCENE, Origin, Run, TranscriptEntry};

use crate::interpreter::{Interpreter, is_missing_for};
use crate::narration::Voice;
use crate::options::{Content, DEFAULT_SEED, Options};
use crate::player::Lookout;
use crate::side::Scope;
pub use chores::{Chores, Sequel, sequel};
use commands::Backlog;

/// A scene that takes longer, or never ends, goes on in the terminal.
const LONGEST_SCENE_MS: u64 = 600_000;
const MOST_STEPS_OF_A_SCENE: u32 = 5000;
const HELD: &str = "The cluster stands still until you have chosen an answer in the lesson.";
const OCCUPIED: &str = "The cluster was still being set up. Try again.";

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
    backlog: StoredValue<Backlog, LocalStorage>,
    pub seed: u32,
    pub interpreter: Interpreter,
    /// How often another run has taken the screen.
    pub replacements: RwSignal<u32>,
    /// The script that Reset goes back to.
    opening: StoredValue<String>,
    /// Or else the run, in a figure that was made from a saved one.
    pub saved_opening: StoredValue<Option<Run>, LocalStorage>,
    /// The only panels to show. `None` shows them all.
    pub panels: RwSignal<Option<Vec<String>>>,
    /// Likewise, the only controls.
    pub controls: RwSignal<Option<Vec<String>>>,
    /// Neither time nor a command may change the cluster, as while a prediction is open.
    pub is_held: RwSignal<bool>,
    pub chores: Chores,
    chosen_workload: RwSignal<Option<String>>,
    /// Fires whenever the run may have changed.
    shown: Trigger,
    pub scope: Scope,
    pub lookout: Lookout,
    gives_verdicts: StoredValue<bool>,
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
    /// Commands have more to do at this instant than there was room for in a frame.
    pub is_working: RwSignal<bool>,
    /// A lesson has yet to judge all that has been played, so the clock waits.
    pub is_being_judged: RwSignal<bool>,
    pub feedback: RwSignal<Option<Feedback>>,
    /// The id of something that the stage should scroll into sight.
    pub revealed: RwSignal<Option<String>>,
    /// A selector for what a lesson is pointing at.
    pub ringed: RwSignal<Option<String>>,
    /// What `kubectl edit` is waiting on.
    pub draft: RwSignal<Option<Draft>>,
    /// What has been typed in the terminal, and not yet entered.
    pub prompt: RwSignal<String>,
    /// The learner has given a command or a file since the sandbox's run was last replaced.
    pub is_touched: RwSignal<bool>,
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
            saved_opening: StoredValue::new_local(None),
            panels: RwSignal::new(options.panels.clone()),
            controls: RwSignal::new(options.controls.clone()),
            is_held: RwSignal::default(),
            view: RwSignal::new(run.view_without_verdicts(None)),
            run: StoredValue::new_local(run),
            chores: Chores::new(),
            chosen_workload: RwSignal::default(),
            shown: Trigger::new(),
            scope: Scope::default(),
            is_by_node: RwSignal::default(),
            namespace: RwSignal::default(),
            lookout: Lookout::new(),
            gives_verdicts: StoredValue::new(false),
            transcript: RwSignal::default(),
            now_ms: RwSignal::default(),
            end_ms: RwSignal::default(),
            is_in_past: RwSignal::default(),
            can_undo: RwSignal::default(),
            is_busy: RwSignal::default(),
            is_working: RwSignal::default(),
            is_being_judged: RwSignal::default(),
            backlog: StoredValue::new_local(Backlog::default()),
            feedback: RwSignal::default(),
            revealed: RwSignal::default(),
            ringed: RwSignal::default(),
            draft: RwSignal::default(),
            prompt: RwSignal::default(),
            is_touched: RwSignal::default(),
            voice: Voice::new(),
        };
        session.show();
        session.judge_while_wanted();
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

    /// A chore's copy of the run is about to take this one's place, so a change would be lost.
    pub fn refuse_if_occupied(self) -> Result<(), String> {
        if self.chores.are_under_way.get_untracked() { Err(OCCUPIED.into()) } else { Ok(()) }
    }

    pub fn refuse_if_held(self) -> Result<(), String> {
        let held = if self.is_held.get_untracked() { Err(HELD.into()) } else { Ok(()) };
        let refusal = self.refuse_if_occupied().and(held);
        refusal.inspect_err(|reason| self.tell(Feedback::Refused(reason.clone())))
    }

    pub fn reset(self) {
        self.chores.stop();
        self.replace(self.opening_scene());
        self.announce("The cluster is back at the opening scene.");
    }

    pub fn opening_scene(self) -> Run {
        self.saved_opening
            .get_value()
            .unwrap_or_else(|| scene(self.seed, &self.opening.read_value()))
    }

    pub fn start(self, script: &str) {
        self.replace(scene(self.seed, script));
    }

    pub fn replace(self, run: Run) {
        self.run.set_value(run);
        self.backlog.set_value(Backlog::default());
        *self.replacements.write() += 1;
        self.transcript.set(Vec::new());
        self.chosen_workload.set(None);
        self.is_by_node.set(false);
        self.namespace.set(None);
        self.scope.look_into(None);
        self.feedback.set(None);
        self.show();
    }

    /// Shows what a lesson has made of the run: a later state, an earlier one, or another run.
    pub fn rework(self, run: Run) {
        self.run.set_value(run);
        self.backlog.set_value(Backlog::default());
        self.transcript.set(Vec::new());
        self.feedback.set(None);
        self.show();
    }

    /// Puts another moment of the same run on the screen.
    pub fn arrive_at(self, run: Run) {
        self.run.set_value(run);
        self.backlog.set_value(Backlog::default());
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

    /// A hint stays, as it is about what is yet to come.
    pub fn clear_feedback(self) {
        self.feedback.write().take_if(|feedback| !matches!(feedback, Feedback::Hint(_)));
    }

    pub fn announce(self, text: &str) {
        self.voice.say_start_of(text);
    }

    /// Makes a workload the subject of the ladder and the side panel.
    pub fn focus(self, workload: Option<String>) {
        if workload.is_some() && workload != *self.chosen_workload.read_untracked() {
            self.chosen_workload.set(workload);
            self.scope.follow();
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

/// A fresh run, played to the end of a script.
fn scene(seed: u32, script: &str) -> Run {
    let (mut run, mut steps) = (Run::new(seed), 0);
    let is_too_long = &mut || {
        steps += 1;
        steps > MOST_STEPS_OF_A_SCENE
    };
    run.begin(script, Origin::Scene);
    let mut goes_on = run.work_within(is_too_long);
    while goes_on && run.is_busy() && run.now_ms() < LONGEST_SCENE_MS {
        goes_on = run.advance_within(100, is_too_long);
    }
    // So that a page which opens paused has some requests to its name.
    run.advance_within(1000, is_too_long);
    run
}
