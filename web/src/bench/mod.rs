//! The bench: where the learner writes a controller, runs it, and tries to break it.

mod attack;
mod draft;
mod functions;
mod own;
mod panel;
mod report;

use gloo_timers::callback::Timeout;
use leptos::prelude::*;
use setpoint::interpreter::TEMPLATE;
use setpoint::lesson::PANELS;
use setpoint::{OPENING_SCENE, Run, quote};

use crate::app::Ui;
use crate::options::Options;
use crate::session::Feedback;
use crate::storage::Storage;
use attack::{Detour, Outcome};
use draft::{Draft, ENDING, File, Shelved};
pub use panel::BenchPanel;
pub use report::DetourBar;

/// The panel's name.
pub const PANEL: &str = "controller-script";

#[derive(Clone, Copy, PartialEq)]
enum Pane {
    Result,
    Log,
    Functions,
}

#[derive(Clone, Copy)]
pub struct Bench {
    pub is_open: RwSignal<bool>,
    draft: Draft,
    /// The sandbox's draft and whether its bench was open, while the learner is elsewhere.
    shelf: StoredValue<Option<(Shelved, bool)>>,
    pane: RwSignal<Pane>,
    /// An error that is about no line, or a remark of the last command.
    remark: RwSignal<Option<String>>,
    outcome: RwSignal<Outcome>,
    /// The check's next slice. Dropping it ends the check.
    slice: StoredValue<Option<Timeout>, LocalStorage>,
    /// The run with the history that broke the script.
    broken: StoredValue<Option<Run>, LocalStorage>,
    detour: RwSignal<Option<Detour>, LocalStorage>,
}

impl Bench {
    pub fn new(options: &Options, storage: Storage) -> Bench {
        let is_asked_for =
            |panels: &Vec<String>| panels.len() < PANELS.len() && panels.contains(&PANEL.into());
        Bench {
            is_open: RwSignal::new(options.panels.as_ref().is_some_and(is_asked_for)),
            draft: Draft::new(storage),
            shelf: StoredValue::default(),
            pane: RwSignal::new(Pane::Log),
            remark: RwSignal::default(),
            outcome: RwSignal::default(),
            slice: StoredValue::new_local(None),
            broken: StoredValue::new_local(None),
            detour: RwSignal::new_local(None),
        }
    }

    /// Puts a lesson's text in the editor. The learner's own can be brought back.
    pub fn offer(self, file: &str, text: &str) {
        self.clear();
        self.draft.load((file.into(), text.into()));
    }

    /// Ends any check, and forgets what it found.
    fn clear(self) {
        self.slice.set_value(None);
        self.broken.set_value(None);
        self.outcome.set(Outcome::None);
        self.remark.set(None);
    }

    fn refuse(self, error: &str) {
        let has_line = self.draft.mark(error);
        self.remark.set((!has_line).then(|| error.trim_start_matches("error: ").to_owned()));
    }
}

impl Ui {
    /// Opens each script that comes into the run, be it by a lesson, a link or a command.
    pub fn follow_scripts(self) {
        let Ui { session, bench, .. } = self;
        let files = Memo::new(move |_| (session.replacements.get(), session.look(scripts_in)));
        Effect::new(move || {
            let is_first = !bench.draft.knows_files();
            let mut news = files.get().1;
            news.retain(|script| bench.draft.meet(script));
            if let Some(script) = news.pop() {
                untrack(|| {
                    if script != bench.draft.script() {
                        bench.offer(&script.0, &script.1);
                    }
                    // A file that the learner has brought in is later than their edits.
                    if is_first || self.tutor.gave(&script) {
                        self.restore_script();
                    }
                    bench.is_open.set(true);
                });
            }
        });
        bench.draft.own.follow(move |edited| bench.draft.load_own(edited));
        let started = Memo::new(move |_| session.look(Run::scripts).pop().map(|it| it.name));
        Effect::new(move || _ = started.get().map(|name| session.scope.look_into(Some(name))));
    }

    /// For when the lesson goes to a step. If it is `afresh`, the step's script is loaded again.
    pub fn clear_bench(self, afresh: bool) {
        self.end_detour();
        self.bench.clear();
        if afresh {
            self.bench.draft.forget_files();
        }
    }

    pub fn open_bench(self) {
        self.bench.is_open.set(true);
        self.focus_on(".bench textarea");
    }

    /// A fresh run, in which a script does the ReplicaSet controller's work.
    pub fn start_script_example(self) {
        self.end_detour();
        self.start_run("Your own controller", &format!("{OPENING_SCENE}\nsim stop replicaset"));
        self.bench.offer(&format!("count{ENDING}"), TEMPLATE);
        self.bench.is_open.set(true);
        self.start_script();
        self.session.tell(Feedback::Hint(
            "The script has taken the ReplicaSet controller's place. Kill a pod. Then change a line, and try to break it.",
        ));
        self.player.play();
    }

    /// Saves the draft as a file of the run, and starts it.
    fn start_script(self) {
        let Ui { session, bench, .. } = self;
        let start = move |loaded: Result<(), String>| {
            let script = bench.draft.script();
            let command = format!("sim start {}", quote(&script.0));
            match loaded.and_then(|()| self.save(&script)).and_then(|()| session.click(&command)) {
                Ok(()) => {
                    let transcript = session.transcript.read_untracked();
                    bench.remark.set(transcript.last().and_then(|it| it.notices.first().cloned()));
                    bench.draft.buffer.hints.set(Vec::new());
                    bench.pane.set(Pane::Log);
                }
                Err(error) => bench.refuse(&error),
            }
        };
        self.end_detour();
        session.interpreter.load_if(true, Box::new(start));
    }

    fn save(self, script: &File) -> Result<(), String> {
        let session = self.session;
        session.refuse_if_occupied()?;
        let mut saved = Ok(());
        // While a prediction is open, the command that follows is refused and says why.
        if !session.is_held.get_untracked() && !session.with_run(scripts_in).contains(script) {
            self.bench.draft.meet(script);
            session.drive(|run| saved = run.add_file(&script.0, script.1.as_bytes()));
        }
        saved
    }
}

fn scripts_in(run: &Run) -> Vec<File> {
    let scripts = run.files().filter(|(name, _)| name.ends_with(ENDING));
    scripts.map(|(name, text)| (name.into(), text.into())).collect()
}
