//! The lesson beside the stage. `setpoint::lesson` judges; this shows its judgement.

mod kept;
mod look_ahead;
mod narration;
mod notice;
mod panel;
mod pointer;
mod presses;
mod step;
mod text;
mod trial;
mod tutor;

use std::sync::Arc;

use leptos::prelude::*;
use setpoint::lesson::{self, Lesson, Phase, Step};
use setpoint::{Chore, Run};

use crate::app::Ui;
use crate::options::Report;
use crate::session::{Sequel, sequel};
use crate::signals::set_if_changed;
pub use panel::LessonPanel;
pub use text::blocks;
pub use tutor::Tutor;
use tutor::{Move, Sheet};

impl Ui {
    /// Judges the run whenever it changes, and keeps the progress.
    pub fn follow_lessons(self) {
        let tutor = self.tutor;
        Effect::new(move || self.session.look(|run| untrack(|| tutor.observe(run))));

        let is_before_foretelling = Memo::new(move |_| {
            let standing = tutor.standing.read();
            let done = standing.as_ref().filter(|it| it.phase == Phase::Done);
            let (Sheet::Open(lesson), Some(done)) = (tutor.sheet.get(), done) else { return false };
            lesson.steps.get(done.step + 1).is_some_and(Step::foretells)
        });
        Effect::new(move || {
            if is_before_foretelling.get() {
                untrack(|| tutor.clock.pause());
            }
        });

        let milestone = Memo::new(move |_| {
            tutor.sheet.track();
            let standing = tutor.standing.read();
            standing.as_ref().map(|it| (it.step, it.steps, it.is_right, it.is_complete))
        });
        Effect::new(move || {
            if let Some((step, steps, _, is_complete)) = milestone.get() {
                untrack(|| self.record(step, steps, is_complete));
            }
        });
    }

    pub fn open_lesson(self, lesson: Lesson, step: usize, then: Sequel) {
        let session = self.session;
        self.set_up_lesson(Chore::new(async move |pacer| {
            let (player, run) =
                lesson::Player::resume_paced(lesson, session.seed, step, pacer).await;
            sequel(move || {
                self.present(player, run);
                then();
            })
        }));
    }

    fn set_up_lesson(self, chore: Chore<Sequel>) {
        let Ui { session, tutor, .. } = self;
        self.course.library.want_glossary();
        let if_stopped = move || {
            if !untrack(|| tutor.is_open()) {
                tutor.fail("The lesson was stopped before it was set up.".into());
            }
        };
        session.chores.stop();
        session.chores.add(chore, Box::new(if_stopped));
    }

    fn present(self, player: lesson::Player, run: Run) {
        let (Ui { session, tutor, .. }, lesson) = (self, player.lesson().clone());
        self.clear_bench(true);
        tutor.player.set_value(Some(player));
        let furthest = self.furthest_step(&lesson.name);
        set_if_changed(tutor.reached, tutor.reached.get_untracked().max(furthest));
        tutor.sheet.set(Sheet::Open(Arc::new(lesson)));
        session.replace(run);
        session.with_run(|run| tutor.observe(run));
        session.with_run(|run| tutor.note_opening(run));
        self.set_stage();
        self.autoplay();
        tutor.presses.note_change();
    }

    /// To the button that leads on if the step is done, or else to the step's start.
    pub fn return_to_lesson(self) {
        let is_done = self.tutor.standing.get_untracked().is_some_and(|it| it.phase == Phase::Done);
        self.focus_on(if is_done { ".lesson-foot .primary" } else { ".lesson-body h2" });
    }

    fn next_step(self) {
        self.course.wants_focus.set_value(true);
        self.clear_bench(false);
        self.tutor.make(Move::Next, Box::new(move || self.set_stage()));
    }

    /// Shows what the step asks for.
    fn set_stage(self) {
        let Ui { session, tutor, .. } = self;
        let Some(mut stage) = tutor.with_step(|step| step.stage.clone()) else { return };
        if untrack(|| tutor.is_mystery()) {
            stage.panels.retain(|panel| panel != "verdict");
        }
        let before = session.panels.get_untracked().unwrap_or_default();
        let newest = stage.panels.iter().rfind(|it| !before.contains(it) && *it != "why").cloned();
        self.reveal(Some(stage.panels), Some(stage.controls));
        session.ringed.set(None);
        session.is_by_node.set(stage.is_by_node);
        let script = || session.with_run(Run::scripts).pop().map(|it| it.name);
        session.scope.look_into(stage.inside.or_else(script));
        session.scope.open(&newest.unwrap_or_default());
        session.focus(
            stage.focus.and_then(|it| session.with_run(|run| it.ids(run)).into_iter().next()),
        );
    }

    fn record(self, step: usize, steps: usize, is_complete: bool) {
        // A preview is no achievement.
        if self.course.is_at_desk() {
            return;
        }
        let Some(player) = self.tutor.player.get_value() else { return };
        let lesson = player.lesson().name.clone();
        // A lesson that has only been opened leaves nothing in the browser.
        let has_begun = step > 0 || is_complete || player.standing().is_right.is_some();
        let progress = self.course.change_progress(|progress| {
            if has_begun {
                progress.record(&player);
            }
        });
        let score = progress.of(&lesson).and_then(|known| known.score);
        let text = progress.to_string();
        self.report(Report::Progress { lesson: lesson.clone(), step, steps, progress: text });
        let was_complete = std::mem::take(&mut *self.tutor.was_complete.write_value());
        if is_complete && !was_complete {
            self.report(Report::Completed { lesson, score });
        }
    }
}
