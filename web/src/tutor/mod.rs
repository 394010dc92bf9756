//! The open lesson, and the learner's state in it.

mod double_click;
mod look_ahead;
mod saved;
mod trial;

use std::sync::Arc;

use leptos::prelude::*;
use setpoint::Run;
use setpoint::lesson::{self, Error, Lesson, Phase, Standing};
use setpoint_course::lesson::LessonStep;
use setpoint_run::task::Task;

use crate::executor::{JobKind, OnDone, SLICE_MS, on_done, slice};
use crate::playback::Playback;
use crate::session::{Replacement, Session};
use crate::signals::set_if_changed;
use double_click::DoubleClickGuard;
pub use saved::LearnerActivity;

#[derive(Clone, Default)]
pub enum LessonLoadState {
    #[default]
    None,
    Loading,
    Failed(String),
    Open(Arc<Lesson>),
}

/// A learner's action in a lesson that changes the run.
#[derive(Clone, Copy)]
pub enum LessonAction {
    Answer(usize),
    Next,
    Restart,
    ShowMe,
}

/// Plays one lesson at a time on the session's run.
#[derive(Clone, Copy)]
pub struct Tutor {
    session: Session,
    clock: Playback,
    pub player: StoredValue<Option<lesson::Player>, LocalStorage>,
    pub load_state: RwSignal<LessonLoadState>,
    pub standing: RwSignal<Option<Standing>>,
    /// The furthest step that the learner has reached.
    pub furthest_reached: RwSignal<usize>,
    /// The learner's activity when the lesson was last saved.
    pub saved_activity: StoredValue<Option<LearnerActivity>>,
    /// Whether the lesson was already complete when it was resumed. If so, the host is not told
    /// again.
    pub was_complete: StoredValue<bool>,
    pub double_click: DoubleClickGuard,
}

impl Tutor {
    pub fn new(session: Session, clock: Playback) -> Tutor {
        Tutor {
            session,
            clock,
            player: StoredValue::new_local(None),
            load_state: RwSignal::default(),
            standing: RwSignal::default(),
            furthest_reached: RwSignal::default(),
            saved_activity: StoredValue::default(),
            was_complete: StoredValue::default(),
            double_click: DoubleClickGuard::new(),
        }
    }

    pub fn close(self) {
        self.session.executor.cancel(JobKind::Task);
        self.player.set_value(None);
        self.session.executor.cancel(JobKind::LookAhead);
        self.load_state.set(LessonLoadState::None);
        self.standing.set(None);
        self.furthest_reached.set(0);
        self.session.is_held.set(false);
        self.clock.is_being_judged.set(false);
        self.session.selection.highlighted.set(None);
    }

    pub fn set_loading(self) {
        self.load_state.set(LessonLoadState::Loading);
    }

    pub fn fail(self, reason: String) {
        self.load_state.set(LessonLoadState::Failed(reason));
    }

    pub fn is_open(self) -> bool {
        matches!(*self.load_state.read(), LessonLoadState::Open(_))
    }

    /// Whether an incident is still unsolved, so that nothing may give its cause away.
    pub fn is_mystery(self) -> bool {
        let is_incident =
            matches!(&*self.load_state.read(), LessonLoadState::Open(lesson) if lesson.is_incident);
        is_incident && self.standing.read().as_ref().is_some_and(|standing| !standing.is_complete)
    }

    /// Returns the index of the current step.
    pub fn step(self) -> Option<usize> {
        self.standing.read().as_ref().map(|standing| standing.step)
    }

    /// Returns the errors of the set-up commands that failed.
    pub fn problems(self) -> Vec<Error> {
        self.standing.get_untracked().map_or(Vec::new(), |standing| standing.problems)
    }

    pub fn with_step<T>(self, read: impl FnOnce(&LessonStep) -> T) -> Option<T> {
        self.player.with_value(|player| player.as_ref().map(|player| read(player.step())))
    }

    /// Judges the run for one time slice, and publishes the result.
    pub fn observe(self, run: &Run) {
        let mut player = self.player.write_value();
        let Some(player) = player.as_mut() else { return };
        let has_caught_up = player.observe_within(run, &mut slice(SLICE_MS, 1));
        set_if_changed(self.clock.is_being_judged, !has_caught_up);
        self.publish(player);
        self.schedule_look_ahead(player.has_unexamined_input(run));
    }

    fn publish(self, player: &lesson::Player) {
        let standing = player.standing();
        let predicts = player.step().predicts();
        set_if_changed(self.session.is_held, predicts && standing.phase == Phase::Asking);
        set_if_changed(
            self.furthest_reached,
            self.furthest_reached.get_untracked().max(standing.step),
        );
        set_if_changed(self.standing, Some(standing));
    }

    /// Performs the action on copies of the player and the run, which then replace the originals.
    pub fn perform(self, action: LessonAction, callback: OnDone) {
        let Some(mut player) = self.player.get_value() else { return };
        let mut run = self.session.engine.with_run(Run::clone);
        let task = Task::new(async move |pacer| {
            match action {
                LessonAction::Answer(choice) => player.answer_paced(choice, &mut run, pacer).await,
                LessonAction::Next => _ = player.next_paced(&mut run, pacer).await,
                LessonAction::Restart => player.restart_step_paced(&mut run, pacer).await,
                LessonAction::ShowMe => player.show_me_paced(&mut run, pacer).await,
            }
            on_done(move || {
                self.player.set_value(Some(player));
                self.session.replace(run, Replacement::LessonAction);
                self.session.engine.with_run(|run| self.observe(run));
                callback();
                self.double_click.note_change();
            })
        });
        self.session.executor.cancel(JobKind::Task);
        self.session.executor.start_task(task, Box::new(|| {}));
    }

    pub fn answer(self, choice: usize) {
        let was_held = self.session.is_held.get_untracked();
        self.perform(
            LessonAction::Answer(choice),
            Box::new(move || _ = was_held.then(|| self.clock.play())),
        );
    }

    pub fn hint(self) {
        if self.session.ensure_idle().is_err() {
            return;
        }
        self.player.update_value(|player| _ = player.as_mut().map(lesson::Player::hint));
        self.session.engine.with_run(|run| self.observe(run));
    }
}
