//! One-sentence summaries of journal entries.

use setpoint_api::kinds::{
    ENDPOINT_SLICE, ENDPOINTS, LEASE, NAMESPACE, PERSISTENT_VOLUME, PERSISTENT_VOLUME_CLAIM, POD,
    RESOURCE_QUOTA, SECRET,
};
use setpoint_api::selector::Selector;
use setpoint_api::store::Change;
use setpoint_api::{Object, Value, pod, quota, storage};

use super::{Actor, EntryKind, EntryRef};
use crate::words::{counted, named};

impl EntryRef {
    /// A sentence that begins with the actor's title:
    /// ``ReplicaSet controller created pod `web-x7k2p` ``.
    pub fn summary(&self) -> String {
        let actor = self.actor.title();
        match &self.kind {
            EntryKind::Startup => format!("{actor} started the cluster"),
            EntryKind::Command(text) => {
                format!("{actor} ran `{}`", text.lines().next().unwrap_or_default())
            }
            EntryKind::Write { change, .. } => format!("{actor} {}", describe_change(change)),
            EntryKind::Reconcile(record) => format!("{actor} reconciled {}", named(&record.key)),
            EntryKind::Note { text, .. } => format!("{actor} {text}"),
            EntryKind::Omitted => "Many more steps followed".into(),
        }
    }

    /// Whether a learner who steps through time should stop here.
    pub fn is_notable(&self) -> bool {
        match &self.kind {
            EntryKind::Note { .. } => true,
            EntryKind::Write { .. } if matches!(self.actor, Actor::Installer) => false,
            EntryKind::Write { .. }
                if self
                    .cause
                    .as_ref()
                    .is_some_and(|cause| matches!(cause.kind, EntryKind::Startup)) =>
            {
                false
            }
            EntryKind::Write { .. } if self.actor.is_person() => true,
            // Endpoints only repeats what the EndpointSlices say.
            EntryKind::Write { change, .. } if change.object().kind() == ENDPOINTS => false,
            EntryKind::Write { change, .. } if change.object().kind() == ENDPOINT_SLICE => true,
            EntryKind::Write { change: Change::Modified { old, new }, .. } => {
                notable_difference(old, new).is_some()
            }
            EntryKind::Write { .. } => true,
            _ => false,
        }
    }
}

/// Describes the change as a verb phrase: ``created pod `web-x7k2p` ``.
pub fn describe_change(change: &Change) -> String {
    let name = named(change.object().key());
    match change {
        Change::Added(_) => format!("created {name}"),
        Change::Deleted(_) => format!("removed {name}"),
        Change::Modified { old, new } => notable_difference(old, new).unwrap_or_else(|| {
            let part = if old["status"] == new["status"] { "" } else { "the status of " };
            format!("updated {part}{name}")
        }),
    }
}

fn notable_difference(old: &Object, new: &Object) -> Option<String> {
    let name = named(new.key());
    let (old_spec, spec) = (&old["spec"], &new["spec"]);
    Some(if new.is_deleting() && !old.is_deleting() {
        format!("marked {name} for deletion")
    } else if old.controller() != new.controller() {
        format!("{} {name}", if new.controller().is_some() { "adopted" } else { "released" })
    } else if let Some(lost) =
        old.owners().find(|owner| new.owners().all(|kept| kept.uid() != owner.uid()))
    {
        format!("took {} `{}` off the owners of {name}", lost.kind(), lost.name())
    } else if old.labels() != new.labels() {
        format!("relabelled {name}: {}", label_edits(old.labels(), new.labels()))
    } else if old_spec["replicas"] != spec["replicas"] {
        format!("scaled {name} from {} to {}", old_spec["replicas"].int(), spec["replicas"].int())
    } else if old_spec["selector"] != spec["selector"] {
        let selector =
            Selector::of(new).map_or("nothing".into(), |selector| format!("`{selector}`"));
        format!("changed the selector of {name} to {selector}")
    } else if old_spec["template"] != spec["template"] {
        format!("changed the pod template of {name}")
    } else {
        return match new.kind() {
            POD => pod_difference(old, new, &name),
            PERSISTENT_VOLUME | PERSISTENT_VOLUME_CLAIM => storage_difference(old, new, &name),
            RESOURCE_QUOTA if old["status"] != new["status"] => Some(format!(
                "set {name} to `{}`",
                Vec::from_iter(quota::format_usage(new)).join(", ")
            )),
            SECRET if old["data"]["token"].is_null() && !new["data"]["token"].is_null() => {
                Some(format!("put a token in {name}"))
            }
            NAMESPACE => namespace_difference(old, new, &name),
            LEASE => holder_difference(old_spec, spec, &name),
            ENDPOINT_SLICE => Some(format!("updated {name}: {}", endpoint_counts(new))),
            _ => None,
        };
    })
}

