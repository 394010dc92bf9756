//! The invariants that any controller must keep, checked against the journal and the store.

use setpoint_api::{Key, Object};
use setpoint_cluster::scripted::{LineError, ScriptLogLevel};
use setpoint_cluster::{Change, Cluster, EntryRef, ReconcileOutcome, named};

use super::setup::CheckSetup;

/// How often the script may write one object between two commands. A status may rightly be written
/// a few times for each child, so `REWRITES_PER_CHILD` more writes are allowed for each.
const MAX_REWRITES: usize = 30;
const REWRITES_PER_CHILD: usize = 4;
const MAX_WRITES: usize = 300;

#[derive(Default)]
pub(super) struct InvariantChecker {
    /// What the script has created, each with the object that it was reconciling.
    creations: Vec<(Object, Key)>,
    /// The script's writes since the last command.
    pub writes: Vec<EntryRef>,
}

impl InvariantChecker {
    /// Records a journal entry. Returns a message if the entry violates an invariant.
    pub fn check_entry(
        &mut self,
        entry: &EntryRef,
        setup: &CheckSetup,
        cluster: &Cluster,
    ) -> Option<String> {
        if entry.actor.name() != setup.controller {
            return None;
        }
        if let Some(ReconcileOutcome::Failed(error)) = entry.record().map(|record| &record.outcome)
        {
            let last_line =
                cluster.controller(&setup.controller)?.script()?.log.lines().next_back()?;
            return (last_line.level == ScriptLogLevel::Mistake)
                .then(|| format!("It broke down: {error}"));
        }
        let change = entry.change()?;
        let reconciled = &entry.cause.as_ref()?.record()?.key;
        self.writes.push(entry.clone());
        if let Change::Added(object) = change {
            self.creations.push((object.clone(), reconciled.clone()));
        }
        check_ownership(change, reconciled, setup)
            .or_else(|| self.check_hot_loop(change.object(), cluster))
    }

    pub fn created_objects<'a>(&self, cluster: &'a Cluster) -> Vec<&'a Object> {
        self.creations.iter().filter_map(|(object, _)| still_stored(object, cluster)).collect()
    }

    /// Returns what is still wrong once the controller has had all the time that it needs.
    pub fn check_settled(&self, setup: &CheckSetup, cluster: &Cluster) -> Option<String> {
        let stored = cluster.stored();
        let terminating = setup
            .objects
            .iter()
            .filter_map(|object| stored.get(object.key()))
            .find(|object| object.is_deleting());
        let is_leaked = |(object, reconciled): &&(Object, Key)| {
            stored.get(reconciled).is_none() && still_stored(object, cluster).is_some()
        };
        let leftover = || {
            let (object, reconciled) = self.creations.iter().find(is_leaked)?;
            Some(format!(
                "It made {} for {}, which is gone, and left it behind.",
                named(object.key()),
                named(reconciled)
            ))
        };
        let failing = failing_reconcile(setup, cluster)
            .map(|(key, error)| format!("It fails for ever on {}: {error}", named(key)));
        let stuck = || {
            Some(format!(
                "{} was deleted, but a finalizer holds it for ever.",
                named(terminating?.key())
            ))
        };
        failing.or_else(stuck).or_else(leftover)
    }

    fn check_hot_loop(&self, object: &Object, cluster: &Cluster) -> Option<String> {
        let rewrites =
            self.writes.iter().filter(|write| write.subject() == Some(object.key())).count();
        let children = cluster.stored().dependents_of_any_kind(object.uid()).len();
        if rewrites > MAX_REWRITES + REWRITES_PER_CHILD * children {
            let name = named(object.key());
            return Some(format!(
                "It never goes quiet: it has written {name} {rewrites} times since anybody touched anything."
            ));
        }
        (self.writes.len() > MAX_WRITES).then(|| {
            format!("It never goes quiet: it has written over {MAX_WRITES} times since anybody touched anything.")
        })
    }
}

/// Finds a queued object whose latest reconcile failed, and returns it with the error.
pub(super) fn failing_reconcile<'a>(
    setup: &CheckSetup,
    cluster: &'a Cluster,
) -> Option<(&'a Key, &'a str)> {
    let records =
        || cluster.journal().reconciles(&setup.controller).filter_map(|entry| entry.record());
    cluster.controller(&setup.controller)?.queue().find_map(|queued| {
        match &records().find(|record| record.key == *queued.key)?.outcome {
            ReconcileOutcome::Failed(error) => Some((queued.key, error.as_str())),
            _ => None,
        }
    })
}

/// Where the script fails, if it has a bug or, once `is_settled`, a reconcile still fails.
pub(super) fn failing_line(
    setup: &CheckSetup,
    cluster: &Cluster,
    is_settled: bool,
) -> Option<LineError> {
    let log = cluster.controller(&setup.controller)?.script()?.log;
    let mistake = log.lines().next_back().filter(|line| line.level == ScriptLogLevel::Mistake);
    let failure = || {
        let (key, _) = failing_reconcile(setup, cluster).filter(|_| is_settled)?;
        log.lines()
            .rfind(|line| line.key.as_ref() == Some(key) && line.level != ScriptLogLevel::Info)
    };
    mistake.or_else(failure)?.line_error.clone()
}

/// Reports a write to an object that is controlled by something other than the reconciled object.
fn check_ownership(change: &Change, reconciled: &Key, setup: &CheckSetup) -> Option<String> {
    let object = change.before().filter(|object| setup.owned_kinds.contains(&object.key().kind))?;
    let owner = object.controller()?;
    let owner = object.key().sibling(owner.kind(), owner.name());
    let is_own = (&owner.kind, &owner.name) == (&reconciled.kind, &reconciled.name);
    let verb = if change.after().is_none_or(Object::is_deleting) { "deleted" } else { "changed" };
    (!is_own && object.key() != reconciled).then(|| {
        let reconciled = named(reconciled);
        let object = named(object.key());
        let owner = named(&owner);
        format!("While reconciling {reconciled}, it {verb} {object}, which belongs to {owner}.")
    })
}

fn still_stored<'a>(object: &Object, cluster: &'a Cluster) -> Option<&'a Object> {
    cluster.stored().get(object.key()).filter(|now| now.uid() == object.uid())
}
