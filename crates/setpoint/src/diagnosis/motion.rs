//! Whether there is more to be seen of a subject, or it only repeats itself.

use std::time::Duration;

use setpoint_api::kinds::{AUTOSCALER, CRON_JOB, JOB, NAMESPACE, NODE, SERVICE};
use setpoint_api::{Key, Object, Value, autoscaler, pod};
use setpoint_cluster::{Cluster, Sandbox};

use super::milestone::{LONG_RUN, restarts};
use super::relations::{mentions, owner_chain, pods_of};
use super::rules::{self, Case};
use super::track::{PATIENCE, Track};
use super::{batch, goal};

/// A CronJob is judged by no fewer runs than this.
const RUNS_TO_SEE: u32 = 2;

/// Whether the copy no longer runs its controller or its containers.
pub fn is_stopped(track: &Track) -> bool {
    let kind = track.key.kind.as_str();
    let is_workload = goal::rests_on_own_pods(kind) && kind != SERVICE;
    !track.is_followed() && (is_workload || [CRON_JOB, AUTOSCALER].contains(&kind))
}

/// Whether it is on its way somewhere, so that what waits for it or for its room may yet recover.
pub fn is_moving(track: &Track, origin: &Cluster, future: &Cluster) -> bool {
    let now = future.now();
    if now - track.progressed_at < PATIENCE {
        return true;
    }
    let mut awaited = active_pods(track, future);
    awaited.retain(|pod| is_awaited(track, pod));
    // A script that has not been seen to repeat itself may be working through a list.
    let may_get_on = |pod: &Object| {
        let is_waiting = future.sandbox(pod).is_some_and(|own| own.awaits_change(Duration::ZERO));
        !is_known_to_fail(track, future, pod)
            && (may_change(future, pod) || is_waiting && !track.has_idled())
    };
    let is_routine = track.key.kind == CRON_JOB && runs_seen(track) >= RUNS_TO_SEE;
    if !is_routine && awaited.into_iter().any(may_get_on) {
        return true;
    }
    let is_repeating = track.keeps_failing(future) || track.keeps_lapsing(now);
    let Some(lapse) = track.lapses.last().filter(|_| !is_repeating) else { return false };
    match lapse.until {
        Some(until) => lapse.is_long() && now - until < PATIENCE,
        None if now - lapse.from < PATIENCE => true,
        None => {
            let case = Case { origin, ..Case::without_forecast(future) };
            rules::causes(&case, &goal::gaps(future, &track.key)).is_empty()
        }
    }
}

/// Whether something is due for it that the forecast has not seen yet.
pub fn awaits_change(track: &Track, future: &Cluster) -> bool {
    let Some(object) = future.stored().get(&track.key) else { return false };
    let pods = active_pods(track, future);
    if object.kind() == CRON_JOB {
        let will_run = !object["spec"]["suspend"].is_true() && batch::next_run(object).is_some();
        let is_untried = !track.is_short() && (will_run || !pods.is_empty());
        return runs_seen(track) < RUNS_TO_SEE
            && (is_untried || pods.into_iter().any(|pod| may_change(future, pod)));
    }
    pods.into_iter().any(|pod| match is_known_to_fail(track, future, pod) {
        true => may_start_differently(pod),
        false => may_change(future, pod),
    })
}

/// Whether the subject waits for the pod to become ready, or to finish.
fn is_awaited(track: &Track, pod: &Object) -> bool {
    [JOB, CRON_JOB].contains(&track.key.kind.as_str()) || !pod::is_ready(pod)
}

fn may_change(future: &Cluster, pod: &Object) -> bool {
    has_timer(future, pod) || future.sandbox(pod).is_some_and(Sandbox::is_counting)
}

/// Whether a script of the pod can leave a file for its next start, or goes by chance or the date.
fn may_start_differently(pod: &Object) -> bool {
    let mut volumes = pod["spec"]["volumes"].items().iter();
    let is_writable = |volume: &Value| {
        ["emptyDir", "persistentVolumeClaim", "hostPath"]
            .iter()
            .any(|sort| volume.get(sort).is_some())
    };
    volumes.any(is_writable) && mentions(&pod["spec"], &[">", "touch ", "tee ", "mkdir "])
        || mentions(&pod["spec"], &["RANDOM", "date "])
}

/// The timers of such a pod lead only to its next failure.
fn is_known_to_fail(track: &Track, future: &Cluster, pod: &Object) -> bool {
    let has_failed =
        restarts(pod) > 0 || track.failed.iter().any(|failed| failed.uid() == pod.uid());
    has_failed && track.keeps_failing(future)
}

/// Whether the subject's future is lost with that of `other`, which is stopped in the copy.
pub fn depends_on(track: &Track, other: &Key, future: &Cluster, is_repeating: bool) -> bool {
    let store = future.stored();
    let is_under_other =
        |object: Option<&Object>| owner_chain(store, object).any(|owner| owner.key() == other);
    let Some(object) = store.get(&track.key) else { return false };
    match object.kind() {
        AUTOSCALER => is_under_other(store.get(&autoscaler::target(object))),
        NAMESPACE => object.is_deleting() && other.namespace == object.name(),
        SERVICE => {
            let now = future.now();
            let is_troubled =
                track.is_short() || track.keeps_failing(future) || track.keeps_lapsing(now);
            let mut pods = pods_of(store, object).into_iter();
            let mut suppliers = super::service::suppliers(future, object).into_iter();
            (is_troubled || !is_repeating)
                && (pods.any(|pod| is_under_other(Some(pod)))
                    || suppliers.any(|workload| workload.key() == other))
        }
        _ => is_under_other(Some(object)),
    }
}

/// Whether any of its containers runs a script that is not at rest.
pub fn runs_scripts(track: &Track, future: &Cluster) -> bool {
    let mut sandboxes =
        active_pods(track, future).into_iter().filter_map(|pod| future.sandbox(pod));
    sandboxes.any(|sandbox| !sandbox.is_at_rest())
}

fn runs_seen(track: &Track) -> u32 {
    track.successes + track.failures.count
}

fn active_pods<'a>(track: &Track, future: &'a Cluster) -> Vec<&'a Object> {
    let store = future.stored();
    let pods = store.get(&track.key).into_iter().flat_map(|object| pods_of(store, object));
    pods.filter(|pod| pod::is_active(pod)).collect()
}

/// A timer in the pod, or the end of its tolerance for a taint.
fn has_timer(future: &Cluster, pod: &Object) -> bool {
    let node = pod::node(pod).and_then(|name| future.stored().get(&Key::new(NODE, "", name)));
    let taints = node.map_or(&[][..], |node| node["spec"]["taints"].items());
    let mut evicting = taints.iter().filter(|taint| taint["effect"] == "NoExecute");
    let runs_out =
        |taint| pod::tolerations_of(pod, taint).any(|own| !own["tolerationSeconds"].is_null());
    evicting.any(runs_out) || future.sandbox(pod).is_some_and(|own| own.awaits_change(LONG_RUN))
}
