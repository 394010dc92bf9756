use crate::Story;

/// Makes the second ConfigMap an owner of the first, which blocks its deletion.
fn own(story: &mut Story, dependent: &str, owner: &str, namespace: &str) {
    let uid = story.field(&format!("cm/{owner}"), ".metadata.uid");
    story.run(&format!(
        r#"kubectl patch cm {dependent} -n {namespace} -p '{{"metadata":{{"ownerReferences":[{{"apiVersion":"v1",
        "kind":"ConfigMap","name":"{owner}","uid":"{uid}","blockOwnerDeletion":true}}]}}}}'; sleep 1"#
    ));
}

#[test]
fn a_ring_of_owners_can_be_deleted_in_the_foreground() {
    let mut story = Story::new("kubectl create cm hen; kubectl create cm egg");
    own(&mut story, "hen", "egg", "default");
    own(&mut story, "egg", "hen", "default");
    assert_eq!(story.count("configmaps"), 3);
    story.run("kubectl delete cm hen --cascade=foreground");
    story.advance(1000);
    assert_eq!(story.field("configmaps", ".metadata.name"), "kube-root-ca.crt");
}

#[test]
fn why_tells_of_a_lost_owner_and_of_the_end_of_a_foreground_deletion() {
    let mut story =
        Story::new("kubectl create cm hen; kubectl create cm duck; kubectl create cm egg");
    own(&mut story, "egg", "hen", "default");
    own(&mut story, "egg", "duck", "default");
    story.run("kubectl delete cm hen --cascade=foreground; sleep 1");
    assert!(story.run("sim owners").starts_with("configmap/duck\n└─ configmap/egg"));
    assert!(story.run("sim why cm/egg").contains("took ConfigMap hen off the owners of"));
    assert!(story.run("sim why cm/hen").contains("(no dependent blocks it now)"));
}

#[test]
fn an_owner_in_another_namespace_counts_as_gone() {
    let mut story =
        Story::new("kubectl create ns shop; kubectl create cm hen; kubectl create cm egg -n shop");
    own(&mut story, "egg", "hen", "shop");
    assert_eq!(story.field("configmaps -n shop", ".metadata.name"), "kube-root-ca.crt");
    assert_eq!(story.field("events -n shop", ".reason"), "OwnerRefInvalidNamespace");
}

#[test]
fn the_tree_shows_what_a_foreground_deletion_waits_for() {
    let mut story = Story::new("kubectl create deployment web --image=nginx --replicas=2; sleep 3");
    let (set, pods) = (story.field("rs", ".metadata.name"), story.field("pods", ".metadata.name"));
    let (first, second) = pods.split_once(' ').unwrap_or_default();
    assert_eq!(
        story.run("sim owners"),
        format!("deployment/web\n└─ replicaset/{set}\n   ├─ pod/{first}\n   └─ pod/{second}")
    );
    assert_eq!(
        story.run(&format!("sim owners {second}")),
        format!("deployment/web\n└─ replicaset/{set}\n   └─ pod/{second}")
    );
    story.run(&format!(
        r#"kubectl patch pod {first} -p '{{"metadata":{{"finalizers":["example.com/hold"]}}}}'
        kubectl delete deployment web --cascade=foreground --wait=false; sleep 10"#
    ));
    let held = "being deleted; held by the finalizer";
    assert_eq!(
        story.run("sim owners"),
        format!(
            "deployment/web  ({held} foregroundDeletion)
└─ replicaset/{set}  ({held} foregroundDeletion; its owner waits for it)
   └─ pod/{first}  ({held} example.com/hold; its owner waits for it)"
        )
    );
}

#[test]
fn the_tree_copes_with_rings_lost_owners_and_crowds() {
    let mut story = Story::new("kubectl create cm hen; kubectl create cm egg");
    assert_eq!(story.run("sim owners"), "Nothing here owns anything.");
    own(&mut story, "hen", "egg", "default");
    own(&mut story, "egg", "hen", "default");
    assert_eq!(story.run("sim owners").lines().count(), 3);
    story.run("sim pause gc; kubectl delete cm hen");
    assert_eq!(story.run("sim owners"), "configmap/egg  (its owner, ConfigMap hen, is not found)");
    story.run("kubectl create deployment web --image=nginx --replicas=15; sleep 2");
    assert!(story.run("sim owners deployment web").contains("(3 more dependents not listed)"));
    assert_eq!(story.refusal("sim owners cm/hen"), "error: there is no configmap/hen");
}

#[test]
fn an_object_that_gains_an_owner_as_the_collector_is_deleting_it_stays() {
    let mut outcomes = Vec::new();
    for ms in (40..140).step_by(5) {
        let mut story =
            Story::new("for it in old new child; do kubectl create configmap $it; done");
        let [old, new] = ["old", "new"].map(|name| {
            let uid = story.field(&format!("configmap/{name}"), ".metadata.uid");
            let owner = format!("{{apiVersion: v1, kind: ConfigMap, name: {name}, uid: {uid}}}");
            format!("kubectl patch configmap child -p 'metadata: {{ownerReferences: [{owner}]}}'")
        });
        story.run(&format!("{old}; sleep 1; kubectl delete configmap old"));
        story.advance(ms);
        let was_adopted = story.0.execute(&new)[0].status == 0;
        story.run("sleep 5");
        assert_eq!(story.run("kubectl get configmaps").contains("child"), was_adopted, "{ms} ms");
        outcomes.push(was_adopted);
    }
    assert!(outcomes.contains(&true) && outcomes.contains(&false));
}
