//! The measures that count occurrences since the start of a goal's history.

use std::collections::{BTreeMap, BTreeSet};

use setpoint_api::jsonpath::JsonPath;
use setpoint_api::kinds::EVENT;
use setpoint_api::{Key, Object, Text};
use setpoint_cluster::{Change, EntryRef, ReconcileOutcome};

use super::GoalObservation;
use super::set::{ObjectSet, values};
use crate::facts::pods::restarts;
use crate::units::unsigned;

#[derive(Clone)]
pub enum GoalCounter {
    Created(ObjectSet),
    /// Holds the UIDs that are already counted, because a deletion takes several writes.
    Deleted(ObjectSet, BTreeSet<Text>),
    Changed(ObjectSet, Option<JsonPath>),
    Restarts(ObjectSet),
    /// `seen` holds each Service's total at the previous observation.
    Requests {
        services: ObjectSet,
        are_failed: bool,
        seen: Option<BTreeMap<Key, u64>>,
    },
    Reconciles(String),
    Writes(String),
}

impl GoalCounter {
    /// The number of occurrences since the previous observation.
    pub(super) fn increase(&mut self, observation: GoalObservation) -> u64 {
        let GoalObservation { cluster, origin, new_entries, .. } = observation;
        let is_in =
            |set: &ObjectSet, object: &Object| set.contains(object, cluster, &origin.stored);
        let changes = new_entries.iter().filter_map(|entry| entry.change());
        let count = match self {
            GoalCounter::Created(set) => changes
                .filter(|change| matches!(change, Change::Added(new) if is_in(set, new)))
                .count(),
            GoalCounter::Deleted(set, counted) => {
                let ends = changes.filter(|change| change.after().is_none_or(Object::is_deleting));
                let was_leaving = |old: &Object| {
                    let at_first = origin.stored.get(old.key());
                    at_first.is_some_and(|first| first.uid() == old.uid() && first.is_deleting())
                };
                ends.filter_map(Change::before)
                    .filter(|old| is_in(set, old) && !was_leaving(old))
                    .filter(|old| counted.insert(old.uid().clone()))
                    .count()
            }
            GoalCounter::Changed(set, path) => modifications(changes)
                .filter(|(old, new)| is_in(set, old) || is_in(set, new))
                .filter(|(old, new)| {
                    path.as_ref().is_none_or(|path| values(path, old) != values(path, new))
                })
                .count(),
            GoalCounter::Restarts(set) => {
                let changed = modifications(changes).filter(|(_, new)| is_in(set, new));
                return changed.map(|(old, new)| unsigned(restarts(new) - restarts(old))).sum();
            }
            GoalCounter::Requests { services, are_failed, seen } => {
                return requests(services, *are_failed, seen, observation);
            }
            GoalCounter::Reconciles(controller) => new_entries
                .iter()
                .filter(|entry| is_by(entry, controller))
                .filter(|entry| {
                    entry.record().is_some_and(|record| record.outcome != ReconcileOutcome::Running)
                })
                .count(),
            GoalCounter::Writes(controller) => new_entries
                .iter()
                .filter(|entry| is_by(entry, controller))
                .filter(|entry| {
                    entry.change().is_some_and(|change| change.object().kind() != EVENT)
                })
                .count(),
        };
        count as u64
    }

    pub fn set(&self) -> Option<&ObjectSet> {
        match self {
            GoalCounter::Created(set)
            | GoalCounter::Deleted(set, _)
            | GoalCounter::Changed(set, _)
            | GoalCounter::Restarts(set)
            | GoalCounter::Requests { services: set, .. } => Some(set),
            GoalCounter::Reconciles(_) | GoalCounter::Writes(_) => None,
        }
    }
}

fn modifications<'a>(
    changes: impl Iterator<Item = &'a Change>,
) -> impl Iterator<Item = (&'a Object, &'a Object)> {
    changes.filter_map(|change| change.before().zip(change.after()))
}

/// Whether this controller made the entry. `kubelet` stands for all kubelets.
fn is_by(entry: &EntryRef, controller: &str) -> bool {
    let name = entry.actor.name();
    name == controller || name.split_once('/').is_some_and(|(family, _)| family == controller)
}

fn requests(
    services: &ObjectSet,
    are_failed: bool,
    seen: &mut Option<BTreeMap<Key, u64>>,
    observation: GoalObservation,
) -> u64 {
    let flows = observation
        .cluster
        .flows()
        .filter(|flow| services.matches_name(&flow.service.namespace, &flow.service.name));
    let totals = BTreeMap::from_iter(flows.map(|flow| {
        (flow.service.clone(), if are_failed { flow.total().failed } else { flow.total().ok })
    }));
    let increase = seen.as_ref().map_or(0, |seen| {
        // Clients that are stopped and started count from zero again.
        let since = |(service, total): (&Key, &u64)| {
            total.checked_sub(seen.get(service).copied().unwrap_or(0)).unwrap_or(*total)
        };
        totals.iter().map(since).sum()
    });
    *seen = Some(totals);
    increase
}
