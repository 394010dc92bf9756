//! The small controllers inside the API server that look after CustomResourceDefinitions.
//!
//! Models the naming, establishing and finalizing controllers of k8s.io/apiextensions-apiserver.
//! They run whether or not a controller manager does, and here they take no time.

use setpoint_api::autoscaler::POD_METRICS;
use setpoint_api::kinds::{DEFINITION, Kind};
use setpoint_api::{ApiError, DeleteOptions, Key, Object, Request, Time, Value, map};

use super::ApiServer;
use crate::conditions;

/// Holds a definition until its objects are gone.
pub const CLEANUP_FINALIZER: &str = "customresourcecleanup.apiextensions.k8s.io";

/// Each of a definition's names, those that it may not equal, and the reason given if it does.
const NAMES: [(&str, &[&str], &str); 5] = [
    ("plural", RESOURCE_NAMES, "PluralConflict"),
    ("singular", RESOURCE_NAMES, "SingularConflict"),
    ("shortNames", RESOURCE_NAMES, "ShortNamesConflict"),
    ("kind", KIND_NAMES, "KindConflict"),
    ("listKind", KIND_NAMES, "ListKindConflict"),
];
const RESOURCE_NAMES: &[&str] = &["plural", "singular", "shortNames"];
const KIND_NAMES: &[&str] = &["kind", "listKind"];

/// A request, and why it is made.
type Chore = (Request, &'static str);

impl ApiServer {
    /// Whether a write to this object can leave any definition with work to do.
    pub fn concerns_definitions(&self, object: &Object) -> bool {
        let custom = || self.kinds.get(object.kind())?.custom();
        object.kind() == DEFINITION || custom().is_some_and(|it| it.definition().is_deleting())
    }

    /// What is to be done next for a definition.
    pub fn chores_of(&self, definition: &Key, now: Time) -> Vec<Chore> {
        let Some(definition) = self.store.get(definition) else { return Vec::new() };
        let judged = self.with_new_status(definition, now);
        if judged != **definition {
            return vec![(Request::UpdateStatus(judged), "it judged the definition")];
        }
        let kind = self.kinds.get(definition["spec"]["names"]["kind"].str());
        let custom = kind.and_then(Kind::custom).filter(|it| it.definition() == definition);
        let objects =
            Vec::from_iter(custom.and(kind).iter().flat_map(|it| self.store.list(&it.name)));
        if !definition.is_deleting() {
            // Upstream prunes and defaults what it reads from storage. This comes to the same.
            let reread =
                |object: &&Object| Some(custom?.reread(object)).filter(|it| it != &***object);
            let changed = objects.iter().filter_map(reread);
            return changed.map(|it| (Request::Update(it), "its definition changed")).collect();
        }
        if objects.is_empty() && definition.has_finalizer(CLEANUP_FINALIZER) {
            let mut released = definition.to_value();
            released["metadata"]["finalizers"].items_mut().retain(|it| it != CLEANUP_FINALIZER);
            return vec![(Request::Update(released), "no object of its kind is left")];
        }
        let delete =
            |object: &&Object| Request::Delete(object.key().clone(), DeleteOptions::default());
        let living = objects.iter().filter(|object| !object.is_deleting());
        living.map(|object| (delete(object), "its definition is being deleted")).collect()
    }

    fn with_new_status(&self, definition: &Object, now: Time) -> Value {
        let mut judged = definition.to_value();
        let (accepted, conflict) = self.accept_names(definition);
        judged["status"].set("acceptedNames", accepted);
        let all = judged["status"]["conditions"].items_mut();
        let mut set = |of: &str, holds: bool, reason: &str, message: &str| {
            let status = conditions::status(holds);
            let since = conditions::since(definition.condition(of), status, now);
            let new = map! {
                "type" => of, "status" => status, "reason" => reason, "message" => message,
                "lastTransitionTime" => since,
            };
            conditions::put(all, new);
        };
        match &conflict {
            Some((reason, message)) => set("NamesAccepted", false, reason, message),
            None => set("NamesAccepted", true, "NoConflicts", "no conflicts found"),
        }
        if conflict.is_none() {
            set(
                "Established",
                true,
                "InitialNamesAccepted",
                "the initial names have been accepted",
            );
        } else if definition.condition("Established")["status"] != "True" {
            set("Established", false, "NotAccepted", "not all names are accepted");
        }
        if definition.is_deleting() {
            let message = "CustomResource deletion is in progress";
            set("Terminating", true, "InstanceDeletionInProgress", message);
        }
        judged
    }

    /// The names that it may have, and the last that another of its group holds.
    fn accept_names(&self, definition: &Object) -> (Value, Option<(&'static str, String)>) {
        let (spec, mut conflict) = (&definition["spec"], None);
        let mut accepted = definition["status"]["acceptedNames"].clone();
        let is_rival = |other: &&Object| {
            other.uid() != definition.uid() && other["spec"]["group"] == spec["group"]
        };
        for (field, namesakes, reason) in NAMES {
            let is_taken = |name: &&Value| {
                self.store.list(DEFINITION).filter(is_rival).any(|rival| {
                    let held = &rival["status"]["acceptedNames"];
                    namesakes.iter().any(|field| one_or_many(&held[*field]).contains(name))
                })
            };
            match one_or_many(&spec["names"][field]).iter().find(is_taken) {
                Some(name) => {
                    conflict = Some((reason, format!("{:?} is already in use", name.str())))
                }
                None => accepted.set(field, &spec["names"][field]),
            }
        }
        (accepted.with("categories", &spec["names"]["categories"]), conflict)
    }

    /// The checks on a definition or a custom object that need other objects.
    pub(super) fn admit_custom(
        &self,
        kind: &Kind,
        new: &Value,
        is_new: bool,
    ) -> Result<(), ApiError> {
        let why = if is_new && kind.custom().is_some_and(|it| it.definition().is_deleting()) {
            "create not allowed while custom resource definition is terminating".into()
        } else if kind.name == DEFINITION && self.is_kind_of_another_group(&new["spec"]) {
            format!(
                "two kinds called {} in different groups are not simulated by Setpoint; choose \
                 another spec.names.kind",
                new["spec"]["names"]["kind"].str()
            )
        } else {
            return Ok(());
        };
        Err(ApiError::forbidden(&kind.resource(), new["metadata"]["name"].str(), &why))
    }

    /// The store knows a kind by its name alone.
    fn is_kind_of_another_group(&self, spec: &Value) -> bool {
        let name = &spec["names"]["kind"];
        let is_namesake = |other: &Object| {
            other["spec"]["names"]["kind"] == *name && other["spec"]["group"] != spec["group"]
        };
        name == POD_METRICS
            || self.kinds.get(name.str()).is_some_and(|kind| kind.custom().is_none())
            || self.store.list(DEFINITION).any(is_namesake)
    }
}

fn one_or_many(names: &Value) -> &[Value] {
    if names.as_str().is_some() { std::slice::from_ref(names) } else { names.items() }
}
