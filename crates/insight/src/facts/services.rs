//! The endpoints of a Service, and the traffic to it.

use serde::Serialize;
use setpoint_api::{Object, Value};
use setpoint_cluster::{Cluster, TrafficFlow, slices_of};

/// An endpoint's conditions, in one word.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum EndpointState {
    /// The endpoint gets requests.
    Ready,
    /// The endpoint gets no requests.
    NotReady,
    /// The endpoint gets requests only while it is serving and no endpoint is ready.
    Terminating,
}

impl EndpointState {
    pub fn of(endpoint: &Value) -> EndpointState {
        let conditions = &endpoint["conditions"];
        match conditions["ready"] {
            // An endpoint that does not say is taken to be ready.
            Value::Bool(true) | Value::Null => EndpointState::Ready,
            _ if conditions["terminating"].is_true() => EndpointState::Terminating,
            _ => EndpointState::NotReady,
        }
    }
}

pub fn endpoints_of<'a>(
    cluster: &'a Cluster,
    service: &Object,
) -> impl Iterator<Item = &'a Value> + use<'a> {
    slices_of(service, cluster.stored()).flat_map(|slice| slice["endpoints"].items())
}

pub fn flow_to<'a>(cluster: &'a Cluster, service: &Object) -> Option<&'a TrafficFlow> {
    cluster.flows().find(|flow| flow.service == *service.key())
}
