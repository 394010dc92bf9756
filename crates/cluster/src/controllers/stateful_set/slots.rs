//! The three things that a StatefulSet does, in order: fill slots from the lowest, remove surplus
//! pods from the highest, and only then replace outdated pods, from the highest.

use std::cmp::Reverse;

use setpoint_api::{DeleteOptions, Object, Patch, Reason, Request, map, pod};

use super::identity::{self, NAME_LABEL};
use super::{is_made_from, storage};
use crate::apiserver::Event;
use crate::controllers::availability::Availability;
use crate::controllers::history::History;
use crate::runtime::{Call, Halt, Reconcile};
use crate::words::counted;

/// The most pods that one reconcile creates. Their arrival brings on the next.
const BURST: usize = 500;

pub struct Slots<'a> {
    pub set: &'a Object,
    /// The revision that the last finished rollout left.
    pub current: &'a Object,
    /// The revision that has the present template.
    pub update: &'a Object,
    pub availability: Availability,
    first_ordinal: i64,
    wanted: Vec<Option<&'a Object>>,
    /// The pods outside the wanted range, highest first.
    surplus: Vec<&'a Object>,
}

impl<'a> Slots<'a> {
    pub fn new(
        set: &'a Object,
        pods: &'a [Object],
        history: &'a History,
        availability: Availability,
    ) -> Slots<'a> {
        let first_ordinal = set["spec"]["ordinals"]["start"].int();
        let mut wanted = vec![None; usize::try_from(set["spec"]["replicas"].int()).unwrap_or(0)];
        let mut surplus = Vec::new();
        for pod in pods {
            let index = identity::ordinal(set, pod).map(|ordinal| ordinal - first_ordinal);
            match index.and_then(|index| wanted.get_mut(usize::try_from(index).ok()?)) {
                Some(slot) => *slot = Some(pod),
                None => surplus.push(pod),
            }
        }
        surplus.sort_by_key(|pod| Reverse(identity::ordinal(set, pod)));
        let update = &history.latest;
        let is_current = |each: &&Object| set["status"]["currentRevision"] == each.name();
        let current = history.earlier.iter().find(is_current).unwrap_or(update);
        Slots { set, current, update, availability, first_ordinal, wanted, surplus }
    }

    pub fn describe(&self, run: &mut Reconcile) {
        let (count, filled) = (self.wanted.len(), self.pods().count());
        let slots = match count {
            0 => return run.compare_counts(0, self.surplus.len() as i64),
            1 => format!("`{}`", self.name(0)),
            _ => format!("`{}` to `{}`", self.name(0), self.name(count - 1)),
        };
        run.observe(format_args!("It should have {slots}, and has {filled} of them"));
        let outdated = self.pods().filter(|pod| !is_made_from(pod, self.update)).count();
        if outdated > 0 {
            let outdated = counted(outdated, "pod");
            run.observe(format_args!("That includes {outdated} made from an older template"));
        }
        run.compare_counts(count as i64, (filled + self.surplus.len()) as i64);
    }

    pub fn advance(&self, run: &mut Reconcile) -> Result<(), Halt> {
        self.repair(run)?;
        if self.fill(run)? && self.trim(run)? {
            self.replace_outdated(run)?;
        }
        Ok(())
    }

    /// Sees that each pod still has its name label, and each claim the right owner.
    fn repair(&self, run: &mut Reconcile) -> Result<(), Halt> {
        let cache = run.cache();
        let renamed = self.pods().filter(|pod| pod.labels()[NAME_LABEL] != pod.name());
        let relabelling = renamed.map(|pod| {
            let patch =
                map! { "metadata" => map! { "labels" => map! { NAME_LABEL => pod.name() } } };
            Call::new(
                "Restore the name label of",
                Request::Patch(pod.key().clone(), Patch::Merge(patch)),
            )
        });
        let kept = self.pods().flat_map(|pod| storage::retention(cache, self.set, pod, false));
        let going =
            self.surplus.iter().flat_map(|pod| storage::retention(cache, self.set, pod, true));
        run.require_unless_gone(relabelling.chain(kept).chain(going))
    }

    /// Whether it may go on to the next stage.
    fn fill(&self, run: &mut Reconcile) -> Result<bool, Halt> {
        let first_hitch =
            self.wanted.iter().position(|slot| slot.is_none_or(|pod| !self.is_well(pod)));
        let due = match first_hitch {
            None => return Ok(true),
            Some(index) if self.is_ordered() => index..index + 1,
            Some(index) => index..self.wanted.len(),
        };
        let (mut empty, mut finished, mut pending) = (Vec::new(), Vec::new(), Vec::new());
        for index in due.clone() {
            match self.wanted[index] {
                None => match storage::doomed_claim(run.cache(), self.set, &self.name(index)) {
                    None => empty.push(index),
                    Some(claim) => run.postpone(format_args!(
                        "Wait for the old claim `{}` to be gone",
                        claim.name()
                    )),
                },
                Some(pod) if pod.is_deleting() => {}
                Some(pod) if pod::is_finished(pod) => finished.push(pod),
                Some(pod) if pod::phase(pod) == "Pending" => pending.push(pod.name().into()),
                Some(_) => {}
            }
        }
        self.delete(run, &finished, "it has stopped for good, and its successor needs the name")?;
        storage::create_missing(run, self.set, &pending)?;
        self.create(run, &empty)?;
        if let Some(pod) =
            self.wanted[due.start].filter(|_| self.is_ordered() && finished.is_empty())
        {
            self.wait_for(run, pod);
        }
        Ok(!self.is_ordered() && finished.is_empty())
    }

    /// Whether it may go on to the next stage.
    fn trim(&self, run: &mut Reconcile) -> Result<bool, Halt> {
        if !self.is_ordered() {
            let staying = self.surplus.iter().copied().filter(|pod| !pod.is_deleting());
            self.delete(run, &Vec::from_iter(staying), "its number is no longer wanted")?;
            return Ok(true);
        }
        let Some((highest, lower)) = self.surplus.split_first() else { return Ok(true) };
        // An unwell pod may go, unless one before it is unwell too.
        let is_held = !self.is_well(highest) && lower.iter().any(|pod| !self.is_well(pod));
        if highest.is_deleting() || is_held {
            self.wait_for(run, highest);
        } else {
            self.delete(run, &[highest], "it has the highest number that is no longer wanted")?;
        }
        Ok(false)
    }

    fn replace_outdated(&self, run: &mut Reconcile) -> Result<(), Halt> {
        if self.pods().all(|pod| is_made_from(pod, self.update)) {
            return Ok(());
        }
        if self.set["spec"]["updateStrategy"]["type"] == "OnDelete" {
            run.decide(
                "Replace nothing: under `OnDelete` a pod is updated only when someone deletes it",
            );
            return Ok(());
        }
        let partition = self.partition().unwrap_or(0);
        for slot in self.wanted.iter().skip(partition).rev() {
            let Some(pod) = slot else { return Ok(()) };
            if !is_made_from(pod, self.update) && !pod.is_deleting() {
                let reason = "it is the highest pod with an old template; a new one takes its name";
                return self.delete(run, &[pod], reason);
            } else if !self.is_well(pod) {
                self.wait_for(run, pod);
                return Ok(());
            }
        }
        run.decide(format_args!("Keep the old template below the partition, which is {partition}"));
        Ok(())
    }

    fn wait_for(&self, run: &mut Reconcile, pod: &Object) {
        let state = match pod::is_ready(pod) {
            _ if pod.is_deleting() => "gone",
            true => "ready for `minReadySeconds`",
            false => "ready",
        };
        run.decide(format_args!("Go no further until `{}` is {state}", pod.name()));
    }

    /// In batches of 1, 2, 4 and so on. A pod's claims are made before it.
    fn create(&self, run: &mut Reconcile, empty: &[usize]) -> Result<(), Halt> {
        let (mut rest, mut size) = (&empty[..empty.len().min(BURST)], 1);
        while !rest.is_empty() {
            let batch;
            (batch, rest) = rest.split_at(size.min(rest.len()));
            let names = Vec::from_iter(batch.iter().map(|index| self.name(*index)));
            storage::create_missing(run, self.set, &names)?;
            let calls = batch.iter().map(|index| self.creation(*index));
            self.send(run, "Create", &names, calls.collect())?;
            size *= 2;
        }
        Ok(())
    }

    fn creation(&self, index: usize) -> Call {
        let is_rolling = self.set["spec"]["updateStrategy"]["type"] == "RollingUpdate";
        let not_reached = usize::try_from(self.set["status"]["currentReplicas"].int()).unwrap_or(0);
        let is_held_back = is_rolling && index < self.partition().unwrap_or(not_reached);
        let revision = if is_held_back { self.current } else { self.update };
        let pod = identity::new_pod(self.set, self.first_ordinal + index as i64, revision);
        Call::from(Request::Create(pod)).because(match index {
            _ if revision != self.update => {
                "the rollout has not reached its number, so it gets the old template"
            }
            1.. if self.is_ordered() => "its number is next, and all before it are ready",
            _ => "no pod has its number",
        })
    }

    fn delete(&self, run: &mut Reconcile, pods: &[&Object], reason: &str) -> Result<(), Halt> {
        let names = Vec::from_iter(pods.iter().map(|pod| pod.name().into()));
        let calls = pods.iter().map(|pod| {
            Call::from(Request::Delete(pod.key().clone(), DeleteOptions::default())).because(reason)
        });
        self.send(run, "Delete", &names, calls.collect())
    }

    /// Sends one call for each named pod, and tells of each in an Event.
    fn send(
        &self,
        run: &mut Reconcile,
        verb: &str,
        pods: &[String],
        calls: Vec<Call>,
    ) -> Result<(), Halt> {
        let mut outcome = Ok(());
        for (pod, reply) in pods.iter().zip(run.send_all(calls)?) {
            let deed = format!(
                "{} Pod {pod} in StatefulSet {}",
                verb.to_ascii_lowercase(),
                self.set.name()
            );
            let Err(error) = reply else {
                run.emit(Event::normal(
                    self.set,
                    &format!("Successful{verb}"),
                    format!("{deed} successful"),
                ));
                continue;
            };
            if error.reason != Reason::AlreadyExists {
                let message = format!("{deed} failed error: {error}");
                run.emit(Event::warning(self.set, &format!("Failed{verb}"), message));
            }
            outcome = Err(error.clone().into());
        }
        outcome
    }

    fn pods(&self) -> impl Iterator<Item = &'a Object> {
        self.wanted.iter().copied().flatten()
    }

    fn name(&self, index: usize) -> String {
        identity::pod_name(self.set, self.first_ordinal + index as i64)
    }

    fn is_well(&self, pod: &Object) -> bool {
        pod::is_active(pod) && self.availability.of(pod)
    }

    fn is_ordered(&self) -> bool {
        self.set["spec"]["podManagementPolicy"] != "Parallel"
    }

    fn partition(&self) -> Option<usize> {
        let partition = &self.set["spec"]["updateStrategy"]["rollingUpdate"]["partition"];
        usize::try_from(partition.as_int()?).ok()
    }
}
