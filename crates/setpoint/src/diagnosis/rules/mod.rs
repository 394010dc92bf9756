//! Names the lasting cause of a gap that is still open where the forecast ends.
//!
//! A rule speaks only of what will not pass by itself. A new controller adds its rules to [`RULES`].

mod batch;
mod containers;
mod controllers;
mod housekeeping;
mod near_miss;
mod placement;
mod refusals;
mod room;
mod services;
mod sets;
mod skipped;
mod starting;
mod storage;
mod unschedulable;
mod workloads;

use std::time::Duration;

use setpoint_api::kinds::pod::status_word;
use setpoint_api::{Key, Object, Time, Value, pod};
use setpoint_cluster::words::named;
use setpoint_cluster::{Cluster, Fault, Place, Sandbox};

use super::gap::Gap;
use super::milestone::{LONG_RUN, ended_in_failure, last_exit, length_of, statuses};
use super::relations::{pods_of, top_owner};
use super::remedy::{Command, Remedy, pod_spec_path};
use super::{Finding, kubectl, within};

type Rule = fn(&Case, &Gap) -> Option<Finding>;

/// The first that speaks of a gap explains it. Causes are given in this order too.
const RULES: &[Rule] = &[
    storage::in_use,
    storage::volume_failed,
    workloads::finalizer,
    housekeeping::namespace_finalizer,
    housekeeping::foreign_balancer,
    housekeeping::cloud_down,
    workloads::deployment_paused,
    placement::scheduling_gate,
    placement::no_scheduler,
    placement::no_node,
    controllers::server_down,
    placement::node_out,
    controllers::switched_off,
    controllers::manager_stopped,
    controllers::no_leader,
    controllers::paused,
    controllers::failing,
    controllers::gave_up,
    controllers::waiting,
    workloads::recreate_wedged,
    workloads::owner_unknown,
    batch::job_failed,
    batch::job_suspended,
    batch::job_idle,
    batch::job_never_ends,
    batch::jobs_piling_up,
    batch::schedule_never_comes,
    super::autoscaler::blocked,
    refusals::creation_refused,
    sets::name_taken,
    sets::broken_pod_kept,
    storage::claim_missing,
    storage::claim_unbound,
    storage::volume_out_of_reach,
    unschedulable::unschedulable,
    containers::pod_failed,
    starting::image_pull,
    starting::missing_config,
    starting::missing_volume,
    containers::out_of_memory,
    containers::probe_kills,
    containers::crash_loop,
    starting::init_unfinished,
    containers::held_unready,
    containers::readiness_flaps,
    containers::readiness_probe,
    containers::readiness_gate,
    containers::app_failing,
    services::no_endpoints,
    services::selects_nothing,
    services::port_misnamed,
    services::port_closed,
    services::gone,
    batch::jobs_replaced,
];

/// A watch event that has been on its way for this long is held up by a fault.
const OVERDUE: Duration = Duration::from_secs(60);

const MOST_ALIKE_GAPS: usize = 12;

/// A remedy has a command for each of at most this many pods.
const MOST_PODS_NAMED: usize = 6;

/// The cluster at three times. Gaps, and the objects in them, are those of the future.
pub struct Case<'a> {
    /// When the forecast began.
    pub origin: &'a Cluster,
    pub present: &'a Cluster,
    pub future: &'a Cluster,
    /// The pods and Jobs that have failed on the way, if such failures go on.
    pub failing: &'a [Object],
    /// The workloads that the forecast stopped in mid-motion, so that their pods are out of date.
    pub stopped: &'a [(Key, Time)],
}

/// The gap that is explained first, with its cause.
pub fn first_cause<'g, 'a>(case: &Case, gaps: &'g [Gap<'a>]) -> Option<(&'g Gap<'a>, Finding)> {
    let gaps = sample(gaps);
    let mut explained = RULES
        .iter()
        .flat_map(|rule| gaps.iter().copied().filter_map(|gap| Some((gap, rule(case, gap)?))));
    let (gap, finding) = explained.next()?;
    Some((gap, skipped::excuse(gap, &finding).unwrap_or(finding)))
}

