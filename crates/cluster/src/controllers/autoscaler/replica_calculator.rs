//! Calculates the desired replica count from one metric. Models `ReplicaCalculator`.
//!
//! The arithmetic is in floating point, as upstream's is, so that borderline cases round alike.

use std::time::Duration;

use setpoint_api::autoscaler::{METRICS_WINDOW, format_metric_value, source_field};
use setpoint_api::quantity::Quantity;
use setpoint_api::typed::{
    ContainerResourceMetricStatus, MetricSourceType, MetricSpec, MetricStatus, MetricTarget,
    MetricValueStatus, Pod, PodMetrics, PodMetricsList, PodPhase, ResourceList,
    ResourceMetricStatus,
};
use setpoint_api::{Object, Reply, Text, Time, build, pod};

use crate::words::counted;

const TOLERANCE: f64 = 0.1;
/// For this long after a pod starts, its CPU usage may be a start-up spike.
const CPU_INITIALIZATION_PERIOD: Duration = Duration::from_secs(300);
const INITIAL_READINESS_DELAY: Duration = Duration::from_secs(30);

/// The replica count that one metric asks for.
pub struct ReplicaProposal {
    pub replicas: i64,
    /// The metric's name, as conditions and Events print it.
    pub metric_name: String,
    /// The metric's entry in the HPA's `status.currentMetrics`.
    pub status: MetricStatus,
    /// A sentence that compares the current usage with the target.
    pub finding: String,
    /// Sentences that explain how the count was calculated.
    pub explanation: Vec<String>,
    /// False if a pod was left out for a reason that can pass with time, such as a missing sample.
    pub is_complete: bool,
}

pub struct MetricError {
    pub subject: String,
    pub message: String,
    /// The underlying error, without the context that `message` adds.
    pub root_cause: String,
    /// The resource that a container does not request, if that is the cause.
    pub missing_request: Option<Text>,
}

/// Why the pods' usage cannot be compared with the target.
struct UsageError {
    message: String,
    missing_request: Option<Text>,
}

/// The total usage and requests of a group of pods, in milli-units.
#[derive(Clone, Copy, Default)]
struct PodTotals {
    pods: i64,
    used: f64,
    requested: f64,
}

/// The pods of the HPA's target, by what is known of their usage.
#[derive(Default)]
struct PodGroups {
    measured: PodTotals,
    unready: PodTotals,
    /// The pods that have no sample.
    missing: PodTotals,
}

/// What a `Resource` or a `ContainerResource` metric measures.
struct ResourceMetric<'a> {
    resource: &'a str,
    container: Option<&'a str>,
    target: &'a MetricTarget,
}

impl ResourceMetric<'_> {
    /// Fails for the other types of metric, which need an API that this cluster lacks.
    fn of(metric: &MetricSpec) -> Result<ResourceMetric<'_>, MetricError> {
        let identifier = match metric.type_() {
            MetricSourceType::Resource => {
                let source = metric.resource();
                return Ok(ResourceMetric {
                    resource: source.name(),
                    container: None,
                    target: source.target(),
                });
            }
            MetricSourceType::ContainerResource => {
                let source = metric.container_resource();
                let container = Some(source.container());
                return Ok(ResourceMetric {
                    resource: source.name(),
                    container,
                    target: source.target(),
                });
            }
            MetricSourceType::Object => metric.object().metric(),
            MetricSourceType::Pods => metric.pods().metric(),
            MetricSourceType::External | MetricSourceType::Unset => metric.external().metric(),
        };
        let root_cause = String::from("no custom or external metrics API is registered");
        let message = format!("unable to get metric {}: {root_cause}", identifier.name());
        Err(MetricError {
            subject: source_field(metric).into(),
            message,
            root_cause,
            missing_request: None,
        })
    }

    fn status(&self, current: MetricValueStatus) -> MetricStatus {
        let name = self.resource;
        match self.container {
            None => build!(MetricStatus {
                type_: MetricSourceType::Resource,
                resource: build!(ResourceMetricStatus { name, current }),
            }),
            Some(container) => build!(MetricStatus {
                type_: MetricSourceType::ContainerResource,
                container_resource: build!(ContainerResourceMetricStatus {
                    name,
                    container,
                    current,
                })
            }),
        }
    }
}

#[derive(Clone, Copy)]
enum Target {
    Utilization(f64),
    AverageValue(f64),
}

