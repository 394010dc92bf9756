//! A Service's defaults, the allocated values that an update keeps, and the fields that a change of
//! type drops.

use super::{
    has_cluster_ip, has_node_ports, is_externally_accessible, is_headless, is_load_balancer,
};
use crate::kinds::edit::{default, edit, edit_each};
use crate::{Value, list, map};

const DEFAULT_AFFINITY_SECONDS: i32 = 10_800;

pub(super) fn prepare(service: &mut Value, old: Option<&Value>) {
    let old = old.map_or(&Value::Null, |old| &old["spec"]);
    edit(service, "spec", |spec| {
        default_spec(spec);
        keep_allocations(spec, old);
        normalize_cluster_ips(spec, old);
        drop_type_dependent_fields(spec, old);
    });
    if !is_load_balancer(&service["spec"]) {
        service.set("status", service["status"].clone().with("loadBalancer", map! {}));
    }
}

/// Models `SetDefaults_Service`.
fn default_spec(spec: &mut Value) {
    default(spec, "type", "ClusterIP");
    default(spec, "sessionAffinity", "None");
    if spec["sessionAffinity"] == "None" {
        spec.remove("sessionAffinityConfig");
    } else if spec["sessionAffinity"] == "ClientIP" {
        let client = &mut spec["sessionAffinityConfig"]["clientIP"];
        default(client, "timeoutSeconds", DEFAULT_AFFINITY_SECONDS);
    }
    edit_each(spec, "ports", |port| {
        default(port, "protocol", "TCP");
        if port["targetPort"] == Value::Int(0) || port["targetPort"] == "" {
            port.set("targetPort", port["port"].clone());
        }
    });
    if is_externally_accessible(spec) {
        default(spec, "externalTrafficPolicy", "Cluster");
    }
    if is_load_balancer(spec) {
        default(spec, "allocateLoadBalancerNodePorts", true);
    }
    if has_cluster_ip(spec) {
        default(spec, "internalTrafficPolicy", "Cluster");
    } else {
        spec.remove("internalTrafficPolicy");
    }
}

/// Keeps the allocated addresses and node ports if an update omits them, so that a manifest can be
/// applied again. Models `patchAllocatedValues`.
fn keep_allocations(spec: &mut Value, old: &Value) {
    if has_cluster_ip(spec) {
        for name in ["clusterIP", "clusterIPs", "ipFamilies", "ipFamilyPolicy"] {
            default(spec, name, &old[name]);
        }
    }
    if has_node_ports(spec) {
        let claimed = spec["ports"].clone();
        edit_each(spec, "ports", |port| {
            let before = old["ports"].items().iter().find(|before| before["name"] == port["name"]);
            if let Some(before) = before.filter(|before| !uses_node_port(&claimed, before)) {
                default(port, "nodePort", &before["nodePort"]);
            }
        });
    }
    if is_load_balancer(spec) && spec["externalTrafficPolicy"] == "Local" {
        default(spec, "healthCheckNodePort", &old["healthCheckNodePort"]);
    }
}

fn uses_node_port(ports: &Value, port: &Value) -> bool {
    ports.items().iter().any(|other| other["nodePort"] == port["nodePort"])
}

/// Models `normalizeClusterIPs` and `initIPFamilies`, on a cluster with IPv4 alone.
fn normalize_cluster_ips(spec: &mut Value, old: &Value) {
    let is_list_stale =
        spec["clusterIP"] != old["clusterIP"] && spec["clusterIPs"] == old["clusterIPs"];
    if is_list_stale || spec["clusterIPs"].is_null() {
        spec.set("clusterIPs", spec.get("clusterIP").map(|address| list![address]));
    }
    if !has_cluster_ip(spec) {
        return;
    }
    // A headless Service without a selector is not tied to the cluster's IP family.
    let is_headless_without_selector = is_headless(spec) && spec["selector"].is_null();
    default(
        spec,
        "ipFamilyPolicy",
        if is_headless_without_selector { "RequireDualStack" } else { "SingleStack" },
    );
    let has_both = is_headless_without_selector && spec["ipFamilyPolicy"] != "SingleStack";
    default(spec, "ipFamilies", if has_both { list!["IPv4", "IPv6"] } else { list!["IPv4"] });
}

/// Drops the fields that only the Service's old type needed. A field that the update itself changed
/// is kept, so that validation rejects it. Models `dropTypeDependentFields`.
fn drop_type_dependent_fields(spec: &mut Value, old: &Value) {
    let mut drop_unless = |is_needed: fn(&Value) -> bool, names: &[&str]| {
        if is_needed(old) && !is_needed(spec) {
            for &name in names {
                if spec[name] == old[name] {
                    spec.remove(name);
                }
            }
        }
    };
    drop_unless(has_cluster_ip, &["clusterIP", "clusterIPs", "ipFamilies", "ipFamilyPolicy"]);
    drop_unless(is_load_balancer, &["allocateLoadBalancerNodePorts", "loadBalancerClass"]);
    drop_unless(is_externally_accessible, &["externalTrafficPolicy"]);
    drop_unless(
        |spec| is_load_balancer(spec) && spec["externalTrafficPolicy"] == "Local",
        &["healthCheckNodePort"],
    );
    let is_old = |port: &Value| port["nodePort"].is_null() || uses_node_port(&old["ports"], port);
    if !has_node_ports(spec) && spec["ports"].items().iter().all(is_old) {
        edit_each(spec, "ports", |port| port.set("nodePort", Value::Null));
    }
}
