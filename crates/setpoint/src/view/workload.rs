//! A workload, as its controller's card shows it.

use serde::Serialize;
use setpoint_api::kinds::DEPLOYMENT;
use setpoint_api::{Object, Value};

use super::survey::{Survey, WorkloadFacts};
use super::{ControlLoop, Panel, Status, Summary, counted, unsigned};
use super::{custom, intent, ladder, loops, panel, status};

pub(super) const MOST_SETS: usize = 4;
const MOST_IMAGES: usize = 4;

/// Whatever makes pods, unless a Deployment or a CronJob manages it, and any custom object.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Workload {
    /// Unique in the view, and the same for as long as the thing exists.
    pub id: String,
    /// As in a manifest: `ReplicaSet`.
    pub kind: String,
    /// The namespace that it is in.
    pub namespace: String,
    /// Its name in the cluster.
    pub name: String,
    /// The pods that it wants now.
    pub desired: u64,
    /// `kubectl scale` can set that.
    pub is_scalable: bool,
    /// The first few of its template's, without their registries.
    pub images: Vec<String>,
    /// The id of its selector's fence.
    pub fence: Option<String>,
    /// The picture of its kind's one idea, and its controls.
    pub panel: Panel,
    /// A few words on anything unusual.
    pub note: Option<String>,
    /// What its controllers have wrong at the moment, and what they wait to see.
    pub beliefs: Vec<String>,
    /// Whether waiting will help it, whatever becomes of its Services.
    pub verdict: Status,
    /// Its ladder and its status.
    pub summary: Summary,
    /// The loops that look after it. The first is the one to look into first.
    pub loops: Vec<ControlLoop>,
}

pub(super) fn describe(survey: &Survey, facts: &WorkloadFacts) -> Workload {
    let object = facts.object;
    let holder = object["spec"].get("jobTemplate").unwrap_or(object);
    let containers = holder["spec"]["template"]["spec"]["containers"].items().iter();
    let sets = if object.kind() == DEPLOYMENT { &facts.sets[..] } else { &[] };
    let note = match sets.len().saturating_sub(MOST_SETS) {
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
        id: facts.id.clone(),
        kind: object.kind().into(),
        namespace: object.namespace().into(),
        name: object.name().into(),
        desired: facts.desired(),
        is_scalable: custom::kind_of(survey.cluster, object)
            .map_or(!object["spec"]["replicas"].is_null(), |kind| kind.has_scale),
        images: containers.take(MOST_IMAGES).map(|each| short_image(each).into()).collect(),
        panel: panel::of_workload(survey, facts),
        fence: survey.fence_id(facts.fence),
        note,
        beliefs: intent::beliefs(survey, facts),
        verdict: status::of(survey, object.key()),
        summary: ladder::of_workload(survey, facts),
        loops: loops::of_workload(survey, facts),
    }
}

pub(super) fn short_image(container: &Value) -> &str {
    container["image"].str().rsplit('/').next().unwrap_or_default()
}

/// The repository and the tag. A colon before the last slash is a registry's port.
pub(super) fn split(image: &str) -> (&str, &str) {
    let image = image.split_once('@').map_or(image, |(named, _)| named);
    image.rsplit_once(':').filter(|(_, tag)| !tag.contains('/')).unwrap_or((image, ""))
}

pub(super) fn desired(object: &Object) -> u64 {
    unsigned(object["spec"]["replicas"].int())
}
