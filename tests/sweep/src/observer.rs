//! Follows the journal, and hands each write to the invariants with what its author knew.

use std::collections::BTreeMap;

use setpoint::Run;
use setpoint_api::Text;
use setpoint_cluster::{Actor, Cause, Cluster, Outcome, Record, Store, What};

use crate::invariants::{self, Deed, Memory};
use crate::{Check, Coverage};

pub struct Observer {
    entries_seen: u64,
    /// For each reconcile under way, its cache as it began and the writes that it has made.
    reconciles: BTreeMap<(Text, u64), (Store, Vec<Cause>)>,
    pub memory: Memory,
    /// Every write since this was last emptied.
    pub writes: Vec<Cause>,
}

impl Observer {
    pub fn new(cluster: &Cluster) -> Observer {
        Observer {
            entries_seen: cluster.journal().len(),
            reconciles: BTreeMap::new(),
            memory: Memory::default(),
            writes: Vec::new(),
        }
    }

    pub fn look(&mut self, run: &Run, coverage: &mut Coverage) -> Check {
        let cluster = run.unstable_cluster();
        let count = cluster.journal().len() - self.entries_seen;
        self.entries_seen += count;
        let entries = Vec::from_iter(cluster.journal().recent().take(count as usize));
        for entry in entries.into_iter().rev() {
            coverage.note(entry);
            match &entry.what {
                What::Reconcile(record) => self.note_reconcile(cluster, entry, record),
                What::Write { .. } => self.note_write(cluster, entry)?,
                What::Command(command) => self.memory.note_command(command, run),
                _ => {}
            }
        }
        invariants::check_step(cluster, &mut self.memory)
    }

    fn note_reconcile(&mut self, cluster: &Cluster, entry: &Cause, record: &Record) {
        if record.outcome != Outcome::Running {
            self.reconciles.remove(&identity(entry, record));
            self.memory.has_given_up |= matches!(record.outcome, Outcome::GaveUp(_));
        } else if let Some(inside) = cluster.controller(entry.actor.name())
            // It sends its first requests in the step in which it reads its cache.
            && inside.requests().filter(|it| it.reconcile == record.number).count() == record.steps.len()
        {
            self.reconciles.insert(identity(entry, record), (inside.cache().clone(), Vec::new()));
        }
    }

    fn note_write(&mut self, cluster: &Cluster, entry: &Cause) -> Check {
        let Some(change) = entry.change() else { return Ok(()) };
        self.writes.push(entry.clone());
        invariants::check_write(cluster, entry, change, &mut self.memory)?;
        if let (Actor::Component(_), Some(cause)) = (&entry.actor, &entry.cause)
            && let Some(record) = cause.record()
            && let Some((cache, earlier)) = self.reconciles.get_mut(&identity(cause, record))
        {
            let name = entry.actor.name();
            let controller = name.strip_prefix("deposed/").unwrap_or(name);
            let deed = Deed { cluster, controller, record, cache, earlier, change };
            invariants::check_deed(&deed, &mut self.memory)?;
            earlier.push(entry.clone());
        }
        Ok(())
    }
}

fn identity(entry: &Cause, record: &Record) -> (Text, u64) {
    (entry.actor.name().into(), record.number)
}
