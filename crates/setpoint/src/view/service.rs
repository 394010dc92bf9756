//! A Service, its endpoints, and the traffic that clients send to it.

use serde::Serialize;
use setpoint_api::{Object, Value};
use setpoint_cluster::{Cluster, Flow, slices_of};

use super::survey::{ServiceFacts, Survey};
use super::{Label, Status, status, unsigned};

const MOST_ENDPOINTS: usize = 50;
/// With more than this, those that are not ready are listed first, lest a short list miss them.
const FEW_ENDPOINTS: usize = 8;

/// A Service as the API server stores it, with its clients.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Service {
    /// Unique in the view, and the same for as long as the thing exists.
    pub id: String,
    /// The namespace that it is in.
    pub namespace: String,
    /// Its name in the cluster.
    pub name: String,
    /// Its cluster IP and first port, or `headless`.
    pub address: String,
    /// The address of its load balancer, or `<pending>`, if it wants one.
    pub external_address: Option<String>,
    /// Empty if it has none.
    pub selector: Vec<Label>,
    /// The id of its selector's fence.
    pub fence: Option<String>,
    /// The first few dozen that its EndpointSlices list.
    pub endpoints: Vec<Endpoint>,
    /// Of them all: `118 ready, 2 not ready`.
    pub endpoint_totals: String,
    /// It is drawn only because clients still call it.
    pub is_deleted: bool,
    /// Why it has no endpoints, if it has none.
    pub note: Option<String>,
    /// All zero while it has no clients.
    pub traffic: Traffic,
    /// Whether waiting will help it.
    pub verdict: Status,
}

/// One address in an EndpointSlice.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Endpoint {
    /// The address.
    pub ip: String,
    /// As the slice has it, which can lag the pod.
    pub state: EndpointState,
    /// The id of the pod behind it.
    pub pod: Option<String>,
    /// The name of that pod.
    pub pod_name: Option<String>,
}

/// An endpoint's conditions, in one word.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum EndpointState {
    /// It gets requests.
    Ready,
    /// It gets none.
    NotReady,
    /// It gets requests only while it serves and no endpoint is ready.
    Terminating,
}

/// The requests that clients send to a Service.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Traffic {
    /// The rate that `sim traffic` set.
    pub per_second: u32,
    /// Requests answered so far.
    pub ok: u64,
    /// Requests that have failed so far.
    pub failed: u64,
    /// How many failed lately, and why the last of them did.
    pub failure: Option<String>,
    /// Oldest first.
    pub samples: Vec<Sample>,
}

/// One request, and its fate.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Sample {
    /// Rises by one with each request to the Service.
    pub number: u64,
    /// When, in simulated milliseconds.
    pub at_ms: u64,
    /// The id of the pod that it was sent to, if that still exists.
    pub pod: Option<String>,
    /// The name of that pod.
    pub pod_name: Option<String>,
    /// Why it failed, if it did.
    pub failure: Option<String>,
}

impl EndpointState {
    pub(super) fn of(endpoint: &Value) -> EndpointState {
        let conditions = &endpoint["conditions"];
        match conditions["ready"] {
            // An endpoint that does not say is taken to be ready.
            Value::Bool(true) | Value::Null => EndpointState::Ready,
            _ if conditions["terminating"].is_true() => EndpointState::Terminating,
            _ => EndpointState::NotReady,
        }
    }
}

