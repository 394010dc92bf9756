//! The Service kind. After its defaults, the API server allocates any cluster IP and node ports
//! that are still unset.

mod defaults;
mod rules;

use super::{Kind, SERVICE, applicable_notices, metadata, workload};
use crate::kinds::kind::short_names;
use crate::table::Column::{Always, Wide};
use crate::table::{or_none, or_placeholder};
use crate::{Object, Time, Value, names};

pub(super) fn kind() -> Kind {
    Kind {
        short_names: short_names(&["svc"]),
        has_status: true,
        in_all: true,
        name_rule: names::dns_1035_label,
        defaults: defaults::prepare,
        rules: rules::validate,
        notices,
        columns: &[
            Always("NAME"),
            Always("TYPE"),
            Always("CLUSTER-IP"),
            Always("EXTERNAL-IP"),
            Always("PORT(S)"),
            Always("AGE"),
            Wide("SELECTOR"),
        ],
        cells,
        ..Kind::new("v1", SERVICE, "services")
    }
}

fn is_headless(spec: &Value) -> bool {
    spec["clusterIP"] == "None"
}

fn has_cluster_ip(spec: &Value) -> bool {
    spec["type"] != "ExternalName"
}

fn has_node_ports(spec: &Value) -> bool {
    spec["type"] == "NodePort" || is_load_balancer(spec)
}

fn is_load_balancer(spec: &Value) -> bool {
    spec["type"] == "LoadBalancer"
}

fn is_externally_accessible(spec: &Value) -> bool {
    has_node_ports(spec) || spec["type"] == "ClusterIP" && !spec["externalIPs"].is_null()
}

fn notices(service: &Value) -> Vec<String> {
    let spec = &service["spec"];
    applicable_notices(&[
        (
            spec["sessionAffinity"] == "ClientIP",
            "Session affinity is not simulated: each request picks a pod afresh.",
        ),
        (
            spec["internalTrafficPolicy"] == "Local"
                || spec["externalTrafficPolicy"] == "Local"
                || !spec["trafficDistribution"].is_null(),
            "Traffic policies and distribution are not simulated: a request may reach any node.",
        ),
    ])
}

fn cells(service: &Object, now: Time) -> Vec<String> {
    let spec = &service["spec"];
    let port = |port: &Value| {
        let node_port = port["nodePort"].as_int().map(|number| format!(":{number}"));
        format!(
            "{}{}/{}",
            port["port"].int(),
            node_port.unwrap_or_default(),
            port["protocol"].str()
        )
    };
    vec![
        service.name().into(),
        spec["type"].str().into(),
        or_none(spec["clusterIP"].str()),
        external_addresses(service),
        or_none(&spec["ports"].items().iter().map(port).collect::<Vec<_>>().join(",")),
        metadata::age(service, now),
        workload::selector_cell(service),
    ]
}

fn external_addresses(service: &Value) -> String {
    let spec = &service["spec"];
    if !has_cluster_ip(spec) {
        return spec["externalName"].str().into();
    }
    let balancers = service["status"]["loadBalancer"]["ingress"].items().iter();
    let addresses = balancers
        .map(|balancer| balancer.get("ip").unwrap_or(&balancer["hostname"]))
        .chain(spec["externalIPs"].items());
    let if_none = if is_load_balancer(spec) { "<pending>" } else { "<none>" };
    or_placeholder(&addresses.map(Value::str).collect::<Vec<_>>().join(","), if_none)
}

#[cfg(test)]
mod tests;
