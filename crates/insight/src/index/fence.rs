//! A fence is the outline that the page draws around the pods that a selector matches. This works
//! out which pods are inside one, and which labels would move a pod in or out.

use serde::Serialize;
use setpoint_api::kinds::{JOB, POD, REPLICATION_CONTROLLER, SERVICE};
use setpoint_api::selector::{Requirement, Selector};
use setpoint_api::{Object, Text, Value, list, map};
use setpoint_cluster::Cluster;

use crate::facts::workloads::{WORKLOADS, controlled_by};

/// The values that a label is given to move a pod out of a fence. The second is used if the
/// selector matches the first.
const NON_MATCHING_VALUES: [&str; 2] = ["debug", "other"];
const JOB_UID: &str = "batch.kubernetes.io/controller-uid";

/// One selector in one namespace, shared by all the workloads and Services that have it.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Fence {
    /// An id that is unique in the view, and stable from one view to the next.
    pub id: String,
    pub namespace: String,
    /// The selector as kubectl prints it. Empty for the fence around the pods of a custom resource.
    pub selector: String,
    /// The text that is drawn on the fence.
    pub caption: String,
    /// Whether a workload has this selector. If not, only Services do.
    pub has_controller: bool,
    #[serde(skip)]
    terms: Vec<SelectorTerm>,
    /// The UID of a custom resource, whose pods are inside whatever their labels are.
    #[serde(skip)]
    pub owner: Option<String>,
}

/// One requirement of a selector, with its key and first value, which a relabelling can try.
#[derive(Clone, Debug, PartialEq)]
struct SelectorTerm {
    requirement: Requirement,
    key: String,
    value: Option<String>,
}

impl Fence {
    pub fn of(holder: &Object) -> Option<Fence> {
        let selector = Selector::of(holder)?.to_string();
        let has_controller = holder.kind() != SERVICE;
        let field = &holder["spec"]["selector"];
        let (labels, expressions) = match holder.kind() {
            SERVICE | REPLICATION_CONTROLLER => (field, &[][..]),
            _ => (&field["matchLabels"], field["matchExpressions"].items()),
        };
        let equality = |(key, value): (&Text, &Value)| {
            SelectorTerm::of(&map! { "key" => key, "operator" => "In", "values" => list![value] })
        };
        Some(Fence {
            id: format!("{}/{selector}", holder.namespace()),
            namespace: holder.namespace().into(),
            caption: match has_controller {
                true if holder.kind() == JOB && selector.starts_with(JOB_UID) => {
                    "selected by a label with the Job's UID".into()
                }
                true => format!("selected by `{selector}`"),
                false => format!("Service selects `{selector}`"),
            },
            terms: labels
                .entries()
                .map(equality)
                .chain(expressions.iter().map(SelectorTerm::of))
                .collect(),
            selector,
            has_controller,
            owner: None,
        })
    }

    /// A CronJob has no selector, so its fence combines the selectors of all its Jobs.
    pub(super) fn around_jobs(cron_job: &Object, jobs: &[&Object]) -> Fence {
        let uids = Vec::from_iter(jobs.iter().map(|job| Value::from(job.uid())));
        let expression = map! { "key" => JOB_UID, "operator" => "In", "values" => uids };
        let selector = Selector::from_label_selector(
            &map! { "matchExpressions" => list![expression.clone()] },
        );
        Fence {
            id: format!("{}/{}", cron_job.namespace(), cron_job.key()),
            namespace: cron_job.namespace().into(),
            selector: selector.to_string(),
            caption: format!("selected by the Jobs of `{}`", cron_job.name()),
            has_controller: true,
            terms: vec![SelectorTerm::of(&expression)],
            owner: None,
        }
    }

    /// A fence by ownership, since nothing says how a custom resource's controller selects its
    /// pods.
    pub(super) fn around_pods_of(owner: &Object) -> Fence {
        Fence {
            id: format!("{}/{}", owner.namespace(), owner.key()),
            namespace: owner.namespace().into(),
            selector: String::new(),
            caption: format!("owned by `{}`", owner.name()),
            has_controller: true,
            terms: Vec::new(),
            owner: Some(owner.uid().to_string()),
        }
    }

    pub fn contains(&self, pod: &Object) -> bool {
        match &self.owner {
            Some(uid) => pod.controller().is_some_and(|owner| uid == owner.uid()),
            None => self.matches(pod.labels()),
        }
    }

    pub fn matches(&self, labels: &Value) -> bool {
        self.terms.iter().all(|term| term.requirement.matches(labels))
    }

    /// Returns the labels, changed as little as possible to match the selector.
    pub fn labels_to_enter(&self, mut labels: Value) -> Value {
        for term in &self.terms {
            if !term.requirement.matches(&labels) {
                let admitted =
                    term.variations(&labels).find(|tried| term.requirement.matches(tried));
                labels = admitted.unwrap_or(labels);
            }
        }
        labels
    }

    /// Returns each change of a single label that would stop these labels from matching.
    pub fn labels_to_leave<'a>(&'a self, labels: &'a Value) -> impl Iterator<Item = Value> {
        self.terms
            .iter()
            .flat_map(|term| term.variations(labels))
            .filter(|tried| !self.matches(tried))
    }
}

impl SelectorTerm {
    fn of(expression: &Value) -> SelectorTerm {
        SelectorTerm {
            requirement: Requirement::from_expression(expression),
            key: expression["key"].str().into(),
            value: expression["values"].items().first().map(|value| value.str().into()),
        }
    }

    /// The labels with this term's key set to the term's value, set to other values, and removed.
    fn variations<'a>(&'a self, labels: &'a Value) -> impl Iterator<Item = Value> {
        let values = self
            .value
            .as_deref()
            .into_iter()
            .map(Value::from)
            .chain(NON_MATCHING_VALUES.map(Value::from));
        values.chain([Value::Null]).map(|value| labels.clone().with(&self.key, value))
    }
}

/// The fence around the object's own pods or, if it has none, that of a workload that it controls.
pub(super) fn fence_of_custom(cluster: &Cluster, object: &Object) -> Option<Fence> {
    let children =
        || controlled_by(cluster, object).filter(|child| child.namespace() == object.namespace());
    if children().any(|child| child.kind() == POD) {
        return Some(Fence::around_pods_of(object));
    }
    children().filter(|child| WORKLOADS.contains(&child.kind())).find_map(Fence::of)
}
