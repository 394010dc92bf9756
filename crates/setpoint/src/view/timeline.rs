//! One workload over the whole of a run, with the commands that were given.

use setpoint_api::Key;

use super::survey::{PodFacts, Survey, WorkloadFacts};
use crate::state::{Input, State, headline};
use crate::{Origin, Run};

const MOST_MARKS: u64 = 200;
/// The id of the series for all pods together.
const ALL_PODS: &str = "";

/// A run from its start to the furthest that it has been. Its size is bounded.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Timeline {
    /// In order of time. Each holds until the next.
    pub points: Vec<Point>,
    /// In order of time. Of commands that crowd together in a long run, only the first is here.
    pub marks: Vec<Mark>,
    /// How many commands are still to come, after a rewind.
    pub commands_ahead: usize,
}

/// A workload's figures at one time, as on its [`Ladder`](super::Ladder).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Point {
    /// When.
    pub at_ms: u64,
    /// The pods that are wanted.
    pub desired: u64,
    /// Pods that are owned, selected, and neither finished nor terminating.
    pub counted: u64,
    /// Counted pods that are ready.
    pub ready: u64,
    /// Requests to its Services that failed since the point before.
    pub failed: u64,
}

/// A command that was typed or clicked.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Mark {
    /// When it was given.
    pub at_ms: u64,
    /// Its first line.
    pub command: String,
    /// One word for it: `scale`.
    pub verb: String,
}

#[doc(hidden)]
impl Run {
    /// The story of the workload with this id, or with `None` of all pods together.
    pub fn timeline(&self, workload: Option<&str>) -> Timeline {
        let track = self.history.track();
        let mut chart = track.chart.clone();
        chart.sample(self.history.end());
        let mut timeline = Timeline {
            points: chart.points(workload.unwrap_or(ALL_PODS)).to_vec(),
            ..Timeline::default()
        };
        let is_crowded = track.inputs.len() as u64 > MOST_MARKS;
        let span = |at_ms: u64| at_ms / (self.end_ms() / MOST_MARKS + 1);
        for (place, logged) in track.inputs.iter().enumerate() {
            let Input::Submit { text, origin: Origin::Typed | Origin::Click } = &logged.saved.input
            else {
                continue;
            };
            timeline.commands_ahead += usize::from(place >= self.state().inputs);
            let (at_ms, last) = (logged.given.ms, timeline.marks.last());
            if !is_crowded || last.is_none_or(|last| span(last.at_ms) < span(at_ms)) {
                let command = headline(text);
                timeline.marks.push(Mark { at_ms, verb: verb_of(&command).into(), command });
            }
        }
        timeline
    }
}

/// The present figures of each workload, and of all pods together, by id.
pub(crate) fn figures(state: &State, new_failures: &dyn Fn(&Key) -> u64) -> Vec<(String, Point)> {
    let (survey, at_ms) = (Survey::of(state, None), state.world.now_ms());
    let point = |desired, pods: Vec<&PodFacts>, failed| {
        let ready = pods.iter().filter(|pod| pod.vitals.is_ready).count() as u64;
        Point { at_ms, desired, counted: pods.len() as u64, ready, failed }
    };
    let mut all = Vec::from_iter(survey.workloads.iter().map(|each| {
        let counted = survey.pods_of(each).filter(|pod| pod.is_counted()).collect();
        let services = survey.services_of(each);
        let failed = services.iter().map(|service| new_failures(service.object.key())).sum();
        (each.id.clone(), point(each.desired(), counted, failed))
    }));
    // What a custom object's workloads want is part of what it wants.
    let is_top = |it: &&WorkloadFacts| {
        !survey
            .workloads
            .iter()
            .any(|other| other.custom_desire.is_some() && it.object.is_controlled_by(other.object))
    };
    let desired = survey.workloads.iter().filter(is_top).map(WorkloadFacts::desired).sum();
    let active = survey.pods.iter().filter(|pod| pod.vitals.is_active).collect();
    let failed = survey.cluster.flows().map(|flow| new_failures(&flow.service)).sum();
    all.push((ALL_PODS.into(), point(desired, active, failed)));
    all
}

fn verb_of(command: &str) -> &str {
    let is_verb = |word: &&str| {
        !["kubectl", "k", "sim"].contains(word) && word.bytes().all(|it| it.is_ascii_lowercase())
    };
    command.split_whitespace().find(is_verb).unwrap_or_default()
}
