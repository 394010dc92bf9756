//! The script editor, where the learner writes a controller, runs it, and tries to break it.

mod check;
mod draft;
mod functions;
mod panel;
mod report;
mod saved;

use gloo_timers::callback::Timeout;
use leptos::prelude::*;
use setpoint::interpreter::TEMPLATE;
use setpoint::{OPENING_SCENE, Run, quote};
use setpoint_course::lesson::PANELS;
use setpoint_insight::facts::scripts::ScriptView;
use setpoint_run::RunInternals;

use crate::app::Ui;
use crate::options::Options;
use crate::session::Feedback;
use crate::storage::Storage;
use check::{CheckState, SuspendedRun};
use draft::{DraftSnapshot, EXTENSION, ScriptDraft, ScriptFile};
pub use panel::ScriptPanel;
pub use report::CounterexampleBar;

/// The name by which lessons and hosts refer to this panel.
pub const PANEL: &str = "controller-script";

#[derive(Clone, Copy, PartialEq)]
enum ScriptPane {
    Result,
    Log,
    Functions,
}

#[derive(Clone, Copy)]
pub struct ScriptEditor {
    pub is_open: RwSignal<bool>,
    draft: ScriptDraft,
    /// The sandbox's draft and whether its panel was open, while the learner is on another page.
    sandbox_snapshot: StoredValue<Option<(DraftSnapshot, bool)>>,
    pane: RwSignal<ScriptPane>,
    /// An error that names no line, or a notice from the last command.
    message: RwSignal<Option<String>>,
    check_state: RwSignal<CheckState>,
    /// The timer for the check's next slice. Dropping it cancels the check.
    check_timer: StoredValue<Option<Timeout>, LocalStorage>,
    /// The run with the history that broke the script.
    counterexample: StoredValue<Option<Run>, LocalStorage>,
    suspended: RwSignal<Option<SuspendedRun>, LocalStorage>,
}

impl ScriptEditor {
    pub fn new(options: &Options, storage: Storage) -> ScriptEditor {
        let is_asked_for =
            |panels: &Vec<String>| panels.len() < PANELS.len() && panels.contains(&PANEL.into());
        ScriptEditor {
            is_open: RwSignal::new(options.panels.as_ref().is_some_and(is_asked_for)),
            draft: ScriptDraft::new(storage),
            sandbox_snapshot: StoredValue::default(),
            pane: RwSignal::new(ScriptPane::Log),
            message: RwSignal::default(),
            check_state: RwSignal::default(),
            check_timer: StoredValue::new_local(None),
            counterexample: StoredValue::new_local(None),
            suspended: RwSignal::new_local(None),
        }
    }

    /// Puts a script in the editor. The learner's own text stays among the saved versions.
    pub fn load_script(self, file: &str, text: &str) {
        self.clear();
        self.draft.load((file.into(), text.into()));
    }

    /// Cancels any check, and clears its result.
    fn clear(self) {
        self.check_timer.set_value(None);
        self.counterexample.set_value(None);
        self.check_state.set(CheckState::None);
        self.message.set(None);
    }

    fn show_error(self, error: &str) {
        let has_line = self.draft.mark_error(error);
        self.message.set((!has_line).then(|| error.trim_start_matches("error: ").to_owned()));
    }
}

impl Ui {
    /// Opens each script that is added to the run, whether by a lesson, a link or a command.
    pub fn follow_scripts(self) {
        let Ui { session, script_editor, .. } = self;
        let files =
            Memo::new(move |_| (session.run_generation.get(), session.watch_run(scripts_in)));
        Effect::new(move || {
            let is_first = !script_editor.draft.has_seen_files();
            let mut new_scripts = files.get().1;
            new_scripts.retain(|script| script_editor.draft.mark_seen(script));
            if let Some(script) = new_scripts.pop() {
                untrack(|| {
                    if script != script_editor.draft.script() {
                        script_editor.load_script(&script.0, &script.1);
                    }
                    // A file that the learner has added is newer than their saved edits, so those
                    // are not restored over it.
                    if is_first || self.tutor.gave(&script) {
                        self.restore_script();
                    }
                    script_editor.is_open.set(true);
                });
            }
        });
        script_editor.draft.saved.follow(move |edited| script_editor.draft.load_saved(edited));
        let started = Memo::new(move |_| {
            session.watch_run(|run| ScriptView::all(run.cluster())).pop().map(|script| script.name)
        });
        Effect::new(move || {
            _ = started.get().map(|name| session.selection.inspect_controller(Some(name)))
        });
    }

    /// Called when the lesson changes step. With `reload_script`, the step's script is loaded
    /// again.
    pub fn reset_script_editor(self, reload_script: bool) {
        self.close_counterexample();
        self.script_editor.clear();
        if reload_script {
            self.script_editor.draft.clear_seen_files();
        }
    }

    pub fn open_script_editor(self) {
        self.script_editor.is_open.set(true);
        self.focus_on(".bench textarea");
    }

    /// Starts a new run in which a script does the ReplicaSet controller's work.
    pub fn start_script_example(self) {
        self.close_counterexample();
        self.start_run("Your own controller", &format!("{OPENING_SCENE}\nsim stop replicaset"));
        self.script_editor.load_script(&format!("count{EXTENSION}"), TEMPLATE);
        self.script_editor.is_open.set(true);
        self.start_script();
        self.session.show_feedback(Feedback::Hint(
            "The script has taken the ReplicaSet controller's place. Kill a pod. Then change a line, and try to break it.",
        ));
        self.player.play();
    }

    /// Saves the draft as a file of the run, and starts it.
    fn start_script(self) {
        let Ui { session, script_editor, .. } = self;
        let start = move |loaded: Result<(), String>| {
            let script = script_editor.draft.script();
            let command = format!("sim start {}", quote(&script.0));
            match loaded
                .and_then(|()| self.add_script_file(&script))
                .and_then(|()| session.click(&command))
            {
                Ok(()) => {
                    let transcript = session.transcript.read_untracked();
                    script_editor
                        .message
                        .set(transcript.last().and_then(|entry| entry.notices.first().cloned()));
                    script_editor.draft.buffer.hints.set(Vec::new());
                    script_editor.pane.set(ScriptPane::Log);
                }
                Err(error) => script_editor.show_error(&error),
            }
        };
        self.close_counterexample();
        session.interpreter.load_if(true, Box::new(start));
    }

    fn add_script_file(self, script: &ScriptFile) -> Result<(), String> {
        let session = self.session;
        session.ensure_idle()?;
        let mut saved = Ok(());
        // While a prediction is open, the command that follows is refused and says why.
        if !session.is_held.get_untracked() && !session.with_run(scripts_in).contains(script) {
            self.script_editor.draft.mark_seen(script);
            session.drive(|run| saved = run.add_file(&script.0, script.1.as_bytes()));
        }
        saved
    }
}

fn scripts_in(run: &Run) -> Vec<ScriptFile> {
    let scripts = run.files().filter(|(name, _)| name.ends_with(EXTENSION));
    scripts.map(|(name, text)| (name.into(), text.into())).collect()
}
