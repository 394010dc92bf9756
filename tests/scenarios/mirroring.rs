//! Services without selectors, whose hand-written Endpoints are mirrored into slices.

use crate::{TestCluster, sorted};

const SERVICE: &str = "kubectl apply -f - <<EOF
{apiVersion: v1, kind: Service, metadata: {name: db}, spec: {ports: [{port: 80}]}}
EOF
";

const ONE_ADDRESS: &str = "[{addresses: [{ip: 192.0.2.9}], ports: [{port: 1}]}]";

fn endpoints(subsets: &str) -> String {
    format!(
        "kubectl apply -f - <<EOF
{{apiVersion: v1, kind: Endpoints, subsets: {subsets},
  metadata: {{name: db, labels: {{a: b}}, annotations: {{note: kept}}}}}}
EOF
sleep 2
"
    )
}

#[test]
fn a_service_without_a_selector_routes_to_its_hand_written_endpoints() {
    let mut cluster = TestCluster::new(&format!("{SERVICE}kubectl run web --image=nginx; sleep 5"));
    cluster.expect_error("curl -s db");
    let ip = cluster.field("pod/web", ".status.podIP");
    cluster.run(&endpoints(&format!("[{{addresses: [{{ip: {ip}}}], ports: [{{port: 80}}]}}]")));
    assert!(cluster.run("curl -s db").contains("nginx"));
}

#[test]
fn addresses_are_grouped_by_ports_and_family_with_their_metadata() {
    let subsets = "[{addresses: [{ip: 192.0.2.7, hostname: h}, {ip: '2001:db8::1'}], \
        notReadyAddresses: [{ip: 192.0.2.8}], ports: [{name: pg, port: 5432}]}, \
        {addresses: [{ip: 192.0.2.9}]}]";
    let mut cluster = TestCluster::new(&format!("{SERVICE}{}", endpoints(subsets)));
    let rows =
        cluster.run("kubectl get endpointslices --no-headers | awk '{print $2, $3, $4}' | sort");
    assert_eq!(
        rows,
        "IPv4 5432 192.0.2.7,192.0.2.8\nIPv4 <unset> 192.0.2.9\nIPv6 5432 2001:db8::1"
    );
    let readiness = cluster.field("endpointslices", ".endpoints[*].conditions.ready");
    assert_eq!(sorted(&readiness), ["false", "true", "true", "true"]);
    let annotations = cluster.field("endpointslices -l a=b", ".metadata.annotations");
    assert_eq!(sorted(&annotations), [r#"{"note":"kept"}"#; 3]);
    assert_eq!(cluster.field("endpointslices", ".metadata.generation"), "1 1 1");
}

#[test]
fn a_slice_is_reused_for_new_ports_and_restored_after_an_edit() {
    let mut cluster = TestCluster::new(&format!("{SERVICE}{}", endpoints(ONE_ADDRESS)));
    let name = cluster.field("endpointslices", ".metadata.name");
    cluster.run(&endpoints(&ONE_ADDRESS.replace("port: 1", "port: 2")));
    cluster.run(&format!("kubectl patch endpointslice {name} -p '{{\"endpoints\": []}}'; sleep 2"));
    let row = cluster.run("kubectl get endpointslices --no-headers | awk '{print $1, $3, $4}'");
    assert_eq!(row, format!("{name} 2 192.0.2.9"));
}

#[test]
fn slices_go_when_there_is_nothing_to_mirror() {
    for command in [
        "kubectl label endpoints db endpointslice.kubernetes.io/skip-mirror=true",
        r#"kubectl patch endpoints db --type=merge -p '{"subsets": null}'"#,
        "kubectl delete endpoints db",
        "kubectl delete service db",
        "kubectl set selector service db app=web",
    ] {
        let mut cluster = TestCluster::new(&format!("{SERVICE}{}", endpoints(ONE_ADDRESS)));
        let mirrors = "endpointslices -l \
            endpointslice.kubernetes.io/managed-by=endpointslicemirroring-controller.k8s.io";
        assert_eq!(cluster.count(mirrors), 1);
        cluster.run(&format!("{command}; sleep 2"));
        assert_eq!(cluster.count(mirrors), 0, "{command}");
    }
}
