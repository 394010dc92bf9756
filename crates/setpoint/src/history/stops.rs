//! The moments worth stopping at: an input, a notable journal entry, the end of a command.
//!
//! Going forwards and going back find them with the same function, so they are exact inverses.

use setpoint_api::kinds::ENDPOINTS;
use setpoint_cluster::{Actor, Cause, What};

use super::History;
use crate::TranscriptEntry;
use crate::session::Outside;
use crate::state::{Moment, headline};

/// How far to look for a stop, unless a command or the log has something later.
const HORIZON_MS: u64 = 3_600_000;
/// A reaction may be a fight that never ends.
const MOST_STEPS_SKIPPED: u32 = 2000;

impl History {
    /// Goes to the next stop and says what it is. If there is none, it ends up anywhere.
    pub fn next_stop(&mut self, outside: &mut Outside) -> Option<String> {
        let terminal = &self.state.terminal;
        let deadline_ms = terminal.wake_ms().filter(|_| !terminal.waits_without_deadline());
        let horizon_ms = deadline_ms.unwrap_or(0).max(self.end().moment().ms + HORIZON_MS);
        self.stop_by(Moment::end_of(horizon_ms), outside)
    }

    /// Goes to the stop before this moment, or else to the start, and says what it is.
    pub fn previous_stop(&mut self, outside: &mut Outside) -> Option<String> {
        let now = self.state.moment();
        let mut limit = just_before(now)?;
        loop {
            let checkpoint = self.checkpoints.latest_by(just_before(limit).unwrap_or(limit));
            self.return_to(&checkpoint);
            let mut latest = None;
            while let Some(news) = self.stop_by(limit, outside) {
                latest = Some((self.state.clone(), news));
            }
            limit = checkpoint.moment();
            let start = || (limit.steps == 0).then(|| ((*checkpoint).clone(), BEGAN.to_owned()));
            if let Some((state, news)) = latest.or_else(start) {
                self.return_to(&state);
                return Some(news);
            }
        }
    }

    /// Lets the reaction that is under way run its course, and says what last happened in it.
    pub fn finish_reaction(&mut self, outside: &mut Outside) -> Option<String> {
        let mut latest = None;
        for _ in 0..MOST_STEPS_SKIPPED {
            if !self.state.world.cluster.is_reacting() {
                break;
            }
            latest = self.telling_step(Moment::end_of(u64::MAX), outside)?.or(latest);
        }
        latest
    }

    /// Advances to `limit`, unless the controller acts first. If so, says what it did.
    pub fn advance_until_act(
        &mut self,
        limit: Moment,
        controller: &str,
        outside: &mut Outside,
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
        }
    }

    fn stop_by(&mut self, limit: Moment, outside: &mut Outside) -> Option<String> {
        loop {
            if let Some(news) = self.telling_step(limit, outside)? {
                return Some(news);
            }
        }
    }

    /// `None` if there is no step to take, and `Some(None)` after one that is no stop.
    fn telling_step(&mut self, limit: Moment, outside: &mut Outside) -> Option<Option<String>> {
        let (known, inputs) = (self.state.world.cluster.journal().len(), self.state.inputs);
        let mut ended = None;
        let on_end = &mut |entry: &TranscriptEntry| {
            ended = Some(format!("`{}` ended", headline(&entry.command)));
        };
        self.step(limit, &mut Outside { disk: outside.disk, on_end }).then(|| {
            let input = self.track.inputs.get(inputs).filter(|_| self.state.inputs > inputs);
            let notable = || self.state.entries_since(known).find(|entry| entry.is_notable());
            let given = input.map(|logged| logged.saved.input.describe());
            given.or_else(|| notable().map(Cause::summary)).or(ended)
        })
    }
}

const BEGAN: &str = "The cluster began";

/// A bound that admits every earlier moment, and not this one.
fn just_before(moment: Moment) -> Option<Moment> {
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
