//! Tests the view of custom resources, and of what they own.

use setpoint_run::Run;

use super::{cluster, run_ok, settle, view_with_forecast};
use crate::commands;
use crate::timeline::Timeline;
use crate::view::{View, Workload};

const SCALE: &str = "scale: {specReplicasPath: .spec.size, statusReplicasPath: .status.size}";

/// A cluster with the Website `shop`, whose UID is in `$SHOP`.
fn with_shop(scope: &str, subresources: &str) -> Run {
    cluster(&format!(
        "kubectl apply -f - <<EOF
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {{name: websites.example.com}}
spec:
  group: example.com
  scope: {scope}
  names: {{plural: websites, kind: Website}}
  versions:
  - name: v1
    served: true
    storage: true
    subresources: {{{subresources}}}
    schema: {{openAPIV3Schema: {{type: object, x-kubernetes-preserve-unknown-fields: true}}}}
EOF
kubectl apply -f - <<EOF
{{apiVersion: example.com/v1, kind: Website, metadata: {{name: shop}}, spec: {{size: 2}}}}
EOF
SHOP=$(kubectl get website shop -o jsonpath='{{.metadata.uid}}')"
    ))
}

fn give_to_shop(object: &str) -> String {
    let owner =
        "{apiVersion: example.com/v1, kind: Website, name: shop, uid: $SHOP, controller: true}";
    format!("kubectl patch {object} -p \"metadata: {{ownerReferences: [{owner}]}}\"\n")
}

fn rows(workload: &Workload) -> Vec<String> {
    workload
        .panel
        .rows
        .iter()
        .map(|row| format!("{} {}", row.text, row.value).trim().into())
        .collect()
}

#[test]
fn one_without_a_count_wants_what_its_daemon_set_or_job_wants_and_has_no_rollouts_to_pause() {
    let mut run = with_shop("Namespaced", "");
    let pod = "{metadata: {labels: {a: b}}, spec: {containers: [{name: a, image: nginx}]}}";
    let spec = format!("{{selector: {{matchLabels: {{a: b}}}}, template: {pod}}}");
    let set =
        format!("{{apiVersion: apps/v1, kind: DaemonSet, metadata: {{name: a}}, spec: {spec}}}");
    run_ok(&mut run, &format!("echo '{set}' | kubectl apply -f -"));
    run_ok(&mut run, "kubectl create job b --image=busybox -- sleep 99");
    run_ok(&mut run, "kubectl patch website shop --type=merge -p 'spec: {paused: true}'");
    let view = settle(&mut run, &(give_to_shop("daemonset a") + &give_to_shop("job b")));
    let shop = view.workloads.iter().find(|workload| workload.name == "shop").unwrap();
    assert_eq!((shop.desired, &shop.note), (4, &None));
}

#[test]
fn one_that_nothing_reconciles_is_drawn_and_says_so() {
    for scope in ["Namespaced", "Cluster"] {
        let view = view_with_forecast(&with_shop(scope, ""));
        let shop = &view.workloads[0];
        assert_eq!((rows(shop), shop.is_scalable), (vec!["spec.size 2".into()], false));
        assert_eq!((shop.summary.ladder.desired.value, &*shop.verdict.word), (None, "Unmanaged"));
        assert!(shop.verdict.text.starts_with("No controller is running for Website objects"));
        assert_eq!(shop.loops, []);
        assert_eq!((&view.lanes[0].workloads, view.not_drawn), (&vec![shop.id.clone()], vec![]));
    }
}

#[test]
fn its_pods_are_fenced_by_ownership_and_counted_against_its_scale() {
    let mut run = with_shop("Namespaced", SCALE);
    let pods = "kubectl run a --image=nginx; kubectl run b --image=nginx\n";
    let view = settle(&mut run, &(pods.to_owned() + &give_to_shop("pod/a")));
    let shop = &view.workloads[0];
    let fence = view.fences().next().unwrap();
    assert_eq!(fence.caption, "owned by `shop`");
    assert_eq!(Vec::from_iter(view.pods.iter().map(|pod| pod.fences.len())), [1, 0]);
    let ladder = shop.summary.ladder;
    assert_eq!((ladder.desired.value, ladder.ready.value), (Some(2), Some(1)));

    for (pod, into) in [(&view.pods[1], vec![fence.id.clone()]), (&view.pods[0], vec![])] {
        let error = commands::move_pod(&view, pod, &into).unwrap_err();
        assert!(error.contains("owner reference"), "{error}");
    }
    run_ok(&mut run, &commands::scale(shop, 5));
    assert_eq!(View::of(&run).workloads[0].desired, 5);
}

#[test]
fn it_shares_a_lane_and_its_figures_with_a_deployment_that_it_owns() {
    let mut run = with_shop("Namespaced", "");
    let web = "kubectl create deployment web --image=nginx --replicas=2\n";
    let view = settle(&mut run, &(web.to_owned() + &give_to_shop("deployment/web")));
    assert_eq!(view.lanes[0].workloads, ["default/website/shop", "default/deployment/web"]);
    assert_eq!(rows(&view.workloads[0]), ["spec.size 2", "Owns Deployment `web`"]);
    assert_eq!(view.workloads[0].summary.ladder.ready.value, Some(2));
    assert_eq!(Timeline::of(&run, None).points.last().unwrap().desired, 2);
}

#[test]
fn a_finalizer_that_nobody_lifts_makes_it_stuck() {
    let mut run = with_shop("Namespaced", "");
    let script = "kubectl patch website shop --type=merge -p \
        'metadata: {finalizers: [example.com/tidy]}\nstatus: {observedGeneration: 1}'
        kubectl delete website shop --wait=false";
    let shop = settle(&mut run, script).workloads.remove(0);
    assert_eq!(rows(&shop)[1..], ["Generation seen 1 of 3", "Finalizer `example.com/tidy`"]);
    assert_eq!(shop.verdict.word, "Stuck");
    assert!(shop.verdict.text.contains("example.com/tidy"), "{}", shop.verdict.text);
}
