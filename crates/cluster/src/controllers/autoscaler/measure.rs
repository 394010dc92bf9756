//! From what pods use to how many there should be. Models `ReplicaCalculator`.
//!
//! The arithmetic is in floating point, as upstream's is, so that borderline cases round alike.

use std::time::Duration;

use setpoint_api::autoscaler::{reading, source, source_field};
use setpoint_api::quantity::Quantity;
use setpoint_api::{Object, Reply, Time, Value, map, pod};

use crate::metrics::WINDOW;
use crate::words::counted;

const TOLERANCE: f64 = 0.1;
/// For this long after a pod starts, its CPU may be that of starting up.
const WARM_UP: Duration = Duration::from_secs(300);
const FIRST_READINESS: Duration = Duration::from_secs(30);

pub struct Measure {
    pub replicas: i64,
    /// As conditions and Events name the metric.
    pub title: String,
    /// Its entry in `status.currentMetrics`.
    pub status: Value,
    /// `CPU is at 305%, and the target is 50%`
    pub finding: String,
    /// How the count comes about.
    pub working: Vec<String>,
    /// No pod was set aside for a reason that time alone may remove.
    pub is_complete: bool,
}

pub struct Fault {
    pub subject: String,
    pub message: String,
    /// The message without its wrappings.
    pub root: String,
}

/// What some pods use and request in all, in thousandths.
#[derive(Clone, Copy, Default)]
struct Group {
    pods: i64,
    used: f64,
    requested: f64,
}

#[derive(Clone, Copy)]
enum Target {
    Percent(f64),
    Each(f64),
}

pub fn of(
    metric: &Value,
    current: i64,
    pods: &[&Object],
    samples: &Reply,
    now: Time,
) -> Result<Measure, Fault> {
    let source = source(metric);
    let Some(resource) = source["name"].as_str() else {
        let root = String::from("no custom or external metrics API is registered");
        let message = format!("unable to get metric {}: {root}", source["metric"]["name"].str());
        return Err(Fault { subject: source_field(metric).into(), message, root });
    };
    let (wanted, container) = (&source["target"], source["container"].as_str());
    let (target, noun, title) = match Quantity::of(&wanted["averageValue"]) {
        Some(each) => (Target::Each(each.millis() as f64), "usage", ""),
        None => {
            let percent = wanted["averageUtilization"].int() as f64;
            (Target::Percent(percent), "utilization", " utilization (percentage of request)")
        }
    };
    let [measured, unready, missing] = sort(source, pods, samples, now).map_err(|root| Fault {
        subject: format!(
            "{resource} {}",
            if container.is_some() { "container" } else { "resource" }
        ),
        message: format!("failed to get {resource} {noun}: {root}"),
        root,
    })?;

    let average = Quantity::parse(&format!("{}m", (measured.used / measured.pods as f64) as i64));
    let figures = map! { "averageValue" => average.unwrap_or_default().to_string() }.with(
        "averageUtilization",
        matches!(target, Target::Percent(_)).then(|| measured.percent() as i64),
    );
    let (actual, goal) = (reading(&figures, wanted), reading(wanted, wanted));
    let name = if resource == "cpu" { "CPU" } else { "Memory" };
    let basis =
        if matches!(target, Target::Percent(_)) { " of what is requested" } else { " a pod" };
    let finding = format!("{name} use is {actual}{basis}, and the target is {goal}");
    let (replicas, conclusion) = propose(target, current, measured, unready, missing);
    Ok(Measure {
        replicas,
        title: format!("{resource} resource{title}"),
        status: map! { "name" => resource, "current" => figures }.with("container", container),
        working: vec![format!("{finding}, over {}", counted(measured.pods, "pod")), conclusion],
        finding,
        is_complete: missing.pods == 0
            && unready.pods == pods.iter().filter(|it| is_set_aside_for_good(it)).count() as i64,
    })
}

fn is_set_aside_for_good(pod: &Object) -> bool {
    pod::phase(pod) == "Pending" && !pod.is_deleting()
}

/// The pods that are measured, those that are not ready, and those without a sample. Models `groupPods`.
fn sort(
    source: &Value,
    pods: &[&Object],
    samples: &Reply,
    now: Time,
) -> Result<[Group; 3], String> {
    let (resource, container) = (source["name"].str(), source["container"].as_str());
    let unavailable = |why: &str| format!("unable to get metrics for resource {resource}: {why}");
    let samples = match samples {
        Ok(samples) => samples["items"].items(),
        Err(error) => {
            return Err(unavailable(&format!(
                "unable to fetch metrics from resource metrics API: {error}"
            )));
        }
    };
    if samples.is_empty() {
        return Err(unavailable("no metrics returned from resource metrics API"));
    }
    let is_meant = |it: &&Value| container.is_none_or(|name| it["name"] == name);
    let amount = |amounts: &Value| Quantity::of(&amounts[resource]).map(|it| it.millis() as f64);
    let (mut groups, mut lack) = ([Group::default(); 3], None);
    for pod in pods.iter().filter(|pod| !pod.is_deleting() && pod::phase(pod) != "Failed") {
        let at =
            samples.binary_search_by(|sample| sample["metadata"]["name"].str().cmp(pod.name()));
        let sampled = at.map_or(&[][..], |at| samples[at]["containers"].items());
        let used = sampled
            .iter()
            .filter(is_meant)
            .filter_map(|it| amount(&it["usage"]))
            .reduce(|a, b| a + b);
        let group = match used {
            _ if pod::phase(pod) == "Pending" => &mut groups[1],
            None => &mut groups[2],
            Some(_) if resource == "cpu" && is_warming_up(pod, now) => &mut groups[1],
            Some(used) => {
                groups[0].used += used;
                &mut groups[0]
            }
        };
        group.pods += 1;
        let sidecars = pod["spec"]["initContainers"]
            .items()
            .iter()
            .filter(|it| it["restartPolicy"] == "Always");
        for spec in pod["spec"]["containers"].items().iter().chain(sidecars).filter(is_meant) {
            match amount(&spec["resources"]["requests"]).filter(|it| *it > 0.0) {
                Some(requested) => group.requested += requested,
                None => _ = lack.get_or_insert((spec["name"].str(), pod.name())),
            }
        }
    }
    match lack.filter(|_| source["target"]["averageValue"].is_null()) {
        _ if groups[0].pods == 0 => {
            Err("did not receive metrics for targeted pods (pods might be unready)".into())
        }
        Some((container, pod)) => {
            Err(format!("missing request for {resource} in container {container} of Pod {pod}"))
        }
        None => Ok(groups),
    }
}

