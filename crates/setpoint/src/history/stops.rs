//! The moments worth stopping at: an input, a notable journal entry, the end of a command.
//!
//! Going forwards and going back find them with the same function, so they are exact inverses.

use setpoint_api::kinds::ENDPOINTS;
use setpoint_cluster::{Actor, Cause, What};

use super::History;
use crate::TranscriptEntry;
use crate::session::Outside;
use crate::state::{Moment, headline};

/// Steps through a history, and says when it has come to a stop.
#[derive(Default)]
pub(super) struct Scout {
    /// The length of the journal and the number of inputs, before the commands now at work began.
    known: (u64, usize),
    ended: Option<String>,
    is_midway: bool,
}

impl Scout {
    /// `None` if there is no step to take, and `Some(None)` after one that is no stop.
    pub fn step(
        &mut self,
        history: &mut History,
        limit: Moment,
        outside: &mut Outside,
    ) -> Option<Option<String>> {
        if !std::mem::take(&mut self.is_midway) {
            self.known = (history.state.world.cluster.journal().len(), history.state.inputs);
            self.ended = None;
        }
        let on_end = &mut |entry: &TranscriptEntry| {
            self.ended = Some(format!("`{}` ended", headline(&entry.command)));
        };
        history.step(limit, &mut Outside { disk: outside.disk, on_end }).then_some(())?;
        self.is_midway = history.state.is_working();
        if self.is_midway {
            return Some(None);
        }
        let (state, (entries, inputs)) = (&history.state, self.known);
        let input = history.track.inputs.get(inputs).filter(|_| state.inputs > inputs);
        let notable = || state.entries_since(entries).find(|entry| entry.is_notable());
        let given = input.map(|logged| logged.saved.input.describe());
        Some(given.or_else(|| notable().map(Cause::summary)).or(self.ended.take()))
    }
}

impl History {
    /// Advances to `limit`, unless the controller acts first. If so, says what it did.
    pub fn advance_until_act(
        &mut self,
        limit: Moment,
        controller: &str,
        outside: &mut Outside,
        must_yield: &mut dyn FnMut() -> bool,
    ) -> Option<String> {
        loop {
            let known = self.state.world.cluster.journal().len();
            if !self.step(limit, outside) {
                self.advance_to(limit, outside);
                return None;
            }
            if let Some(act) = self.state.entries_since(known).find(|it| is_act(it, controller)) {
                return Some(act.summary());
            }
            if must_yield() {
                return None;
            }
        }
    }
}

/// A bound that admits every earlier moment, and not this one.
pub(super) fn just_before(moment: Moment) -> Option<Moment> {
    match moment.steps.checked_sub(1) {
        Some(steps) => Some(Moment { steps, ..moment }),
        None => moment.ms.checked_sub(1).map(Moment::end_of),
    }
}

fn is_act(entry: &Cause, controller: &str) -> bool {
    // Writes of Endpoints are never notable, and are all that their controller does.
    let writes_endpoints =
        matches!(&entry.what, What::Write { change, .. } if change.object().kind() == ENDPOINTS);
    matches!(&entry.actor, Actor::Component(profile) if profile.answers_to(controller))
        && (entry.is_notable() || writes_endpoints)
}
