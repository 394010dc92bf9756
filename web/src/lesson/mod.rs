//! The lesson beside the stage. `setpoint::lesson` judges; this shows its judgement.

mod narration;
mod panel;
mod pointer;
mod step;
mod text;
mod trial;

use std::sync::Arc;

use leptos::prelude::*;
use setpoint::Run;
use setpoint::lesson::{self, Error, Lesson, Phase, Standing, Step};

use crate::app::Ui;
use crate::course::Place;
use crate::options::Report;
use crate::player::Player;
use crate::session::{Session, set_if_changed};
pub use panel::LessonPanel;
pub use text::blocks;

#[derive(Clone, Default)]
enum Sheet {
    #[default]
    None,
    Loading,
    Failed(String),
    Open(Arc<Lesson>),
}

/// Plays one lesson at a time on the session's run.
#[derive(Clone, Copy)]
pub struct Tutor {
    session: Session,
    clock: Player,
    player: StoredValue<Option<lesson::Player>, LocalStorage>,
    sheet: RwSignal<Sheet>,
    standing: RwSignal<Option<Standing>>,
    /// The furthest step that the learner has come to.
    reached: RwSignal<usize>,
}

impl Tutor {
    pub fn new(session: Session, clock: Player) -> Tutor {
        Tutor {
            session,
            clock,
            player: StoredValue::new_local(None),
            sheet: RwSignal::default(),
            standing: RwSignal::default(),
            reached: RwSignal::default(),
        }
    }

    pub fn close(self) {
        self.player.set_value(None);
        self.sheet.set(Sheet::None);
        self.standing.set(None);
        self.reached.set(0);
        self.session.is_held.set(false);
        self.session.ringed.set(None);
    }

    pub fn wait(self) {
        self.sheet.set(Sheet::Loading);
    }

    pub fn fail(self, reason: String) {
        self.sheet.set(Sheet::Failed(reason));
    }

    pub fn is_open(self) -> bool {
        matches!(*self.sheet.read(), Sheet::Open(_))
    }

    /// Whether an incident is still unsolved, so that nothing may give its cause away.
    pub fn is_mystery(self) -> bool {
        let is_incident = matches!(&*self.sheet.read(), Sheet::Open(it) if it.is_incident);
        is_incident && self.standing.read().as_ref().is_some_and(|it| !it.is_complete)
    }

    /// The set-up's commands that failed.
    pub fn problems(self) -> Vec<Error> {
        self.standing.get_untracked().map_or(Vec::new(), |it| it.problems)
    }

    fn with_step<T>(self, look: impl FnOnce(&Step) -> T) -> Option<T> {
        self.player.with_value(|player| player.as_ref().map(|player| look(player.step())))
    }

    /// Brings the standing up to date with the run.
    fn observe(self, run: &Run) {
        let mut player = self.player.write_value();
        let Some(player) = player.as_mut() else { return };
        player.observe(run);
        let standing = player.standing();
        let predicts = player.step().question.as_ref().is_some_and(|it| it.is_prediction);
        set_if_changed(self.session.is_held, predicts && standing.phase == Phase::Asking);
        set_if_changed(self.reached, self.reached.get_untracked().max(standing.step));
        set_if_changed(self.standing, Some(standing));
    }

    fn act(self, act: impl FnOnce(&mut lesson::Player, &mut Run)) {
        self.session.rework(|run| _ = self.player.write_value().as_mut().map(|it| act(it, run)));
        self.session.with_run(|run| self.observe(run));
    }

    fn answer(self, choice: usize) {
        let was_held = self.session.is_held.get_untracked();
        self.act(|player, run| player.answer(choice, run));
        if was_held {
            self.clock.play();
        }
    }

    fn hint(self) {
        self.act(|player, _| player.hint());
    }

    fn show_me(self) {
        self.act(lesson::Player::show_me);
        self.clock.play();
    }

    fn restart_step(self) {
        self.act(lesson::Player::restart_step);
        self.session.announce("The cluster is back where this step began.");
    }
}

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
            standing.as_ref().map(|it| (it.step, it.steps, it.answer, it.is_complete))
        });
        Effect::new(move || {
            if let Some((step, steps, _, is_complete)) = milestone.get() {
                untrack(|| self.record(step, steps, is_complete));
            }
        });
    }

    pub fn open_lesson(self, lesson: Lesson, step: usize) {
        let Ui { session, tutor, .. } = self;
        self.course.library.want_glossary();
        self.clear_bench(true);
        let (player, run) = lesson::Player::resume(lesson.clone(), session.seed, step);
        tutor.player.set_value(Some(player));
        tutor.sheet.set(Sheet::Open(Arc::new(lesson)));
        session.replace(run);
        session.with_run(|run| tutor.observe(run));
        self.set_stage();
        self.autoplay();
    }

    fn next_step(self) {
        self.course.wants_focus.set_value(true);
        self.clear_bench(false);
        self.tutor.act(|player, run| _ = player.next(run));
        self.set_stage();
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
        if *self.course.place.read() == Place::Desk {
            return;
        }
        let mut progress = self.course.progress.get();
        let recorded = self.tutor.player.with_value(|player| {
            progress.record(player.as_ref()?);
            Some(player.as_ref()?.lesson().name.clone())
        });
        let Some(lesson) = recorded else { return };
        let (score, text) = (progress.of(&lesson).and_then(|it| it.score), progress.to_string());
        set_if_changed(self.course.progress, progress);
        self.report(Report::Progress { lesson: lesson.clone(), step, steps, progress: text });
        if is_complete {
            self.report(Report::Completed { lesson, score });
        }
    }
}
