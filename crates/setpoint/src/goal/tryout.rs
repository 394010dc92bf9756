//! Judges a goal of the form `after "SCRIPT" GOAL`, on a copy and one event at a time.

use super::{Judge, Truth, next_beat_ms};
use crate::session::{Outside, Session};
use crate::state::{Input, State, headline};
use crate::transcript::Transcript;
use crate::{Origin, TranscriptEntry};

/// How long the copy has, from the start of the script.
const PATIENCE_MS: u64 = 5 * 60_000;

#[derive(Clone)]
pub(crate) struct Tryout {
    state: State,
    judge: Judge,
    /// The script, until it has been started.
    script: Option<String>,
    limit_ms: u64,
}

impl Tryout {
    /// `None` unless the goal is one for a copy. Its history begins here, before the script.
    pub fn begin(goal: &Judge, state: &State) -> Option<Tryout> {
        let script = goal.script.clone()?;
        let mut state = state.clone();
        // Nothing that the learner has done to the terminal may bear on the result.
        state.terminal = Session::default();
        state.transcript = Transcript::default();
        state.world.config = Default::default();
        state.world.watched.clear();
        let limit_ms = state.world.now_ms() + PATIENCE_MS;
        let mut tryout = Tryout { state, judge: goal.anew(), script: Some(script), limit_ms };
        tryout.observe();
        Some(tryout)
    }

    /// Goes on to the next event or beat. Once the result is known, it gives the goal as it then stands.
    pub fn step(&mut self) -> Option<Judge> {
        if let Some(command) = self.advance() {
            self.judge.failed_command = Some(headline(&command));
            return Some(self.conclude(false));
        }
        if self.state.is_working() {
            return None;
        }
        self.observe();
        if self.judge.truth.holds && !self.state.terminal.is_busy() {
            let Tryout { state, judge, .. } = self;
            judge.observe_afresh(&state.world.cluster, &|command| state.try_aside(command));
            if judge.truth.holds {
                return Some(self.conclude(true));
            }
        }
        let is_over = self.judge.truth.is_lost() || self.state.world.now_ms() >= self.limit_ms;
        is_over.then(|| self.conclude(false))
    }

    /// Gives a command of the script that has failed meanwhile.
    fn advance(&mut self) -> Option<String> {
        let mut failed = None;
        let on_end = &mut |entry: &TranscriptEntry| {
            if entry.origin == Origin::Scene && entry.status != Some(0) {
                failed = Some(entry.command.clone());
            }
        };
        let outside = &mut Outside { disk: None, on_end };
        match self.script.take() {
            Some(text) => {
                _ = self.state.apply(Input::Submit { text, origin: Origin::Scene }, outside);
            }
            None => step_to(&mut self.state, self.limit_ms, outside),
        }
        failed
    }

    fn observe(&mut self) {
        let Tryout { state, judge, .. } = self;
        judge.observe(&state.world.cluster, &|command| state.try_aside(command));
    }

    /// What is lost on one copy can still be met on a later one.
    fn conclude(&self, holds: bool) -> Judge {
        Judge { truth: Truth { holds, is_final: false }, ..self.judge.clone() }
    }
}

/// Takes a state that gets no more inputs to its next event or beat, but not past `limit_ms`.
pub(crate) fn step_to(state: &mut State, limit_ms: u64, outside: &mut Outside) {
    let until_ms = next_beat_ms(state.world.now_ms()).min(limit_ms);
    match state.next_due_ms().filter(|due_ms| *due_ms <= until_ms) {
        Some(due_ms) => state.tick(due_ms, outside),
        None => state.move_clock(until_ms),
    }
}
