//! The lesson that is open, and how the learner stands in it.

use std::sync::Arc;

use leptos::prelude::*;
use setpoint::lesson::{self, Error, Lesson, Phase, Standing, Step};
use setpoint::{Chore, Run};

use super::kept::LearnerActivity;
use super::look_ahead::NextSlice;
use super::presses::Presses;
use crate::player::{Player, SLICE_MS, slice};
use crate::session::{Sequel, Session, sequel};
use crate::signals::set_if_changed;

#[derive(Clone, Default)]
pub(super) enum Sheet {
    #[default]
    None,
    Loading,
    Failed(String),
    Open(Arc<Lesson>),
}

/// What a learner can ask for that changes the run.
#[derive(Clone, Copy)]
pub(super) enum Move {
    Answer(usize),
    Next,
    Restart,
    ShowMe,
}

/// Plays one lesson at a time on the session's run.
#[derive(Clone, Copy)]
pub struct Tutor {
    pub(super) session: Session,
    pub(super) clock: Player,
    pub(super) player: StoredValue<Option<lesson::Player>, LocalStorage>,
    pub(super) sheet: RwSignal<Sheet>,
    pub(super) standing: RwSignal<Option<Standing>>,
    /// The furthest step that the learner has come to.
    pub(super) reached: RwSignal<usize>,
    pub(super) next_slice: StoredValue<NextSlice, LocalStorage>,
    /// How the lesson stood when it was last saved.
    pub(super) saved_activity: StoredValue<Option<LearnerActivity>>,
    /// The lesson came back already complete, which is no news for the host.
    pub(super) was_complete: StoredValue<bool>,
    pub presses: Presses,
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
            next_slice: StoredValue::new_local(NextSlice::None),
            saved_activity: StoredValue::default(),
            was_complete: StoredValue::default(),
            presses: Presses::new(),
        }
    }

    pub fn close(self) {
        self.session.chores.stop();
        self.player.set_value(None);
        self.next_slice.set_value(NextSlice::None);
        self.sheet.set(Sheet::None);
        self.standing.set(None);
        self.reached.set(0);
        self.session.is_held.set(false);
        self.session.is_being_judged.set(false);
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

    /// Counted from 0.
    pub fn step(self) -> Option<usize> {
        self.standing.read().as_ref().map(|it| it.step)
    }

    /// The set-up's commands that failed.
    pub fn problems(self) -> Vec<Error> {
        self.standing.get_untracked().map_or(Vec::new(), |it| it.problems)
    }

    pub(super) fn with_step<T>(self, look: impl FnOnce(&Step) -> T) -> Option<T> {
        self.player.with_value(|player| player.as_ref().map(|player| look(player.step())))
    }

    /// Brings the standing up to date with the run.
    pub(super) fn observe(self, run: &Run) {
        let mut player = self.player.write_value();
        let Some(player) = player.as_mut() else { return };
        let has_caught_up = player.observe_within(run, &mut slice(SLICE_MS, 1));
        set_if_changed(self.session.is_being_judged, !has_caught_up);
        self.publish(player);
        self.plan_look_ahead(player.has_unexamined_input(run));
    }

    pub(super) fn publish(self, player: &lesson::Player) {
        let standing = player.standing();
        let predicts = player.step().predicts();
        set_if_changed(self.session.is_held, predicts && standing.phase == Phase::Asking);
        set_if_changed(self.reached, self.reached.get_untracked().max(standing.step));
        set_if_changed(self.standing, Some(standing));
    }

    /// Makes the move on copies of the player and the run, which then take their places.
    pub(super) fn make(self, chosen: Move, then: Sequel) {
        let Some(mut player) = self.player.get_value() else { return };
        let mut run = self.session.with_run(Run::clone);
        let chore = Chore::new(async move |pacer| {
            match chosen {
                Move::Answer(choice) => player.answer_paced(choice, &mut run, pacer).await,
                Move::Next => _ = player.next_paced(&mut run, pacer).await,
                Move::Restart => player.restart_step_paced(&mut run, pacer).await,
                Move::ShowMe => player.show_me_paced(&mut run, pacer).await,
            }
            sequel(move || {
                self.player.set_value(Some(player));
                self.session.rework(run);
                self.session.with_run(|run| self.observe(run));
                then();
                self.presses.note_change();
            })
        });
        self.session.chores.stop();
        self.session.chores.add(chore, Box::new(|| {}));
    }

    pub(super) fn answer(self, choice: usize) {
        let was_held = self.session.is_held.get_untracked();
        self.make(Move::Answer(choice), Box::new(move || _ = was_held.then(|| self.clock.play())));
    }

    pub(super) fn hint(self) {
        if self.session.refuse_if_occupied().is_err() {
            return;
        }
        self.player.update_value(|player| _ = player.as_mut().map(lesson::Player::hint));
        self.session.with_run(|run| self.observe(run));
    }
}
