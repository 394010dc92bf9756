//! Finds an object's card and lane in a view.

use setpoint_api::kinds::{POD, SERVICE};
use setpoint_insight::facts::objects::InspectTarget;

use super::{Lane, PodView, ServiceView, View, Workload};

impl View {
    pub fn workload_named(&self, target: &InspectTarget) -> Option<&Workload> {
        let mut workloads = self.workloads.iter();
        workloads.find(|it| is_named(target, &it.kind, &it.namespace, &it.name))
    }

    pub fn pod_named(&self, target: &InspectTarget) -> Option<&PodView> {
        self.pods.iter().find(|pod| is_named(target, POD, &pod.namespace, &pod.name))
    }

    pub fn service_named(&self, target: &InspectTarget) -> Option<&ServiceView> {
        self.services.iter().find(|it| is_named(target, SERVICE, &it.namespace, &it.name))
    }

    /// The id of the object's card, if it has one.
    pub fn id_of(&self, target: &InspectTarget) -> Option<&String> {
        let workload = self.workload_named(target).map(|workload| &workload.id);
        let service = self.service_named(target).map(|service| &service.id);
        workload.or(service).or_else(|| self.pod_named(target).map(|pod| &pod.id))
    }

    /// The lane in which the workload, Service or pod with this id is drawn.
    pub fn lane_of(&self, id: &String) -> Option<&Lane> {
        self.lanes.iter().find(|lane| lane.holds(id))
    }

    /// The id of the workload that the object is, belongs to or is drawn beside.
    pub fn workload_for(&self, target: &InspectTarget) -> Option<&String> {
        if let Some(workload) = self.workload_named(target) {
            return Some(&workload.id);
        }
        let owner = self.pod_named(target).and_then(|pod| pod.workload.as_ref());
        let lists_it = |workload: &&Workload| {
            workload.panel.rows.iter().any(|row| row.subject.as_ref() == Some(target))
        };
        owner
            .or_else(|| self.workloads.iter().find(lists_it).map(|workload| &workload.id))
            .or_else(|| self.lane_of(self.id_of(target)?)?.workloads.first())
    }

    /// Whether there are workloads that have nothing to do with each other.
    pub fn has_separate_workloads(&self) -> bool {
        self.lanes.iter().filter(|lane| !lane.workloads.is_empty()).count() > 1
    }

    /// A copy of the view that has only this lane.
    pub fn with_only(&self, lane: &Lane) -> View {
        let mut view = self.clone();
        view.lanes = vec![lane.clone()];
        view.workloads.retain(|workload| lane.holds(&workload.id));
        view.services.retain(|service| lane.holds(&service.id));
        view.pods.retain(|pod| lane.holds(&pod.id));
        view
    }
}

impl Lane {
    fn holds(&self, id: &String) -> bool {
        self.workloads.contains(id)
            || self.services.contains(id)
            || self.groups.iter().any(|group| group.pods.contains(id))
    }
}

fn is_named(target: &InspectTarget, kind: &str, namespace: &str, name: &str) -> bool {
    target.name == name && target.kind == kind && target.namespace == namespace
}
