//! Moving through time, and opening. Either may take long, so each works in slices, on a run of its own, and
//! the run on screen is untouched until it is done.

use gloo_timers::callback::Timeout;
use leptos::prelude::*;
use setpoint::{Journey, Move, Opened, Replay, Run, SavedRun};

use super::{SLICE_MS, slice};
use crate::session::{Feedback, Session};
use crate::signals::set_if_changed;

/// Long enough for most runs to open before anything else is drawn.
const FIRST_OPENING_SLICE_MS: f64 = 60.0;
/// So many steps cost little among so few pods, and are nearly always all that a move needs.
const FEW_PODS: usize = 32;
const FEW_STEPS: u32 = 1000;
const AT_REST: &str = "Nothing is due. The cluster is at rest.";

/// Told how an opening ended: `Ok(None)` if it was cancelled.
pub type Arrival = Box<dyn FnOnce(Result<Option<Opened>, String>)>;

#[derive(Clone, Copy)]
pub struct Errands {
    session: Session,
    /// Dropping a timer drops its errand.
    travelling: StoredValue<Option<Timeout>, LocalStorage>,
    opening: StoredValue<Option<Timeout>, LocalStorage>,
    /// How many openings have begun. Only the latest goes on.
    openings: StoredValue<u32>,
    /// How far the run that is being opened has been played.
    pub opened_percent: RwSignal<Option<u64>>,
    /// The time that a long move has got to.
    pub travelled_to_ms: RwSignal<Option<u64>>,
}

impl Errands {
    pub fn new(session: Session) -> Errands {
        Errands {
            session,
            travelling: StoredValue::new_local(None),
            opening: StoredValue::new_local(None),
            openings: StoredValue::new(0),
            opened_percent: RwSignal::new(None),
            travelled_to_ms: RwSignal::new(None),
        }
    }

    pub fn travel(self, to: Move) {
        if self.session.refuse_if_held().is_ok() {
            self.travelling.set_value(None);
            let is_small = self.session.view.read_untracked().pods.len() <= FEW_PODS;
            let journey = self.session.with_run(|run| Journey::new(run, to));
            self.travel_on(journey, to, if is_small { FEW_STEPS } else { 1 });
        }
    }

    pub fn is_travelling(self) -> bool {
        self.travelled_to_ms.read().is_some()
    }

    pub fn cancel_journey(self) {
        self.travelling.set_value(None);
        set_if_changed(self.travelled_to_ms, None);
    }

    pub fn open(self, saved: SavedRun, arrival: Arrival) {
        self.opening.set_value(None);
        self.opened_percent.set(Some(0));
        *self.openings.write_value() += 1;
        let (number, has_script) = (self.openings.get_value(), saved.needs_interpreter());
        let replay = move |loaded| match loaded {
            _ if self.openings.get_value() != number => {}
            Ok(()) => self.open_on(saved.replay(), arrival, FIRST_OPENING_SLICE_MS),
            Err(reason) => {
                self.opened_percent.set(None);
                arrival(Err(reason));
            }
        };
        self.session.interpreter.load_if(has_script, Box::new(replay));
    }

    pub fn cancel_opening(self) {
        self.opened_percent.set(None);
    }

    fn travel_on(self, mut journey: Journey, to: Move, least_steps: u32) {
        let (session, has_arrived) =
            (self.session, journey.proceed(&mut slice(SLICE_MS, least_steps)));
        set_if_changed(self.travelled_to_ms, (!has_arrived).then(|| journey.now_ms()));
        if has_arrived {
            let (run, news) = journey.finish();
            session.arrive_at(run);
            return account_of(to, news).into_iter().for_each(|it| session.tell(it));
        }
        let position = move || session.with_run(|shown: &Run| (shown.revision(), shown.now_ms()));
        let left_at = position();
        self.travelling.set_value(Some(Timeout::new(0, move || {
            match position() == left_at && session.refuse_if_occupied().is_ok() {
                true => self.travel_on(journey, to, 1),
                // Whatever the learner has done since must not be overwritten.
                false => self.travelled_to_ms.set(None),
            }
        })));
    }

    fn open_on(self, mut replay: Replay, arrival: Arrival, slice_ms: f64) {
        if self.opened_percent.get_untracked().is_none() {
            return arrival(Ok(None));
        }
        let progress = replay.proceed(&mut slice(slice_ms, 1));
        self.opened_percent.set((progress == Ok(false)).then(|| replay.percent()));
        match progress {
            Ok(false) => self.opening.set_value(Some(Timeout::new(0, move || {
                self.open_on(replay, arrival, SLICE_MS);
            }))),
            Ok(true) => arrival(replay.finish().map(Some)),
            Err(reason) => arrival(Err(reason)),
        }
    }
}

/// Where a move led, or why it led nowhere.
fn account_of(to: Move, news: Option<String>) -> Option<Feedback> {
    let (lead, nowhere) = match to {
        Move::Step => ("One step: ", AT_REST),
        Move::StepBack => ("Back to: ", "This is the start of the run."),
        Move::Skip => ("Skipped to: ", AT_REST),
        Move::Undo => ("Undone: ", "There is nothing to undo."),
        Move::Seek(_) => return None,
    };
    Some(match news {
        None => Feedback::Note("", nowhere.into()),
        Some(news) => Feedback::Note(lead, news),
    })
}