fn is_warming_up(pod: &Object, now: Time) -> bool {
    let changed = Time::of(&pod.condition("Ready")["lastTransitionTime"]);
    let Some((started, changed)) = Time::of(&pod["status"]["startTime"]).zip(changed) else {
        return true;
    };
    if now < started + WARM_UP {
        return !pod::is_ready(pod) || now < changed + WINDOW;
    }
    !pod::is_ready(pod) && changed < started + FIRST_READINESS
}

/// The count, and the reason in words. Pods that tell nothing are taken to argue against change.
fn propose(
    target: Target,
    current: i64,
    measured: Group,
    unready: Group,
    missing: Group,
) -> (i64, String) {
    let is_near = |ratio: f64| (1.0 - TOLERANCE..=1.0 + TOLERANCE).contains(&ratio);
    let ratio = measured.ratio(target);
    let doubtful = match target {
        _ if ratio > 1.0 => missing.plus(unready),
        Target::Percent(percent) => {
            Group { used: missing.requested * percent.max(100.0) / 100.0, ..missing }
        }
        Target::Each(each) => Group { used: each * missing.pods as f64, ..missing },
    };
    let all = measured.plus(doubtful);
    let cautious = all.ratio(target);
    let replicas = (cautious * all.pods as f64).ceil().min(i32::MAX.into()) as i64;
    if doubtful.pods == 0 {
        return match is_near(ratio) {
            true => (current, "That is within 10% of the target, which is near enough".into()),
            false => (
                replicas,
                format!("The same load would meet the target on {}", counted(replicas, "pod")),
            ),
        };
    }
    let assumption = format!(
        "{} cannot be measured yet, and so {} as {}",
        counted(doubtful.pods, "pod"),
        if doubtful.pods == 1 { "counts" } else { "count" },
        if ratio > 1.0 { "idle" } else { "fully busy" }
    );
    let is_reversed = (ratio > 1.0) != (cautious > 1.0) || (cautious > 1.0) != (replicas > current);
    match ratio == 1.0 || is_near(cautious) || is_reversed {
        true => (current, format!("{assumption}. That leaves no clear case for a change")),
        false => (
            replicas,
            format!("{assumption}. Even so, the load calls for {}", counted(replicas, "pod")),
        ),
    }
}

impl Group {
    fn plus(self, other: Group) -> Group {
        Group {
            pods: self.pods + other.pods,
            used: self.used + other.used,
            requested: self.requested + other.requested,
        }
    }

    fn percent(self) -> f64 {
        (self.used * 100.0 / self.requested).floor()
    }

    fn ratio(self, target: Target) -> f64 {
        match target {
            Target::Percent(percent) => self.percent() / percent,
            Target::Each(each) => (self.used / self.pods as f64).floor() / each,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Pods that each request 100m.
    fn group(pods: i64, each_uses: f64) -> Group {
        Group { pods, used: each_uses * pods as f64, requested: 100.0 * pods as f64 }
    }

    fn count(target: Target, measured: Group, unready: i64, missing: i64) -> i64 {
        propose(
            target,
            measured.pods + unready + missing,
            measured,
            group(unready, 0.0),
            group(missing, 0.0),
        )
        .0
    }

    #[test]
    fn the_worked_numbers_of_the_kubernetes_documentation_come_out() {
        assert_eq!(count(Target::Each(100.0), group(4, 200.0), 0, 0), 8);
        assert_eq!(count(Target::Each(100.0), group(4, 50.0), 0, 0), 2);
        assert_eq!(count(Target::Percent(50.0), group(1, 305.0), 0, 0), 7);
    }

    #[test]
    fn a_tenth_either_way_is_tolerated() {
        let counts = [44.0, 45.0, 55.0, 56.0]
            .map(|used| count(Target::Percent(50.0), group(20, used), 0, 0));
        assert_eq!(counts, [18, 20, 20, 23]);
    }

    #[test]
    fn pods_that_tell_nothing_argue_against_change() {
        let target = Target::Percent(50.0);
        assert_eq!(count(target, group(2, 80.0), 2, 0), 4);
        assert_eq!(count(target, group(2, 200.0), 1, 1), 8);
        assert_eq!(count(target, group(2, 10.0), 0, 2), 4);
        assert_eq!(count(target, group(8, 10.0), 0, 2), 6);
        assert_eq!(count(target, group(2, 10.0), 2, 0), 1);
    }
}
