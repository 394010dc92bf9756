//! A [`View`]: the workloads, pods and Services as the page draws them.
//!
//! A view has a bounded size however large the cluster is, and says what it leaves out.

mod cache_lag;
mod custom;
mod faults;
pub(crate) mod inventory;
mod ladder;
mod lanes;
mod lookup;
mod loops;
mod namespaces;
mod not_drawn;
mod panel;
mod pod;
mod sample;
mod service;
mod slots;
mod status;
mod view_index;
mod workload;

use std::fmt;

use serde::Serialize;
use setpoint_api::kinds::NAMESPACE;
use setpoint_api::{Key, Value};
use setpoint_insight::diagnosis::Forecast;
use setpoint_insight::facts::faults::{FaultView, active_faults};
use setpoint_insight::index::{ClusterIndex, Fence};
use setpoint_run::{Run, RunInternals};

pub use cache_lag::PlannedPod;
pub use ladder::{Ladder, Rung, WorkloadSummary};
pub use lanes::{Density, Lane, LaneGroup};
pub use loops::RecentChange;
pub use namespaces::NamespaceView;
pub(crate) use panel::resize_controls;
pub use panel::{Badge, Control, Gauge, GaugeBound, GaugeSegment, Panel, PanelRow};
pub use pod::PodView;
pub use service::{EndpointView, RequestSampleView, ServiceView, TrafficView};
pub use slots::SlotView;
pub use status::VerdictView;
use view_index::ViewIndex;
pub use workload::Workload;

/// The cluster at one instant.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct View {
    /// How the workloads, pods and Services belong together, from top to bottom.
    pub lanes: Vec<Lane>,
    /// The workloads. These, `pods` and `services` are in the order of the lanes.
    pub workloads: Vec<Workload>,
    /// The pods that the lanes list.
    pub pods: Vec<PodView>,
    /// The Services that the lanes list.
    pub services: Vec<ServiceView>,
    /// The namespace that the view is limited to, if any.
    pub namespace: Option<String>,
    /// The first hundred namespaces, by name.
    pub namespaces: Vec<NamespaceView>,
    /// The summary of all pods together, for when there is no workload.
    pub summary: WorkloadSummary,
    /// The latest notable changes, newest first.
    pub happenings: Vec<RecentChange>,
    /// What the cluster holds and the lanes leave out: `2 ConfigMaps`.
    pub not_drawn: Vec<String>,
    /// The part of `not_drawn` that is left out only for lack of room.
    #[serde(skip)]
    pub beyond_limits: Vec<String>,
    /// The active injected faults.
    pub faults: Vec<FaultView>,
    #[serde(skip)]
    pub(crate) inventory: inventory::Inventory,
}

impl View {
    /// The workload with this id.
    pub fn workload(&self, id: &str) -> Option<&Workload> {
        self.workloads.iter().find(|workload| workload.id == id)
    }

    /// The pod with this id, if it is drawn.
    pub fn pod(&self, id: &str) -> Option<&PodView> {
        self.pods.iter().find(|pod| pod.id == id)
    }

    /// The Service with this id.
    pub fn service(&self, id: &str) -> Option<&ServiceView> {
        self.services.iter().find(|service| service.id == id)
    }

    /// The fences of all lanes.
    pub fn fences(&self) -> impl Iterator<Item = &Fence> {
        self.lanes.iter().flat_map(|lane| &lane.fences)
    }
}

impl View {
    /// The cluster as it is now, ready to draw. It has no forecast, and so gives no verdicts.
    pub fn of(run: &Run) -> View {
        View::with_verdicts(run, None, &Forecast::default())
    }

    /// Like [`View::of`], with verdicts if the forecast is still valid for the run. The view is
    /// limited to `namespace` if that is given and exists.
    pub fn with_verdicts(run: &Run, namespace: Option<&str>, forecast: &Forecast) -> View {
        View::build(run, namespace, forecast, Some(Vec::new()))
    }

    /// Like [`View::of`], with every verdict blank, for a screen that shows none.
    pub fn without_verdicts(run: &Run, namespace: Option<&str>) -> View {
        View::build(run, namespace, &Forecast::default(), None)
    }

    /// A fresh view that reuses the verdicts of an earlier one. In a large cluster, the verdicts
    /// are most of the work.
    pub fn keeping_verdicts(run: &Run, earlier: &View, forecast: &Forecast) -> View {
        let verdicts = earlier.verdicts().cloned().collect();
        View::build(run, earlier.namespace.as_deref(), forecast, Some(verdicts))
    }

    fn build(
        run: &Run,
        namespace: Option<&str>,
        forecast: &Forecast,
        verdicts: Option<Vec<VerdictView>>,
    ) -> View {
        let cluster = run.cluster();
        let exists = |name: &&str| cluster.stored().get(&Key::new(NAMESPACE, "", name)).is_some();
        let pod_cache = &run.history().track().timeline.pod_cache;
        let mut index = ClusterIndex::of(cluster, pod_cache, namespace.filter(exists));
        index.add_endpoints();
        let view_index = ViewIndex {
            index,
            projection: forecast.valid_projection(cluster),
            verdicts: verdicts.map(Into::into),
        };
        let lanes::LaneLayout { mut lanes, pods, pods_left_out } = lanes::arrange(&view_index);
        cache_lag::add_planned_pods(&view_index, &mut lanes);
        slots::add_slots(&view_index, &mut lanes);
        let workload = |id| Some(workload::describe(&view_index, view_index.workload(id)?));
        let service = |id| Some(service::describe(&view_index, view_index.service(id)?));
        View {
            workloads: lanes
                .iter()
                .flat_map(|lane| &lane.workloads)
                .filter_map(|id| workload(id))
                .collect(),
            services: lanes
                .iter()
                .flat_map(|lane| &lane.services)
                .filter_map(|id| service(id))
                .collect(),
            pods: pods.iter().map(|info| pod::describe(&view_index, info)).collect(),
            namespace: view_index.namespace.map(Into::into),
            namespaces: namespaces::all(&view_index),
            summary: ladder::of_all_pods(&view_index),
            happenings: loops::recent_changes(cluster.journal()),
            not_drawn: not_drawn::counts(&view_index, pods_left_out),
            beyond_limits: not_drawn::beyond_limits(&view_index, pods_left_out),
            faults: active_faults(cluster, faults::MAX_HELD_PODS),
            inventory: inventory::Inventory::of(cluster),
            lanes,
        }
    }
}

/// A label, or one term of a Service's selector.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Label {
    pub key: String,
    pub value: String,
}

impl Label {
    pub(crate) fn all_of(map: &Value) -> Vec<Label> {
        let entries = map.entries();
        entries
            .map(|(key, value)| Label { key: key.to_string(), value: value.str().into() })
            .collect()
    }
}

impl fmt::Display for Label {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}={}", self.key, self.value)
    }
}
