//! A run's past and future: a log of inputs, and checkpoints to replay it from.
//!
//! The log is the authority, and is never thinned. Any checkpoint but the first can be dropped,
//! at the price of a longer replay.

mod chart;
mod checkpoints;
mod controls;
mod futures;
mod journey;
mod stops;
mod undo;

use std::rc::Rc;
use std::sync::Arc;

use crate::TranscriptEntry;
use crate::session::Outside;
use crate::share::SavedInput;
use crate::state::{Input, Moment, State, sooner};
pub(crate) use chart::Chart;
use checkpoints::Checkpoints;
pub(crate) use futures::{Future, Futures};
pub use journey::{Journey, Move};

#[derive(Clone)]
pub(crate) struct History {
    seed: u32,
    state: State,
    track: Track,
    checkpoints: Checkpoints,
    pub futures: Futures,
    /// The latest of those as it was played, so that bringing it back needs no replay.
    last_replaced: Option<(Arc<Future>, Track)>,
    rewinds: u64,
}

/// One way for a run to go, as far as it has been played.
#[derive(Clone, Default)]
pub(crate) struct Track {
    pub inputs: Rc<Vec<Rc<Logged>>>,
    /// In the order in which they ended.
    pub commands: Rc<Vec<Rc<EndedCommand>>>,
    pub chart: Chart,
    /// The furthest state reached, for as long as the run is short of it.
    end: Option<Rc<State>>,
}

pub(crate) struct Logged {
    pub saved: Arc<SavedInput>,
    /// The moment just before it.
    pub given: Moment,
    /// How many commands had started by then.
    pub commands_before: u64,
}

pub(crate) struct EndedCommand {
    pub id: u64,
    pub source: String,
    pub started_ms: u64,
    pub ended: Moment,
    pub status: u8,
}

impl History {
    pub fn new(seed: u32) -> History {
        let state = State::new(seed);
        let checkpoints = Checkpoints::starting_with(&state);
        History {
            seed,
            state,
            track: Track::default(),
            checkpoints,
            futures: Futures::default(),
            last_replaced: None,
            rewinds: 0,
        }
    }

    pub fn seed(&self) -> u32 {
        self.seed
    }

    pub fn state(&self) -> &State {
        &self.state
    }

    /// The furthest state reached. It is the present one, except after a rewind.
    pub fn end(&self) -> &State {
        self.track.end.as_deref().unwrap_or(&self.state)
    }

    pub fn track(&self) -> &Track {
        &self.track
    }

    pub fn is_in_past(&self) -> bool {
        self.track.end.is_some()
    }

    pub fn rewinds(&self) -> u64 {
        self.rewinds
    }

    /// Takes a new input at this instant, in place of any future.
    pub fn apply(&mut self, input: Input, outside: &mut Outside) -> Result<(), String> {
        self.apply_as(input, false, outside)
    }

    /// As [`History::apply`], for an input of any type that may be part of the scene.
    pub fn apply_as(
        &mut self,
        input: Input,
        is_scene: bool,
        outside: &mut Outside,
    ) -> Result<(), String> {
        self.branch();
        self.advance_to(Moment::end_of(self.state.moment().ms), outside);
        let given = self.state.moment();
        let commands_before = self.state.transcript.started();
        let saved = Arc::new(SavedInput::new(input, is_scene, &self.state));
        self.perform(given.ms, Some(&saved.input), outside)?;
        let logged = Logged { saved, given, commands_before };
        Rc::make_mut(&mut self.track.inputs).push(Rc::new(logged));
        Ok(())
    }

    /// Sets the future aside, if there is one. Undoing the next input brings it back.
    pub fn branch(&mut self) {
        let Some(end) = &self.track.end else { return };
        let place = self.state.inputs;
        let later = self.track.inputs.iter().skip(place);
        let inputs = later.map(|logged| logged.saved.clone()).collect();
        let future = Arc::new(Future { place, inputs, end_ms: end.moment().ms });
        self.futures.push(future.clone());
        self.last_replaced = Some((future, self.track.clone()));
        self.cut();
    }

    /// Forgets all that the present state has not been through.
    pub fn forget_futures(&mut self) {
        self.cut();
        self.futures = Futures::default();
        self.last_replaced = None;
    }

    /// Makes the present state the end of the track.
    fn cut(&mut self) {
        if self.track.end.take().is_none() {
            return;
        }
        let now = self.state.moment();
        Rc::make_mut(&mut self.track.inputs).truncate(self.state.inputs);
        Rc::make_mut(&mut self.track.commands).retain(|command| command.ended <= now);
        self.track.chart.cut(&self.state);
        self.checkpoints.forget_after(now);
    }

