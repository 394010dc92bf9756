//! Validation of a Service. Models `ValidateService` and `ValidateServiceUpdate`.

use super::{
    has_cluster_ip, has_node_ports, is_externally_accessible, is_headless, is_load_balancer,
};
use crate::kinds::field::Field;
use crate::kinds::metadata;
use crate::kinds::network::PROTOCOLS;
use crate::{FieldErrorOrigin, FieldErrorType, Value, json, names};

const ONLY_FOR_BALANCERS: &str = "may only be used when `type` is 'LoadBalancer'";

pub(super) fn validate(service: &Field, old: Option<&Value>) {
    let spec = service.child("spec");
    let addresses = spec.child("clusterIPs");
    let ports = spec.child("ports");
    let old_address = old.map_or(&Value::Null, |old| &old["spec"]["clusterIPs"][0]);
    if !old_address.is_null() && !addresses.is_null() && addresses[0] != *old_address {
        addresses
            .item(0)
            .with_value(&addresses)
            .with_origin(FieldErrorOrigin::Immutable)
            .invalid("may not change once set");
    }

    if has_cluster_ip(&spec) && !is_headless(&spec) {
        ports.require();
    }
    validate_type(&spec);
    ports.children().for_each(|port| validate_port(&port, ports.items().len() > 1));
    metadata::validate_labels(&spec.child("selector"));
    validate_affinity(&spec);
    if has_cluster_ip(&spec) {
        validate_addresses(&spec);
    }
    for address in spec.child("externalIPs").children() {
        address.check_endpoint_ip();
    }
    spec.child("type").check_one_of(&["ClusterIP", "ExternalName", "LoadBalancer", "NodePort"]);
    validate_port_numbers(&ports, spec["type"].str());
    validate_traffic(&spec);
}

fn validate_type(spec: &Field) {
    if has_node_ports(spec) && is_headless(spec) {
        let detail = format!("may not be set to 'None' for {} services", spec["type"].str());
        spec.child("clusterIPs").item(0).invalid(&detail);
    }
    if has_cluster_ip(spec) {
        return;
    }
    for name in ["clusterIPs", "ipFamilies", "ipFamilyPolicy"] {
        spec.child(name)
            .if_present()
            .inspect(|field| field.forbidden("may not be set for ExternalName services"));
    }
    let name = spec["externalName"].str();
    let relative = name.strip_suffix('.').unwrap_or(name).into();
    spec.child("externalName").with_value(&relative).require_name(names::dns_subdomain);
}

fn validate_port(port: &Field, is_name_required: bool) {
    if is_name_required {
        port.child("name").require();
    }
    port.child("name").check_format_if_present(names::dns_label);
    port.check_unique("name");
    port.child("port").check_port_number();
    port.child("protocol").check_one_of(PROTOCOLS);
    port.child("targetPort").check_port_number_or_name();
    port.child("appProtocol").check_format_if_present(names::label_key);
}

fn validate_affinity(spec: &Field) {
    spec.child("sessionAffinity").check_one_of(&["ClientIP", "None"]);
    let config = spec.child("sessionAffinityConfig");
    let client = config.child("clientIP");
    let timeout = client.child("timeoutSeconds");
    if spec["sessionAffinity"] == "ClientIP" && !(1..=86_400).contains(&timeout.int()) {
        timeout.invalid("must be greater than 0 and less than 86400");
    }
}

/// Models `ValidateServiceClusterIPsRelatedFields`, and `initIPFamilies` for IPv4 alone.
fn validate_addresses(spec: &Field) {
    let addresses = spec.child("clusterIPs");
    if spec["clusterIP"] != addresses[0] {
        addresses.invalid(match spec["clusterIP"] {
            Value::Null => "must be empty when `clusterIP` is not specified",
            _ => "first value must match `clusterIP`",
        });
    }
    let families = spec.child("ipFamilies");
    let policy = spec.child("ipFamilyPolicy");
    families.children().for_each(|family| family.check_one_of(&["IPv4", "IPv6"]));
    policy.check_one_of(&["PreferDualStack", "RequireDualStack", "SingleStack"]);
    for address in addresses.children().filter(|address| **address != "None") {
        address.check_ip_address();
    }
    if is_headless(spec) && spec["selector"].is_null() {
        return;
    }
    if *policy == "RequireDualStack" {
        policy.invalid("this cluster is not configured for dual-stack services");
    }
    for family in families.children().filter(|family| **family == "IPv6") {
        family.invalid("not configured on this cluster");
    }
}

fn validate_port_numbers(ports: &Field, service_type: &str) {
    let repeats = |port: &Field, number: &str| {
        let is_same =
            |other: &Value| other[number] == port[number] && other["protocol"] == port["protocol"];
        !port[number].is_null() && port.preceding_items().iter().any(is_same)
    };
    for port in ports.children().filter(|_| service_type == "ClusterIP") {
        let node_port = port.child("nodePort").if_present();
        node_port.inspect(|field| field.forbidden("may not be used when `type` is 'ClusterIP'"));
    }
    for port in ports.children().filter(|port| repeats(port, "nodePort")) {
        port.child("nodePort").duplicate();
    }
    for port in ports.children().filter(|port| repeats(port, "port")) {
        let shown = format!(
            r#"{{"Name":"","Protocol":{},"AppProtocol":null,"Port":{},"TargetPort":0,"NodePort":0}}"#,
            json::compact(&port["protocol"]),
            port["port"].int(),
        );
        port.report(FieldErrorType::Duplicate, &shown);
    }
}

fn validate_traffic(spec: &Field) {
    if !is_load_balancer(spec) {
        if !spec["loadBalancerSourceRanges"].is_null() {
            spec.child("LoadBalancerSourceRanges").forbidden(ONLY_FOR_BALANCERS);
        }
        let allocates = spec.child("allocateLoadBalancerNodePorts").if_present();
        allocates.inspect(|field| field.forbidden(ONLY_FOR_BALANCERS));
    }
    match spec.child("externalTrafficPolicy").if_present() {
        Some(policy) if is_externally_accessible(spec) => {
            policy.check_one_of(&["Cluster", "Local"])
        }
        Some(policy) => policy.invalid("may only be set for externally-accessible services"),
        None => {}
    }
    spec.child("internalTrafficPolicy").check_one_of(&["Cluster", "Local"]);
}
