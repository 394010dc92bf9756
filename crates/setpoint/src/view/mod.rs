//! The page's view model: the cluster as plain data, and the commands that its controls stand for.
//!
//! A [`View`] has a bounded size however large the cluster is, and says what it leaves out. In its
//! sentences, names and labels are in `backticks`.
//!
//! Internal to Setpoint, with no promise of stability.
//!
//! ```
//! use setpoint::view::commands;
//!
//! let mut run = setpoint::Run::new(1);
//! run.execute(setpoint::OPENING_SCENE);
//! run.execute(&commands::scale(&run.view().workloads[0], 5));
//!
//! let ladder = run.view().workloads[0].summary.ladder;
//! assert_eq!((ladder.desired.value, ladder.ready.value), (Some(5), Some(3)));
//! ```

mod beliefs;
pub mod commands;
pub mod control_plane;
mod custom;
mod fault_presets;
pub(crate) mod faults;
mod fence;
pub mod inside;
mod inspect;
mod inventory;
mod ladder;
mod lanes;
mod loops;
mod namespaces;
mod nodes;
mod not_drawn;
pub(crate) mod owners;
mod panel;
mod pod;
mod pod_cache;
mod sample;
pub(crate) mod scripts;
mod service;
mod slots;
mod status;
#[cfg(test)]
mod tests;
pub(crate) mod timeline;
mod view_index;
mod workload;

use std::fmt;

use serde::Serialize;
use setpoint_api::kinds::NAMESPACE;
use setpoint_api::{Key, Value};

use crate::Run;
use crate::diagnosis::Forecast;
pub use beliefs::Ghost;
pub use fault_presets::FaultPreset;
pub use faults::FaultView;
pub use fence::Fence;
pub use inspect::{InspectMode, InspectOutput, InspectTarget};
pub use ladder::{Ladder, Rung, WorkloadSummary};
pub use lanes::{Density, Lane, LaneGroup};
pub use loops::{ComparisonView, ControlLoopView, RecentChange, ReconcileView};
pub use namespaces::NamespaceView;
pub use nodes::{NodeView, NodesView};
pub(crate) use not_drawn::user_objects_of;
pub use owners::{OwnerTree, OwnerTreeRow};
pub use panel::{Badge, Control, Gauge, GaugeBound, GaugeSegment, Panel, PanelRow};
pub use pod::PodView;
pub(crate) use pod::is_running;
pub(crate) use pod_cache::PodCache;
pub use scripts::{ScriptLogEntry, ScriptView};
pub use service::{EndpointState, EndpointView, RequestSampleView, ServiceView, TrafficView};
use setpoint_cluster::words::counted;
pub use slots::SlotView;
pub use status::VerdictView;
pub use timeline::{Timeline, TimelineMark, TimelinePoint};
use view_index::ViewIndex;
pub(crate) use view_index::id_of;
pub use workload::Workload;

/// The cluster at one instant.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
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
    /// The active injected faults.
    pub faults: Vec<FaultView>,
    #[serde(skip)]
    inventory: inventory::Inventory,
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

#[doc(hidden)]
impl Run {
    /// The cluster as it is now, ready to draw. It has no forecast, and so gives no verdicts.
    pub fn view(&self) -> View {
        self.view_in(None, &Forecast::default())
    }

    /// Like [`Run::view`], with verdicts if the forecast is still valid for the run. The view is
    /// limited to `namespace` if that is given and exists.
    pub fn view_in(&self, namespace: Option<&str>, forecast: &Forecast) -> View {
        self.build_view(namespace, forecast, Some(Vec::new()))
    }

    /// Like [`Run::view`], with every verdict blank, for a screen that shows none.
    pub fn view_without_verdicts(&self, namespace: Option<&str>) -> View {
        self.build_view(namespace, &Forecast::default(), None)
    }

    /// A fresh view that reuses the verdicts of an earlier one. In a large cluster, the verdicts
    /// are most of the work.
    pub fn view_keeping_verdicts(&self, earlier: &View, forecast: &Forecast) -> View {
        let verdicts = earlier.verdicts().cloned().collect();
        self.build_view(earlier.namespace.as_deref(), forecast, Some(verdicts))
    }

    fn build_view(
        &self,
        namespace: Option<&str>,
        forecast: &Forecast,
        verdicts: Option<Vec<VerdictView>>,
    ) -> View {
        let exists =
            |name: &&str| self.cluster().stored().get(&Key::new(NAMESPACE, "", name)).is_some();
        let mut view_index = ViewIndex::of(self.state(), namespace.filter(exists));
        view_index.add_endpoints();
        view_index.verdicts = verdicts.map(Into::into);
        view_index.projection = forecast.valid_projection(self.cluster());
        let lanes::LaneLayout { mut lanes, pods, pods_left_out } = lanes::arrange(&view_index);
        beliefs::add_ghosts(&view_index, &mut lanes);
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
            happenings: loops::recent_changes(self.cluster().journal()),
            not_drawn: not_drawn::counts(&view_index, pods_left_out),
            faults: faults::active_faults(self.cluster(), faults::MAX_HELD_PODS),
            inventory: inventory::Inventory::of(self.cluster()),
            lanes,
        }
    }
}

/// The health of something. The page gives each tone a colour and a shape.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Tone {
    /// As desired.
    Good,
    /// In progress.
    Wait,
    /// Failing.
    Bad,
    /// Finished, or not applicable.
    #[default]
    Idle,
}

impl Tone {
    /// The serialised name, such as `good`.
    pub fn name(self) -> &'static str {
        match self {
            Tone::Good => "good",
            Tone::Wait => "wait",
            Tone::Bad => "bad",
            Tone::Idle => "idle",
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
    fn all_of(map: &Value) -> Vec<Label> {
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

fn unsigned(number: i64) -> u64 {
    number.try_into().unwrap_or(0)
}