/// The first few gaps, and one of each sort among the rest. A rule may look at every pod.
fn sample<'g, 'a>(gaps: &'g [Gap<'a>]) -> Vec<&'g Gap<'a>> {
    let (first, rest) = gaps.split_at(gaps.len().min(MOST_ALIKE_GAPS));
    let mut sorts = Vec::new();
    let is_new = |gap: &&Gap<'a>| {
        let state =
            unready(gap).map(|pod| (status_word(pod), pod.controller().map(|owner| owner.uid())));
        let sort =
            (std::mem::discriminant(*gap), state, gap.awaits().map(|(controller, _)| controller));
        let is_new = !sorts.contains(&sort);
        sorts.extend(is_new.then_some(sort));
        is_new
    };
    first.iter().chain(rest.iter().filter(is_new)).collect()
}

/// Commands that delete these pods, unless there are too many to read.
pub fn deletions(mut pods: Vec<&Object>) -> Remedy {
    pods.retain(|pod| pod::is_active(pod));
    let few = pods.iter().filter(|_| pods.len() <= MOST_PODS_NAMED);
    few.map(|pod| Command::kubectl("delete", pod.key(), "")).collect()
}

/// One of each sort. None, if a controller that is only slow may yet change the picture.
pub fn causes(case: &Case, gaps: &[Gap]) -> Vec<Finding> {
    let mut by_rule: Vec<Option<Finding>> = vec![None; RULES.len()];
    let (mut explained, mut unexplained) = (Vec::new(), Vec::new());
    for gap in sample(gaps) {
        match RULES.iter().enumerate().find_map(|(at, rule)| Some((at, rule(case, gap)?))) {
            Some((at, finding)) => {
                by_rule[at]
                    .get_or_insert_with(|| skipped::excuse(gap, &finding).unwrap_or(finding));
                explained.extend(gap.awaits());
            }
            None => unexplained.push(gap),
        }
    }
    // A reconcile that is retried for a lasting cause gets no further with its other gaps.
    let is_hopeless = |gap: &Gap| gap.awaits().is_some_and(|it| explained.contains(&it));
    if unexplained.into_iter().any(|gap| !is_hopeless(gap) && case.is_still_worked_on(gap)) {
        return Vec::new();
    }
    let mut causes: Vec<Finding> = by_rule.into_iter().flatten().collect();
    if !causes.is_empty() {
        causes.extend(workloads::rollout_stalled(case, gaps));
        causes.extend(sets::held_up(case, gaps));
        causes.extend(housekeeping::namespace_held(gaps));
    }
    causes
}

