//! The garbage collector, and `sim owners`.

use crate::TestCluster;

/// Makes the ConfigMap `owner` an owner of `dependent`, with `blockOwnerDeletion` set.
fn set_owner(cluster: &mut TestCluster, dependent: &str, owner: &str, namespace: &str) {
    let uid = cluster.field(&format!("cm/{owner}"), ".metadata.uid");
    cluster.run(&format!(
        r#"kubectl patch cm {dependent} -n {namespace} -p '{{"metadata":{{"ownerReferences":[{{"apiVersion":"v1",
        "kind":"ConfigMap","name":"{owner}","uid":"{uid}","blockOwnerDeletion":true}}]}}}}'; sleep 1"#
    ));
}

#[test]
fn a_ring_of_owners_can_be_deleted_in_the_foreground() {
    let mut cluster = TestCluster::new("kubectl create cm hen; kubectl create cm egg");
    set_owner(&mut cluster, "hen", "egg", "default");
    set_owner(&mut cluster, "egg", "hen", "default");
    assert_eq!(cluster.count("configmaps"), 3);
    cluster.run("kubectl delete cm hen --cascade=foreground");
    cluster.advance(1000);
    assert_eq!(cluster.field("configmaps", ".metadata.name"), "kube-root-ca.crt");
}

#[test]
fn why_tells_of_a_lost_owner_and_of_the_end_of_a_foreground_deletion() {
    let mut cluster =
        TestCluster::new("kubectl create cm hen; kubectl create cm duck; kubectl create cm egg");
    set_owner(&mut cluster, "egg", "hen", "default");
    set_owner(&mut cluster, "egg", "duck", "default");
    cluster.run("kubectl delete cm hen --cascade=foreground; sleep 1");
    assert!(cluster.run("sim owners").starts_with("configmap/duck\n└─ configmap/egg"));
    assert!(cluster.run("sim why cm/egg").contains("took ConfigMap hen off the owners of"));
    assert!(cluster.run("sim why cm/hen").contains("(no dependent blocks it now)"));
}

#[test]
fn an_owner_in_another_namespace_counts_as_gone() {
    let mut cluster = TestCluster::new(
        "kubectl create ns shop; kubectl create cm hen; kubectl create cm egg -n shop",
    );
    set_owner(&mut cluster, "egg", "hen", "shop");
    assert_eq!(cluster.field("configmaps -n shop", ".metadata.name"), "kube-root-ca.crt");
    assert_eq!(cluster.field("events -n shop", ".reason"), "OwnerRefInvalidNamespace");
}

#[test]
fn the_tree_shows_what_a_foreground_deletion_waits_for() {
    let mut cluster =
        TestCluster::new("kubectl create deployment web --image=nginx --replicas=2; sleep 3");
    let set = cluster.field("rs", ".metadata.name");
    let pods = cluster.field("pods", ".metadata.name");
    let (first, second) = pods.split_once(' ').unwrap_or_default();
    assert_eq!(
        cluster.run("sim owners"),
        format!("deployment/web\n└─ replicaset/{set}\n   ├─ pod/{first}\n   └─ pod/{second}")
    );
    assert_eq!(
        cluster.run(&format!("sim owners {second}")),
        format!("deployment/web\n└─ replicaset/{set}\n   └─ pod/{second}")
    );
    cluster.run(&format!(
        r#"kubectl patch pod {first} -p '{{"metadata":{{"finalizers":["example.com/hold"]}}}}'
        kubectl delete deployment web --cascade=foreground --wait=false; sleep 10"#
    ));
    let held = "being deleted; held by the finalizer";
    assert_eq!(
        cluster.run("sim owners"),
        format!(
            "deployment/web  ({held} foregroundDeletion)
└─ replicaset/{set}  ({held} foregroundDeletion; its owner waits for it)
   └─ pod/{first}  ({held} example.com/hold; its owner waits for it)"
        )
    );
}

#[test]
fn the_tree_copes_with_rings_lost_owners_and_crowds() {
    let mut cluster = TestCluster::new("kubectl create cm hen; kubectl create cm egg");
    assert_eq!(cluster.run("sim owners"), "Nothing here owns anything.");
    set_owner(&mut cluster, "hen", "egg", "default");
    set_owner(&mut cluster, "egg", "hen", "default");
    assert_eq!(cluster.run("sim owners").lines().count(), 3);
    cluster.run("sim pause gc; kubectl delete cm hen");
    assert_eq!(
        cluster.run("sim owners"),
        "configmap/egg  (its owner, ConfigMap hen, is not found)"
    );
    cluster.run("kubectl create deployment web --image=nginx --replicas=15; sleep 2");
    assert!(cluster.run("sim owners deployment web").contains("(3 more dependents not listed)"));
    assert_eq!(cluster.expect_error("sim owners cm/hen"), "error: there is no configmap/hen");
}

#[test]
fn an_object_that_gains_an_owner_as_the_collector_is_deleting_it_stays() {
    let mut outcomes = Vec::new();
    for ms in (40..140).step_by(5) {
        let mut cluster =
            TestCluster::new("for it in old new child; do kubectl create configmap $it; done");
        let [old, new] = ["old", "new"].map(|name| {
            let uid = cluster.field(&format!("configmap/{name}"), ".metadata.uid");
            let owner = format!("{{apiVersion: v1, kind: ConfigMap, name: {name}, uid: {uid}}}");
            format!("kubectl patch configmap child -p 'metadata: {{ownerReferences: [{owner}]}}'")
        });
        cluster.run(&format!("{old}; sleep 1; kubectl delete configmap old"));
        cluster.advance(ms);
        let was_adopted = cluster.0.execute(&new)[0].status == 0;
        cluster.run("sleep 5");
        assert_eq!(cluster.run("kubectl get configmaps").contains("child"), was_adopted, "{ms} ms");
        outcomes.push(was_adopted);
    }
    assert!(outcomes.contains(&true) && outcomes.contains(&false));
}
