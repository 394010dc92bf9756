//! Notices work that keeps being undone: things made for a workload, only to be unmade.

use setpoint_api::kinds::{AUTOSCALER, DAEMON_SET, JOB, POD, REPLICA_SET};
use setpoint_api::{Key, Object, autoscaler, map, pod};
use setpoint_cluster::words::{counted, named, roughly};
use setpoint_cluster::{Cause, Change, Cluster, Fault, Store};

use super::relations::top_owner;
use super::remedy::Command;
use super::rules::Case;
use super::track::STAY;
use super::{Finding, kubectl, within};

/// Fewer than this may be one overshoot, or a change of mind in mid-rollout.
const ROUNDS_OF_A_FIGHT: u32 = 3;
const ROUNDS_BEYOND_DOUBT: u32 = 20;

#[derive(Clone, Default)]
pub struct Undoings(Vec<Rounds>);

/// A new round begins when something is unmade that was made after the last round began.
#[derive(Clone)]
struct Rounds {
    workload: Key,
    rounds: u32,
    round_began_id: u64,
    unmade: u32,
    /// Of the latest object to be unmade.
    making: Cause,
    unmaking: Cause,
    verb: &'static str,
}

impl Undoings {
    /// Reads the journal from entry `known` on. Only what was made from `first_id` on counts.
    pub fn watch(&mut self, cluster: &Cluster, known: u64, first_id: u64) {
        let journal = cluster.journal();
        for entry in journal.recent().take_while(|entry| entry.id >= known) {
            if let Some(change) = entry.change()
                && let Some(verb) = unmaking(change)
                && let Some(made) = change.before()
                // A Job's pods are meant to end, and to be retried within its own limits.
                && made.controller().is_some_and(|owner| owner.kind() != JOB)
                && let Some(birth) = journal.story(made.key()).and_then(|it| it.birth.as_ref())
                && birth.id >= first_id
            {
                let workload = top_owner(cluster.stored(), made).key();
                let known = self.0.iter().position(|each| each.workload == *workload);
                let before = known.map(|at| self.0.remove(at));
                let (rounds, began_id, unmade) =
                    before.map_or((0, 0, 0), |it| (it.rounds, it.round_began_id, it.unmade));
                let is_new_round = birth.id > began_id;
                self.0.push(Rounds {
                    workload: workload.clone(),
                    rounds: rounds + u32::from(is_new_round),
                    round_began_id: if is_new_round { entry.id } else { began_id },
                    unmade: unmade + 1,
                    making: birth.clone(),
                    unmaking: entry.clone(),
                    verb,
                });
            }
        }
    }

    pub fn is_plainly_endless(&self, workload: &Key) -> bool {
        self.0.iter().any(|each| each.workload == *workload && each.rounds >= ROUNDS_BEYOND_DOUBT)
    }
}

fn unmaking(change: &Change) -> Option<&'static str> {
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
pub fn find(undoings: &Undoings, case: &Case, key: &Key) -> Option<Finding> {
    let Rounds { rounds, unmade, making, unmaking, verb, .. } =
        undoings.0.iter().find(|each| each.workload == *key)?;
    let future = case.future;
    let span = future.now() - case.origin.now();
    let is_lively = *rounds >= ROUNDS_OF_A_FIGHT && future.now() - unmaking.at <= span / 2;
    // Each overshoot adds to the events that it has yet to hear of, so the rounds grow long.
    let is_swamped = *rounds > 1
        && future.controller(making.actor.name()).is_some_and(|inside| {
            inside.faults().iter().any(|active| active.fault == Fault::NoExpectations)
                && inside.watch_events().any(|(_, event)| future.now() - event.write.at > STAY)
        });
    if !is_lively && !is_swamped {
        return None;
    }
    let victim = unmaking.change()?.object();
    if let Some(finding) = contested_count(future.stored(), victim) {
        return Some(finding);
    }
    let noun = if victim.kind() == POD { "pod" } else { victim.kind() };
    let (maker, unmaker) = (making.actor.title(), unmaking.actor.title());
    let sides = match maker == unmaker {
        true => format!("{maker} is up against itself: it keeps creating {noun}s and {verb} them"),
        false => format!("{maker} keeps creating {noun}s, and {unmaker} keeps {verb} them"),
    };
    let text = format!("{sides} ({} in the next {}).", counted(*unmade, noun), roughly(span));
    let listing = format!("kubectl get {}s{}", victim.kind().to_ascii_lowercase(), within(key));

    let faults = making.cause.as_ref().and_then(Cause::record).map_or(&[][..], |it| &it.faults);
    let (why, cure) = match faults.iter().find(|active| active.fault == Fault::NoExpectations) {
        Some(off) if maker == unmaker => (
            "With its expectations off, it counts from a cache that lacks its own last writes."
                .into(),
            Some(Command::new(format!("sim expectations {} on", crate::quote(&off.target)))),
        ),
        _ => (
            victim["status"]["message"].as_str().map(|it| format!("{it}.")).unwrap_or_default(),
            None,
        ),
    };
    let finding = Finding::new("fight", format!("{text} {why}").trim_end().into());
    let finding = finding.revealed_by(listing);
    Some(match cure {
        Some(command) => finding.advise("Switch its expectations on.").remedy([command]),
        None if key.kind == DAEMON_SET => finding.change(key, format!("Correct {}.", named(key))),
        None => finding.change(key, format!("Correct {}, or scale it to 0.", named(key))),
    })
}

/// The pod's set only obeys its count, which both its owner and an autoscaler write.
fn contested_count(store: &Store, pod: &Object) -> Option<Finding> {
    let set = store.controller_of(pod)?;
    let deployment = store.controller_of(set)?;
    let owner = named(deployment.key());
    let mut autoscalers = store.in_namespace(AUTOSCALER, set.namespace());
    let rival = autoscalers.find(|it| autoscaler::target(it) == *set.key())?.key();
    let text = format!(
        "{} and {owner} both write `spec.replicas` of {}, and each undoes the other. Pods come and \
         go with the count.",
        named(rival),
        named(set.key())
    );
    let advice = format!("Point its `scaleTargetRef` at {owner}, or delete the autoscaler.");
    let target = map! { "kind" => deployment.kind(), "name" => deployment.name() };
    let finding = Finding::new("fight", text)
        .change(rival, advice)
        .at("spec.scaleTargetRef")
        .remedy([Command::patch(rival, &map! { "spec" => map! { "scaleTargetRef" => target } })]);
    Some(finding.revealed_by(kubectl("describe", rival, "")))
}
