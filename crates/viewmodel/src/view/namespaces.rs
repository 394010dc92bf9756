//! Namespaces: their quotas and limit ranges, and what blocks their deletion.

use serde::Serialize;
use setpoint_api::kinds::{LIMIT_RANGE, NAMESPACE, POD, RESOURCE_QUOTA, SERVICE_ACCOUNT};
use setpoint_api::quantity::Quantity;
use setpoint_api::{Object, Value};
use setpoint_cluster::Store;
use setpoint_cluster::words::named;
use setpoint_insight::diagnosis::contents;
use setpoint_insight::tone::Tone;
use setpoint_insight::units::unsigned;

use super::{Control, Gauge, Panel, PanelRow, VerdictView, ViewIndex, status};

const MAX_NAMESPACES: usize = 100;
const MAX_CARDS: usize = 6;
const MAX_LINES: usize = 6;

/// A namespace, and what there is to show of it.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct NamespaceView {
    pub name: String,
    /// Whether the namespace is Terminating. Otherwise it is Active.
    pub is_terminating: bool,
    /// Whether every cluster has this namespace.
    pub is_built_in: bool,
    /// The card's content. A namespace has a card if the view is limited to it. In a view of all
    /// namespaces, the first few that have limits or are being deleted have one.
    pub panel: Option<Panel>,
    /// Whether waiting will help, for a terminating namespace that has a card.
    pub verdict: Option<VerdictView>,
}

pub(super) fn all(view_index: &ViewIndex) -> Vec<NamespaceView> {
    let store = view_index.cluster.stored();
    let mut cards = 0;
    let describe = |namespace: &Object| {
        let name = namespace.name();
        let is_terminating = namespace.is_deleting();
        let has = |kind| store.in_namespace(kind, name).next().is_some();
        let has_card = match view_index.namespace {
            Some(chosen) => chosen == name,
            None => {
                cards < MAX_CARDS && (is_terminating || has(RESOURCE_QUOTA) || has(LIMIT_RANGE))
            }
        };
        cards += usize::from(has_card);
        NamespaceView {
            name: name.into(),
            is_terminating,
            is_built_in: is_built_in(name),
            panel: has_card.then(|| panel(store, namespace)),
            verdict: (has_card && is_terminating).then(|| status::of(view_index, namespace.key())),
        }
    };
    store.list(NAMESPACE).take(MAX_NAMESPACES).map(describe).collect()
}

fn is_built_in(name: &str) -> bool {
    setpoint_cluster::BUILT_IN_NAMESPACES.contains(&name)
}

fn panel(store: &Store, namespace: &Object) -> Panel {
    let name = namespace.name();
    let deletion = format!("kubectl delete namespace {name} --wait=false");
    let deletion = Control::new("Delete namespace", !namespace.is_deleting(), deletion);
    let controls = Vec::from_iter((!is_built_in(name)).then_some(deletion));
    if namespace.is_deleting() {
        return Panel { gauges: Vec::new(), rows: leftovers(store, name), controls };
    }
    let of_kind = |kind| store.in_namespace(kind, name);
    let row = |object: &Object, detail: String| {
        PanelRow::new(None, named(object.key()) + &detail, "").about(object)
    };
    let quotas = of_kind(RESOURCE_QUOTA).map(|quota| {
        let detail = if quota["status"]["hard"].is_null() { " limits nothing yet" } else { "" };
        row(quota, detail.into())
    });
    let ranges = of_kind(LIMIT_RANGE).map(|range| row(range, defaults(range)));
    let accounts = of_kind(SERVICE_ACCOUNT).map(|account| row(account, String::new()));
    Panel {
        gauges: of_kind(RESOURCE_QUOTA).flat_map(gauges).take(MAX_LINES).collect(),
        rows: PanelRow::first_few(quotas.chain(ranges).chain(accounts), MAX_LINES, "object"),
        controls,
    }
}

/// The quota's usage. It is read from the status, as admission does.
fn gauges(quota: &Object) -> impl Iterator<Item = Gauge> {
    quota["status"]["hard"].entries().map(|(resource, hard)| {
        let used = &quota["status"]["used"][resource.as_str()];
        let text = format!("{resource}: {} of {}", used.as_str().unwrap_or("0"), hard.str());
        let [used, hard] =
            [used, hard].map(|amount| unsigned(Quantity::of(amount).unwrap_or_default().millis()));
        match used.cmp(&hard) {
            std::cmp::Ordering::Less => Gauge::level(text, used, hard, Tone::Good),
            std::cmp::Ordering::Equal => Gauge::level(text + ", full", used, hard, Tone::Wait),
            std::cmp::Ordering::Greater => Gauge::level(text + ", over", used, hard, Tone::Bad),
        }
    })
}

fn defaults(range: &Object) -> String {
    let requests = range["spec"]["limits"].find("type", "Container")["defaultRequest"].entries();
    let amount = |(resource, amount): (&_, &Value)| format!("{resource} {}", amount.str());
    match requests.len() {
        0 => String::new(),
        _ => format!(": requests default to {}", Vec::from_iter(requests.map(amount)).join(", ")),
    }
}

/// The objects that remain in a terminating namespace, in the order in which they are deleted.
fn leftovers(store: &Store, namespace: &str) -> Vec<PanelRow> {
    let mut left = Vec::from_iter(contents(store, namespace));
    left.sort_by_key(|object| (object.kind() != POD, !object.is_deleting()));
    let row = |object: &Object| {
        let name = named(object.key());
        match object.finalizers().first() {
            _ if !object.is_deleting() => PanelRow::new(Some(Tone::Idle), name, "to go"),
            Some(finalizer) => PanelRow::new(
                Some(Tone::Wait),
                format!("{name}, held by `{}`", finalizer.str()),
                "",
            ),
            None => PanelRow::new(Some(Tone::Wait), name, "going"),
        }
        .about(object)
    };
    PanelRow::first_few(left.into_iter().map(row), MAX_LINES, "object")
}
