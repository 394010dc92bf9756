use super::*;
use crate::{build, list, map};

#[test]
fn an_absent_field_reads_as_its_zero_value() {
    let pod = PodManifest::default();
    assert_eq!(pod.spec().node_name(), "");
    assert_eq!(pod.spec().active_deadline_seconds(), None);
    assert_eq!(pod.status().phase(), PodPhase::Unset);
    assert_eq!(pod.status().start_time(), None);
    assert_eq!(pod.spec().affinity().node_affinity().if_set(), None);
    assert!(pod.spec().containers().is_empty());
}

#[test]
fn a_zero_is_written_only_where_go_writes_it() {
    let status = build!(JobStatus { active: 0, ready: 0, failed: 2, completed_indexes: "" });
    assert_eq!(*status, map! { "ready" => 0, "failed" => 2 });
    let mut status = build!(ReplicaSetStatus { replicas: 3, ready_replicas: 3 });
    status.set_replicas(0);
    status.set_ready_replicas(0);
    status.set_conditions(List::from_iter(None::<ReplicaSetCondition>));
    assert_eq!(*status, map! { "replicas" => 0 });
}

#[test]
fn a_missing_time_is_null_where_go_always_writes_it() {
    let condition = build!(PodCondition { last_probe_time: None::<Time> });
    assert_eq!(*condition, map! { "lastProbeTime" => Value::Null });
    assert_eq!(*build!(PodStatus { start_time: None::<Time> }), map! {});
}

#[test]
fn a_pointer_tells_zero_from_absent() {
    let mut spec = build!(JobSpec { completions: 0 });
    assert_eq!(spec.completions(), Some(0));
    spec.clear_completions();
    assert_eq!(spec.completions(), None);
}

#[test]
fn editing_through_a_view_leaves_the_original_alone() {
    let original = build!(PodSpec { containers: [build!(Container { name: "web" })] });
    let mut edited = original.clone();
    edited.containers_mut().iter_mut().for_each(|container| container.args_mut().push("-v"));
    assert_eq!(original["containers"], list![map! { "name" => "web" }]);
    assert_eq!(edited["containers"], list![map! { "name" => "web", "args" => list!["-v"] }]);
}

#[test]
fn abbreviations_stay_whole_in_names() {
    let status = build!(PodStatus { pod_ips: [build!(PodIP { ip: "10.244.1.2" })] });
    assert_eq!(status["podIPs"][0]["ip"], "10.244.1.2");
}
