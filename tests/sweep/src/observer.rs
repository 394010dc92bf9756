//! Follows the journal, and passes each write to the invariants with the cache that its controller
//! read.

use std::collections::BTreeMap;

use setpoint::Run;
use setpoint_api::Text;
use setpoint_cluster::{
    Actor, Cluster, EntryKind, EntryRef, ReconcileOutcome, ReconcileRecord, Store,
};
use setpoint_run::RunInternals;

use crate::invariants::{self, ControllerWrite, InvariantState};
use crate::{CheckResult, Coverage};

pub struct JournalObserver {
    entries_seen: u64,
    /// For each running reconcile, the cache at its start and the writes that it has made.
    reconciles: BTreeMap<(Text, u64), (Store, Vec<EntryRef>)>,
    pub state: InvariantState,
    /// Every write since this was last emptied.
    pub writes: Vec<EntryRef>,
}

impl JournalObserver {
    pub fn new(cluster: &Cluster) -> JournalObserver {
        JournalObserver {
            entries_seen: cluster.journal().len(),
            reconciles: BTreeMap::new(),
            state: InvariantState::default(),
            writes: Vec::new(),
        }
    }

    pub fn check_new_entries(&mut self, run: &Run, coverage: &mut Coverage) -> CheckResult {
        let cluster = run.cluster();
        let count = cluster.journal().len() - self.entries_seen;
        self.entries_seen += count;
        let entries = Vec::from_iter(cluster.journal().recent().take(count as usize));
        for entry in entries.into_iter().rev() {
            coverage.record_entry(entry);
            match &entry.kind {
                EntryKind::Reconcile(record) => self.record_reconcile(cluster, entry, record),
                EntryKind::Write { .. } => self.check_write(cluster, entry)?,
                EntryKind::Command(command) => self.state.record_command(command, run),
                _ => {}
            }
        }
        invariants::check_step(cluster, &mut self.state)
    }

    fn record_reconcile(&mut self, cluster: &Cluster, entry: &EntryRef, record: &ReconcileRecord) {
        if record.outcome != ReconcileOutcome::Running {
            self.reconciles.remove(&reconcile_id(entry, record));
            self.state.has_given_up |= matches!(record.outcome, ReconcileOutcome::GaveUp(_));
        } else if let Some(controller) = cluster.controller(entry.actor.name())
            // A reconcile sends its first requests in the same step in which it reads its cache.
            && controller.requests().filter(|request| request.reconcile == record.number).count() == record.requests.len()
        {
            self.reconciles
                .insert(reconcile_id(entry, record), (controller.cache().clone(), Vec::new()));
        }
    }

    fn check_write(&mut self, cluster: &Cluster, entry: &EntryRef) -> CheckResult {
        let Some(change) = entry.change() else { return Ok(()) };
        self.writes.push(entry.clone());
        invariants::check_write(cluster, entry, change, &mut self.state)?;
        if let (Actor::Component(_), Some(cause)) = (&entry.actor, &entry.cause)
            && let Some(record) = cause.record()
            && let Some((cache, earlier)) = self.reconciles.get_mut(&reconcile_id(cause, record))
        {
            let name = entry.actor.name();
            let controller = name.strip_prefix("deposed/").unwrap_or(name);
            let write = ControllerWrite { cluster, controller, record, cache, earlier, change };
            invariants::check_controller_write(&write, &mut self.state)?;
            earlier.push(entry.clone());
        }
        Ok(())
    }
}

fn reconcile_id(entry: &EntryRef, record: &ReconcileRecord) -> (Text, u64) {
    (entry.actor.name().into(), record.number)
}
