//! The session: the run, and the signals that mirror it. Every change to the cluster passes through
//! here.

mod commands;
mod refresh;
mod tasks;

use std::sync::Arc;

use leptos::prelude::*;
use setpoint::{Draft, OPENING_SCENE, Origin, Run, TranscriptEntry};
use setpoint_run::RunInternals;
use setpoint_viewmodel::view::{View, Workload, WorkloadSummary};

use crate::interpreter::{InterpreterLoader, is_missing_for};
use crate::narration::LiveRegion;
use crate::options::{Content, DEFAULT_SEED, Options};
use crate::player::ForecastDriver;
use crate::side::SideSelection;
use commands::CommandQueue;
pub use tasks::{OnDone, TaskQueue, on_done};

/// A scene that takes longer, or never ends, continues as a running command in the terminal.
const MAX_SCENE_MS: u64 = 600_000;
const MAX_SCENE_STEPS: u32 = 5000;
const HELD_MESSAGE: &str =
    "The cluster stands still until you have chosen an answer in the lesson.";
const BUSY_MESSAGE: &str = "The cluster was still being set up. Try again.";

/// The result of the learner's last action, which the guide shows.
#[derive(Clone, PartialEq)]
pub enum Feedback {
    Accepted,
    Error(String),
    /// What to do or look for, now that something is broken.
    Hint(&'static str),
    /// A short heading, and a sentence.
    Note(&'static str, String),
}

#[derive(Clone, Copy)]
pub struct Session {
    run: StoredValue<Run, LocalStorage>,
    command_queue: StoredValue<CommandQueue, LocalStorage>,
    pub seed: u32,
    pub interpreter: InterpreterLoader,
    /// Incremented whenever another run replaces the one on screen.
    pub run_generation: RwSignal<u32>,
    /// The script that Reset goes back to.
    opening: StoredValue<String>,
    /// The run that Reset goes back to instead, in a lab that was made from a saved run.
    pub saved_opening: StoredValue<Option<Run>, LocalStorage>,
    /// The only panels to show. `None` shows them all.
    pub panels: RwSignal<Option<Vec<String>>>,
    /// The only controls to show. `None` shows them all.
    pub controls: RwSignal<Option<Vec<String>>>,
    /// While this is set, neither time nor a command may change the cluster. A lesson sets it while
    /// a prediction is open.
    pub is_held: RwSignal<bool>,
    pub tasks: TaskQueue,
    chosen_workload: RwSignal<Option<String>>,
    /// Fires whenever the run may have changed.
    run_changed: Trigger,
    pub selection: SideSelection,
    pub forecast_driver: ForecastDriver,
    computes_verdicts: StoredValue<bool>,
    /// Whether the stage is arranged by node, and not by owner.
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
    /// Whether commands have more work at this instant than fitted in one frame.
    pub is_working: RwSignal<bool>,
    /// Whether a lesson has yet to judge all that has been played. The clock waits until it has.
    pub is_being_judged: RwSignal<bool>,
    pub feedback: RwSignal<Option<Feedback>>,
    /// The id of something that the stage should scroll into sight.
    pub scroll_target: RwSignal<Option<String>>,
    /// A selector for what a lesson is pointing at.
    pub highlighted: RwSignal<Option<String>>,
    /// What `kubectl edit` is waiting on.
    pub draft: RwSignal<Option<Draft>>,
    /// What has been typed in the terminal, and not yet entered.
    pub prompt: RwSignal<String>,
    /// Whether the learner has entered a command or added a file since the sandbox's run was last
    /// replaced.
    pub is_touched: RwSignal<bool>,
    pub live_region: LiveRegion,
}

impl Session {
    pub fn new(options: &Options) -> Session {
        let seed = options.seed.unwrap_or(DEFAULT_SEED);
        let opening = match &options.content {
            Content::Sandbox | Content::Course => OPENING_SCENE,
            Content::Lesson(_) | Content::LessonText(_) => "",
            Content::Scene(script) => script,
        };
        // A scene that uses a controller script is played later, once the interpreter has loaded.
        let run = scene(seed, if is_missing_for(opening) { "" } else { opening });
        let session = Session {
            seed,
            interpreter: InterpreterLoader::new(options.assets.clone()),
            run_generation: RwSignal::default(),
            opening: StoredValue::new(opening.into()),
            saved_opening: StoredValue::new_local(None),
            panels: RwSignal::new(options.panels.clone()),
            controls: RwSignal::new(options.controls.clone()),
            is_held: RwSignal::default(),
            view: RwSignal::new(View::without_verdicts(&run, None)),
            run: StoredValue::new_local(run),
            tasks: TaskQueue::new(),
            chosen_workload: RwSignal::default(),
            run_changed: Trigger::new(),
            selection: SideSelection::default(),
            is_by_node: RwSignal::default(),
            namespace: RwSignal::default(),
            forecast_driver: ForecastDriver::new(),
            computes_verdicts: StoredValue::new(false),
            transcript: RwSignal::default(),
            now_ms: RwSignal::default(),
            end_ms: RwSignal::default(),
            is_in_past: RwSignal::default(),
            can_undo: RwSignal::default(),
            is_busy: RwSignal::default(),
            is_working: RwSignal::default(),
            is_being_judged: RwSignal::default(),
            command_queue: StoredValue::new_local(CommandQueue::default()),
            feedback: RwSignal::default(),
            scroll_target: RwSignal::default(),
            highlighted: RwSignal::default(),
            draft: RwSignal::default(),
            prompt: RwSignal::default(),
            is_touched: RwSignal::default(),
            live_region: LiveRegion::new(),
        };
        session.refresh();
        session.compute_verdicts_while_shown();
        session
    }

    /// Whether the panel of this name is to be shown.
    pub fn shows(self, name: &str) -> bool {
        self.panels.read().as_ref().is_none_or(|shown| shown.iter().any(|listed| listed == name))
    }

    /// Whether the control of this name is to be shown.
    pub fn offers(self, name: &str) -> bool {
        self.controls.read().as_ref().is_none_or(|shown| shown.iter().any(|listed| listed == name))
    }

    /// Whether a lesson or the host has chosen what is shown.
    pub fn is_restricted(self) -> bool {
        self.panels.read().is_some() || self.controls.read().is_some()
    }

    /// Fails while a task is running. Its copy of the run is about to replace this one, so a change
    /// would be lost.
    pub fn ensure_idle(self) -> Result<(), String> {
        if self.tasks.is_running.get_untracked() { Err(BUSY_MESSAGE.into()) } else { Ok(()) }
    }

    /// Fails, and shows why, while a task is running or a lesson holds the cluster.
    pub fn ensure_mutable(self) -> Result<(), String> {
        let held = if self.is_held.get_untracked() { Err(HELD_MESSAGE.into()) } else { Ok(()) };
        let result = self.ensure_idle().and(held);
        result.inspect_err(|reason| self.show_feedback(Feedback::Error(reason.clone())))
    }

    pub fn reset(self) {
        self.tasks.cancel_all();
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
        self.command_queue.set_value(CommandQueue::default());
        *self.run_generation.write() += 1;
        self.transcript.set(Vec::new());
        self.chosen_workload.set(None);
        self.is_by_node.set(false);
        self.namespace.set(None);
        self.selection.inspect_controller(None);
        self.feedback.set(None);
        self.refresh();
    }

    /// Shows the run that a lesson's action produced, and keeps the learner's choices of what to
    /// view.
    pub fn replace_for_lesson(self, run: Run) {
        self.run.set_value(run);
        self.command_queue.set_value(CommandQueue::default());
        self.transcript.set(Vec::new());
        self.feedback.set(None);
        self.refresh();
    }

    /// Puts another moment of the same run on the screen.
    pub fn replace_after_seek(self, run: Run) {
        self.run.set_value(run);
        self.command_queue.set_value(CommandQueue::default());
        self.refresh();
    }

    /// Shows the feedback in the guide, and announces it to screen readers.
    pub fn show_feedback(self, feedback: Feedback) {
        match &feedback {
            Feedback::Accepted => {}
            Feedback::Error(reason) => self.announce(reason),
            Feedback::Hint(text) => self.announce(text),
            Feedback::Note(lead, text) => self.announce(&format!("{lead}{text}")),
        }
        self.feedback.set(Some(feedback));
    }

    /// Reads the run. Unlike [`watch_run`](Self::watch_run), this does not subscribe to changes.
    pub fn with_run<T>(self, read: impl FnOnce(&Run) -> T) -> T {
        self.run.with_value(read)
    }

    /// Clears the feedback, unless it is a hint, which is about what is yet to happen.
    pub fn clear_feedback(self) {
        self.feedback.write().take_if(|feedback| !matches!(feedback, Feedback::Hint(_)));
    }

    pub fn announce(self, text: &str) {
        self.live_region.say_truncated(text);
    }

    /// Makes a workload the subject of the ladder and the side panel.
    pub fn focus(self, workload: Option<String>) {
        if workload.is_some() && workload != *self.chosen_workload.read_untracked() {
            self.chosen_workload.set(workload);
            self.selection.follow_latest();
        }
    }

    pub fn focused_workload(self, view: &View) -> Option<&Workload> {
        let chosen = self.chosen_workload.get();
        chosen.and_then(|id| view.workload(&id)).or(view.workloads.first())
    }

    pub fn is_focused(self, workload: &str) -> bool {
        self.focused_workload(&self.view.read()).is_some_and(|focused| focused.id == workload)
    }

    pub fn focused_summary(self) -> WorkloadSummary {
        let view = self.view.read();
        self.focused_workload(&view).map_or(&view.summary, |workload| &workload.summary).clone()
    }
}

/// Creates a run, and plays a script to its end.
fn scene(seed: u32, script: &str) -> Run {
    let mut run = Run::new(seed);
    let mut steps = 0;
    let is_too_long = &mut || {
        steps += 1;
        steps > MAX_SCENE_STEPS
    };
    run.begin(script, Origin::Scene);
    let mut is_within_budget = run.work_within(is_too_long);
    while is_within_budget && run.is_busy() && run.now_ms() < MAX_SCENE_MS {
        is_within_budget = run.advance_within(100, is_too_long);
    }
    // One more second, so that a page which opens paused already shows some requests.
    run.advance_within(1000, is_too_long);
    run
}
