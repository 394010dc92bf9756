//! Tests that reproduce what goes wrong with operators in real clusters.

use setpoint::Run;
use setpoint::check::{Check, Plan};
use setpoint_run::RunInternals;

use crate::{assert_contains, cluster, execute, execute_failing};

const CRD: &str = "kubectl apply -f - <<EOF
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: subnets.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Subnet, plural: subnets}
  versions:
  - {name: v1, served: true, storage: true,
     schema: {openAPIV3Schema: {type: object, properties: {range: {type: integer}}}}}
EOF
";

/// Gives each Subnet the next range. One worker with a fresh cache never gives one twice.
const ALLOCATOR: &str = r#"reconciles("Subnet");
    fn reconcile(request) {
        let subnet = fetch(request);
        if subnet != () && subnet.range == () {
            subnet.range = list("Subnet").filter(|it| fetch(it).range != ()).len();
            update(subnet);
        }
    }"#;

fn subnet(name: &str) -> String {
    format!(
        "echo '{{apiVersion: example.com/v1, kind: Subnet, metadata: {{name: {name}}}}}' | kubectl create -f -"
    )
}

fn holder(run: &mut Run) -> String {
    execute(run, "kubectl get lease mine -o jsonpath='{.spec.holderIdentity}' | cut -d _ -f 1")
}

#[test]
fn a_namespace_waits_for_the_finalizer_of_an_operator_that_is_gone() {
    let script = r#"reconciles("Subnet");
        fn reconcile(request) {
            let it = get(request);
            if it == () { return; }
            if it.is_deleting() { it.remove_finalizer("example.com/free") } else { it.add_finalizer("example.com/free") }
        }"#;
    let mut run = cluster(CRD, script);
    execute(&mut run, &format!("kubectl create namespace team; {} -n team", subnet("a")));
    execute(
        &mut run,
        "sim start mine.rhai; sleep 1; sim stop mine; kubectl delete namespace team --wait=false; sleep 120",
    );
    let description = execute(&mut run, "kubectl describe namespace team");
    assert_contains(&description, "Terminating");
    assert_contains(&description, "example.com/free in 1 resource instances");
    execute(&mut run, "sim start mine; sleep 120");
    assert_contains(&execute_failing(&mut run, "kubectl get namespace team"), "NotFound");
}

#[test]
fn of_elected_copies_one_works_and_another_takes_over_when_the_lease_runs_out() {
    let mut run = cluster(CRD, ALLOCATOR);
    execute(
        &mut run,
        &format!("sim start mine.rhai --copies 2 --elect; {}; sleep 60", subnet("a")),
    );
    assert_eq!((holder(&mut run).as_str(), run.ms_to_next_event()), ("mine-1", None));
    assert_contains(&execute(&mut run, "sim controllers | grep mine/2"), "standing by");
    execute(&mut run, &format!("sim stop mine/1; {}; sleep 10", subnet("b")));
    let ranges = "kubectl get subnets -o jsonpath='{.items[*].range}'";
    assert_eq!(execute(&mut run, ranges), "0");
    assert_eq!(execute(&mut run, &format!("sleep 15; {ranges}")), "0 1");
    assert_eq!(holder(&mut run), "mine-2");
    assert_eq!(execute(&mut run, "sim log mine").matches("Update subnet").count(), 2);
}

#[test]
fn a_lease_does_not_stop_a_deposed_leader_that_is_slow_to_exit() {
    let ranges_after = |flags: &str| {
        let mut run = cluster(CRD, ALLOCATOR);
        execute(&mut run, &format!("sim start mine.rhai --copies 2 --elect {flags}; sleep 5"));
        execute(&mut run, "sim fail mine/1 100; sleep 25");
        assert_eq!(holder(&mut run), "mine-2");
        // The old leader reconnects just as the new one starts on its backlog.
        execute(&mut run, &format!("sim pause mine/2; {}; sleep 3", subnet("a")));
        execute(
            &mut run,
            &format!(
                "sim fail mine/1 off; {}; sleep 0.05; sim resume mine/2; sleep 5",
                subnet("b")
            ),
        );
        execute(&mut run, "kubectl get subnets -o jsonpath='{.items[*].range}'")
    };
    assert_eq!(ranges_after(""), "0 1");
    assert_eq!(ranges_after("--shutdown 30s"), "0 0");
}

#[test]
fn a_script_that_watches_leases_sees_each_renewal_and_forecasts_and_checks_still_end() {
    let script = r#"reconciles("Lease");
        fn reconcile(request) {
            if request.name == "node-1" { log(get(request).spec.renewTime); }
        }"#;
    let mut run = cluster("sleep 25", script);
    let log = execute(&mut run, "sim start mine.rhai; sleep 30; sim log mine");
    let renewals = log.split("2026-01-01T00:00:").skip(1).map(|rest| &rest[..2]);
    assert_eq!(Vec::from_iter(renewals), ["20", "30", "40", "50"]);

    execute(&mut run, "kubectl create deployment web --image=nginx; sleep 20");
    assert_contains(&execute(&mut run, "sim diagnose deployment/web"), "Converged");
    execute(&mut run, "sim stop mine; sleep 600");
    assert_eq!(run.ms_to_next_event(), None);

    let mut plan = Plan::default();
    plan.histories = 2;
    let lease = "echo '{apiVersion: coordination.k8s.io/v1, kind: Lease, metadata: {name: a}, \
                 spec: {leaseDurationSeconds: 5}}' | kubectl create -f -";
    let mut check = Check::new(&cluster(lease, ""), "mine.rhai", script, &plan).unwrap();
    assert!(check.proceed(&mut || false));
    assert!(check.counterexample().is_none());
}
