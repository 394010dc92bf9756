//! The card of a custom resource: the columns that its CRD defines, and the objects that it owns.

use setpoint_api::kinds::{Kind, POD};
use setpoint_api::{Object, Value, json};
use setpoint_cluster::Cluster;
use setpoint_insight::tone::Tone;

use super::{Panel, PanelRow};

const MAX_FIELDS: usize = 5;
const MAX_OWNED: usize = 5;
const MAX_VALUE_CHARS: usize = 14;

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
