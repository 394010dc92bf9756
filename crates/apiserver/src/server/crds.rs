//! The controllers inside the API server that manage CustomResourceDefinitions (CRDs).
//!
//! Models the naming, establishing and finalizing controllers of k8s.io/apiextensions-apiserver.
//! They run whether or not a controller manager does, and here they take no time.

use setpoint_api::kinds::{CRD, Kind};
use setpoint_api::{DeleteOptions, Key, Object, Request, Time, Value, conditions, map};

use super::{ApiServer, WriteObserver, WriteOrigin};

/// Keeps a CRD until its custom objects are gone.
pub const CLEANUP_FINALIZER: &str = "customresourcecleanup.apiextensions.k8s.io";

/// Each name field of a CRD, the fields of other CRDs that it may not equal, and the reason that is
/// reported for a conflict.
const NAMES: [(&str, &[&str], &str); 5] = [
    ("plural", RESOURCE_NAMES, "PluralConflict"),
    ("singular", RESOURCE_NAMES, "SingularConflict"),
    ("shortNames", RESOURCE_NAMES, "ShortNamesConflict"),
    ("kind", KIND_NAMES, "KindConflict"),
    ("listKind", KIND_NAMES, "ListKindConflict"),
];
const RESOURCE_NAMES: &[&str] = &["plural", "singular", "shortNames"];
const KIND_NAMES: &[&str] = &["kind", "listKind"];

/// A request, and the reason that the journal gives for it.
type CrdRequest = (Request, &'static str);

impl ApiServer {
    /// Whether a write to this object can give the CRD controllers work.
    pub(super) fn affects_crds(&self, object: &Object) -> bool {
        let custom = || self.kinds.get(object.kind())?.custom();
        object.kind() == CRD || custom().is_some_and(|custom| custom.definition().is_deleting())
    }

    /// Runs the CRD controllers until they make no more writes.
    pub(super) fn run_crd_controllers(&mut self, now: Time, on_write: WriteObserver) {
        let mut settled_at = None;
        while settled_at.replace(self.revision()) != Some(self.revision()) {
            for crd in self.store().clone().list(CRD) {
                for (request, because) in self.crd_requests(crd.key(), now) {
                    let origin = WriteOrigin::CrdController(because);
                    self.write_as_server(request, origin, now, on_write);
                }
            }
        }
    }

    /// The requests that the CRD controllers would send next for this CRD.
    fn crd_requests(&self, crd: &Key, now: Time) -> Vec<CrdRequest> {
        let Some(crd) = self.store().get(crd) else { return Vec::new() };
        let updated = self.with_new_status(crd, now);
        if updated != **crd {
            return vec![(Request::update_status(updated), "it judged the definition")];
        }
        let kind = self.kinds.defined_by(crd.name());
        let custom = kind.and_then(Kind::custom).filter(|custom| custom.definition() == crd);
        let objects =
            Vec::from_iter(custom.and(kind).iter().flat_map(|kind| self.store().list(&kind.name)));
        if !crd.is_deleting() {
            // Upstream prunes and defaults objects when it reads them from storage. Rewriting them
            // has the same effect.
            let reread = |object: &&Object| {
                Some(custom?.normalized(object)).filter(|body| body != &***object)
            };
            let changed = objects.iter().filter_map(reread);
            return changed.map(|body| (Request::update(body), "its definition changed")).collect();
        }
        if objects.is_empty() && crd.has_finalizer(CLEANUP_FINALIZER) {
            let mut released = crd.to_value();
            released["metadata"]["finalizers"]
                .items_mut()
                .retain(|finalizer| finalizer != CLEANUP_FINALIZER);
            return vec![(Request::update(released), "no object of its kind is left")];
        }
        let delete =
            |object: &&Object| Request::delete(object.key().clone(), DeleteOptions::default());
        let remaining = objects.iter().filter(|object| !object.is_deleting());
        remaining.map(|object| (delete(object), "its definition is being deleted")).collect()
    }

    fn with_new_status(&self, crd: &Object, now: Time) -> Value {
        let mut updated = crd.to_value();
        let (accepted, conflict) = self.accept_names(crd);
        updated["status"].set("acceptedNames", accepted);
        let status_conditions = updated["status"]["conditions"].items_mut();
        let mut set = |condition_type: &str, is_true: bool, reason: &str, message: &str| {
            let status = conditions::status(is_true);
            let since = conditions::transition_time(crd.condition(condition_type), status, now);
            let new = map! {
                "type" => condition_type, "status" => status, "reason" => reason, "message" => message,
                "lastTransitionTime" => since,
            };
            conditions::put(status_conditions, new);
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
        } else if crd.condition("Established")["status"] != "True" {
            set("Established", false, "NotAccepted", "not all names are accepted");
        }
        if crd.is_deleting() {
            let message = "CustomResource deletion is in progress";
            set("Terminating", true, "InstanceDeletionInProgress", message);
        }
        updated
    }

    /// Returns the accepted names, and the last conflict with another CRD of the same group.
    fn accept_names(&self, crd: &Object) -> (Value, Option<(&'static str, String)>) {
        let spec = &crd["spec"];
        let mut conflict = None;
        let mut accepted = crd["status"]["acceptedNames"].clone();
        let is_in_group =
            |other: &&Object| other.uid() != crd.uid() && other["spec"]["group"] == spec["group"];
        for (field, conflicting_fields, reason) in NAMES {
            let is_taken = |name: &&Value| {
                self.store().list(CRD).filter(is_in_group).any(|other| {
                    let held = &other["status"]["acceptedNames"];
                    conflicting_fields.iter().any(|field| one_or_many(&held[*field]).contains(name))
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
}

fn one_or_many(names: &Value) -> &[Value] {
    if names.as_str().is_some() { std::slice::from_ref(names) } else { names.items() }
}
