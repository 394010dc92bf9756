//! Finds the pods that hold the resources which a pending pod needs, and whether they will free
//! them.

use setpoint_api::kinds::{CRON_JOB, POD};
use setpoint_api::{Object, pod};
use setpoint_cluster::Resources;
use setpoint_cluster::words::{counted, named};

use super::{DiagnosisCase, top_owner};
use crate::diagnosis::milestone::LONG_RUN;

const MAX_HOLDERS_NAMED: usize = 3;

/// Whether the pod would fit on the node once the temporary pods there have ended.
pub fn may_be_freed(case: &DiagnosisCase, pod: &Object, node: &Object) -> bool {
    let (temporary, staying): (Vec<&Object>, Vec<&Object>) =
        holders(case, node).into_iter().partition(|holder| is_temporary(case, holder));
    let fits_beside = |others: &[&Object]| {
        Resources::requested_by(pod).insufficient_in(free_on(node, others)).next().is_none()
    };
    // Affinity depends on labels, so a pod that shares none can be in the way only by its requests.
    let is_alike = |other: &&Object| {
        other.labels().entries().any(|(key, value)| pod.labels()[key.as_str()] == *value)
    };
    fits_beside(&staying) && (!fits_beside(&holders(case, node)) || temporary.iter().any(is_alike))
}

/// Whether a temporary pod counts against the quotas of the namespace.
pub fn quota_may_be_freed(case: &DiagnosisCase, namespace: &str) -> bool {
    let mut pods = case.future.stored().in_namespace(POD, namespace);
    pods.any(|pod| !pod::is_finished(pod) && is_temporary(case, pod))
}

/// Explains why the pod does not fit even on the node with the most free resources, if its requests
/// are the reason. Returns the resource and the explanation.
pub fn shortage(
    case: &DiagnosisCase,
    pod: &Object,
    nodes: &[&Object],
) -> Option<(&'static str, String)> {
    let wanted = Resources::requested_by(pod);
    let free = |node: &Object| free_on(node, &holders(case, node));
    let lacks = |node: &&Object| wanted.insufficient_in(free(node)).find(|name| *name != "pods");
    let resource = nodes.iter().find_map(lacks)?;
    let amount = |all: Resources| if resource == "cpu" { all.cpu_millis } else { all.memory_bytes };
    let shown = |all: Resources| match (resource, amount(all).max(0)) {
        ("cpu", millis) if millis % 1000 == 0 => format!("{} CPU", millis / 1000),
        ("cpu", millis) => format!("{millis}m CPU"),
        (_, bytes) => format!("{}Mi of memory", bytes >> 20),
    };
    let full = nodes.iter().filter(|node| amount(free(node)) < amount(wanted));
    let node = full.max_by_key(|node| amount(free(node)))?;
    let whole = Resources::allocatable_on(node);
    if amount(whole) < amount(wanted) {
        let text = format!("It requests {}, and a whole node has {}.", shown(wanted), shown(whole));
        return Some((resource, text));
    }
    let mut holders = holders(case, node);
    holders.retain(|holder| amount(Resources::requested_by(holder)) > 0);
    holders.sort_by_key(|holder| -amount(Resources::requested_by(holder)));
    let holding = |holder: &&Object| {
        format!("`{}` ({})", holder.name(), shown(Resources::requested_by(holder)))
    };
    let mut names = Vec::from_iter(holders.iter().take(MAX_HOLDERS_NAMED).map(holding)).join(", ");
    if holders.len() > MAX_HOLDERS_NAMED {
        names += &format!(" and {}", counted(holders.len() - MAX_HOLDERS_NAMED, "more pod"));
    }
    let text = format!(
        "The scheduler counts requests, not use, so an idle node can be full. This pod requests {}, \
         and {} has only {} left. The rest is held by {names}.",
        shown(wanted),
        named(node.key()),
        shown(free(node))
    );
    Some((resource, text))
}

fn holders<'a>(case: &DiagnosisCase<'a>, node: &Object) -> Vec<&'a Object> {
    case.future
        .stored()
        .pods_on(node.name())
        .filter(|pod| !pod::is_finished(pod) && !pod.is_control_plane_pod())
        .collect()
}

fn free_on(node: &Object, pods: &[&Object]) -> Resources {
    let requests = pods.iter().map(|pod| Resources::requested_by(pod));
    requests.fold(Resources::allocatable_on(node), |free, taken| free - taken)
}

/// Whether the pod may end by itself after the forecast ends. A CronJob's short runs do not count:
/// the forecast has already seen them come and go without helping.
fn is_temporary(case: &DiagnosisCase, pod: &Object) -> bool {
    let owner = top_owner(case.future.stored(), pod);
    let is_routine = owner.kind() == CRON_JOB && case.future.now() - pod.created() < LONG_RUN;
    let will_end = pod.is_deleting() || pod["spec"]["restartPolicy"] != "Always" && !is_routine;
    let is_at_work = case.future.sandbox(pod).is_some_and(|sandbox| !sandbox.is_idle());
    let has_started = pod::phase(pod) == "Running";
    case.is_forecast()
        && (will_end && is_at_work && has_started
            || case.stopped.iter().any(|(key, _)| key == owner.key()))
}
