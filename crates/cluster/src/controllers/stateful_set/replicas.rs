//! The three stages of a StatefulSet's reconcile, in order: create missing pods from the lowest
//! ordinal, delete condemned pods from the highest, and then replace outdated pods from the
//! highest.

use std::cmp::Reverse;

use setpoint_api::typed::{
    ObjectMeta, PodManagementPolicyType, PodManifest, PodPhase, StatefulSet,
    StatefulSetUpdateStrategyType,
};
use setpoint_api::{DeleteOptions, Object, Patch, Request, StatusReason, build, map, pod};

use super::identity::{self, NAME_LABEL};
use super::{has_revision, storage};
use crate::controllers::availability::Availability;
use crate::controllers::history::RevisionHistory;
use crate::event_recorder::Event;
use crate::runtime::{ApiCall, Halt, Reconcile};
use crate::words::counted;

/// The most pods that one reconcile creates. Their watch events trigger the next reconcile.
const MAX_CREATIONS_PER_SYNC: usize = 500;

/// The words of the Events that report a write to a pod.
#[derive(Clone, Copy)]
struct PodAction {
    verb: &'static str,
    success_reason: &'static str,
    failure_reason: &'static str,
}

const CREATE: PodAction = PodAction {
    verb: "create",
    success_reason: "SuccessfulCreate",
    failure_reason: "FailedCreate",
};
const DELETE: PodAction = PodAction {
    verb: "delete",
    success_reason: "SuccessfulDelete",
    failure_reason: "FailedDelete",
};

pub struct StatefulReplicas<'a> {
    pub set: &'a StatefulSet,
    /// The revision of the last completed rollout.
    pub current_revision: &'a Object,
    /// The revision that has the current template.
    pub update_revision: &'a Object,
    pub availability: Availability,
    first_ordinal: i64,
    /// The pod of each desired ordinal, starting at `first_ordinal`.
    by_ordinal: Vec<Option<&'a Object>>,
    /// The pods whose ordinals are outside the desired range, highest first.
    condemned: Vec<&'a Object>,
}

