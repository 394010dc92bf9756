//! An object of a custom kind as a card: what its definition says to show, and what it owns.

use setpoint_api::kinds::{CRON_JOB, DAEMON_SET, JOB, Kind, POD};
use setpoint_api::{Object, Value, json, pod};
use setpoint_cluster::Cluster;

use super::survey::WORKLOADS;
use super::{Fence, Panel, Row, Tone, panel, unsigned, workload};

const MOST_FIELDS: usize = 5;
const MOST_OWNED: usize = 5;
const LONGEST_VALUE: usize = 14;

/// Its kind, if a definition added that.
pub(super) fn kind_of<'a>(cluster: &'a Cluster, object: &Object) -> Option<&'a Kind> {
    cluster.kinds().get(object.kind()).filter(|kind| kind.custom().is_some())
}

pub(super) fn all(cluster: &Cluster) -> impl Iterator<Item = &Object> {
    let kinds = cluster.kinds().iter().filter(|kind| kind.custom().is_some());
    kinds.flat_map(|kind| cluster.stored().list(&kind.name))
}

/// Only a scale subresource says which field is a count. Without one, it wants what it has.
pub(super) fn desired(cluster: &Cluster, object: &Object) -> Option<u64> {
    let kind = kind_of(cluster, object)?;
    if kind.has_scale {
        let path = kind.path_to_replicas().into_iter();
        return Some(unsigned(path.fold(&**object, |value, name| &value[name]).int()));
    }
    let share = |it: &Object| match it.kind() {
        POD => pod::is_active(it).into(),
        DAEMON_SET => unsigned(it["status"]["desiredNumberScheduled"].int()),
        JOB => panel::pods_wanted(it),
        CRON_JOB => cluster.stored().dependents(JOB, it.uid()).map(panel::pods_wanted).sum(),
        kind if WORKLOADS.contains(&kind) => workload::desired(it),
        _ => 0,
    };
    Some(controlled_by(cluster, object).map(share).sum())
}

/// Around its own pods or, if it has its pods through a workload, around those.
pub(super) fn fence(cluster: &Cluster, object: &Object) -> Option<Fence> {
    let near = || controlled_by(cluster, object).filter(|it| it.namespace() == object.namespace());
    if near().any(|it| it.kind() == POD) {
        return Some(Fence::around_pods_of(object));
    }
    near().filter(|it| WORKLOADS.contains(&it.kind())).find_map(Fence::of)
}

fn controlled_by<'a>(cluster: &'a Cluster, owner: &'a Object) -> impl Iterator<Item = &'a Object> {
    let all = cluster.stored().dependents_of_any_kind(owner.uid());
    all.into_iter().filter(|it| it.is_controlled_by(owner))
}

pub(super) fn panel(cluster: &Cluster, kind: &Kind, object: &Object) -> Panel {
    let mut rows = fields(cluster, kind, object);
    if let Some(observed) = object["status"]["observedGeneration"].as_int() {
        let tone = if observed == object.generation() { Tone::Good } else { Tone::Wait };
        let value = format!("{observed} of {}", object.generation());
        rows.push(Row::new(Some(tone), "Generation seen".into(), &value));
    }
    let holds = object.is_deleting().then_some(Tone::Wait);
    let finalizers = object.finalizers().iter().take(MOST_FIELDS);
    rows.extend(finalizers.map(|it| Row::new(holds, format!("Finalizer `{}`", it.str()), "")));

    // Pods are drawn beside it.
    let mut owned = cluster.stored().dependents_of_any_kind(object.uid());
    owned.retain(|dependent| dependent.kind() != POD);
    let row =
        |it: &&Object| Row::new(None, format!("Owns {} `{}`", it.kind(), it.name()), "").about(it);
    rows.extend(Row::first_few(owned.iter().map(row), MOST_OWNED, "object"));
    Panel { rows, ..Panel::default() }
}

/// The columns of `kubectl get` or, where the definition has none, the plain fields of its spec.
fn fields(cluster: &Cluster, kind: &Kind, object: &Object) -> Vec<Row> {
    let table = kind.table(std::slice::from_ref(object), cluster.now());
    let cells = table.columns.iter().zip(table.rows.concat());
    let own = cells.filter(|(column, _)| !column.wide && !["NAME", "AGE"].contains(&&*column.name));
    let mut fields = Vec::from_iter(own.map(|(column, cell)| (column.name.clone(), cell)));
    if fields.is_empty() {
        let spec = object["spec"].entries();
        let plain = spec.filter(|(_, value)| !matches!(value, Value::List(_) | Value::Map(_)));
        fields.extend(plain.map(|(name, value)| (format!("spec.{name}"), json::go_style(value))));
    }
    let row = |(name, value): (String, String)| Row::new(None, name, &shortened(&value));
    fields.into_iter().take(MOST_FIELDS).map(row).collect()
}

fn shortened(value: &str) -> String {
    match value.chars().count() {
        0 => "–".into(),
        1..=LONGEST_VALUE => value.into(),
        _ => value.chars().take(LONGEST_VALUE - 1).chain(['…']).collect(),
    }
}
