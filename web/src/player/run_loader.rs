//! Seeking in time, and opening a saved run. Either may take long, so each works in slices on a run
//! of its own, and the run on screen is untouched until it is done.

use gloo_timers::callback::Timeout;
use leptos::prelude::*;
use setpoint::{Opened, Replay, Run, SavedRun};
use setpoint_run::saved::needs_interpreter;
use setpoint_run::task::Task;
use setpoint_run::{Arrival, RunInternals, TimeMove};

use super::{SLICE_MS, slice};
use crate::session::{Feedback, Session};
use crate::signals::set_if_changed;

/// Long enough for most runs to open before anything else is drawn.
const FIRST_OPENING_SLICE_MS: f64 = 60.0;
/// In a cluster this small, the first slice of a seek always runs `SMALL_CLUSTER_MIN_STEPS`. That
/// costs little, and nearly always finishes the seek.
const SMALL_CLUSTER_PODS: usize = 32;
const SMALL_CLUSTER_MIN_STEPS: u32 = 1000;
const AT_REST: &str = "Nothing is due. The cluster is at rest.";

/// Receives the opened run, an error, or `Ok(None)` if the opening was cancelled.
pub type OnOpened = Box<dyn FnOnce(Result<Option<Opened>, String>)>;

/// Produces the next run to show, by seeking in the current one or by replaying a saved one.
#[derive(Clone, Copy)]
pub struct RunLoader {
    session: Session,
    /// Dropping one of these timers cancels its work.
    seek_timer: StoredValue<Option<Timeout>, LocalStorage>,
    open_timer: StoredValue<Option<Timeout>, LocalStorage>,
    /// Counts the openings that have begun. Only the latest continues.
    open_generation: StoredValue<u32>,
    /// How far the run that is being opened has been played.
    pub opened_percent: RwSignal<Option<u64>>,
    /// The simulated time that a long seek has reached.
    pub seek_reached_ms: RwSignal<Option<u64>>,
}

impl RunLoader {
    pub fn new(session: Session) -> RunLoader {
        RunLoader {
            session,
            seek_timer: StoredValue::new_local(None),
            open_timer: StoredValue::new_local(None),
            open_generation: StoredValue::new(0),
            opened_percent: RwSignal::new(None),
            seek_reached_ms: RwSignal::new(None),
        }
    }

    pub fn seek(self, to: TimeMove) {
        if self.session.ensure_mutable().is_ok() {
            self.seek_timer.set_value(None);
            let is_small = self.session.view.read_untracked().pods.len() <= SMALL_CLUSTER_PODS;
            let seek = self.session.with_run(|run| to.task(run));
            self.continue_seek(seek, to, if is_small { SMALL_CLUSTER_MIN_STEPS } else { 1 });
        }
    }

    pub fn is_seeking(self) -> bool {
        self.seek_reached_ms.read().is_some()
    }

    pub fn cancel_seek(self) {
        self.seek_timer.set_value(None);
        set_if_changed(self.seek_reached_ms, None);
    }

    pub fn open(self, saved: SavedRun, on_opened: OnOpened) {
        self.open_timer.set_value(None);
        self.opened_percent.set(Some(0));
        *self.open_generation.write_value() += 1;
        let generation = self.open_generation.get_value();
        let has_script = needs_interpreter(&saved);
        let replay = move |loaded| match loaded {
            _ if self.open_generation.get_value() != generation => {}
            Ok(()) => self.continue_opening(saved.replay(), on_opened, FIRST_OPENING_SLICE_MS),
            Err(reason) => {
                self.opened_percent.set(None);
                on_opened(Err(reason));
            }
        };
        self.session.interpreter.load_if(has_script, Box::new(replay));
    }

    pub fn cancel_opening(self) {
        self.opened_percent.set(None);
    }

    fn continue_seek(self, mut seek: Task<Arrival>, to: TimeMove, min_steps: u32) {
        let session = self.session;
        let arrival = seek.proceed(&mut slice(SLICE_MS, min_steps));
        set_if_changed(self.seek_reached_ms, arrival.is_none().then(|| seek.reached_ms()));
        if let Some(Arrival { run, description }) = arrival {
            session.replace_after_seek(run);
            return seek_feedback(to, description)
                .into_iter()
                .for_each(|feedback| session.show_feedback(feedback));
        }
        let position = move || session.with_run(|shown: &Run| (shown.revision(), shown.now_ms()));
        let left_at = position();
        self.seek_timer.set_value(Some(Timeout::new(0, move || {
            match position() == left_at && session.ensure_idle().is_ok() {
                true => self.continue_seek(seek, to, 1),
                // Whatever the learner has done since must not be overwritten.
                false => self.seek_reached_ms.set(None),
            }
        })));
    }

    fn continue_opening(self, mut replay: Replay, on_opened: OnOpened, slice_ms: f64) {
        if self.opened_percent.get_untracked().is_none() {
            return on_opened(Ok(None));
        }
        let progress = replay.proceed(&mut slice(slice_ms, 1));
        self.opened_percent.set((progress == Ok(false)).then(|| replay.percent()));
        match progress {
            Ok(false) => self.open_timer.set_value(Some(Timeout::new(0, move || {
                self.continue_opening(replay, on_opened, SLICE_MS);
            }))),
            Ok(true) => on_opened(replay.finish().map(Some)),
            Err(reason) => on_opened(Err(reason)),
        }
    }
}

/// Describes where a seek ended, or why it did not move.
fn seek_feedback(to: TimeMove, description: Option<String>) -> Option<Feedback> {
    let (lead, nowhere) = match to {
        TimeMove::Step => ("One step: ", AT_REST),
        TimeMove::StepBack => ("Back to: ", "This is the start of the run."),
        TimeMove::Skip => ("Skipped to: ", AT_REST),
        TimeMove::Undo => ("Undone: ", "There is nothing to undo."),
        TimeMove::Seek(_) => return None,
    };
    Some(match description {
        None => Feedback::Note("", nowhere.into()),
        Some(description) => Feedback::Note(lead, description),
    })
}
