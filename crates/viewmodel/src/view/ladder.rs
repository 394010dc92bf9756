//! The ladder: six numbers that show a workload's health, from desired pods down to answered
//! requests.

use serde::Serialize;
use setpoint_insight::facts::services::flow_to;
use setpoint_insight::facts::workloads::custom_kind_of;
use setpoint_insight::index::{PodInfo, ServiceInfo, WorkloadInfo, has_fence};
use setpoint_insight::tone::Tone;

use super::{VerdictView, ViewIndex, status};

/// A workload at a glance.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct WorkloadSummary {
    pub ladder: Ladder,
    /// The verdict on the workload and its Services.
    pub status: VerdictView,
}

/// A workload's counts. A lower rung can fall short while all the rungs above it are fine.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Ladder {
    /// The pods that are wanted now.
    pub desired: Rung,
    /// Pods that are owned, selected, and neither finished nor terminating.
    pub counted: Rung,
    /// Counted pods whose containers are all running.
    pub running: Rung,
    /// Counted pods that are ready.
    pub ready: Rung,
    /// Owned pods that a Service lists as ready.
    pub endpoints: Rung,
    /// The percentage of its Services' requests that were answered in the last 10 seconds.
    pub requests: Rung,
}

/// One number of a [`Ladder`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Rung {
    /// `None` if the number does not apply, as for endpoints without a Service.
    pub value: Option<u64>,
    /// Whether the number is as desired.
    pub tone: Tone,
}

pub(super) fn of_workload(view_index: &ViewIndex, workload: &WorkloadInfo) -> WorkloadSummary {
    let owned: Vec<&PodInfo> = view_index.pods_of(workload).collect();
    let counted: Vec<&PodInfo> = owned.iter().copied().filter(|pod| pod.is_counted()).collect();
    let services = view_index.services_of(workload);
    let desired = workload.desired();
    let has_desired_count =
        custom_kind_of(view_index.cluster, workload.object).is_none_or(|kind| kind.has_scale);
    let ladder = Ladder {
        desired: if has_desired_count {
            Rung { value: Some(desired), tone: Tone::Good }
        } else {
            Rung::default()
        },
        counted: rung(counted.len(), desired),
        ..lower_rungs(view_index, &owned, &counted, &services, desired)
    };
    WorkloadSummary { status: status::of_workload(view_index, workload, &services), ladder }
}

pub(super) fn of_all_pods(view_index: &ViewIndex) -> WorkloadSummary {
    let all: Vec<&PodInfo> = view_index.pods.iter().collect();
    let active: Vec<&PodInfo> = all.iter().copied().filter(|pod| pod.summary.is_active).collect();
    let services: Vec<&ServiceInfo> = view_index.services.iter().collect();
    let mut ladder = lower_rungs(view_index, &all, &active, &services, active.len() as u64);
    // A pod that no Service selects is not missing from any.
    let is_selected = |pod: &PodInfo| {
        services
            .iter()
            .filter_map(|service| service.fence)
            .any(|index| has_fence(pod.fences, index))
    };
    if ladder.endpoints.value == Some(active.iter().filter(|pod| is_selected(pod)).count() as u64) {
        ladder.endpoints.tone = Tone::Good;
    }
    WorkloadSummary { status: status::of_all_pods(view_index), ladder }
}

fn lower_rungs(
    view_index: &ViewIndex,
    owned: &[&PodInfo],
    counted: &[&PodInfo],
    services: &[&ServiceInfo],
    desired: u64,
) -> Ladder {
    let is_included = |service: &ServiceInfo| services.iter().any(|other| other.id == service.id);
    let service_bits = view_index
        .services
        .iter()
        .rfold(0, |set, service| set << 1 | u64::from(is_included(service)));
    let is_served = |pod: &PodInfo| pod.served_by & service_bits != 0;
    let flows = services.iter().filter_map(|service| flow_to(view_index.cluster, &service.object));
    let (ok, failed) = flows
        .fold((0, 0), |(ok, failed), flow| (ok + flow.recent().ok, failed + flow.recent().failed));
    // Rounded down, so that 100 means that none failed.
    let percent = (ok * 100).checked_div(ok + failed);
    let requests_tone = if failed == 0 { Tone::Good } else { Tone::Bad };
    Ladder {
        running: rung(counted.iter().filter(|pod| pod.summary.is_running).count(), desired),
        ready: rung(counted.iter().filter(|pod| pod.summary.is_ready).count(), desired),
        endpoints: match services {
            [] => Rung::default(),
            _ => rung(owned.iter().filter(|pod| is_served(pod)).count(), desired),
        },
        requests: percent.map_or(Rung::default(), |_| Rung { value: percent, tone: requests_tone }),
        ..Ladder::default()
    }
}

fn rung(count: usize, desired: u64) -> Rung {
    let value = count as u64;
    Rung { value: Some(value), tone: if value == desired { Tone::Good } else { Tone::Wait } }
}