    /// When the cluster, a blocked command or the log next has something to do.
    pub fn next_due_ms(&self) -> Option<u64> {
        sooner(self.next_input_ms(), self.state.next_due_ms())
    }

    fn next_input_ms(&self) -> Option<u64> {
        self.track.next_input(&self.state).map(|logged| logged.given.ms)
    }

    /// Does the next tick or logged input, unless that would pass `limit`. Tells whether it did.
    pub fn step(&mut self, limit: Moment, outside: &mut Outside) -> bool {
        let steps = self.state.moment().steps;
        let is_in_reach = |ms: &u64| Moment { ms: *ms, steps: steps + 1 } <= limit;
        let due_ms = self.state.next_due_ms();
        let Some(ms) = sooner(self.next_input_ms(), due_ms).filter(is_in_reach) else {
            return false;
        };
        let is_idle = due_ms.is_none_or(|due_ms| due_ms > ms);
        let logged = self.track.next_input(&self.state).filter(|_| is_idle);
        // Only inputs that were accepted are logged.
        _ = self.perform(ms, logged.cloned().as_ref().map(|it| &it.saved.input), outside);
        true
    }

    pub fn advance_to(&mut self, target: Moment, outside: &mut Outside) {
        self.advance_within(target, outside, &mut || false);
    }

    /// Advances by one step at least, and tells whether it arrived before `must_yield` said to stop.
    pub fn advance_within(
        &mut self,
        target: Moment,
        outside: &mut Outside,
        must_yield: &mut dyn FnMut() -> bool,
    ) -> bool {
        while self.step(target, outside) {
            if must_yield() {
                return false;
            }
        }
        self.before_moving_to(target.ms);
        self.state.move_clock(target.ms);
        self.notice_end();
        true
    }

    /// As [`History::advance_within`], but in either direction, from the nearest checkpoint, and
    /// no further than the end.
    pub fn seek(
        &mut self,
        target: Moment,
        outside: &mut Outside,
        must_yield: &mut dyn FnMut() -> bool,
    ) -> bool {
        if target >= self.end().moment() {
            if let Some(end) = self.track.end.take() {
                self.state = Rc::unwrap_or_clone(end);
            }
            return true;
        }
        let (now, checkpoint) = (self.state.moment(), self.checkpoints.latest_by(target));
        if target < now || checkpoint.moment() > now {
            self.return_to(&checkpoint);
        }
        self.advance_within(target, outside, must_yield)
    }

    /// Makes a state that lies on the track the present one.
    fn return_to(&mut self, state: &State) {
        if !self.is_in_past() {
            self.track.chart.sample(&self.state);
            self.track.end = Some(Rc::new(self.state.clone()));
        }
        self.state = state.clone();
        self.rewinds += 1;
        self.notice_end();
    }

    fn perform(
        &mut self,
        ms: u64,
        input: Option<&Input>,
        outside: &mut Outside,
    ) -> Result<(), String> {
        self.before_moving_to(ms);
        let ended = Moment { ms, steps: self.state.moment().steps + 1 };
        let is_new = ended > self.end().moment();
        let commands = &mut self.track.commands;
        let on_end = &mut |entry: &TranscriptEntry| {
            if let Some(status) = entry.status.filter(|_| is_new) {
                let (id, source, started_ms) = (entry.id, entry.command.clone(), entry.at_ms);
                let command = EndedCommand { id, source, started_ms, ended, status };
                Rc::make_mut(commands).push(Rc::new(command));
            }
            (outside.on_end)(entry);
        };
        let outside = &mut Outside { disk: outside.disk, on_end };
        match input {
            Some(input) => {
                self.state.move_clock(ms);
                self.state.apply(input.clone(), outside)?;
            }
            None => self.state.tick(ms, outside),
        }
        self.notice_end();
        if !self.state.is_working() {
            self.checkpoints.offer(&self.state, self.track.end.as_deref());
        }
        Ok(())
    }

    fn before_moving_to(&mut self, ms: u64) {
        if !self.is_in_past() {
            self.track.chart.sample_if_due(&self.state, ms);
        }
    }

    fn notice_end(&mut self) {
        self.track.end.take_if(|end| end.moment() <= self.state.moment());
    }
}

impl Track {
    fn next_input(&self, state: &State) -> Option<&Rc<Logged>> {
        self.inputs.get(state.inputs)
    }

    pub fn input_before(&self, state: &State) -> Option<&Rc<Logged>> {
        self.inputs.get(state.inputs.checked_sub(1)?)
    }

    /// Whether a state, whose latest input was `input`, lies on this branch of history.
    pub fn passes_through(&self, state: &State, input: Option<&Rc<Logged>>) -> bool {
        self.input_before(state).map(Rc::as_ptr) == input.map(Rc::as_ptr)
            && self.next_input(state).is_none_or(|next| next.given >= state.moment())
    }
}
