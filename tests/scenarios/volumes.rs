//! PersistentVolumes and their claims.

use crate::TestCluster;

const PHASES: &str = ".status.phase";

fn apply(kind: &str, name: &str, spec: &str) -> String {
    format!(
        "kubectl apply -f - <<EOF\napiVersion: v1\nkind: {kind}\nmetadata: {{name: {name}}}\n\
         spec: {{accessModes: [ReadWriteOnce], {spec}}}\nEOF\n"
    )
}

fn volume(policy: &str, path: &str) -> String {
    let spec = format!(
        "capacity: {{storage: 1Gi}}, persistentVolumeReclaimPolicy: {policy}, hostPath: {{path: {path}}}"
    );
    apply("PersistentVolume", "disk", &spec) + "sleep 1\n"
}

fn claim(name: &str, more: &str) -> String {
    apply(
        "PersistentVolumeClaim",
        name,
        &format!("{more} resources: {{requests: {{storage: 1Gi}}}}"),
    )
}

const NO_CLASS: &str = "storageClassName: '',";

#[test]
fn each_reclaim_policy_has_its_own_ending() {
    for (policy, path, ending) in [
        ("Retain", "/mnt/a", "Released"),
        ("Recycle", "/mnt/a", "Available"),
        ("Delete", "/tmp/a", ""),
        ("Delete", "/mnt/a", "Failed"),
    ] {
        let mut cluster =
            TestCluster::new(&(volume(policy, path) + &claim("data", NO_CLASS) + "sleep 1"));
        assert_eq!(cluster.field("pv,pvc", PHASES), "Bound Bound");
        cluster.run("kubectl delete pvc data; sleep 1");
        assert_eq!(cluster.field("pv", PHASES), ending, "{policy} {path}");
    }
}

#[test]
fn two_claims_cannot_share_a_volume_however_stale_the_cache() {
    let mut cluster = TestCluster::new(&(volume("Retain", "/a") + "sim lag persistentvolume 5s"));
    cluster.run(&(claim("a", NO_CLASS) + &claim("b", NO_CLASS) + "sleep 60"));
    assert_eq!(cluster.field("pvc", PHASES), "Bound Pending");
}

#[test]
fn a_claim_whose_volume_is_torn_away_is_lost() {
    let mut cluster =
        TestCluster::new(&(volume("Retain", "/a") + &claim("data", NO_CLASS) + "sleep 1"));
    cluster.run("kubectl delete pv disk --wait=false; sleep 1");
    assert_eq!(cluster.field("pvc", PHASES), "Bound");
    cluster.run(r#"kubectl patch pv disk -p '{"metadata":{"finalizers":null}}'; sleep 1"#);
    assert_eq!(cluster.field("pvc", PHASES), "Lost");
}

#[test]
fn a_claim_without_a_class_gets_one_that_becomes_the_default_later() {
    let annotate =
        "kubectl annotate sc standard --overwrite storageclass.kubernetes.io/is-default-class";
    let mut cluster = TestCluster::new(&format!("{annotate}=false\n{}sleep 5", claim("data", "")));
    assert_eq!(cluster.field("pvc", PHASES), "Pending");
    cluster.run(&format!("{annotate}=true; sleep 16"));
    assert_eq!(
        cluster.field("pvc/data", ".status.phase} {.spec.storageClassName"),
        "Bound standard"
    );
}

#[test]
fn a_claim_cannot_grow_unless_its_class_allows_it() {
    let mut cluster = TestCluster::new(&(claim("data", "") + "sleep 1"));
    let grow =
        r#"kubectl patch pvc data -p '{"spec":{"resources":{"requests":{"storage":"2Gi"}}}}'"#;
    assert!(cluster.expect_error(grow).ends_with("must support resize"));
}

fn pod_on_claim(name: &str, script: &str) -> String {
    format!(
        "kubectl apply -f - <<'EOF'
apiVersion: v1
kind: Pod
metadata: {{name: {name}}}
spec:
  terminationGracePeriodSeconds: 1
  volumes: [{{name: disk, persistentVolumeClaim: {{claimName: data}}}}]
  containers:
  - {{name: main, image: busybox, command: [sh, -c, '{script}'], volumeMounts: [{{name: disk, mountPath: /data}}]}}
EOF
sleep 5
"
    )
}

#[test]
fn files_outlast_the_pod_but_not_the_volume() {
    let writer = pod_on_claim("writer", "echo again >> /data/log; sleep 3600");
    let mut cluster = TestCluster::new(&(claim("data", "") + &writer));
    cluster.run(&format!("kubectl delete pod writer\n{writer}"));
    assert_eq!(cluster.run("kubectl exec writer -- cat /data/log"), "again\nagain");

    cluster.run("kubectl delete pod writer; kubectl delete pvc data");
    cluster.run(&(claim("data", "") + &writer));
    assert_eq!(cluster.run("kubectl exec writer -- cat /data/log"), "again");
}

#[test]
fn pods_on_one_volume_see_each_others_writes_and_removals() {
    let waiter = "until [ -f /data/go ]; do sleep 1; done; rm /data/go; echo went; sleep 3600";
    let pods = pod_on_claim("waiter", waiter) + &pod_on_claim("starter", "sleep 3600");
    let mut cluster = TestCluster::new(&(claim("data", "") + &pods));
    assert_eq!(cluster.run("kubectl logs waiter"), "");
    cluster.run("kubectl exec starter -- touch /data/go; sleep 2");
    assert_eq!(cluster.run("kubectl logs waiter"), "went");
    assert_eq!(cluster.run("kubectl exec starter -- ls /data"), "");
}

#[test]
fn a_volume_that_is_deleted_before_it_is_bound_is_made_again() {
    let mut cluster = TestCluster::new(&format!("sim pause provisioner\n{}", claim("data", "")));
    cluster.run("sleep 1; sim pause persistentvolume; sim resume provisioner; sleep 1");
    cluster.run("kubectl delete pv --all; sim heal; sleep 900");
    assert_eq!(cluster.field("pvc/data", ".status.phase"), "Bound");
}