impl<'a> Case<'a> {
    pub fn without_forecast(cluster: &'a Cluster) -> Case<'a> {
        Case { origin: cluster, present: cluster, future: cluster, failing: &[], stopped: &[] }
    }

    fn is_forecast(&self) -> bool {
        self.future.now() > self.origin.now()
    }

    /// Whether the forecast ends in the midst of a script that may yet get somewhere.
    fn is_still_counting(&self, pod: &Object) -> bool {
        self.is_forecast() && self.future.sandbox(pod).is_some_and(Sandbox::is_counting)
    }

    fn keeps_failing(&self, object: &Object) -> bool {
        self.failing.iter().any(|failed| failed.uid() == object.uid())
    }

    pub fn keeps_restarting(&self, pod: &Object) -> bool {
        pod::is_active(pod) && self.restarting_container(pod).is_some()
    }

    /// The status of a container that is restarted for a failure again and again, and is not over it.
    fn restarting_container<'p>(&self, pod: &'p Object) -> Option<&'p Value> {
        let before = self
            .origin
            .stored()
            .get(pod.key())
            .filter(|old| old.uid() == pod.uid() && self.is_forecast());
        let is_at_rest = self.future.sandbox(pod).is_none_or(|sandbox| sandbox.is_at_rest());
        statuses(pod).filter(|status| ended_in_failure(self.future, pod, status)).find(|status| {
            let earlier =
                before.and_then(|old| statuses(old).find(|old| old["name"] == status["name"]));
            let restarts =
                status["restartCount"].int() - earlier.map_or(0, |old| old["restartCount"].int());
            let exit = last_exit(status);
            let has_outlived =
                Time::of(&status["state"]["running"]["startedAt"]).is_some_and(|since| {
                    is_at_rest || self.future.now() - since > LONG_RUN + length_of(exit) * 2
                });
            let recurs = restarts > 1 || exit["reason"] == "OOMKilled" || self.keeps_failing(pod);
            recurs && !has_outlived
        })
    }

    /// The present pods of the same workload, or the pod itself if it has none.
    fn present_siblings(&self, pod: &Object) -> Vec<&'a Object> {
        let store = self.present.stored();
        let source = store.get(top_owner(self.future.stored(), pod).key());
        let pods = source.into_iter().flat_map(|source| pods_of(store, source));
        pods.filter(|pod| pod::is_active(pod)).collect()
    }

    /// Adds the remedy of a patch to the pod's spec. Some workloads keep their old pods until
    /// those are deleted.
    fn patching(&self, finding: Finding, pod: &Object, spec: Value) -> Finding {
        let source = top_owner(self.future.stored(), pod).key();
        let patch = Command::patch_pods(source, spec);
        let mut unready = self.present_siblings(pod);
        unready.retain(|sibling| !pod::is_ready(sibling) && sibling.key() != source);
        let finding = finding.remedy([patch.clone()]);
        match deletions(unready) {
            deletions if deletions.is_empty() => finding,
            deletions => finding.remedy([patch].into_iter().chain(deletions)),
        }
    }

    /// Whether the object shows this already, and not only in the forecast.
    fn is_so_now(&self, object: &Object, is_so: impl Fn(&Object) -> bool) -> bool {
        self.present
            .stored()
            .get(object.key())
            .is_some_and(|it| it.uid() == object.uid() && is_so(it))
    }

    /// "is", or "will be" for a pod that has yet to be restarted.
    fn is_or_will_be(&self, pod: &Object) -> &'static str {
        let was_restarted = |pod: &Object| statuses(pod).any(|it| it["restartCount"].int() > 0);
        if self.is_so_now(pod, was_restarted) { "is" } else { "will be" }
    }

    fn is_still_worked_on(&self, gap: &Gap) -> bool {
        let Some((name, key)) = gap.awaits() else { return false };
        self.future.controller(&name).is_some_and(|inside| {
            let is_retried = |queued: setpoint_cluster::QueuedKey| {
                queued.key == key && matches!(queued.place, Place::BackingOff { .. })
            };
            let is_slowed = inside.faults().iter().any(|it| matches!(it.fault, Fault::Slow { .. }));
            inside.queue().any(is_retried)
                || (is_slowed && inside.running().next().is_some())
                || inside.watch_events().any(|(_, it)| self.future.now() - it.write.at > OVERDUE)
        })
    }

    /// A finding about a pod, which may be one that has yet to be created.
    fn about(&self, pod: &Object, code: &str, predicate: &str, advice: &str) -> Finding {
        let (subject, reveal) = match self.present.stored().get(pod.key()) {
            Some(_) => (named(pod.key()), kubectl("describe", pod.key(), "")),
            None => ("its next pod".into(), format!("kubectl get pods{}", within(pod.key()))),
        };
        let source = top_owner(self.future.stored(), pod).key();
        let place = match source == pod.key() {
            true => "the pod's manifest".into(),
            false => format!("the pod template of {}", named(source)),
        };
        let finding = Finding::new(code, format!("{subject} {predicate}")).revealed_by(reveal);
        finding.change(source, advice.replace("{spec}", &place)).at(pod_spec_path(source))
    }
}

/// The pod that a gap is about, if it is an unready one.
fn unready<'a>(gap: &Gap<'a>) -> Option<&'a Object> {
    match gap {
        Gap::Unready(pod) => Some(pod),
        _ => None,
    }
}

/// `containers[0].image`, for the container that has this status.
fn field_of(pod: &Object, status: &Value, field: &str) -> String {
    format!("{}.{field}", container_path(pod, status))
}

/// The field that says what the container runs, or the whole container if its image decides that.
fn program_field(pod: &Object, status: &Value) -> String {
    match ["command", "args"].into_iter().find(|field| !spec_of(pod, status)[*field].is_null()) {
        Some(field) => field_of(pod, status, field),
        None => container_path(pod, status),
    }
}

fn container_path(pod: &Object, status: &Value) -> String {
    let place_in = |list: &'static str| {
        let mut containers = pod["spec"][list].items().iter();
        Some((list, containers.position(|container| container["name"] == status["name"])?))
    };
    let (list, place) =
        place_in("containers").or(place_in("initContainers")).unwrap_or(("containers", 0));
    format!("{list}[{place}]")
}

/// The spec of the container that has this status.
fn spec_of<'a>(pod: &'a Object, status: &Value) -> &'a Value {
    let [main, init] = ["containers", "initContainers"]
        .map(|it| pod["spec"][it].find("name", status["name"].str()));
    if main.is_null() { init } else { main }
}