fn namespace_difference(old: &Object, new: &Object, name: &str) -> Option<String> {
    let [before, remaining] =
        [old, new].map(|namespace| namespace.condition("NamespaceContentRemaining"));
    if old["spec"] != new["spec"] {
        return Some(format!("finalized {name}"));
    }
    let (_, contents) =
        remaining["message"].str().split_once(": ").filter(|_| before != remaining)?;
    Some(format!("reported what keeps {name}: `{contents}`"))
}

fn holder_difference(old: &Value, new: &Value, name: &str) -> Option<String> {
    Some(match new["holderIdentity"].str() {
        holder if holder == old["holderIdentity"].str() => return None,
        "" => format!("freed {name}"),
        _ if old["acquireTime"] != new["acquireTime"] => format!("took over {name}"),
        _ => format!("changed the holder of {name}"),
    })
}

fn storage_difference(old: &Object, new: &Object, name: &str) -> Option<String> {
    let phase = new["status"]["phase"].str();
    Some(if storage::volume_of(old) != storage::volume_of(new) {
        format!("bound {name} to the volume `{}`", storage::volume_of(new)?.name)
    } else if storage::needs_provisioning(new) && !storage::needs_provisioning(old) {
        format!("asked the provisioner for a volume for {name}")
    } else if old["status"]["phase"] != phase && phase != "Bound" {
        format!("marked {name} as {phase}")
    } else {
        return None;
    })
}

fn pod_difference(old: &Object, new: &Object, name: &str) -> Option<String> {
    let is_unschedulable =
        |pod: &Object| pod.condition("PodScheduled")["reason"] == "Unschedulable";
    Some(if pod::node(old) != pod::node(new) {
        format!("assigned {name} to `{}`", pod::node(new)?)
    } else if is_unschedulable(new) && !is_unschedulable(old) {
        format!("found no node for {name}")
    } else if pod::is_ready(old) != pod::is_ready(new) {
        format!("reported {name} {}", if pod::is_ready(new) { "ready" } else { "not ready" })
    } else if pod::is_finished(new) && !pod::is_finished(old) {
        format!("reported {name} {}", pod::phase(new).to_ascii_lowercase())
    } else {
        return None;
    })
}

fn label_edits(old: &Value, new: &Value) -> String {
    let set = new.entries().filter(|(key, value)| old[key.as_str()] != **value);
    let removed = old.entries().filter(|(key, _)| new.get(key).is_none());
    let edits = set.map(|(key, value)| format!("`{key}={}`", value.str()));
    Vec::from_iter(edits.chain(removed.map(|(key, _)| format!("no `{key}`")))).join(", ")
}

fn endpoint_counts(slice: &Object) -> String {
    let endpoints = slice["endpoints"].items();
    let ready =
        endpoints.iter().filter(|endpoint| endpoint["conditions"]["ready"].is_true()).count();
    format!("{ready} of {} ready", counted(endpoints.len(), "endpoint"))
}
