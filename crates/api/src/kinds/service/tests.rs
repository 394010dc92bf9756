//! Tests of the Service kind.

use crate::Value;
use crate::kinds::testing::*;

fn service(spec: &str) -> Value {
    manifest("v1", "Service", &format!("{{spec: {spec}}}"))
}

fn allocated(service_type: &str) -> Value {
    let rest = "clusterIP: 10.96.0.9, ports: [{port: 80, nodePort: 30080}]";
    create(&service(&format!("{{type: {service_type}, {rest}}}"))).unwrap()
}

#[test]
fn a_service_gets_everything_but_its_address() {
    let stored = create(&service("{ports: [{port: 80}]}")).unwrap();
    let spec = "{internalTrafficPolicy: Cluster, ipFamilies: [IPv4], ipFamilyPolicy: SingleStack, \
        ports: [{port: 80, protocol: TCP, targetPort: 80}], sessionAffinity: None, type: ClusterIP}";
    assert_eq!(stored["spec"], parse(spec));
    assert_eq!(json(&stored["status"]), r#"{"loadBalancer":{}}"#);
}

#[test]
fn only_a_headless_service_may_go_without_ports() {
    assert_eq!(field_errors(&service("{}")), ["spec.ports: Required value"]);
    let headless = create(&service("{clusterIP: None, selector: {app: web}}")).unwrap();
    assert_eq!(json(&headless["spec"]["clusterIPs"]), r#"["None"]"#);
    assert_eq!(row(&headless), "web|ClusterIP|None|<none>|<none>|60s|app=web");
}

#[test]
fn an_update_that_omits_the_address_and_node_ports_keeps_them() {
    let old = allocated("NodePort");
    let omitted = "{spec: {clusterIP: null, clusterIPs: null, ports: [{port: 80}]}}";
    assert_eq!(update(&old, omitted).unwrap(), old);
}

#[test]
fn the_address_may_not_change() {
    assert_eq!(
        update(&allocated("NodePort"), "{spec: {clusterIP: 10.96.0.8}}").unwrap_err(),
        [r#"spec.clusterIPs[0]: Invalid value: ["10.96.0.8"]: may not change once set"#]
    );
}

#[test]
fn a_change_of_type_drops_what_only_the_old_type_needed() {
    let old = allocated("LoadBalancer");
    assert_eq!(row(&old), "web|LoadBalancer|10.96.0.9|<pending>|80:30080/TCP|60s|<none>");
    let plain = create(&service("{clusterIP: 10.96.0.9, ports: [{port: 80}]}"));
    assert_eq!(update(&old, "{spec: {type: ClusterIP}}"), plain);
    let alias = update(&old, "{spec: {type: ExternalName, externalName: example.com}}").unwrap();
    assert_eq!(row(&alias), "web|ExternalName|<none>|example.com|80/TCP|60s|<none>");
}

#[test]
fn invalid_ports_are_rejected() {
    assert_eq!(
        field_errors(&service(
            "{ports: [{port: 80, nodePort: 30080}, {name: b, port: 81, protocol: HTTP}]}"
        )),
        [
            "spec.ports[0].name: Required value",
            r#"spec.ports[1].protocol: Unsupported value: "HTTP": supported values: "SCTP", "TCP", "UDP""#,
            "spec.ports[0].nodePort: Forbidden: may not be used when `type` is 'ClusterIP'",
        ]
    );
}
