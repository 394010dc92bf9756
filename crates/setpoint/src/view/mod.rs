//! What a picture of the cluster shows, as plain data, and the commands that its controls stand for.
//!
//! A [`View`] is bounded however large the cluster is, and says what it leaves out. In its
//! sentences, names and labels stand in `backticks`.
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

mod breakage;
pub mod commands;
pub mod control_plane;
mod custom;
pub(crate) mod faults;
mod fence;
pub mod inside;
mod inspect;
mod intent;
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
mod roll;
mod sample;
pub(crate) mod scripts;
mod service;
mod slots;
mod status;
mod survey;
#[cfg(test)]
mod tests;
pub(crate) mod timeline;
mod workload;

use std::fmt;

use serde::Serialize;
use setpoint_api::kinds::NAMESPACE;
use setpoint_api::{Key, Value};

use crate::Run;
use crate::diagnosis::Forecast;
pub use breakage::Breakage;
pub use faults::Fault;
pub use fence::Fence;
pub use inspect::{Aspect, Printout, Subject};
pub use intent::Ghost;
pub use ladder::{Ladder, Rung, Summary};
pub use lanes::{Density, Group, Lane};
pub use loops::{Comparison, ControlLoop, Happening, Reconcile};
pub use namespaces::Namespace;
pub use nodes::{Node, Nodes};
pub(crate) use not_drawn::made_by_learner;
pub use owners::{Branch, Owners};
pub use panel::{Badge, Bound, Control, Gauge, Panel, Row, Segment};
pub use pod::Pod;
pub(crate) use pod::is_running;
pub(crate) use roll::Roll;
pub use scripts::{LogEntry, Script};
pub use service::{Endpoint, EndpointState, Sample, Service, Traffic};
use setpoint_cluster::words::counted;
pub use slots::Seat;
pub use status::Status;
use survey::Survey;
pub(crate) use survey::id_of;
pub use timeline::{Mark, Point, Timeline};
pub use workload::Workload;

/// The cluster at one instant.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct View {
    /// How the workloads, pods and Services belong together, from top to bottom.
    pub lanes: Vec<Lane>,
    /// In the order of the lanes, as are `pods` and `services`.
    pub workloads: Vec<Workload>,
    /// Those that the lanes list.
    pub pods: Vec<Pod>,
    /// Those that the lanes list.
    pub services: Vec<Service>,
    /// The one namespace that the lanes are of, if they are not of all.
    pub namespace: Option<String>,
    /// The first hundred, by name.
    pub namespaces: Vec<Namespace>,
    /// Of all pods together, for when there is no workload to speak of.
    pub summary: Summary,
    /// Newest first.
    pub happenings: Vec<Happening>,
    /// What the cluster holds and the lanes leave out: `2 ConfigMaps`.
    pub not_drawn: Vec<String>,
    /// What has been broken on purpose.
    pub faults: Vec<Fault>,
    #[serde(skip)]
    inventory: inventory::Inventory,
}

impl View {
    /// The workload with this id.
    pub fn workload(&self, id: &str) -> Option<&Workload> {
        self.workloads.iter().find(|workload| workload.id == id)
    }

    /// The pod with this id, if it is drawn.
    pub fn pod(&self, id: &str) -> Option<&Pod> {
        self.pods.iter().find(|pod| pod.id == id)
    }

    /// The Service with this id.
    pub fn service(&self, id: &str) -> Option<&Service> {
        self.services.iter().find(|service| service.id == id)
    }

    /// The fences of all lanes.
    pub fn fences(&self) -> impl Iterator<Item = &Fence> {
        self.lanes.iter().flat_map(|lane| &lane.fences)
    }
}

#[doc(hidden)]
impl Run {
    /// The cluster as it is now, ready to draw. It foretells nothing, and so gives no verdicts.
    pub fn view(&self) -> View {
        self.view_in(None, &Forecast::default())
    }

    /// The same with verdicts, if the forecast holds for the run as it is now. It is of one namespace
    /// alone if one is named and it exists.
    pub fn view_in(&self, namespace: Option<&str>, forecast: &Forecast) -> View {
        self.view_knowing(namespace, forecast, Some(Vec::new()))
    }

    /// The same with every verdict blank, for a screen that shows none.
    pub fn view_without_verdicts(&self, namespace: Option<&str>) -> View {
        self.view_knowing(namespace, &Forecast::default(), None)
    }

    /// The same, but with the verdicts of an earlier view. Of a large cluster they are most of the work.
    pub fn view_keeping_verdicts(&self, earlier: &View, forecast: &Forecast) -> View {
        let verdicts = earlier.verdicts().cloned().collect();
        self.view_knowing(earlier.namespace.as_deref(), forecast, Some(verdicts))
    }

    fn view_knowing(
        &self,
        namespace: Option<&str>,
        forecast: &Forecast,
        verdicts: Option<Vec<Status>>,
    ) -> View {
        let exists =
            |name: &&str| self.cluster().stored().get(&Key::new(NAMESPACE, "", name)).is_some();
        let mut survey = Survey::of(self.state(), namespace.filter(exists));
        survey.add_endpoints();
        survey.verdicts = verdicts.map(Into::into);
        survey.projection = forecast.holding_for(self.cluster());
        let lanes::Arrangement { mut lanes, pods, pods_left_out } = lanes::arrange(&survey);
        intent::add_ghosts(&survey, &mut lanes);
        slots::add_seats(&survey, &mut lanes);
        let workload = |id| Some(workload::describe(&survey, survey.workload(id)?));
        let service = |id| Some(service::describe(&survey, survey.service(id)?));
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
            pods: pods.iter().map(|each| pod::describe(&survey, each)).collect(),
            namespace: survey.namespace.map(Into::into),
            namespaces: namespaces::all(&survey),
            summary: ladder::of_all_pods(&survey),
            happenings: loops::happenings(self.cluster().journal()),
            not_drawn: not_drawn::tallies(&survey, pods_left_out),
            faults: faults::in_force(self.cluster(), faults::MOST_HELD_PODS),
            inventory: inventory::Inventory::of(self.cluster()),
            lanes,
        }
    }
}

/// How something stands. A picture gives each a colour and a shape.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Tone {
    /// As desired.
    Good,
    /// Under way.
    Wait,
    /// Failing.
    Bad,
    /// Over, or beside the point.
    #[default]
    Idle,
}

impl Tone {
    /// As it is serialised: `good`.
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
    /// What comes before the `=`.
    pub key: String,
    /// What comes after it.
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
