//! The Endpoints kind, which is the older API for a Service's endpoints.

use super::edit::{default, edit_each};
use super::field::Field;
use super::network::PROTOCOLS;
use super::{ENDPOINTS, Kind, metadata};
use crate::kinds::kind::short_names;
use crate::table::Column::Always;
use crate::table::{join_with_more, or_none};
use crate::{Object, Time, Value, names};

pub(super) fn kind() -> Kind {
    Kind {
        short_names: short_names(&["ep"]),
        defaults,
        rules,
        deprecation: Some(
            "v1 Endpoints is deprecated in v1.33+; use discovery.k8s.io/v1 EndpointSlice",
        ),
        columns: &[Always("NAME"), Always("ENDPOINTS"), Always("AGE")],
        cells,
        ..Kind::new("v1", ENDPOINTS, "endpoints")
    }
}

fn defaults(endpoints: &mut Value, _: Option<&Value>) {
    edit_each(endpoints, "subsets", |subset| {
        edit_each(subset, "ports", |port| default(port, "protocol", "TCP"));
    });
}

/// Models `validateEndpointSubsets`.
fn rules(endpoints: &Field, old: Option<&Value>) {
    const LISTS: [&str; 2] = ["addresses", "notReadyAddresses"];
    for (index, subset) in endpoints.child("subsets").children().enumerate() {
        let old = &old.unwrap_or(&Value::Null)["subsets"][index];
        let lists = LISTS.map(|name| subset.child(name));
        if lists.iter().all(|list| list.is_null()) {
            subset.required("must specify `addresses` or `notReadyAddresses`");
        }
        for address in
            lists.iter().zip(LISTS).flat_map(|(list, name)| list.children_not_in(&old[name]))
        {
            if address.child("ip").check_endpoint_ip().is_none() {
                address.child("ip").invalid("must be a valid IP address");
            }
            address.child("hostname").check_format_if_present(names::dns_label);
        }
        for port in subset.child("ports").children() {
            if subset["ports"].items().len() > 1 {
                port.child("name").require();
            }
            port.child("name").check_format_if_present(names::dns_label);
            port.child("port").check_port_number();
            port.child("protocol").check_one_of(PROTOCOLS);
        }
    }
}

fn cells(endpoints: &Object, now: Time) -> Vec<String> {
    let mut targets = Vec::new();
    for subset in endpoints["subsets"].items() {
        let ips = || subset["addresses"].items().iter().map(|address| address["ip"].str());
        if subset["ports"].is_null() {
            targets.extend(ips().map(String::from));
        }
        for port in subset["ports"].items().iter().map(|port| port["port"].int()) {
            targets.extend(ips().map(|ip| match ip.contains(':') {
                true => format!("[{ip}]:{port}"),
                false => format!("{ip}:{port}"),
            }));
        }
    }
    // With pods but none ready, the cell is blank.
    let cell = if endpoints["subsets"].is_null() { or_none("") } else { join_with_more(&targets) };
    vec![endpoints.name().into(), cell, metadata::age(endpoints, now)]
}

#[cfg(test)]
mod tests {
    use crate::kinds::testing::*;

    #[test]
    fn only_ready_addresses_are_listed() {
        let cell = |subsets| row(&create(&manifest("v1", "Endpoints", subsets)).unwrap());
        assert_eq!(cell("{}"), "web|<none>|60s");
        assert_eq!(cell("{subsets: [{notReadyAddresses: [{ip: 10.0.0.1}]}]}"), "web||60s");
        let ready = "{subsets: [{addresses: [{ip: 10.0.0.1}], ports: [{port: 80}]}]}";
        assert_eq!(cell(ready), "web|10.0.0.1:80|60s");
    }

    #[test]
    fn a_subset_needs_an_address() {
        assert_eq!(
            field_errors(&manifest("v1", "Endpoints", "{subsets: [{ports: [{port: 80}]}]}")),
            ["subsets[0]: Required value: must specify `addresses` or `notReadyAddresses`"]
        );
    }
}
