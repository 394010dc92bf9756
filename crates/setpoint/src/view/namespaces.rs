//! Namespaces: the quotas and limits that hold in each, and what keeps one from going.

use serde::Serialize;
use setpoint_api::kinds::{LIMIT_RANGE, NAMESPACE, POD, RESOURCE_QUOTA, SERVICE_ACCOUNT};
use setpoint_api::quantity::Quantity;
use setpoint_api::{Object, Value};
use setpoint_cluster::Store;
use setpoint_cluster::words::named;

use super::survey::Survey;
use super::{Control, Gauge, Panel, Row, Status, Tone, status, unsigned};
use crate::diagnosis::contents;

const MOST_NAMESPACES: usize = 100;
const MOST_CARDS: usize = 6;
const MOST_LINES: usize = 6;

/// A namespace, and what there is to show of it.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Namespace {
    /// Its name in the cluster.
    pub name: String,
    /// It is being deleted. Otherwise it is Active.
    pub is_terminating: bool,
    /// Every cluster has it.
    pub is_built_in: bool,
    /// Given if the view is of this namespace alone, or if it has limits or is being deleted.
    pub panel: Option<Panel>,
    /// Whether waiting will help, while it has a panel and is being deleted.
    pub verdict: Option<Status>,
}

pub(super) fn all(survey: &Survey) -> Vec<Namespace> {
    let (store, mut cards) = (survey.cluster.stored(), 0);
    let describe = |namespace: &Object| {
        let (name, is_terminating) = (namespace.name(), namespace.is_deleting());
        let has = |kind| store.in_namespace(kind, name).next().is_some();
        let has_card = match survey.namespace {
            Some(chosen) => chosen == name,
            None => {
                cards < MOST_CARDS && (is_terminating || has(RESOURCE_QUOTA) || has(LIMIT_RANGE))
            }
        };
        cards += usize::from(has_card);
        Namespace {
            name: name.into(),
            is_terminating,
            is_built_in: is_built_in(name),
            panel: has_card.then(|| panel(store, namespace)),
            verdict: (has_card && is_terminating).then(|| status::of(survey, namespace.key())),
        }
    };
    store.list(NAMESPACE).take(MOST_NAMESPACES).map(describe).collect()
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
        Row::new(None, named(object.key()) + &detail, "").about(object)
    };
    let quotas = of_kind(RESOURCE_QUOTA).map(|quota| {
        let detail = if quota["status"]["hard"].is_null() { " limits nothing yet" } else { "" };
        row(quota, detail.into())
    });
    let ranges = of_kind(LIMIT_RANGE).map(|range| row(range, defaults(range)));
    let accounts = of_kind(SERVICE_ACCOUNT).map(|account| row(account, String::new()));
    Panel {
        gauges: of_kind(RESOURCE_QUOTA).flat_map(gauges).take(MOST_LINES).collect(),
        rows: Row::first_few(quotas.chain(ranges).chain(accounts), MOST_LINES, "object"),
        controls,
    }
}

/// As admission sees it, which is by the status.
fn gauges(quota: &Object) -> impl Iterator<Item = Gauge> {
    quota["status"]["hard"].entries().map(|(resource, hard)| {
        let used = &quota["status"]["used"][resource.as_str()];
        let text = format!("{resource}: {} of {}", used.as_str().unwrap_or("0"), hard.str());
        let [used, hard] =
            [used, hard].map(|it| unsigned(Quantity::of(it).unwrap_or_default().millis()));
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

/// In the order in which they go.
fn leftovers(store: &Store, namespace: &str) -> Vec<Row> {
    let mut left = Vec::from_iter(contents(store, namespace));
    left.sort_by_key(|object| (object.kind() != POD, !object.is_deleting()));
    let row = |object: &Object| {
        let name = named(object.key());
        match object.finalizers().first() {
            _ if !object.is_deleting() => Row::new(Some(Tone::Idle), name, "to go"),
            Some(finalizer) => {
                Row::new(Some(Tone::Wait), format!("{name}, held by `{}`", finalizer.str()), "")
            }
            None => Row::new(Some(Tone::Wait), name, "going"),
        }
        .about(object)
    };
    Row::first_few(left.into_iter().map(row), MOST_LINES, "object")
}
