//! A Service, its endpoints, and the traffic that clients send to it.

use serde::Serialize;
use setpoint_api::Value;
use setpoint_cluster::{Cluster, TrafficFlow};
use setpoint_insight::facts::services::{EndpointState, flow_to};
use setpoint_insight::index::ServiceInfo;
use setpoint_insight::units::unsigned;

use super::{Label, VerdictView, ViewIndex, status};

const MAX_ENDPOINTS: usize = 50;
/// With more endpoints than this, those that are not ready are listed first, so that a shortened
/// list does not hide them.
const FEW_ENDPOINTS: usize = 8;

/// A Service as the API server stores it, with its clients.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ServiceView {
    /// An id that is unique in the view, and stable from one view to the next.
    pub id: String,
    pub namespace: String,
    pub name: String,
    /// The cluster IP and first port, or `headless`.
    pub address: String,
    /// For a LoadBalancer Service, its external address or `<pending>`.
    pub external_address: Option<String>,
    /// The selector, which is empty if the Service has none.
    pub selector: Vec<Label>,
    /// The id of the selector's fence.
    pub fence: Option<String>,
    /// The first few dozen endpoints in the Service's EndpointSlices.
    pub endpoints: Vec<EndpointView>,
    /// The totals of all endpoints, such as `118 ready, 2 not ready`.
    pub endpoint_totals: String,
    /// Whether the Service has been deleted, and is drawn only because clients still call it.
    pub is_deleted: bool,
    /// Why the Service has no endpoints, if it has none.
    pub note: Option<String>,
    /// The clients' requests. All counts are zero while there are no clients.
    pub traffic: TrafficView,
    /// Whether waiting will help the Service.
    pub verdict: VerdictView,
}

/// One address in an EndpointSlice.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct EndpointView {
    pub ip: String,
    /// The state in the EndpointSlice, which can lag behind the pod.
    pub state: EndpointState,
    /// The id of the pod behind the address.
    pub pod: Option<String>,
    /// The name of that pod.
    pub pod_name: Option<String>,
}

/// The requests that clients send to a Service.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct TrafficView {
    /// The rate that `sim traffic` set.
    pub per_second: u32,
    /// Requests answered so far.
    pub ok: u64,
    /// Requests that have failed so far.
    pub failed: u64,
    /// How many failed lately, and why the last of them did.
    pub failure: Option<String>,
    /// The latest requests, oldest first.
    pub samples: Vec<RequestSampleView>,
}

/// One request, and its result.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct RequestSampleView {
    /// The request's sequence number within its Service.
    pub number: u64,
    /// The simulated time, in milliseconds.
    pub at_ms: u64,
    /// The id of the pod that the request was sent to, if that still exists.
    pub pod: Option<String>,
    /// The name of that pod.
    pub pod_name: Option<String>,
    /// Why the request failed, if it did.
    pub failure: Option<String>,
}

pub(super) fn describe(view_index: &ViewIndex, info: &ServiceInfo) -> ServiceView {
    let object = &info.object;
    let spec = &info.object["spec"];
    let mut endpoints = in_pod_order(view_index, info);
    let endpoint_totals = totals(&endpoints);
    if endpoints.len() > FEW_ENDPOINTS {
        let (ready, others): (Vec<_>, Vec<_>) =
            endpoints.iter().partition(|(_, state)| *state == EndpointState::Ready);
        endpoints = [others, ready].concat();
    }
    let is_deleted = view_index.cluster.stored().get(object.key()).is_none();
    let note = match info.fence {
        _ if is_deleted => Some("None. It has been deleted, and its clients still call it."),
        _ if !endpoints.is_empty() => None,
        None => Some("None. With no selector, no controller fills them in."),
        Some(fence) if view_index.is_fence_empty(fence) => {
            Some("None: its selector matches no pod.")
        }
        Some(_) => Some("None yet."),
    };
    let endpoint = |&(endpoint, state): &(&Value, EndpointState)| EndpointView {
        ip: endpoint["addresses"][0].str().into(),
        state,
        pod: endpoint["targetRef"]["uid"].as_str().map(Into::into),
        pod_name: endpoint["targetRef"]["name"].as_str().map(Into::into),
    };
    ServiceView {
        id: info.id.clone(),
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
        fence: view_index.fence_id(info.fence),
        verdict: status::of(view_index, object.key()),
        endpoints: endpoints.iter().take(MAX_ENDPOINTS).map(endpoint).collect(),
        endpoint_totals,
        is_deleted,
        note: note.map(Into::into),
        traffic: flow_to(view_index.cluster, object)
            .map(|flow| traffic(view_index.cluster, flow))
            .unwrap_or_default(),
    }
}

/// Why the latest failed request failed.
pub(super) fn last_failure(flow: &TrafficFlow) -> Option<String> {
    flow.samples().rev().find_map(|sample| sample.failure.as_ref()).map(ToString::to_string)
}

/// Sorts a short list of endpoints as the pods are drawn, so that each row is level with its pod.
fn in_pod_order<'a>(
    view_index: &ViewIndex<'a>,
    service: &ServiceInfo<'a>,
) -> Vec<(&'a Value, EndpointState)> {
    let mut endpoints = service.endpoints.clone();
    if endpoints.len() <= FEW_ENDPOINTS {
        endpoints.sort_by_key(|(endpoint, _)| {
            let uid = endpoint["targetRef"]["uid"].str();
            view_index.pods.iter().position(|pod| pod.object.uid() == uid).unwrap_or(usize::MAX)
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
        let count = endpoints.iter().filter(|(_, actual)| *actual == state).count();
        (count > 0).then(|| format!("{count} {word}"))
    };
    Vec::from_iter(states.into_iter().filter_map(total)).join(", ")
}

fn traffic(cluster: &Cluster, flow: &TrafficFlow) -> TrafficView {
    let total = flow.total();
    let lately_failed = flow.recent().failed;
    let why = last_failure(flow).map(|why| format!(" ({why})")).unwrap_or_default();
    let samples = flow.samples().map(|sample| RequestSampleView {
        number: sample.number,
        at_ms: unsigned(sample.at.millis()),
        pod: sample.pod.as_ref().and_then(|key| Some(cluster.stored().get(key)?.uid().to_string())),
        pod_name: sample.pod.as_ref().map(|key| key.name.to_string()),
        failure: sample.failure.as_ref().map(ToString::to_string),
    });
    TrafficView {
        per_second: flow.per_second,
        ok: total.ok,
        failed: total.failed,
        failure: (lately_failed > 0)
            .then(|| format!("{lately_failed} failed in the last 10 s{why}")),
        samples: samples.collect(),
    }
}
