//! A selector as a fence: which pods are inside, and what labels would get one across.

use serde::Serialize;
use setpoint_api::kinds::{JOB, REPLICATION_CONTROLLER, SERVICE};
use setpoint_api::selector::{Requirement, Selector};
use setpoint_api::{Object, Text, Value, list, map};

/// What a pod's label becomes to take it out of a fence. The second is for a fence that asks for the first.
const ESCAPES: [&str; 2] = ["debug", "other"];
const JOB_UID: &str = "batch.kubernetes.io/controller-uid";

/// One selector in one namespace, shared by all the workloads and Services that have it.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Fence {
    /// Unique in the view, and the same for as long as the thing exists.
    pub id: String,
    /// The namespace that it is in.
    pub namespace: String,
    /// As kubectl prints it. Empty for the fence around what a custom object owns.
    pub selector: String,
    /// The words to write on it.
    pub caption: String,
    /// If not, only Services have this selector.
    pub has_controller: bool,
    #[serde(skip)]
    terms: Vec<Term>,
    /// The UID of a custom object, whose pods are inside whatever their labels are.
    #[serde(skip)]
    pub(super) owner: Option<String>,
}

/// A requirement, with the words in it that a relabelling can try.
#[derive(Clone, Debug, PartialEq)]
struct Term {
    requirement: Requirement,
    key: String,
    value: Option<String>,
}

impl Fence {
    pub(super) fn of(holder: &Object) -> Option<Fence> {
        let selector = Selector::of(holder)?.to_string();
        let has_controller = holder.kind() != SERVICE;
        let field = &holder["spec"]["selector"];
        let (labels, expressions) = match holder.kind() {
            SERVICE | REPLICATION_CONTROLLER => (field, &[][..]),
            _ => (&field["matchLabels"], field["matchExpressions"].items()),
        };
        let equality = |(key, value): (&Text, &Value)| {
            Term::of(&map! { "key" => key, "operator" => "In", "values" => list![value] })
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
            terms: labels.entries().map(equality).chain(expressions.iter().map(Term::of)).collect(),
            selector,
            has_controller,
            owner: None,
        })
    }

    /// A CronJob has no selector. This is those of all its Jobs in one.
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
            terms: vec![Term::of(&expression)],
            owner: None,
        }
    }

    /// Nothing says how the controller of a custom object finds its pods.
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

    pub(super) fn holds(&self, pod: &Object) -> bool {
        match &self.owner {
            Some(uid) => pod.controller().is_some_and(|owner| uid == owner.uid()),
            None => self.matches(pod.labels()),
        }
    }

    pub(super) fn matches(&self, labels: &Value) -> bool {
        self.terms.iter().all(|term| term.requirement.matches(labels))
    }

    /// These labels, changed no more than it takes to be inside.
    pub(super) fn admit(&self, mut labels: Value) -> Value {
        for term in &self.terms {
            if !term.requirement.matches(&labels) {
                let admitted =
                    term.variations(&labels).find(|tried| term.requirement.matches(tried));
                labels = admitted.unwrap_or(labels);
            }
        }
        labels
    }

    /// Each change of one label that would put these labels outside.
    pub(super) fn ways_out<'a>(&'a self, labels: &'a Value) -> impl Iterator<Item = Value> {
        self.terms
            .iter()
            .flat_map(|term| term.variations(labels))
            .filter(|tried| !self.matches(tried))
    }
}

impl Term {
    fn of(expression: &Value) -> Term {
        Term {
            requirement: Requirement::from_expression(expression),
            key: expression["key"].str().into(),
            value: expression["values"].items().first().map(|value| value.str().into()),
        }
    }

    /// The labels with this term's key set to its own value, to another, and to none.
    fn variations<'a>(&'a self, labels: &'a Value) -> impl Iterator<Item = Value> {
        let values =
            self.value.as_deref().into_iter().map(Value::from).chain(ESCAPES.map(Value::from));
        values.chain([Value::Null]).map(|value| labels.clone().with(&self.key, value))
    }
}
