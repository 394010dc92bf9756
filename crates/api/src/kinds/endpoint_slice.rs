//! The EndpointSlice kind, which lists a subset of a Service's endpoints.

use super::edit::{default, edit_each};
use super::field::Field;
use super::network::PROTOCOLS;
use super::{ENDPOINT_SLICE, Kind, metadata};
use crate::table::Column::Always;
use crate::table::{join_with_more, or_placeholder};
use crate::{Object, Time, Value, names};

pub(super) fn kind() -> Kind {
    Kind {
        has_generation: true,
        is_new_generation: |new, old| {
            ["endpoints", "ports"].iter().any(|name| new[*name] != old[*name])
                || new["metadata"]["labels"] != old["metadata"]["labels"]
        },
        defaults,
        rules,
        columns: &[
            Always("NAME"),
            Always("ADDRESSTYPE"),
            Always("PORTS"),
            Always("ENDPOINTS"),
            Always("AGE"),
        ],
        cells,
        ..Kind::new("discovery.k8s.io/v1", ENDPOINT_SLICE, "endpointslices")
    }
}

fn defaults(slice: &mut Value, _: Option<&Value>) {
    edit_each(slice, "ports", |port| {
        default(port, "name", "");
        default(port, "protocol", "TCP");
    });
}

/// Models `ValidateEndpointSlice`.
fn rules(slice: &Field, old: Option<&Value>) {
    let family = slice.child("addressType");
    if family.require() {
        family.check_one_of(&["FQDN", "IPv4", "IPv6"]);
    }
    for port in slice.child("ports").children() {
        if !port.child("name").is_blank() {
            port.child("name").check_format(names::dns_label);
        }
        port.check_unique("name");
        port.child("protocol").check_one_of(PROTOCOLS);
    }
    let validated = old.filter(|old| old["addressType"] == *family).unwrap_or(&Value::Null);
    for endpoint in slice.child("endpoints").children_not_in(&validated["endpoints"]) {
        let addresses = endpoint.child("addresses");
        if addresses.is_null() {
            addresses.required("must contain at least 1 address");
        }
        for address in addresses.children().filter(|_| matches!(family.str(), "IPv4" | "IPv6")) {
            if address.check_endpoint_ip().is_some_and(|ip| ip.is_ipv4() != (*family == "IPv4")) {
                addresses
                    .with_value(&address)
                    .invalid(&format!("must be an {} address", family.str()));
            }
        }
    }
    old.inspect(|old| family.check_immutable(&old["addressType"]));
}

fn cells(slice: &Object, now: Time) -> Vec<String> {
    let port = |port: &Value| match port["port"].as_int() {
        Some(number) => number.to_string(),
        None => port["name"].str().into(),
    };
    let ports: Vec<_> = slice["ports"].items().iter().map(port).collect();
    let addresses =
        slice["endpoints"].items().iter().flat_map(|endpoint| endpoint["addresses"].items());
    let addresses: Vec<_> = addresses.map(|address| address.str().into()).collect();
    vec![
        slice.name().into(),
        slice["addressType"].str().into(),
        or_placeholder(&join_with_more(&ports), "<unset>"),
        or_placeholder(&join_with_more(&addresses), "<unset>"),
        metadata::age(slice, now),
    ]
}

#[cfg(test)]
mod tests {
    use crate::kinds::testing::*;

    #[test]
    fn an_unnamed_port_and_an_unready_endpoint_say_so() {
        let body = "{addressType: IPv4, ports: [{port: 80}], \
            endpoints: [{addresses: [10.0.0.1], conditions: {ready: false}}]}";
        let slice = create(&manifest("discovery.k8s.io/v1", "EndpointSlice", body)).unwrap();
        assert_eq!(json(&slice["ports"]), r#"[{"name":"","port":80,"protocol":"TCP"}]"#);
        assert_eq!(json(&slice["endpoints"][0]["conditions"]), r#"{"ready":false}"#);
        assert_eq!(row(&slice), "web|IPv4|80|10.0.0.1|60s");
        let emptied = update(&slice, "{ports: [], endpoints: []}").unwrap();
        assert_eq!(row(&emptied), "web|IPv4|<unset>|<unset>|60s");
    }
}
