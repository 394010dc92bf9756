//! The latest writes, from which watches are served. Models the watch cache of k8s.io/apiserver.

use setpoint_api::store::{Change, revision_of};
use setpoint_api::{Series, Text};

/// How many writes a trimmed log keeps. Between trims it keeps them all.
pub const MAX_LOGGED_WRITES: usize = 1000;

#[derive(Clone, Default)]
pub struct WatchLog {
    changes: Series<Change>,
    /// For each kind, the latest write that is no longer kept. A busy kind therefore does not end
    /// the watches of a quiet one.
    last_dropped: Vec<(Text, Change)>,
}

impl WatchLog {
    pub fn push(&mut self, change: Change) {
        self.changes.push(change);
    }

    pub fn trim(&mut self) {
        while self.changes.len() > MAX_LOGGED_WRITES
            && let Some(dropped) = self.changes.pop_first()
        {
            let kind = &dropped.object().key().kind;
            match self.last_dropped.iter_mut().find(|(known, _)| known == kind) {
                Some((_, earlier)) => *earlier = dropped,
                None => self.last_dropped.push((kind.clone(), dropped)),
            }
        }
    }

    /// Returns the writes to a kind after a revision, in order. If some are no longer kept, the
    /// error is the oldest revision from which a watch could start.
    pub fn since(&self, kind: &str, revision: i64) -> Result<Vec<&Change>, i64> {
        let dropped = self.last_dropped.iter().find(|(known, _)| known == kind);
        let oldest = dropped.map_or(0, |(_, change)| revision_of(change.object()));
        if revision < oldest {
            return Err(oldest);
        }
        let newer = self
            .changes
            .newest_first()
            .take_while(|change| revision_of(change.object()) > revision);
        let mut changes = Vec::from_iter(newer.filter(|change| change.object().kind() == kind));
        changes.reverse();
        Ok(changes)
    }
}
