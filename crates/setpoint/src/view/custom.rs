//! The card of a custom resource: the columns that its CRD defines, and the objects that it owns.

use setpoint_api::kinds::{CRON_JOB, DAEMON_SET, JOB, Kind, POD};
use setpoint_api::{Object, Value, json, pod};
use setpoint_cluster::Cluster;

use super::view_index::WORKLOADS;
use super::{Fence, Panel, PanelRow, Tone, panel, unsigned, workload};

const MAX_FIELDS: usize = 5;
const MAX_OWNED: usize = 5;
const MAX_VALUE_CHARS: usize = 14;

/// Returns the object's kind, if that is defined by a CRD.
pub(super) fn kind_of<'a>(cluster: &'a Cluster, object: &Object) -> Option<&'a Kind> {
    cluster.kinds().get(object.kind()).filter(|kind| kind.custom().is_some())
}

pub(super) fn all(cluster: &Cluster) -> impl Iterator<Item = &Object> {
    let kinds = cluster.kinds().iter().filter(|kind| kind.custom().is_some());
    kinds.flat_map(|kind| cluster.stored().list(&kind.name))
}

/// The number of pods that a custom resource wants, or `None` for a built-in kind. Only a scale
/// subresource says which field is the count. Without one, this sums what its dependents want.
pub(super) fn desired(cluster: &Cluster, object: &Object) -> Option<u64> {
    let kind = kind_of(cluster, object)?;
    if kind.has_scale {
        let path = kind.path_to_replicas().into_iter();
        return Some(unsigned(path.fold(&**object, |value, name| &value[name]).int()));
    }
    let pods_wanted_by = |child: &Object| match child.kind() {
        POD => pod::is_active(child).into(),
        DAEMON_SET => unsigned(child["status"]["desiredNumberScheduled"].int()),
        JOB => panel::pods_wanted(child),
        CRON_JOB => cluster.stored().dependents(JOB, child.uid()).map(panel::pods_wanted).sum(),
        kind if WORKLOADS.contains(&kind) => workload::desired(child),
        _ => 0,
    };
    Some(controlled_by(cluster, object).map(pods_wanted_by).sum())
}

/// The fence around the object's own pods or, if it has none, that of a workload that it controls.
pub(super) fn fence(cluster: &Cluster, object: &Object) -> Option<Fence> {
    let children =
        || controlled_by(cluster, object).filter(|child| child.namespace() == object.namespace());
    if children().any(|child| child.kind() == POD) {
        return Some(Fence::around_pods_of(object));
    }
    children().filter(|child| WORKLOADS.contains(&child.kind())).find_map(Fence::of)
}

fn controlled_by<'a>(cluster: &'a Cluster, owner: &'a Object) -> impl Iterator<Item = &'a Object> {
    let all = cluster.stored().dependents_of_any_kind(owner.uid());
    all.into_iter().filter(|child| child.is_controlled_by(owner))
}

pub(super) fn panel(cluster: &Cluster, kind: &Kind, object: &Object) -> Panel {
    let mut rows = fields(cluster, kind, object);
    if let Some(observed) = object["status"]["observedGeneration"].as_int() {
        let tone = if observed == object.generation() { Tone::Good } else { Tone::Wait };
        let value = format!("{observed} of {}", object.generation());
        rows.push(PanelRow::new(Some(tone), "Generation seen".into(), &value));
    }
    let tone = object.is_deleting().then_some(Tone::Wait);
    let finalizers = object.finalizers().iter().take(MAX_FIELDS);
    rows.extend(
        finalizers
            .map(|finalizer| PanelRow::new(tone, format!("Finalizer `{}`", finalizer.str()), "")),
    );

    // Pods are drawn beside it.
    let mut owned = cluster.stored().dependents_of_any_kind(object.uid());
    owned.retain(|dependent| dependent.kind() != POD);
    let row = |child: &&Object| {
        PanelRow::new(None, format!("Owns {} `{}`", child.kind(), child.name()), "").about(child)
    };
    rows.extend(PanelRow::first_few(owned.iter().map(row), MAX_OWNED, "object"));
    Panel { rows, ..Panel::default() }
}

/// The columns of `kubectl get` or, if the CRD defines none, the scalar fields of the spec.
fn fields(cluster: &Cluster, kind: &Kind, object: &Object) -> Vec<PanelRow> {
    let table = kind.table(std::slice::from_ref(object), cluster.now());
    let cells = table.columns.iter().zip(table.rows.concat());
    let own = cells.filter(|(column, _)| !column.wide && !["NAME", "AGE"].contains(&&*column.name));
    let mut fields = Vec::from_iter(own.map(|(column, cell)| (column.name.clone(), cell)));
    if fields.is_empty() {
        let spec = object["spec"].entries();
        let plain = spec.filter(|(_, value)| !matches!(value, Value::List(_) | Value::Map(_)));
        fields.extend(plain.map(|(name, value)| (format!("spec.{name}"), json::go_style(value))));
    }
    let row = |(name, value): (String, String)| PanelRow::new(None, name, &shortened(&value));
    fields.into_iter().take(MAX_FIELDS).map(row).collect()
}

fn shortened(value: &str) -> String {
    match value.chars().count() {
        0 => "–".into(),
        1..=MAX_VALUE_CHARS => value.into(),
        _ => value.chars().take(MAX_VALUE_CHARS - 1).chain(['…']).collect(),
    }
}
