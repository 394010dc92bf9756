//! What is counted from the beginning of history.

use std::collections::{BTreeMap, BTreeSet};

use setpoint_api::jsonpath::Path;
use setpoint_api::kinds::EVENT;
use setpoint_api::{Key, Object, Text};
use setpoint_cluster::{Cause, Change, Outcome};

use super::Look;
use super::set::{Set, values};

#[derive(Clone)]
pub enum Tally {
    Created(Set),
    /// With the UIDs that are counted already, as a deletion takes several writes.
    Deleted(Set, BTreeSet<Text>),
    Changed(Set, Option<Path>),
    Restarts(Set),
    /// `seen` has each flow's own total at the look before.
    Requests {
        services: Set,
        are_failed: bool,
        seen: Option<BTreeMap<Key, u64>>,
    },
    Reconciles(String),
    Writes(String),
}

impl Tally {
    /// How many more there have been since the look before.
    pub(super) fn increase(&mut self, look: Look) -> u64 {
        let Look { cluster, origin, news, .. } = look;
        let is_in = |set: &Set, object: &Object| set.holds(object, cluster, &origin.stored);
        let changes = news.iter().filter_map(|entry| entry.change());
        let count = match self {
            Tally::Created(set) => {
                changes.filter(|it| matches!(it, Change::Added(new) if is_in(set, new))).count()
            }
            Tally::Deleted(set, counted) => {
                let ends = changes.filter(|it| it.after().is_none_or(Object::is_deleting));
                let was_leaving = |old: &Object| {
                    let at_first = origin.stored.get(old.key());
                    at_first.is_some_and(|it| it.uid() == old.uid() && it.is_deleting())
                };
                ends.filter_map(Change::before)
                    .filter(|old| is_in(set, old) && !was_leaving(old))
                    .filter(|old| counted.insert(old.uid().clone()))
                    .count()
            }
            Tally::Changed(set, path) => modifications(changes)
                .filter(|(old, new)| is_in(set, old) || is_in(set, new))
                .filter(|(old, new)| {
                    path.as_ref().is_none_or(|path| values(path, old) != values(path, new))
                })
                .count(),
            Tally::Restarts(set) => {
                let changed = modifications(changes).filter(|(_, new)| is_in(set, new));
                return changed.map(|(old, new)| restarts(new).saturating_sub(restarts(old))).sum();
            }
            Tally::Requests { services, are_failed, seen } => {
                return requests(services, *are_failed, seen, look);
            }
            Tally::Reconciles(controller) => news
                .iter()
                .filter(|entry| is_by(entry, controller))
                .filter(|entry| entry.record().is_some_and(|it| it.outcome != Outcome::Running))
                .count(),
            Tally::Writes(controller) => news
                .iter()
                .filter(|entry| is_by(entry, controller))
                .filter(|entry| entry.change().is_some_and(|it| it.object().kind() != EVENT))
                .count(),
        };
        count as u64
    }

    pub fn set(&self) -> Option<&Set> {
        match self {
            Tally::Created(set)
            | Tally::Deleted(set, _)
            | Tally::Changed(set, _)
            | Tally::Restarts(set)
            | Tally::Requests { services: set, .. } => Some(set),
            Tally::Reconciles(_) | Tally::Writes(_) => None,
        }
    }
}

fn modifications<'a>(
    changes: impl Iterator<Item = &'a Change>,
) -> impl Iterator<Item = (&'a Object, &'a Object)> {
    changes.filter_map(|change| change.before().zip(change.after()))
}

/// `kubelet` stands for all kubelets.
fn is_by(entry: &Cause, controller: &str) -> bool {
    let name = entry.actor.name();
    name == controller || name.split_once('/').is_some_and(|(family, _)| family == controller)
}

fn restarts(pod: &Object) -> u64 {
    let lists = ["containerStatuses", "initContainerStatuses"];
    let statuses = lists.iter().flat_map(|list| pod["status"][*list].items());
    statuses.map(|status| status["restartCount"].int().unsigned_abs()).sum()
}

fn requests(
    services: &Set,
    are_failed: bool,
    seen: &mut Option<BTreeMap<Key, u64>>,
    look: Look,
) -> u64 {
    let flows =
        look.cluster.flows().filter(|it| services.names(&it.service.namespace, &it.service.name));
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
