//! Opens a lesson and moves through it, and keeps the stage, the script editor and the learner's
//! progress in step with it.

use std::sync::Arc;

use leptos::prelude::*;
use setpoint::Run;
use setpoint::lesson::{self, Lesson, Phase};
use setpoint_course::lesson::LessonStep;
use setpoint_insight::facts::scripts::ScriptView;
use setpoint_run::RunInternals;
use setpoint_run::task::Task;

use super::Ui;
use crate::executor::{JobKind, OnDone, on_done};
use crate::options::Report;
use crate::session::Replacement;
use crate::signals::set_if_changed;
use crate::tutor::{LessonAction, LessonLoadState};

impl Ui {
    /// Judges the run whenever it changes, and saves the progress.
    pub fn follow_lessons(self) {
        let tutor = self.tutor;
        Effect::new(move || self.session.engine.watch_run(|run| untrack(|| tutor.observe(run))));

        let is_before_prediction = Memo::new(move |_| {
            let standing = tutor.standing.read();
            let done = standing.as_ref().filter(|standing| standing.phase == Phase::Done);
            let (LessonLoadState::Open(lesson), Some(done)) = (tutor.load_state.get(), done) else {
                return false;
            };
            lesson.steps.get(done.step + 1).is_some_and(LessonStep::predicts_without_action)
        });
        Effect::new(move || {
            if is_before_prediction.get() {
                untrack(|| self.playback.pause());
            }
        });

        let milestone = Memo::new(move |_| {
            tutor.load_state.track();
            let standing = tutor.standing.read();
            standing.as_ref().map(|standing| {
                (standing.step, standing.steps, standing.is_right, standing.is_complete)
            })
        });
        Effect::new(move || {
            if let Some((step, steps, _, is_complete)) = milestone.get() {
                untrack(|| self.record_progress(step, steps, is_complete));
            }
        });
    }

    pub fn open_lesson(self, lesson: Lesson, step: usize, callback: OnDone) {
        let session = self.session;
        self.set_up_lesson(Task::new(async move |pacer| {
            let (player, run) =
                lesson::Player::resume_paced(lesson, session.engine.seed, step, pacer).await;
            on_done(move || {
                self.show_lesson(player, run);
                callback();
            })
        }));
    }

    pub(super) fn set_up_lesson(self, task: Task<OnDone>) {
        let Ui { session, tutor, .. } = self;
        self.course.library.load_glossary();
        let on_cancel = move || {
            if !untrack(|| tutor.is_open()) {
                tutor.fail("The lesson was stopped before it was set up.".into());
            }
        };
        session.executor.cancel(JobKind::Task);
        session.executor.start_task(task, Box::new(on_cancel));
    }

    pub(super) fn show_lesson(self, player: lesson::Player, run: Run) {
        let Ui { session, tutor, .. } = self;
        let lesson = player.lesson().clone();
        self.script_editor.reset(true);
        tutor.player.set_value(Some(player));
        let furthest = self.furthest_step(&lesson.name);
        set_if_changed(
            tutor.furthest_reached,
            tutor.furthest_reached.get_untracked().max(furthest),
        );
        tutor.load_state.set(LessonLoadState::Open(Arc::new(lesson)));
        session.replace(run, Replacement::NewRun);
        session.engine.with_run(|run| tutor.observe(run));
        session.engine.with_run(|run| tutor.record_initial_state(run));
        self.apply_step_stage();
        self.autoplay();
        tutor.double_click.note_change();
    }

    /// Moves the focus to the Next button if the step is done, or else to the step's heading.
    pub fn return_to_lesson(self) {
        let is_done = self
            .tutor
            .standing
            .get_untracked()
            .is_some_and(|standing| standing.phase == Phase::Done);
        self.focus_on(if is_done { ".lesson-foot .primary" } else { ".lesson-body h2" });
    }

    pub fn next_step(self) {
        self.course.wants_focus.set_value(true);
        self.script_editor.reset(false);
        self.tutor.perform(LessonAction::Next, Box::new(move || self.apply_step_stage()));
    }

    pub fn show_me(self) {
        self.script_editor.reset(false);
        let callback = move || {
            self.playback.play();
            if let Some(trial) = self.tutor.trial() {
                self.script_editor.load_script(&trial.file, &trial.solution);
                self.script_editor.start_check();
            }
        };
        self.tutor.perform(LessonAction::ShowMe, Box::new(callback));
    }

    pub fn restart_step(self) {
        self.script_editor.reset(false);
        let callback = move || {
            self.session.messages.announce("The cluster is back where this step began.");
            if let Some(trial) = self.tutor.trial() {
                self.script_editor.load_script(&trial.file, &trial.starter_source);
            }
        };
        self.tutor.perform(LessonAction::Restart, Box::new(callback));
    }

    pub fn fix_mismatch(self) {
        self.script_editor.reset(false);
        let callback = move || {
            self.apply_step_stage();
            self.session.messages.announce("The cluster is as this step describes it.");
            // The button has been removed, and the focus was lost with it.
            self.focus_on(".lesson-body h2");
        };
        self.tutor.perform(LessonAction::Restart, Box::new(callback));
    }

    /// Shows the panels, the controls and the workload that the step asks for.
    fn apply_step_stage(self) {
        let Ui { session, tutor, .. } = self;
        let Some(mut stage) = tutor.with_step(|step| step.stage.clone()) else { return };
        if untrack(|| tutor.is_mystery()) {
            stage.panels.retain(|panel| panel != "verdict");
        }
        let before = session.visibility.panels.get_untracked().unwrap_or_default();
        let newest =
            stage.panels.iter().rfind(|panel| !before.contains(panel) && *panel != "why").cloned();
        self.show_only(Some(stage.panels), Some(stage.controls));
        session.selection.highlighted.set(None);
        session.selection.arrange(stage.is_by_node);
        let script = || {
            session
                .engine
                .with_run(|run| ScriptView::all(run.cluster()))
                .pop()
                .map(|script| script.name)
        };
        session.selection.inspect_controller(stage.inside.or_else(script));
        session.selection.open(&newest.unwrap_or_default());
        session.selection.focus(stage.focus.and_then(|objects| {
            session.engine.with_run(|run| objects.ids(run)).into_iter().next()
        }));
    }

    fn record_progress(self, step: usize, steps: usize, is_complete: bool) {
        // A preview does not count as progress.
        if self.course.is_in_lesson_editor() {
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
