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
fn an_owner_in_another_namespace_counts_as_gone() {
    let mut story =
        Story::new("kubectl create ns shop; kubectl create cm hen; kubectl create cm egg -n shop");
    own(&mut story, "egg", "hen", "shop");
    assert_eq!(story.field("configmaps -n shop", ".metadata.name"), "kube-root-ca.crt");
    assert_eq!(story.field("events -n shop", ".reason"), "OwnerRefInvalidNamespace");
}
