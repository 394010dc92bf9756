//! The rules for a Service. Models `ValidateService` and `ValidateServiceUpdate`.

use super::{
    has_cluster_ip, has_node_ports, is_headless, is_load_balancer, is_reached_from_outside,
};
use crate::kinds::field::Field;
use crate::kinds::metadata;
use crate::kinds::network::PROTOCOLS;
use crate::{Value, json, names};

const ONLY_FOR_BALANCERS: &str = "may only be used when `type` is 'LoadBalancer'";

pub(super) fn validate(service: &Field, old: Option<&Value>) {
    let spec = service.at("spec");
    let (addresses, ports) = (spec.at("clusterIPs"), spec.at("ports"));
    let old_address = old.map_or(&Value::Null, |old| &old["spec"]["clusterIPs"][0]);
    if !old_address.is_null() && !addresses.is_null() && addresses[0] != *old_address {
        addresses.item(0).showing(&addresses).invalid("may not change once set");
    }

    if has_cluster_ip(&spec) && !is_headless(&spec) {
        ports.require();
    }
    validate_type(&spec);
    ports.each().for_each(|port| validate_port(&port, ports.items().len() > 1));
    metadata::validate_labels(&spec.at("selector"));
    validate_affinity(&spec);
    if has_cluster_ip(&spec) {
        validate_addresses(&spec);
    }
    for address in spec.at("externalIPs").each() {
        address.endpoint_address();
    }
    spec.at("type").one_of("ClusterIP ExternalName LoadBalancer NodePort");
    validate_port_numbers(&ports, spec["type"].str());
    validate_traffic(&spec);
}

fn validate_type(spec: &Field) {
    if has_node_ports(spec) && is_headless(spec) {
        let detail = format!("may not be set to 'None' for {} services", spec["type"].str());
        spec.at("clusterIPs").item(0).invalid(&detail);
    }
    if has_cluster_ip(spec) {
        return;
    }
    for name in ["clusterIPs", "ipFamilies", "ipFamilyPolicy"] {
        spec.at(name)
            .given()
            .inspect(|it| it.forbidden("may not be set for ExternalName services"));
    }
    let name = spec["externalName"].str();
    let relative = name.strip_suffix('.').unwrap_or(name).into();
    spec.at("externalName").showing(&relative).require_name(names::dns_subdomain);
}

fn validate_port(port: &Field, has_company: bool) {
    if has_company {
        port.at("name").require();
    }
    port.at("name").follows_if_given(names::dns_label);
    port.unique("name");
    port.at("port").port_number();
    port.at("protocol").one_of(PROTOCOLS);
    port.at("targetPort").port_number_or_name();
    port.at("appProtocol").follows_if_given(names::label_key);
}

fn validate_affinity(spec: &Field) {
    spec.at("sessionAffinity").one_of("ClientIP None");
    let config = spec.at("sessionAffinityConfig");
    let client = config.at("clientIP");
    let timeout = client.at("timeoutSeconds");
    if spec["sessionAffinity"] == "ClientIP" && !(1..=86_400).contains(&timeout.int()) {
        timeout.invalid("must be greater than 0 and less than 86400");
    }
}

/// Models `ValidateServiceClusterIPsRelatedFields`, and `initIPFamilies` for IPv4 alone.
fn validate_addresses(spec: &Field) {
    let addresses = spec.at("clusterIPs");
    if spec["clusterIP"] != addresses[0] {
        addresses.invalid(match spec["clusterIP"] {
            Value::Null => "must be empty when `clusterIP` is not specified",
            _ => "first value must match `clusterIP`",
        });
    }
    let (families, policy) = (spec.at("ipFamilies"), spec.at("ipFamilyPolicy"));
    families.each().for_each(|family| family.one_of("IPv4 IPv6"));
    policy.one_of("PreferDualStack RequireDualStack SingleStack");
    for address in addresses.each().filter(|address| **address != "None") {
        address.ip_address();
    }
    if is_headless(spec) && spec["selector"].is_null() {
        return;
    }
    if *policy == "RequireDualStack" {
        policy.invalid("this cluster is not configured for dual-stack services");
    }
    for family in families.each().filter(|family| **family == "IPv6") {
        family.invalid("not configured on this cluster");
    }
}

fn validate_port_numbers(ports: &Field, service_type: &str) {
    let repeats = |port: &Field, number: &str| {
        let is_same = |it: &Value| it[number] == port[number] && it["protocol"] == port["protocol"];
        !port[number].is_null() && port.earlier().iter().any(is_same)
    };
    for port in ports.each().filter(|_| service_type == "ClusterIP") {
        let node_port = port.at("nodePort").given();
        node_port.inspect(|it| it.forbidden("may not be used when `type` is 'ClusterIP'"));
    }
    for port in ports.each().filter(|port| repeats(port, "nodePort")) {
        port.at("nodePort").duplicate();
    }
    for port in ports.each().filter(|port| repeats(port, "port")) {
        let shown = format!(
            r#"{{"Name":"","Protocol":{},"AppProtocol":null,"Port":{},"TargetPort":0,"NodePort":0}}"#,
            json::compact(&port["protocol"]),
            port["port"].int(),
        );
        port.report("Duplicate value", &shown);
    }
}

fn validate_traffic(spec: &Field) {
    if !is_load_balancer(spec) {
        if !spec["loadBalancerSourceRanges"].is_null() {
            spec.at("LoadBalancerSourceRanges").forbidden(ONLY_FOR_BALANCERS);
        }
        let allocates = spec.at("allocateLoadBalancerNodePorts").given();
        allocates.inspect(|it| it.forbidden(ONLY_FOR_BALANCERS));
    }
    match spec.at("externalTrafficPolicy").given() {
        Some(policy) if is_reached_from_outside(spec) => policy.one_of("Cluster Local"),
        Some(policy) => policy.invalid("may only be set for externally-accessible services"),
        None => {}
    }
    spec.at("internalTrafficPolicy").one_of("Cluster Local");
}
