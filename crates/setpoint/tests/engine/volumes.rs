use crate::Story;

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
        let mut story = Story::new(&(volume(policy, path) + &claim("data", NO_CLASS) + "sleep 1"));
        assert_eq!(story.field("pv,pvc", PHASES), "Bound Bound");
        story.run("kubectl delete pvc data; sleep 1");
        assert_eq!(story.field("pv", PHASES), ending, "{policy} {path}");
    }
}

#[test]
fn two_claims_cannot_share_a_volume_however_stale_the_cache() {
    let mut story = Story::new(&(volume("Retain", "/a") + "sim lag persistentvolume 5s"));
    story.run(&(claim("a", NO_CLASS) + &claim("b", NO_CLASS) + "sleep 60"));
    assert_eq!(story.field("pvc", PHASES), "Bound Pending");
}

#[test]
fn a_claim_whose_volume_is_torn_away_is_lost() {
    let mut story = Story::new(&(volume("Retain", "/a") + &claim("data", NO_CLASS) + "sleep 1"));
    story.run("kubectl delete pv disk --wait=false; sleep 1");
    assert_eq!(story.field("pvc", PHASES), "Bound");
    story.run(r#"kubectl patch pv disk -p '{"metadata":{"finalizers":null}}'; sleep 1"#);
    assert_eq!(story.field("pvc", PHASES), "Lost");
}

#[test]
fn a_claim_without_a_class_gets_one_that_becomes_the_default_later() {
    let annotate =
        "kubectl annotate sc standard --overwrite storageclass.kubernetes.io/is-default-class";
    let mut story = Story::new(&format!("{annotate}=false\n{}sleep 5", claim("data", "")));
    assert_eq!(story.field("pvc", PHASES), "Pending");
    story.run(&format!("{annotate}=true; sleep 16"));
    assert_eq!(story.field("pvc/data", ".status.phase} {.spec.storageClassName"), "Bound standard");
}

#[test]
fn a_claim_cannot_grow_unless_its_class_allows_it() {
    let mut story = Story::new(&(claim("data", "") + "sleep 1"));
    let grow =
        r#"kubectl patch pvc data -p '{"spec":{"resources":{"requests":{"storage":"2Gi"}}}}'"#;
    assert!(story.refusal(grow).ends_with("must support resize"));
}