pub fn calculate(
    metric: &MetricSpec,
    current: i64,
    pods: &[&Object],
    samples: &Reply,
    now: Time,
) -> Result<ReplicaProposal, MetricError> {
    let source = ResourceMetric::of(metric)?;
    let ResourceMetric { resource, container, target: target_spec } = source;
    let (target, noun, title) = match target_spec.average_value() {
        Some(average_value) => (Target::AverageValue(average_value.millis() as f64), "usage", ""),
        None => {
            let percent = target_spec.average_utilization().unwrap_or(0) as f64;
            (Target::Utilization(percent), "utilization", " utilization (percentage of request)")
        }
    };
    let PodGroups { measured, unready, missing } = group_pods(&source, pods, samples, now)
        .map_err(|root| MetricError {
            subject: format!(
                "{resource} {}",
                if container.is_some() { "container" } else { "resource" }
            ),
            message: format!("failed to get {resource} {noun}: {}", root.message),
            root_cause: root.message,
            missing_request: root.missing_request,
        })?;

    let average = Quantity::parse(&format!("{}m", (measured.used / measured.pods as f64) as i64));
    let figures = build!(MetricValueStatus {
        average_value: average.unwrap_or_default(),
        average_utilization: matches!(target, Target::Utilization(_))
            .then(|| measured.percent() as i64),
    });
    let actual = format_metric_value(&figures, target_spec);
    let goal = format_metric_value(target_spec, target_spec);
    let name = if resource == "cpu" { "CPU" } else { "Memory" };
    let basis =
        if matches!(target, Target::Utilization(_)) { " of what is requested" } else { " a pod" };
    let finding = format!("{name} use is {actual}{basis}, and the target is {goal}");
    let (replicas, conclusion) = propose(target, current, measured, unready, missing);
    Ok(ReplicaProposal {
        replicas,
        metric_name: format!("{resource} resource{title}"),
        status: source.status(figures),
        explanation: vec![format!("{finding}, over {}", counted(measured.pods, "pod")), conclusion],
        finding,
        is_complete: missing.pods == 0
            && unready.pods == pods.iter().filter(|pod| is_pending(pod)).count() as i64,
    })
}

fn is_pending(pod: &Object) -> bool {
    pod::has_phase(pod, PodPhase::Pending) && !pod.is_deleting()
}

/// Models `groupPods`.
fn group_pods(
    source: &ResourceMetric,
    pods: &[&Object],
    samples: &Reply,
    now: Time,
) -> Result<PodGroups, UsageError> {
    let ResourceMetric { resource, container, target } = *source;
    let unavailable = |why: &str| UsageError {
        message: format!("unable to get metrics for resource {resource}: {why}"),
        missing_request: None,
    };
    let samples = match samples {
        Ok(samples) => PodMetricsList::of(samples).items(),
        Err(error) => {
            return Err(unavailable(&format!(
                "unable to fetch metrics from resource metrics API: {error}"
            )));
        }
    };
    if samples.is_empty() {
        return Err(unavailable("no metrics returned from resource metrics API"));
    }
    let is_selected = |name: &str| container.is_none_or(|selected| name == selected);
    let amount = |amounts: &ResourceList| {
        amounts.quantity(resource).map(|quantity| quantity.millis() as f64)
    };
    let mut groups = PodGroups::default();
    let mut missing_request = None;
    for pod in
        pods.iter().filter(|pod| !pod.is_deleting() && !pod::has_phase(pod, PodPhase::Failed))
    {
        let sample = samples.binary_search_by(|sample| sample.metadata().name().cmp(pod.name()));
        let used = sample
            .into_iter()
            .flat_map(PodMetrics::containers)
            .filter(|entry| is_selected(entry.name()))
            .filter_map(|entry| amount(entry.usage()))
            .reduce(|a, b| a + b);
        let group = match used {
            _ if pod::has_phase(pod, PodPhase::Pending) => &mut groups.unready,
            None => &mut groups.missing,
            Some(_) if resource == "cpu" && is_initializing(pod, now) => &mut groups.unready,
            Some(used) => {
                groups.measured.used += used;
                &mut groups.measured
            }
        };
        group.pods += 1;
        let containers = Pod::of(pod).spec().containers_and_sidecars();
        for spec in containers.filter(|spec| is_selected(spec.name())) {
            match amount(spec.resources().requests()).filter(|millis| *millis > 0.0) {
                Some(requested) => group.requested += requested,
                None => _ = missing_request.get_or_insert((spec.name(), pod.name())),
            }
        }
    }
    match missing_request.filter(|_| target.average_value().is_none()) {
        _ if groups.measured.pods == 0 => {
            let message =
                "did not receive metrics for targeted pods (pods might be unready)".into();
            Err(UsageError { message, missing_request: None })
        }
        Some((container, pod)) => {
            let message =
                format!("missing request for {resource} in container {container} of Pod {pod}");
            Err(UsageError { message, missing_request: Some(resource.into()) })
        }
        None => Ok(groups),
    }
}

