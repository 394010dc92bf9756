//! "Try to break it": runs a check in slices, and puts the history that it finds on the screen.

use gloo_timers::callback::Timeout;
use leptos::prelude::*;
use setpoint::Run;
use setpoint::check::{Check, Counterexample, Plan, Progress};

use super::Pane;
use crate::app::Ui;
use crate::player::{SLICE_MS, slice};
use crate::signals::set_if_changed;

#[derive(Clone, Default, PartialEq)]
pub enum Outcome {
    #[default]
    None,
    Preparing,
    Trying(Progress),
    Stopped,
    /// So many histories.
    Survived(u32),
    Broken(Finding),
}

#[derive(Clone, PartialEq)]
pub struct Finding {
    /// The script as it was then.
    pub source: String,
    /// Each with its time, its meaning and its command.
    pub acts: Vec<(u64, String, String)>,
    pub at_ms: u64,
    pub fault: String,
}

/// The learner's own run, while a history that breaks the script is shown in its place.
#[derive(Clone)]
pub struct Detour {
    run: Run,
    was_playing: bool,
    /// The session's count. Once another run has taken the screen, there is no way back.
    replacements: u32,
}

impl Outcome {
    pub fn is_open(&self) -> bool {
        matches!(self, Outcome::Preparing | Outcome::Trying(_))
    }
}

impl Ui {
    pub fn attack_script(self) {
        let Ui { session, bench, tutor, .. } = self;
        self.end_detour();
        bench.clear();
        bench.draft.buffer.hints.set(Vec::new());
        bench.outcome.set(Outcome::Preparing);
        bench.pane.set(Pane::Result);
        let begin = move |loaded: Result<(), String>| {
            // It may have been stopped, or begun again, during the download.
            if *bench.outcome.read_untracked() != Outcome::Preparing {
                return;
            }
            let (file, source) = bench.draft.script();
            let in_sandbox = |run: &Run| Check::new(run, &file, &source, &Plan::default());
            let check = || tutor.check(&source).unwrap_or_else(|| session.with_run(in_sandbox));
            match loaded.and_then(|()| check()) {
                Ok(check) => self.proceed_later(check),
                Err(error) => {
                    bench.clear();
                    bench.refuse(&error);
                }
            }
        };
        session.interpreter.load_if(true, Box::new(begin));
    }

    pub(super) fn stop_attack(self) {
        self.bench.slice.set_value(None);
        self.bench.outcome.set(Outcome::Stopped);
    }

    fn proceed_later(self, mut check: Check) {
        let progress = Outcome::Trying(check.progress());
        set_if_changed(self.bench.outcome, progress);
        self.bench.slice.set_value(Some(Timeout::new(0, move || {
            match check.proceed(&mut slice(SLICE_MS, 1)) {
                true => self.conclude(&check),
                false => self.proceed_later(check),
            }
        })));
    }

    fn conclude(self, check: &Check) {
        let Ui { session, bench, .. } = self;
        let Some(found) = check.counterexample() else {
            let histories = check.progress().histories;
            bench.outcome.set(Outcome::Survived(histories));
            session.announce(&format!("The script survived {histories} histories."));
            return self.tutor.accept(check);
        };
        bench.outcome.set(Outcome::Broken(finding(found, bench.draft.script().1)));
        bench.pane.set(Pane::Result);
        bench.draft.mark(&found.fault);
        bench.broken.set_value(Some(found.run.clone()));
        self.show_history_at(found.at_ms);
        session.announce(&format!("A history breaks the script. {}", fault_with_figures(found)));
    }

    /// Shows the history that broke the script, at a moment.
    pub(super) fn show_history_at(self, ms: u64) {
        let Ui { session, bench, player, .. } = self;
        let Some(broken) = bench.broken.get_value() else { return };
        let own = untrack(|| self.detour()).unwrap_or_else(|| Detour {
            run: session.with_run(Run::clone),
            was_playing: untrack(|| player.is_playing()),
            replacements: 0,
        });
        super::scripts_in(&broken).iter().for_each(|script| _ = bench.draft.meet(script));
        let is_there = broken.now_ms() == ms;
        player.pause();
        self.change_run(broken);
        let replacements = session.replacements.get_untracked();
        bench.detour.set(Some(Detour { replacements, ..own }));
        if !is_there {
            player.seek(ms);
        }
    }

    pub(super) fn is_on_detour(self) -> bool {
        let count = self.session.replacements.get();
        self.bench.detour.read().as_ref().is_some_and(|it| it.replacements == count)
    }

    fn detour(self) -> Option<Detour> {
        self.bench.detour.get().filter(|_| self.is_on_detour())
    }

    /// The learner's own run, if a history that breaks the script has the screen.
    pub fn run_before_detour(self) -> Option<Run> {
        untrack(|| self.detour()).map(|detour| detour.run)
    }

    /// Gives the learner their own run back.
    pub(super) fn end_detour(self) {
        if let Some(Detour { run, was_playing, .. }) = untrack(|| self.detour()) {
            self.bench.detour.set(None);
            self.change_run(run);
            if was_playing { self.player.play() } else { self.player.pause() }
        }
    }

    fn change_run(self, run: Run) {
        let script = run.scripts().pop().map(|it| it.name);
        self.session.chores.stop();
        self.session.replace(run);
        self.session.scope.look_into(script);
    }
}

fn finding(found: &Counterexample, source: String) -> Finding {
    let acts = found.commands.iter().zip(found.story());
    let acts = acts.map(|((at_ms, command), words)| (*at_ms, words, command.clone())).collect();
    Finding { source, acts, at_ms: found.at_ms, fault: fault_with_figures(found) }
}

fn fault_with_figures(found: &Counterexample) -> String {
    match &found.figures {
        Some(figures) => format!("{} {figures}", found.fault),
        None => found.fault.clone(),
    }
}
