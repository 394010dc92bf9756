//! Six figures in place of one green light: from what is desired to what clients get.

use serde::Serialize;

use super::service::flow_to;
use super::survey::{PodFacts, ServiceFacts, Survey, WorkloadFacts, has};
use super::{Status, Tone, custom, status};

/// A workload at a glance.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Summary {
    /// Its figures.
    pub ladder: Ladder,
    /// What they amount to.
    pub status: Status,
}

/// A lower figure can fall short while all above it are fine.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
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

/// One figure of a [`Ladder`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Rung {
    /// `None` where the question does not arise, as for endpoints without a Service.
    pub value: Option<u64>,
    /// Whether it is as desired.
    pub tone: Tone,
}

pub(super) fn of_workload(survey: &Survey, workload: &WorkloadFacts) -> Summary {
    let owned: Vec<&PodFacts> = survey.pods_of(workload).collect();
    let counted: Vec<&PodFacts> = owned.iter().copied().filter(|pod| pod.is_counted()).collect();
    let services = survey.services_of(workload);
    let desired = workload.desired();
    let is_told = custom::kind_of(survey.cluster, workload.object).is_none_or(|it| it.has_scale);
    let ladder = Ladder {
        desired: if is_told {
            Rung { value: Some(desired), tone: Tone::Good }
        } else {
            Rung::default()
        },
        counted: rung(counted.len(), desired),
        ..lower_rungs(survey, &owned, &counted, &services, desired)
    };
    Summary { status: status::of_workload(survey, workload, &services), ladder }
}

pub(super) fn of_all_pods(survey: &Survey) -> Summary {
    let all: Vec<&PodFacts> = survey.pods.iter().collect();
    let active: Vec<&PodFacts> = all.iter().copied().filter(|pod| pod.vitals.is_active).collect();
    let services: Vec<&ServiceFacts> = survey.services.iter().collect();
    let mut ladder = lower_rungs(survey, &all, &active, &services, active.len() as u64);
    // A pod that no Service selects is not missing from any.
    let is_selected =
        |pod: &PodFacts| services.iter().filter_map(|it| it.fence).any(|at| has(pod.fences, at));
    if ladder.endpoints.value == Some(active.iter().filter(|pod| is_selected(pod)).count() as u64) {
        ladder.endpoints.tone = Tone::Good;
    }
    Summary { status: status::of_all_pods(survey), ladder }
}

fn lower_rungs(
    survey: &Survey,
    owned: &[&PodFacts],
    counted: &[&PodFacts],
    services: &[&ServiceFacts],
    goal: u64,
) -> Ladder {
    let is_theirs = |service: &ServiceFacts| services.iter().any(|it| it.id == service.id);
    let theirs = survey.services.iter().rfold(0, |set, it| set << 1 | u64::from(is_theirs(it)));
    let is_served = |pod: &PodFacts| pod.served_by & theirs != 0;
    let flows = services.iter().filter_map(|service| flow_to(survey.cluster, &service.object));
    let (ok, failed) = flows
        .fold((0, 0), |(ok, failed), flow| (ok + flow.recent().ok, failed + flow.recent().failed));
    // Rounded down, so that 100 means that none failed.
    let percent = (ok * 100).checked_div(ok + failed);
    let requests_tone = if failed == 0 { Tone::Good } else { Tone::Bad };
    Ladder {
        running: rung(counted.iter().filter(|pod| pod.vitals.is_running).count(), goal),
        ready: rung(counted.iter().filter(|pod| pod.vitals.is_ready).count(), goal),
        endpoints: match services {
            [] => Rung::default(),
            _ => rung(owned.iter().filter(|pod| is_served(pod)).count(), goal),
        },
        requests: percent.map_or(Rung::default(), |_| Rung { value: percent, tone: requests_tone }),
        ..Ladder::default()
    }
}

fn rung(count: usize, goal: u64) -> Rung {
    let value = count as u64;
    Rung { value: Some(value), tone: if value == goal { Tone::Good } else { Tone::Wait } }
}
