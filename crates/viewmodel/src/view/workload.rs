//! A workload, as its controller's card shows it.

use serde::Serialize;
use setpoint_api::Value;
use setpoint_api::kinds::DEPLOYMENT;
use setpoint_cluster::words::counted;
use setpoint_insight::facts::workloads::custom_kind_of;
use setpoint_insight::index::WorkloadInfo;
use setpoint_insight::inside::ControlLoopView;

use super::{
    Panel, VerdictView, ViewIndex, WorkloadSummary, cache_lag, ladder, loops, panel, status,
};

pub(super) const MAX_SETS: usize = 4;
const MAX_IMAGES: usize = 4;

/// A custom resource, or an object that creates pods and is not managed by a Deployment or a
/// CronJob.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Workload {
    /// An id that is unique in the view, and stable from one view to the next.
    pub id: String,
    /// The kind as in a manifest, such as `ReplicaSet`.
    pub kind: String,
    pub namespace: String,
    pub name: String,
    /// How many pods the workload wants now.
    pub desired: u64,
    /// Whether `kubectl scale` can set that number.
    pub is_scalable: bool,
    /// The first few images of the pod template, without their registries.
    pub images: Vec<String>,
    /// The id of the selector's fence.
    pub fence: Option<String>,
    /// The kind-specific content and controls of the card.
    pub panel: Panel,
    /// A few words on anything unusual.
    pub note: Option<String>,
    /// What the workload's controllers have wrong at the moment, and what they are waiting for.
    #[serde(rename = "beliefs")]
    pub lag_notes: Vec<String>,
    /// Whether waiting will help the workload itself, regardless of its Services.
    pub verdict: VerdictView,
    /// The ladder, and a status that takes the Services into account.
    pub summary: WorkloadSummary,
    /// The control loops that manage the workload, starting with the most relevant.
    pub loops: Vec<ControlLoopView>,
}

pub(super) fn describe(view_index: &ViewIndex, info: &WorkloadInfo) -> Workload {
    let object = info.object;
    let holder = object["spec"].get("jobTemplate").unwrap_or(object);
    let containers = holder["spec"]["template"]["spec"]["containers"].items().iter();
    let sets = if object.kind() == DEPLOYMENT { &info.sets[..] } else { &[] };
    let note = match sets.len().saturating_sub(MAX_SETS) {
        _ if object.is_deleting() => Some("Being deleted".into()),
        _ if object.kind() != DEPLOYMENT => None,
        _ if object["spec"]["paused"].is_true() => Some("Rollouts are paused".into()),
        _ if object.condition("Progressing")["reason"] == "ProgressDeadlineExceeded" => {
            Some("Missed its progress deadline. Nothing is rolled back for that.".into())
        }
        0 => None,
        older => Some(format!("and {}", counted(older, "older ReplicaSet"))),
    };
    Workload {
        id: info.id.clone(),
        kind: object.kind().into(),
        namespace: object.namespace().into(),
        name: object.name().into(),
        desired: info.desired(),
        is_scalable: custom_kind_of(view_index.cluster, object)
            .map_or(!object["spec"]["replicas"].is_null(), |kind| kind.has_scale),
        images: containers
            .take(MAX_IMAGES)
            .map(|container| short_image(container).into())
            .collect(),
        panel: panel::of_workload(view_index, info),
        fence: view_index.fence_id(info.fence),
        note,
        lag_notes: cache_lag::lag_notes(view_index, info),
        verdict: status::of(view_index, object.key()),
        summary: ladder::of_workload(view_index, info),
        loops: loops::of_workload(view_index, info),
    }
}

pub(super) fn short_image(container: &Value) -> &str {
    container["image"].str().rsplit('/').next().unwrap_or_default()
}

/// Splits an image into its repository and its tag. A colon before the last slash is a registry's
/// port.
pub(super) fn split_image(image: &str) -> (&str, &str) {
    let image = image.split_once('@').map_or(image, |(named, _)| named);
    image.rsplit_once(':').filter(|(_, tag)| !tag.contains('/')).unwrap_or((image, ""))
}