fn is_initializing(pod: &Object, now: Time) -> bool {
    let changed = pod::ready_condition(pod).last_transition_time();
    let Some((started, changed)) = Pod::of(pod).status().start_time().zip(changed) else {
        return true;
    };
    if now < started + CPU_INITIALIZATION_PERIOD {
        return !pod::is_ready(pod) || now < changed + METRICS_WINDOW;
    }
    !pod::is_ready(pod) && changed < started + INITIAL_READINESS_DELAY
}

/// Returns the desired count and a sentence that explains it. Pods that cannot be measured are
/// assumed to have the usage that argues against scaling.
fn propose(
    target: Target,
    current: i64,
    measured: PodTotals,
    unready: PodTotals,
    missing: PodTotals,
) -> (i64, String) {
    let is_within_tolerance = |ratio: f64| (1.0 - TOLERANCE..=1.0 + TOLERANCE).contains(&ratio);
    let ratio = measured.ratio(target);
    let unmeasured = match target {
        _ if ratio > 1.0 => missing.plus(unready),
        Target::Utilization(percent) => {
            PodTotals { used: missing.requested * percent.max(100.0) / 100.0, ..missing }
        }
        Target::AverageValue(value) => PodTotals { used: value * missing.pods as f64, ..missing },
    };
    let all = measured.plus(unmeasured);
    let adjusted_ratio = all.ratio(target);
    let replicas = (adjusted_ratio * all.pods as f64).ceil().min(i32::MAX.into()) as i64;
    if unmeasured.pods == 0 {
        return match is_within_tolerance(ratio) {
            true => (current, "That is within 10% of the target, which is near enough".into()),
            false => (
                replicas,
                format!("The same load would meet the target on {}", counted(replicas, "pod")),
            ),
        };
    }
    let assumption = format!(
        "{} cannot be measured yet, and so {} as {}",
        counted(unmeasured.pods, "pod"),
        if unmeasured.pods == 1 { "counts" } else { "count" },
        if ratio > 1.0 { "idle" } else { "fully busy" }
    );
    let is_reversed =
        (ratio > 1.0) != (adjusted_ratio > 1.0) || (adjusted_ratio > 1.0) != (replicas > current);
    match ratio == 1.0 || is_within_tolerance(adjusted_ratio) || is_reversed {
        true => (current, format!("{assumption}. That leaves no clear case for a change")),
        false => (
            replicas,
            format!("{assumption}. Even so, the load calls for {}", counted(replicas, "pod")),
        ),
    }
}

impl PodTotals {
    fn plus(self, other: PodTotals) -> PodTotals {
        PodTotals {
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
            Target::Utilization(percent) => self.percent() / percent,
            Target::AverageValue(each) => (self.used / self.pods as f64).floor() / each,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Returns a group of pods that each request 100m.
    fn group(pods: i64, each_uses: f64) -> PodTotals {
        PodTotals { pods, used: each_uses * pods as f64, requested: 100.0 * pods as f64 }
    }

    fn count(target: Target, measured: PodTotals, unready: i64, missing: i64) -> i64 {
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
        assert_eq!(count(Target::AverageValue(100.0), group(4, 200.0), 0, 0), 8);
        assert_eq!(count(Target::AverageValue(100.0), group(4, 50.0), 0, 0), 2);
        assert_eq!(count(Target::Utilization(50.0), group(1, 305.0), 0, 0), 7);
    }

    #[test]
    fn a_tenth_either_way_is_tolerated() {
        let counts = [44.0, 45.0, 55.0, 56.0]
            .map(|used| count(Target::Utilization(50.0), group(20, used), 0, 0));
        assert_eq!(counts, [18, 20, 20, 23]);
    }

    #[test]
    fn pods_that_tell_nothing_argue_against_change() {
        let target = Target::Utilization(50.0);
        assert_eq!(count(target, group(2, 80.0), 2, 0), 4);
        assert_eq!(count(target, group(2, 200.0), 1, 1), 8);
        assert_eq!(count(target, group(2, 10.0), 0, 2), 4);
        assert_eq!(count(target, group(8, 10.0), 0, 2), 6);
        assert_eq!(count(target, group(2, 10.0), 2, 0), 1);
    }
}