impl<'a> StatefulReplicas<'a> {
    pub fn new(
        set: &'a StatefulSet,
        pods: &'a [Object],
        history: &'a RevisionHistory,
        availability: Availability,
    ) -> StatefulReplicas<'a> {
        let first_ordinal = set.spec().ordinals().start();
        let mut by_ordinal = vec![None; usize::try_from(set.spec().replicas()).unwrap_or(0)];
        let mut condemned = Vec::new();
        for pod in pods {
            let index = identity::ordinal(set, pod).map(|ordinal| ordinal - first_ordinal);
            match index.and_then(|index| by_ordinal.get_mut(usize::try_from(index).ok()?)) {
                Some(slot) => *slot = Some(pod),
                None => condemned.push(pod),
            }
        }
        condemned.sort_by_key(|pod| Reverse(identity::ordinal(set, pod)));
        let update = &history.latest;
        let is_current = |revision: &&Object| set.status().current_revision() == revision.name();
        let current = history.earlier.iter().find(is_current).unwrap_or(update);
        StatefulReplicas {
            set,
            current_revision: current,
            update_revision: update,
            availability,
            first_ordinal,
            by_ordinal,
            condemned,
        }
    }

    pub fn describe(&self, reconcile: &mut Reconcile) {
        let count = self.by_ordinal.len();
        let filled = self.pods().count();
        let names = match count {
            0 => return reconcile.compare_counts(0, self.condemned.len() as i64),
            1 => format!("`{}`", self.pod_name(0)),
            _ => format!("`{}` to `{}`", self.pod_name(0), self.pod_name(count - 1)),
        };
        reconcile.observe(format_args!("It should have {names}, and has {filled} of them"));
        let outdated = self.pods().filter(|pod| !has_revision(pod, self.update_revision)).count();
        if outdated > 0 {
            let outdated = counted(outdated, "pod");
            reconcile.observe(format_args!("That includes {outdated} made from an older template"));
        }
        reconcile.compare_counts(count as i64, (filled + self.condemned.len()) as i64);
    }

    pub fn sync(&self, reconcile: &mut Reconcile) -> Result<(), Halt> {
        self.update_identity_and_retention(reconcile)?;
        if self.process_replicas(reconcile)? && self.process_condemned(reconcile)? {
            self.replace_outdated(reconcile)?;
        }
        Ok(())
    }

    /// Restores each pod's name label, and gives each claim the owner that the retention policy
    /// requires.
    fn update_identity_and_retention(&self, reconcile: &mut Reconcile) -> Result<(), Halt> {
        let cache = reconcile.cache();
        let renamed = self.pods().filter(|pod| pod.labels()[NAME_LABEL] != pod.name());
        let relabeling = renamed.map(|pod| {
            let metadata = build!(ObjectMeta { labels: map! { NAME_LABEL => pod.name() } });
            let patch = build!(PodManifest { metadata });
            ApiCall::new(
                "Restore the name label of",
                Request::patch(pod.key().clone(), Patch::Merge(patch.into())),
            )
        });
        let kept =
            self.pods().flat_map(|pod| storage::retention_updates(cache, self.set, pod, false));
        let condemned = self
            .condemned
            .iter()
            .flat_map(|pod| storage::retention_updates(cache, self.set, pod, true));
        reconcile.require_unless_gone(relabeling.chain(kept).chain(condemned))
    }

    /// Creates missing pods and deletes finished ones. Returns whether the next stage may run.
    fn process_replicas(&self, reconcile: &mut Reconcile) -> Result<bool, Halt> {
        let first_unhealthy =
            self.by_ordinal.iter().position(|slot| slot.is_none_or(|pod| !self.is_healthy(pod)));
        let range = match first_unhealthy {
            None => return Ok(true),
            Some(index) if self.is_ordered() => index..index + 1,
            Some(index) => index..self.by_ordinal.len(),
        };
        let mut empty = Vec::new();
        let mut finished = Vec::new();
        let mut pending = Vec::new();
        for index in range.clone() {
            match self.by_ordinal[index] {
                None => {
                    match storage::stale_claim(reconcile.cache(), self.set, &self.pod_name(index)) {
                        None => empty.push(index),
                        Some(claim) => reconcile.postpone(format_args!(
                            "Wait for the old claim `{}` to be gone",
                            claim.name()
                        )),
                    }
                }
                Some(pod) if pod.is_deleting() => {}
                Some(pod) if pod::is_finished(pod) => finished.push(pod),
                Some(pod) if pod::has_phase(pod, PodPhase::Pending) => {
                    pending.push(pod.name().into())
                }
                Some(_) => {}
            }
        }
        self.delete(
            reconcile,
            &finished,
            "it has stopped for good, and its successor needs the name",
        )?;
        storage::create_missing(reconcile, self.set, &pending)?;
        self.create(reconcile, &empty)?;
        if let Some(pod) =
            self.by_ordinal[range.start].filter(|_| self.is_ordered() && finished.is_empty())
        {
            self.wait_for(reconcile, pod);
        }
        Ok(!self.is_ordered() && finished.is_empty())
    }

    /// Deletes condemned pods. Returns whether the next stage may run.
    fn process_condemned(&self, reconcile: &mut Reconcile) -> Result<bool, Halt> {
        if !self.is_ordered() {
            let non_terminating = self.condemned.iter().copied().filter(|pod| !pod.is_deleting());
            self.delete(
                reconcile,
                &Vec::from_iter(non_terminating),
                "its number is no longer wanted",
            )?;
            return Ok(true);
        }
        let Some((highest, lower)) = self.condemned.split_first() else { return Ok(true) };
        // An unhealthy pod may be deleted, unless a lower condemned pod is unhealthy too.
        let is_blocked = !self.is_healthy(highest) && lower.iter().any(|pod| !self.is_healthy(pod));
        if highest.is_deleting() || is_blocked {
            self.wait_for(reconcile, highest);
        } else {
            self.delete(
                reconcile,
                &[highest],
                "it has the highest number that is no longer wanted",
            )?;
        }
        Ok(false)
    }

    fn replace_outdated(&self, reconcile: &mut Reconcile) -> Result<(), Halt> {
        if self.pods().all(|pod| has_revision(pod, self.update_revision)) {
            return Ok(());
        }
        if self.set.spec().update_strategy().type_() == StatefulSetUpdateStrategyType::OnDelete {
            reconcile.decide(
                "Replace nothing: under `OnDelete` a pod is updated only when someone deletes it",
            );
            return Ok(());
        }
        let partition = self.partition().unwrap_or(0);
        for slot in self.by_ordinal.iter().skip(partition).rev() {
            let Some(pod) = slot else { return Ok(()) };
            if !has_revision(pod, self.update_revision) && !pod.is_deleting() {
                let reason = "it is the highest pod with an old template; a new one takes its name";
                return self.delete(reconcile, &[pod], reason);
            } else if !self.is_healthy(pod) {
                self.wait_for(reconcile, pod);
                return Ok(());
            }
        }
        reconcile.decide(format_args!(
            "Keep the old template below the partition, which is {partition}"
        ));
        Ok(())
    }

    fn wait_for(&self, reconcile: &mut Reconcile, pod: &Object) {
        let state = match pod::is_ready(pod) {
            _ if pod.is_deleting() => "gone",
            true => "ready for `minReadySeconds`",
            false => "ready",
        };
        reconcile.decide(format_args!("Go no further until `{}` is {state}", pod.name()));
    }

    /// Creates pods in batches of 1, 2, 4 and so on. A pod's claims are created before the pod.
    fn create(&self, reconcile: &mut Reconcile, empty: &[usize]) -> Result<(), Halt> {
        let mut rest = &empty[..empty.len().min(MAX_CREATIONS_PER_SYNC)];
        let mut size = 1;
        while !rest.is_empty() {
            let batch;
            (batch, rest) = rest.split_at(size.min(rest.len()));
            let names = Vec::from_iter(batch.iter().map(|index| self.pod_name(*index)));
            storage::create_missing(reconcile, self.set, &names)?;
            let calls = batch.iter().map(|index| self.create_call(*index));
            self.send(reconcile, CREATE, &names, calls.collect())?;
            size *= 2;
        }
        Ok(())
    }

    fn create_call(&self, index: usize) -> ApiCall {
        let is_rolling = self.set.spec().update_strategy().type_()
            == StatefulSetUpdateStrategyType::RollingUpdate;
        let not_reached = usize::try_from(self.set.status().current_replicas()).unwrap_or(0);
        let is_held_back = is_rolling && index < self.partition().unwrap_or(not_reached);
        let revision = if is_held_back { self.current_revision } else { self.update_revision };
        let pod = identity::new_pod(self.set, self.first_ordinal + index as i64, revision);
        ApiCall::from(Request::create(pod.into())).because(match index {
            _ if revision != self.update_revision => {
                "the rollout has not reached its number, so it gets the old template"
            }
            1.. if self.is_ordered() => "its number is next, and all before it are ready",
            _ => "no pod has its number",
        })
    }

    fn delete(
        &self,
        reconcile: &mut Reconcile,
        pods: &[&Object],
        reason: &str,
    ) -> Result<(), Halt> {
        let names = Vec::from_iter(pods.iter().map(|pod| pod.name().into()));
        let calls = pods.iter().map(|pod| {
            ApiCall::from(Request::delete(pod.key().clone(), DeleteOptions::default()))
                .because(reason)
        });
        self.send(reconcile, DELETE, &names, calls.collect())
    }

    /// Sends one call for each named pod, and records an Event for each.
    fn send(
        &self,
        reconcile: &mut Reconcile,
        action: PodAction,
        pods: &[String],
        calls: Vec<ApiCall>,
    ) -> Result<(), Halt> {
        let mut outcome = Ok(());
        for (pod, reply) in pods.iter().zip(reconcile.send_all(calls)?) {
            let attempt = format!("{} Pod {pod} in StatefulSet {}", action.verb, self.set.name());
            let Err(error) = reply else {
                reconcile.emit(Event::normal(
                    self.set,
                    action.success_reason,
                    format!("{attempt} successful"),
                ));
                continue;
            };
            if error.reason != StatusReason::AlreadyExists {
                let message = format!("{attempt} failed error: {error}");
                reconcile.emit(Event::warning(self.set, action.failure_reason, message));
            }
            outcome = Err(error.clone().into());
        }
        outcome
    }

    fn pods(&self) -> impl Iterator<Item = &'a Object> {
        self.by_ordinal.iter().copied().flatten()
    }

    fn pod_name(&self, index: usize) -> String {
        identity::pod_name(self.set, self.first_ordinal + index as i64)
    }

    fn is_healthy(&self, pod: &Object) -> bool {
        pod::is_active(pod) && self.availability.is_available(pod)
    }

    fn is_ordered(&self) -> bool {
        self.set.spec().pod_management_policy() != PodManagementPolicyType::Parallel
    }

    fn partition(&self) -> Option<usize> {
        let partition = self.set.spec().update_strategy().rolling_update().partition();
        usize::try_from(partition?).ok()
    }
}
