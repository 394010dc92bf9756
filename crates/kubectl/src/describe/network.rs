//! The describers for Services, Endpoints and EndpointSlices.

use setpoint_api::{Object, Server, Value, table};

use super::prefix_writer::{
    NONE, PrefixWriter, UNSET, format_value, non_empty_or, pairs, surround,
};

pub fn service(writer: &mut PrefixWriter, service: &Object, server: &mut dyn Server) {
    let spec = &service["spec"];
    writer.metadata(service);
    writer.field(0, "Selector", non_empty_or(&pairs(&spec["selector"]).join(","), NONE));
    writer.field(0, "Type", spec["type"].str());
    writer.optional(0, "IP Family Policy", &spec["ipFamilyPolicy"]);
    writer.field(0, "IP Families", non_empty_or(&format_value(&spec["ipFamilies"]), NONE));
    writer.field(0, "IP", spec["clusterIP"].str());
    writer.field(0, "IPs", non_empty_or(&format_value(&spec["clusterIPs"]), NONE));
    writer.optional(0, "External IPs", &spec["externalIPs"]);
    writer.optional(0, "Desired LoadBalancer IP", &spec["loadBalancerIP"]);
    writer.optional(0, "External Name", &spec["externalName"]);
    let ingresses = service["status"]["loadBalancer"]["ingress"].items().iter().map(|ingress| {
        let address = non_empty_or(ingress["ip"].str(), ingress["hostname"].str());
        format!("{address}{}", surround(" (", ingress["ipMode"].str(), ")"))
    });
    writer.optional(0, "LoadBalancer Ingress", &Vec::from_iter(ingresses).join(", ").into());

    let mut slices = server.list("EndpointSlice", Some(service.namespace()));
    slices.retain(|slice| slice.labels()["kubernetes.io/service-name"] == service.name());
    for port in spec["ports"].items() {
        let name = non_empty_or(port["name"].str(), UNSET);
        let protocol = port["protocol"].str();
        writer.field(0, "Port", &format!("{name}\t{}/{protocol}", port["port"].int()));
        writer.field(0, "TargetPort", &format!("{}/{protocol}", format_value(&port["targetPort"])));
        if let Some(number) = port["nodePort"].as_int() {
            writer.field(0, "NodePort", &format!("{name}\t{number}/{protocol}"));
        }
        writer.field(0, "Endpoints", &ready_addresses(&slices, port["name"].str()));
    }
    writer.field(0, "Session Affinity", spec["sessionAffinity"].str());
    writer.optional(0, "External Traffic Policy", &spec["externalTrafficPolicy"]);
    writer.optional(0, "Internal Traffic Policy", &spec["internalTrafficPolicy"]);
    writer.optional(0, "HealthCheck NodePort", &spec["healthCheckNodePort"]);
    writer.optional(0, "LoadBalancer Source Ranges", &spec["loadBalancerSourceRanges"]);
    writer.optional(0, "Traffic Distribution", &spec["trafficDistribution"]);
}

/// Lists the ready addresses for a port. The result is blank if none is ready, and `<none>` only if
/// the Service has no EndpointSlice.
fn ready_addresses(slices: &[Object], port_name: &str) -> String {
    let mut addresses = Vec::new();
    for slice in slices {
        let ports = slice["ports"].items();
        let suffix = match ports.iter().find(|port| port["name"].str() == port_name) {
            Some(port) => format!(":{}", port["port"].int()),
            None if ports.is_empty() => String::new(),
            None => continue,
        };
        let is_ready = |endpoint: &&Value| endpoint["conditions"]["ready"] != Value::Bool(false);
        let ready = slice["endpoints"].items().iter().filter(is_ready);
        addresses.extend(ready.map(|endpoint| endpoint["addresses"][0].str().to_owned() + &suffix));
    }
    if slices.is_empty() { NONE.into() } else { table::join_with_more(&addresses) }
}

pub fn endpoints(writer: &mut PrefixWriter, endpoints: &Object, _: &mut dyn Server) {
    writer.metadata(endpoints);
    writer.line(0, "Subsets:");
    for subset in endpoints["subsets"].items() {
        let addresses = |field: &str| {
            Vec::from_iter(subset[field].items().iter().map(|address| address["ip"].str()))
                .join(",")
        };
        writer.field(1, "Addresses", non_empty_or(&addresses("addresses"), NONE));
        writer.field(1, "NotReadyAddresses", non_empty_or(&addresses("notReadyAddresses"), NONE));
        if !subset["ports"].items().is_empty() {
            ports(writer, 1, &subset["ports"]);
        }
        writer.line(0, "");
    }
}

pub fn endpoint_slice(writer: &mut PrefixWriter, slice: &Object, _: &mut dyn Server) {
    writer.metadata(slice);
    writer.field(0, "AddressType", slice["addressType"].str());
    match slice["ports"].items() {
        [] => writer.line(0, "Ports: <unset>"),
        _ => ports(writer, 0, &slice["ports"]),
    }
    let endpoints = slice["endpoints"].items();
    writer.line(0, if endpoints.is_empty() { "Endpoints: <none>" } else { "Endpoints:" });
    for endpoint in endpoints {
        writer.field(
            1,
            "- Addresses",
            non_empty_or(&format_value(&endpoint["addresses"]).replace(',', ", "), NONE),
        );
        writer.line(2, "Conditions:");
        writer.field(
            3,
            "Ready",
            non_empty_or(&format_value(&endpoint["conditions"]["ready"]), UNSET),
        );
        writer.field(2, "Hostname", non_empty_or(endpoint["hostname"].str(), UNSET));
        if let Some(target) = endpoint.get("targetRef") {
            writer.field(2, "TargetRef", &[target["kind"].str(), target["name"].str()].join("/"));
        }
        writer.field(2, "NodeName", non_empty_or(endpoint["nodeName"].str(), UNSET));
        writer.field(2, "Zone", non_empty_or(endpoint["zone"].str(), UNSET));
    }
}

fn ports(writer: &mut PrefixWriter, level: usize, ports: &Value) {
    writer.line(level, "Ports:");
    writer.header(level + 1, "Name\tPort\tProtocol");
    for port in ports.items() {
        let name = non_empty_or(port["name"].str(), UNSET);
        let number = format_value(&port["port"]);
        writer.row(level + 1, &[name, non_empty_or(&number, UNSET), port["protocol"].str()]);
    }
}
