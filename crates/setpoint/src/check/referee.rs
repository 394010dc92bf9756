//! The rules that hold for any controller, judged from the journal and the API server's store.

use setpoint_api::{Key, Object};
use setpoint_cluster::scripted::Level;
use setpoint_cluster::{Cause, Change, Cluster, Outcome, named};

use super::subject::Subject;

/// With no command in between. A status may rightly be written a few times for each child.
const MOST_REWRITES: usize = 30;
const REWRITES_PER_CHILD: usize = 4;
const MOST_WRITES: usize = 300;

#[derive(Default)]
pub(super) struct Referee {
    /// What the script has created, each with the object that it was reconciling.
    creations: Vec<(Object, Key)>,
    /// The script's, since the last command.
    pub writes: Vec<Cause>,
}

impl Referee {
    /// Gives the fault, if this entry of the journal is one.
    pub fn hear(&mut self, entry: &Cause, subject: &Subject, cluster: &Cluster) -> Option<String> {
        if entry.actor.name() != subject.name {
            return None;
        }
        if let Some(Outcome::Failed(error)) = entry.record().map(|record| &record.outcome) {
            let last_line = cluster.controller(&subject.name)?.script()?.log.lines().next_back()?;
            return (last_line.level == Level::Mistake).then(|| format!("It broke down: {error}"));
        }
        let (change, reconciled) = (entry.change()?, &entry.cause.as_ref()?.record()?.key);
        self.writes.push(entry.clone());
        if let Change::Added(object) = change {
            self.creations.push((object.clone(), reconciled.clone()));
        }
        trespass(change, reconciled, subject).or_else(|| self.frenzy(change.object(), cluster))
    }

    pub fn made<'a>(&self, cluster: &'a Cluster) -> Vec<&'a Object> {
        self.creations.iter().filter_map(|(object, _)| surviving(object, cluster)).collect()
    }

    /// What is wrong with a cluster that has had all the time that it needs.
    pub fn inspect(&self, subject: &Subject, cluster: &Cluster) -> Option<String> {
        let stored = cluster.stored();
        let lingering = subject
            .objects
            .iter()
            .filter_map(|it| stored.get(it.key()))
            .find(|it| it.is_deleting());
        let is_left = |(object, reason): &&(Object, Key)| {
            stored.get(reason).is_none() && surviving(object, cluster).is_some()
        };
        let leftover = || {
            let (object, reason) = self.creations.iter().find(is_left)?;
            Some(format!(
                "It made {} for {}, which is gone, and left it behind.",
                named(object.key()),
                named(reason)
            ))
        };
        let failing = failure(subject, cluster)
            .map(|(key, error)| format!("It fails for ever on {}: {error}", named(key)));
        let stuck = || {
            Some(format!(
                "{} was deleted, but a finalizer holds it for ever.",
                named(lingering?.key())
            ))
        };
        failing.or_else(stuck).or_else(leftover)
    }

    fn frenzy(&self, object: &Object, cluster: &Cluster) -> Option<String> {
        let rewrites = self.writes.iter().filter(|it| it.subject() == Some(object.key())).count();
        let children = cluster.stored().dependents_of_any_kind(object.uid()).len();
        if rewrites > MOST_REWRITES + REWRITES_PER_CHILD * children {
            let name = named(object.key());
            return Some(format!(
                "It never goes quiet: it has written {name} {rewrites} times since anybody touched anything."
            ));
        }
        (self.writes.len() > MOST_WRITES).then(|| {
            format!("It never goes quiet: it has written over {MOST_WRITES} times since anybody touched anything.")
        })
    }
}

/// An object whose latest reconcile failed, with the error.
pub(super) fn failure<'a>(subject: &Subject, cluster: &'a Cluster) -> Option<(&'a Key, &'a str)> {
    let records = || cluster.journal().reconciles(&subject.name).filter_map(|entry| entry.record());
    cluster.controller(&subject.name)?.queue().find_map(|queued| {
        match &records().find(|record| record.key == *queued.key)?.outcome {
            Outcome::Failed(error) => Some((queued.key, error.as_str())),
            _ => None,
        }
    })
}

fn trespass(change: &Change, reconciled: &Key, subject: &Subject) -> Option<String> {
    let object = change.before().filter(|it| subject.owns.contains(&it.key().kind))?;
    let owner = object.controller()?;
    let owner = object.key().sibling(owner.kind(), owner.name());
    let is_own = (&owner.kind, &owner.name) == (&reconciled.kind, &reconciled.name);
    let verb = if change.after().is_none_or(Object::is_deleting) { "deleted" } else { "changed" };
    (!is_own && object.key() != reconciled).then(|| {
        let (reconciled, object, owner) = (named(reconciled), named(object.key()), named(&owner));
        format!("While reconciling {reconciled}, it {verb} {object}, which belongs to {owner}.")
    })
}

fn surviving<'a>(object: &Object, cluster: &'a Cluster) -> Option<&'a Object> {
    cluster.stored().get(object.key()).filter(|now| now.uid() == object.uid())
}
