//! Services, and the two kinds that list their endpoints.

use setpoint_api::{Object, Server, Value, table};

use super::sheet::{NONE, Sheet, UNSET, framed, or, pairs, show};

pub fn service(sheet: &mut Sheet, service: &Object, server: &dyn Server) {
    let spec = &service["spec"];
    sheet.metadata(service);
    sheet.field(0, "Selector", or(&pairs(&spec["selector"]).join(","), NONE));
    sheet.field(0, "Type", spec["type"].str());
    sheet.optional(0, "IP Family Policy", &spec["ipFamilyPolicy"]);
    sheet.field(0, "IP Families", or(&show(&spec["ipFamilies"]), NONE));
    sheet.field(0, "IP", spec["clusterIP"].str());
    sheet.field(0, "IPs", or(&show(&spec["clusterIPs"]), NONE));
    sheet.optional(0, "External IPs", &spec["externalIPs"]);
    sheet.optional(0, "Desired LoadBalancer IP", &spec["loadBalancerIP"]);
    sheet.optional(0, "External Name", &spec["externalName"]);
    let ingresses = service["status"]["loadBalancer"]["ingress"].items().iter().map(|ingress| {
        let address = or(ingress["ip"].str(), ingress["hostname"].str());
        format!("{address}{}", framed(" (", ingress["ipMode"].str(), ")"))
    });
    sheet.optional(0, "LoadBalancer Ingress", &Vec::from_iter(ingresses).join(", ").into());

    let mut slices = server.list("EndpointSlice", Some(service.namespace()));
    slices.retain(|slice| slice.labels()["kubernetes.io/service-name"] == service.name());
    for port in spec["ports"].items() {
        let (name, protocol) = (or(port["name"].str(), UNSET), port["protocol"].str());
        sheet.field(0, "Port", &format!("{name}\t{}/{protocol}", port["port"].int()));
        sheet.field(0, "TargetPort", &format!("{}/{protocol}", show(&port["targetPort"])));
        if let Some(number) = port["nodePort"].as_int() {
            sheet.field(0, "NodePort", &format!("{name}\t{number}/{protocol}"));
        }
        sheet.field(0, "Endpoints", &ready_addresses(&slices, port["name"].str()));
    }
    sheet.field(0, "Session Affinity", spec["sessionAffinity"].str());
    sheet.optional(0, "External Traffic Policy", &spec["externalTrafficPolicy"]);
    sheet.optional(0, "Internal Traffic Policy", &spec["internalTrafficPolicy"]);
    sheet.optional(0, "HealthCheck NodePort", &spec["healthCheckNodePort"]);
    sheet.optional(0, "LoadBalancer Source Ranges", &spec["loadBalancerSourceRanges"]);
    sheet.optional(0, "Traffic Distribution", &spec["trafficDistribution"]);
}

/// Blank if nothing is ready, and `<none>` only if the Service has no slice at all.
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
    if slices.is_empty() { NONE.into() } else { table::first_few(&addresses) }
}

pub fn endpoints(sheet: &mut Sheet, endpoints: &Object, _: &dyn Server) {
    sheet.metadata(endpoints);
    sheet.line(0, "Subsets:");
    for subset in endpoints["subsets"].items() {
        let addresses = |field: &str| {
            Vec::from_iter(subset[field].items().iter().map(|address| address["ip"].str()))
                .join(",")
        };
        sheet.field(1, "Addresses", or(&addresses("addresses"), NONE));
        sheet.field(1, "NotReadyAddresses", or(&addresses("notReadyAddresses"), NONE));
        if !subset["ports"].items().is_empty() {
            ports(sheet, 1, &subset["ports"]);
        }
        sheet.line(0, "");
    }
}

pub fn endpoint_slice(sheet: &mut Sheet, slice: &Object, _: &dyn Server) {
    sheet.metadata(slice);
    sheet.field(0, "AddressType", slice["addressType"].str());
    match slice["ports"].items() {
        [] => sheet.line(0, "Ports: <unset>"),
        _ => ports(sheet, 0, &slice["ports"]),
    }
    let endpoints = slice["endpoints"].items();
    sheet.line(0, if endpoints.is_empty() { "Endpoints: <none>" } else { "Endpoints:" });
    for endpoint in endpoints {
        sheet.field(1, "- Addresses", or(&show(&endpoint["addresses"]).replace(',', ", "), NONE));
        sheet.line(2, "Conditions:");
        sheet.field(3, "Ready", or(&show(&endpoint["conditions"]["ready"]), UNSET));
        sheet.field(2, "Hostname", or(endpoint["hostname"].str(), UNSET));
        if let Some(target) = endpoint.get("targetRef") {
            sheet.field(2, "TargetRef", &[target["kind"].str(), target["name"].str()].join("/"));
        }
        sheet.field(2, "NodeName", or(endpoint["nodeName"].str(), UNSET));
        sheet.field(2, "Zone", or(endpoint["zone"].str(), UNSET));
    }
}

fn ports(sheet: &mut Sheet, level: usize, ports: &Value) {
    sheet.line(level, "Ports:");
    sheet.header(level + 1, "Name\tPort\tProtocol");
    for port in ports.items() {
        let (name, number) = (or(port["name"].str(), UNSET), show(&port["port"]));
        sheet.row(level + 1, &[name, or(&number, UNSET), port["protocol"].str()]);
    }
}
