//! The timeline: one workload's counts over the whole of a run, with the commands that were run.

use setpoint_api::Key;

use super::view_index::{PodInfo, ViewIndex, WorkloadInfo};
use crate::state::{RunInput, RunState, headline};
use crate::{Origin, Run};

const MAX_MARKS: u64 = 200;
/// The id of the series for all pods together.
const ALL_PODS: &str = "";

/// A run from its start to the furthest time that it has reached. Its size is bounded.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Timeline {
    /// The points in order of time. Each holds until the next.
    pub points: Vec<TimelinePoint>,
    /// The commands in order of time. In a long run, only the first of several close commands is
    /// kept.
    pub marks: Vec<TimelineMark>,
    /// How many commands are still to come, after a rewind.
    pub commands_ahead: usize,
}

/// A workload's counts at one time, as on its [`Ladder`](super::Ladder).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct TimelinePoint {
    /// The simulated time, in milliseconds.
    pub at_ms: u64,
    /// The pods that are wanted.
    pub desired: u64,
    /// Pods that are owned, selected, and neither finished nor terminating.
    pub counted: u64,
    /// Counted pods that are ready.
    pub ready: u64,
    /// Requests to the workload's Services that failed since the previous point.
    pub failed: u64,
}

/// A command that was typed or clicked.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct TimelineMark {
    /// When the command was submitted, in simulated milliseconds.
    pub at_ms: u64,
    /// The command's first line.
    pub command: String,
    /// One word for the command, such as `scale`.
    pub verb: String,
}

#[doc(hidden)]
impl Run {
    /// The timeline of the workload with this id, or of all pods together for `None`.
    pub fn timeline(&self, workload: Option<&str>) -> Timeline {
        let track = self.history.track();
        let mut chart = track.timeline.clone();
        chart.sample(self.history.end());
        let mut timeline = Timeline {
            points: chart.points(workload.unwrap_or(ALL_PODS)).to_vec(),
            ..Timeline::default()
        };
        let is_crowded = track.inputs.len() as u64 > MAX_MARKS;
        let span = |at_ms: u64| at_ms / (self.end_ms() / MAX_MARKS + 1);
        for (index, logged) in track.inputs.iter().enumerate() {
            let RunInput::Submit { text, origin: Origin::Typed | Origin::Click } =
                &logged.saved.input
            else {
                continue;
            };
            timeline.commands_ahead += usize::from(index >= self.state().inputs);
            let at_ms = logged.applied_at.ms;
            let last = timeline.marks.last();
            if !is_crowded || last.is_none_or(|last| span(last.at_ms) < span(at_ms)) {
                let command = headline(text);
                timeline.marks.push(TimelineMark {
                    at_ms,
                    verb: verb_of(&command).into(),
                    command,
                });
            }
        }
        timeline
    }
}

/// The current counts of each workload, and of all pods together, by id.
pub(crate) fn current_points(
    state: &RunState,
    new_failures: &dyn Fn(&Key) -> u64,
) -> Vec<(String, TimelinePoint)> {
    let view_index = ViewIndex::of(state, None);
    let at_ms = state.world.now_ms();
    let point = |desired, pods: Vec<&PodInfo>, failed| {
        let ready = pods.iter().filter(|pod| pod.summary.is_ready).count() as u64;
        TimelinePoint { at_ms, desired, counted: pods.len() as u64, ready, failed }
    };
    let mut all = Vec::from_iter(view_index.workloads.iter().map(|workload| {
        let counted = view_index.pods_of(workload).filter(|pod| pod.is_counted()).collect();
        let services = view_index.services_of(workload);
        let failed = services.iter().map(|service| new_failures(service.object.key())).sum();
        (workload.id.clone(), point(workload.desired(), counted, failed))
    }));
    // A custom resource's desired count already includes those of the workloads that it controls.
    let is_top = |workload: &&WorkloadInfo| {
        !view_index.workloads.iter().any(|other| {
            other.custom_desired.is_some() && workload.object.is_controlled_by(other.object)
        })
    };
    let desired = view_index.workloads.iter().filter(is_top).map(WorkloadInfo::desired).sum();
    let active = view_index.pods.iter().filter(|pod| pod.summary.is_active).collect();
    let failed = view_index.cluster.flows().map(|flow| new_failures(&flow.service)).sum();
    all.push((ALL_PODS.into(), point(desired, active, failed)));
    all
}

fn verb_of(command: &str) -> &str {
    let is_verb = |word: &&str| {
        !["kubectl", "k", "sim"].contains(word)
            && word.bytes().all(|byte| byte.is_ascii_lowercase())
    };
    command.split_whitespace().find(is_verb).unwrap_or_default()
}
