//! Detects fights: a workload's pods or ReplicaSets keep being created, only to be removed again.

use setpoint_api::kinds::{DAEMON_SET, HPA, JOB, POD, REPLICA_SET};
use setpoint_api::{Key, Object, autoscaler, map, pod};
use setpoint_cluster::words::{counted, format_rough_duration, named};
use setpoint_cluster::{Change, Cluster, EntryRef, Fault, Store};

use super::remedy::RemedyCommand;
use super::rules::DiagnosisCase;
use super::track::MIN_STABLE_TIME;
use super::{Finding, kubectl, namespace_flag};
use crate::facts::relations::top_owner;

/// Fewer rounds than this may be a single overshoot, or a change of plan during a rollout.
const MIN_FIGHT_ROUNDS: u32 = 3;
const CERTAIN_FIGHT_ROUNDS: u32 = 20;

/// The objects that were both created and removed during a forecast, counted by workload.
#[derive(Clone, Default)]
pub struct Churn(Vec<WorkloadChurn>);

/// One workload's churn. A new round begins when an object is removed that was created after the
/// previous round began.
#[derive(Clone)]
struct WorkloadChurn {
    workload: Key,
    rounds: u32,
    round_began_id: u64,
    removed: u32,
    /// The entries that created and removed the most recently removed object.
    creation: EntryRef,
    removal: EntryRef,
    verb: &'static str,
}

impl Churn {
    /// Reads the journal from entry `known` on. Only objects created from entry `first_id` on
    /// count.
    pub fn observe(&mut self, cluster: &Cluster, known: u64, first_id: u64) {
        let journal = cluster.journal();
        for entry in journal.since(known) {
            if let Some(change) = entry.change()
                && let Some(verb) = removal_verb(change)
                && let Some(object) = change.before()
                // A Job's pods are meant to end, and to be retried within its own limits.
                && object.controller().is_some_and(|owner| owner.kind() != JOB)
                && let Some(birth) = journal.history(object.key()).and_then(|story| story.creation.as_ref())
                && birth.id >= first_id
            {
                let workload = top_owner(cluster.stored(), object).key();
                let index = self.0.iter().position(|churn| churn.workload == *workload);
                let before = index.map(|index| self.0.remove(index));
                let (rounds, began_id, removed) = before
                    .map_or((0, 0, 0), |churn| (churn.rounds, churn.round_began_id, churn.removed));
                let is_new_round = birth.id > began_id;
                self.0.push(WorkloadChurn {
                    workload: workload.clone(),
                    rounds: rounds + u32::from(is_new_round),
                    round_began_id: if is_new_round { entry.id } else { began_id },
                    removed: removed + 1,
                    creation: birth.clone(),
                    removal: entry.clone(),
                    verb,
                });
            }
        }
    }

    pub fn is_certain_fight(&self, workload: &Key) -> bool {
        self.0
            .iter()
            .any(|churn| churn.workload == *workload && churn.rounds >= CERTAIN_FIGHT_ROUNDS)
    }
}

/// A verb for how the change takes an active pod or ReplicaSet away from its owner, if it does.
fn removal_verb(change: &Change) -> Option<&'static str> {
    let old = change.before().filter(|old| [POD, REPLICA_SET].contains(&old.kind()))?;
    match change.after() {
        _ if !pod::is_active(old) => None,
        Some(new) if pod::phase(new) == "Failed" => Some("failing"),
        Some(new) if new.controller().is_none() => Some("releasing"),
        Some(new) if !new.is_deleting() => None,
        _ => Some("deleting"),
    }
}

/// The fight over `key`, if it is still going on where the forecast ends.
pub fn find(churn: &Churn, case: &DiagnosisCase, key: &Key) -> Option<Finding> {
    let WorkloadChurn { rounds, removed, creation, removal, verb, .. } =
        churn.0.iter().find(|counted| counted.workload == *key)?;
    let future = case.future;
    let span = future.now() - case.origin.now();
    let is_ongoing = *rounds >= MIN_FIGHT_ROUNDS && future.now() - removal.at <= span / 2;
    // Each overshoot adds to the controller's backlog of watch events, so its rounds grow long.
    let is_backlogged = *rounds > 1
        && future.controller(creation.actor.name()).is_some_and(|controller| {
            controller.faults().iter().any(|active| active.fault == Fault::NoExpectations)
                && controller
                    .watch_events()
                    .any(|(_, event)| future.now() - event.write.at > MIN_STABLE_TIME)
        });
    if !is_ongoing && !is_backlogged {
        return None;
    }
    let victim = removal.change()?.object();
    if let Some(finding) = contested_count(future.stored(), victim) {
        return Some(finding);
    }
    let noun = if victim.kind() == POD { "pod" } else { victim.kind() };
    let creator = creation.actor.title();
    let remover = removal.actor.title();
    let sides = match creator == remover {
        true => {
            format!("{creator} is up against itself: it keeps creating {noun}s and {verb} them")
        }
        false => format!("{creator} keeps creating {noun}s, and {remover} keeps {verb} them"),
    };
    let text = format!(
        "{sides} ({} in the next {}).",
        counted(*removed, noun),
        format_rough_duration(span)
    );
    let listing =
        format!("kubectl get {}s{}", victim.kind().to_ascii_lowercase(), namespace_flag(key));

    let faults =
        creation.cause.as_ref().and_then(EntryRef::record).map_or(&[][..], |record| &record.faults);
    let (why, remedy) = match faults.iter().find(|active| active.fault == Fault::NoExpectations) {
        Some(off) if creator == remover => (
            "With its expectations off, it counts from a cache that lacks its own last writes."
                .into(),
            Some(RemedyCommand::new(format!(
                "sim expectations {} on",
                setpoint_shell::quote(&off.target)
            ))),
        ),
        _ => (
            victim["status"]["message"]
                .as_str()
                .map(|message| format!("{message}."))
                .unwrap_or_default(),
            None,
        ),
    };
    let finding = Finding::new("fight", format!("{text} {why}").trim_end().into());
    let finding = finding.revealed_by(listing);
    Some(match remedy {
        Some(command) => finding.advise("Switch its expectations on.").remedy([command]),
        None if key.kind == DAEMON_SET => finding.change(key, format!("Correct {}.", named(key))),
        None => finding.change(key, format!("Correct {}, or scale it to 0.", named(key))),
    })
}

/// Explains a fight in which a Deployment and an autoscaler both write the replica count of the
/// pod's ReplicaSet.
fn contested_count(store: &Store, pod: &Object) -> Option<Finding> {
    let set = store.controller_of(pod)?;
    let deployment = store.controller_of(set)?;
    let owner = named(deployment.key());
    let mut autoscalers = store.in_namespace(HPA, set.namespace());
    let hpa_key = autoscalers.find(|hpa| autoscaler::scale_target(hpa) == *set.key())?.key();
    let text = format!(
        "{} and {owner} both write `spec.replicas` of {}, and each undoes the other. Pods come and \
         go with the count.",
        named(hpa_key),
        named(set.key())
    );
    let advice = format!("Point its `scaleTargetRef` at {owner}, or delete the autoscaler.");
    let target = map! { "kind" => deployment.kind(), "name" => deployment.name() };
    let finding = Finding::new("fight", text)
        .change(hpa_key, advice)
        .at_field("spec.scaleTargetRef")
        .remedy([RemedyCommand::patch(
            hpa_key,
            &map! { "spec" => map! { "scaleTargetRef" => target } },
        )]);
    Some(finding.revealed_by(kubectl("describe", hpa_key, "")))
}