pub(super) fn describe(survey: &Survey, facts: &ServiceFacts) -> Service {
    let (object, spec) = (&facts.object, &facts.object["spec"]);
    let mut endpoints = in_pod_order(survey, facts);
    let endpoint_totals = totals(&endpoints);
    if endpoints.len() > FEW_ENDPOINTS {
        let (ready, others): (Vec<_>, Vec<_>) =
            endpoints.iter().partition(|(_, state)| *state == EndpointState::Ready);
        endpoints = [others, ready].concat();
    }
    let is_deleted = survey.cluster.stored().get(object.key()).is_none();
    let note = match facts.fence {
        _ if is_deleted => Some("None. It has been deleted, and its clients still call it."),
        _ if !endpoints.is_empty() => None,
        None => Some("None. With no selector, no controller fills them in."),
        Some(fence) if survey.is_vacant(fence) => Some("None: its selector matches no pod."),
        Some(_) => Some("None yet."),
    };
    let endpoint = |&(endpoint, state): &(&Value, EndpointState)| Endpoint {
        ip: endpoint["addresses"][0].str().into(),
        state,
        pod: endpoint["targetRef"]["uid"].as_str().map(Into::into),
        pod_name: endpoint["targetRef"]["name"].as_str().map(Into::into),
    };
    Service {
        id: facts.id.clone(),
        namespace: object.namespace().into(),
        name: object.name().into(),
        address: match spec["clusterIP"].str() {
            _ if is_deleted => "deleted".into(),
            "None" => "headless".into(),
            "" => spec["externalName"].str().into(),
            ip => format!("{ip}:{}", spec["ports"][0]["port"].int()),
        },
        external_address: (spec["type"] == "LoadBalancer").then(|| {
            let ingress = &object["status"]["loadBalancer"]["ingress"][0];
            ingress["ip"].as_str().or(ingress["hostname"].as_str()).unwrap_or("<pending>").into()
        }),
        selector: Label::all_of(&spec["selector"]),
        fence: survey.fence_id(facts.fence),
        verdict: status::of(survey, object.key()),
        endpoints: endpoints.iter().take(MOST_ENDPOINTS).map(endpoint).collect(),
        endpoint_totals,
        is_deleted,
        note: note.map(Into::into),
        traffic: flow_to(survey.cluster, object)
            .map(|flow| traffic(survey.cluster, flow))
            .unwrap_or_default(),
    }
}

pub(super) fn endpoints_of<'a>(
    cluster: &'a Cluster,
    service: &Object,
) -> impl Iterator<Item = &'a Value> + use<'a> {
    slices_of(service, cluster.stored()).flat_map(|slice| slice["endpoints"].items())
}

pub(super) fn flow_to<'a>(cluster: &'a Cluster, service: &Object) -> Option<&'a Flow> {
    cluster.flows().find(|flow| flow.service == *service.key())
}

/// Why the last request to fail did.
pub(super) fn last_failure(flow: &Flow) -> Option<String> {
    flow.samples().rev().find_map(|sample| sample.failure.as_ref()).map(ToString::to_string)
}

/// As the pods are drawn, so that each row is level with its own.
fn in_pod_order<'a>(
    survey: &Survey<'a>,
    service: &ServiceFacts<'a>,
) -> Vec<(&'a Value, EndpointState)> {
    let mut endpoints = service.endpoints.clone();
    if endpoints.len() <= FEW_ENDPOINTS {
        endpoints.sort_by_key(|(endpoint, _)| {
            let uid = endpoint["targetRef"]["uid"].str();
            survey.pods.iter().position(|pod| pod.object.uid() == uid).unwrap_or(usize::MAX)
        });
    }
    endpoints
}

fn totals(endpoints: &[(&Value, EndpointState)]) -> String {
    let states = [
        (EndpointState::Ready, "ready"),
        (EndpointState::NotReady, "not ready"),
        (EndpointState::Terminating, "terminating"),
    ];
    let total = |(state, word)| {
        let count = endpoints.iter().filter(|(_, its)| *its == state).count();
        (count > 0).then(|| format!("{count} {word}"))
    };
    Vec::from_iter(states.into_iter().filter_map(total)).join(", ")
}

fn traffic(cluster: &Cluster, flow: &Flow) -> Traffic {
    let (total, lately_failed) = (flow.total(), flow.recent().failed);
    let why = last_failure(flow).map(|why| format!(" ({why})")).unwrap_or_default();
    let samples = flow.samples().map(|sample| Sample {
        number: sample.number,
        at_ms: unsigned(sample.at.millis()),
        pod: sample.pod.as_ref().and_then(|key| Some(cluster.stored().get(key)?.uid().to_string())),
        pod_name: sample.pod.as_ref().map(|key| key.name.to_string()),
        failure: sample.failure.as_ref().map(ToString::to_string),
    });
    Traffic {
        per_second: flow.per_second,
        ok: total.ok,
        failed: total.failed,
        failure: (lately_failed > 0)
            .then(|| format!("{lately_failed} failed in the last 10 s{why}")),
        samples: samples.collect(),
    }
}
