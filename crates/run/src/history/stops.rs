//! Finds the moments at which Step stops: an input, a notable journal entry, or the end of a
//! command.
//!
//! Stepping forwards and back use the same function to find them, so they are exact inverses.

use setpoint_api::kinds::ENDPOINTS;
use setpoint_cluster::{Actor, EntryKind, EntryRef};
use setpoint_insight::command_line::headline;

use super::RunHistory;
use crate::session::OutsideIo;
use crate::state::Moment;
use crate::transcript::TranscriptEntry;

/// Steps through a history, and reports when it reaches a stop.
#[derive(Default)]
pub struct StopFinder {
    /// The length of the journal and the number of inputs before the current step or command began.
    lengths_before: (u64, usize),
    ended: Option<String>,
    is_midway: bool,
}

impl StopFinder {
    /// Takes one step. Returns `None` if there is none to take, `Some(None)` if it did not reach a
    /// stop, and otherwise the description of the stop.
    pub fn step(
        &mut self,
        history: &mut RunHistory,
        limit: Moment,
        outside: &mut OutsideIo,
    ) -> Option<Option<String>> {
        if !std::mem::take(&mut self.is_midway) {
            self.lengths_before =
                (history.state.world.cluster.journal().len(), history.state.inputs);
            self.ended = None;
        }
        let on_end = &mut |entry: &TranscriptEntry| {
            self.ended = Some(format!("`{}` ended", headline(&entry.command)));
        };
        history.step(limit, &mut OutsideIo { disk: outside.disk, on_end }).then_some(())?;
        self.is_midway = history.state.is_working();
        if self.is_midway {
            return Some(None);
        }
        let state = &history.state;
        let (entries, inputs) = self.lengths_before;
        let input = history.track.inputs.get(inputs).filter(|_| state.inputs > inputs);
        let notable = || state.entries_since(entries).find(|entry| entry.is_notable());
        let given = input.map(|logged| logged.saved.input.describe());
        Some(given.or_else(|| notable().map(EntryRef::summary)).or(self.ended.take()))
    }
}

impl RunHistory {
    /// Advances to `limit`, unless the controller acts first. In that case, returns what it did.
    pub fn advance_until_act(
        &mut self,
        limit: Moment,
        controller: &str,
        outside: &mut OutsideIo,
        must_yield: &mut dyn FnMut() -> bool,
    ) -> Option<String> {
        loop {
            let journal_len = self.state.world.cluster.journal().len();
            if !self.step(limit, outside) {
                self.advance_to(limit, outside);
                return None;
            }
            if let Some(action) =
                self.state.entries_since(journal_len).find(|entry| is_action_of(entry, controller))
            {
                return Some(action.summary());
            }
            if must_yield() {
                return None;
            }
        }
    }
}

/// The latest moment before this one, for use as a limit. Returns `None` at the start of the run.
pub fn just_before(moment: Moment) -> Option<Moment> {
    match moment.steps.checked_sub(1) {
        Some(steps) => Some(Moment { steps, ..moment }),
        None => moment.ms.checked_sub(1).map(Moment::end_of),
    }
}

fn is_action_of(entry: &EntryRef, controller: &str) -> bool {
    // Writes of Endpoints are never notable, but they are all that the endpoints controller does.
    let writes_endpoints = matches!(&entry.kind, EntryKind::Write { change, .. } if change.object().kind() == ENDPOINTS);
    matches!(&entry.actor, Actor::Component(config) if config.matches_target(controller))
        && (entry.is_notable() || writes_endpoints)
}
