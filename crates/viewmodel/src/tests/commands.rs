//! Tests that each control produces the right command, and that the command works.

use super::*;
use crate::commands::*;
use crate::view::{Label, View};

fn labels(pairs: &[(&str, &str)]) -> Vec<Label> {
    pairs.iter().map(|(key, value)| Label { key: (*key).into(), value: (*value).into() }).collect()
}

/// Drags the pod into the fences with these selectors, and returns the command that this issued.
fn drag(run: &mut Run, pod: &str, into: &[&str]) -> String {
    let view = View::of(run);
    let into = Vec::from_iter(into.iter().map(|selector| format!("default/{selector}")));
    let pod = view.pods.iter().find(|candidate| candidate.name == pod).unwrap();
    let command = move_pod(&view, pod, &into).unwrap().unwrap();
    assert_eq!(
        settle(run, &format!("sim manager stop\n{command}")).pod(&pod.id).unwrap().fences,
        into
    );
    settle(run, "sim manager start");
    command
}

#[test]
fn dragging_out_and_back_in_relabels_the_pod() {
    let mut run = opening_scene();
    let name = first_pod(&run).name;
    assert_eq!(
        drag(&mut run, &name, &[]),
        format!("kubectl label pod {name} app=debug --overwrite")
    );
    assert_eq!(
        drag(&mut run, &name, &["app=web"]),
        format!("kubectl label pod {name} app=web --overwrite")
    );
    assert_eq!(move_pod(&View::of(&run), &first_pod(&run), &["default/app=web".into()]), Ok(None));
}

#[test]
fn dragging_out_of_an_inner_fence_keeps_the_outer_one() {
    let script = replica_set("web", 1, "{matchLabels: {app: web, v: a}}", "{app: web, v: a}")
        + &service("web", "{app: web}");
    let mut run = cluster(&script);
    let name = first_pod(&run).name;
    assert!(drag(&mut run, &name, &["app=web"]).ends_with(" v=debug --overwrite"));
}

#[test]
fn every_operator_can_be_crossed_both_ways() {
    let cases = [
        ("{key: k, operator: In, values: [debug, other]}", "{k: debug}"),
        ("{key: k, operator: Exists}", "{k: v}"),
        ("{key: run, operator: NotIn, values: [bare-1]}", "{k: v}"),
        ("{key: run, operator: DoesNotExist}", "{k: v}"),
    ];
    for (expression, labels) in cases {
        let mut run = cluster(&replica_set(
            "set",
            1,
            &format!("{{matchExpressions: [{expression}]}}"),
            labels,
        ));
        let own = first_pod(&run).name;
        let selector = View::of(&run).lanes[0].fences[0].selector.clone();
        let command = add_bare_pod(&View::of(&run));
        settle(&mut run, &command);
        drag(&mut run, &own, &[]);
        drag(&mut run, "bare-1", &[&selector]);
    }
}

#[test]
fn a_drag_into_another_namespace_is_explained_and_not_issued() {
    let view = settle(
        &mut opening_scene(),
        "kubectl create namespace far\nkubectl run guest -n far --image=nginx",
    );
    let error = move_pod(&view, &view.pods[3], &["default/app=web".into()]).unwrap_err();
    assert!(error.contains("only its own namespace"));
}

#[test]
fn relabelling_adds_changes_and_removes_in_one_command() {
    let mut run = cluster("kubectl run solo --image=nginx -l a=1,b=2,c=3");
    let wanted = labels(&[("a", "1"), ("b", ""), ("example.com/d", "4")]);
    let command = relabel(&first_pod(&run), &wanted).unwrap();
    assert_eq!(settle(&mut run, &command).pods[0].labels, wanted);
}

#[test]
fn a_label_cannot_smuggle_in_a_flag_or_a_command() {
    let view = View::of(&opening_scene());
    for pair in [
        ("--all", "true"),
        ("a=b", "c"),
        ("", "x"),
        ("app", "$(sim manager stop)"),
        ("app", "a,b=c"),
    ] {
        assert!(
            relabel(&view.pods[0], &labels(&[pair])).unwrap_err().contains("is not a valid label")
        );
        assert!(set_selector(&view.services[0], &labels(&[pair])).is_err());
    }
    assert!(
        relabel(&view.pods[0], &labels(&[("a", "1"), ("a", "2")])).unwrap_err().contains("twice")
    );
}

#[test]
fn a_selector_can_be_replaced_and_removed() {
    let mut run = opening_scene();
    for wanted in [labels(&[("tier", "front"), ("v", "2")]), Vec::new()] {
        let command = set_selector(&View::of(&run).services[0], &wanted).unwrap();
        assert_eq!(settle(&mut run, &command).services[0].selector, wanted);
    }
}

#[test]
fn clicks_reach_into_other_namespaces() {
    let script = "kubectl create namespace far\nkubectl create deployment api -n far --image=nginx\nkubectl expose deployment api -n far --port=80";
    let mut run = cluster(script);
    let view = View::of(&run);
    let clicks = [
        scale(&view.workloads[0], 2),
        flip_readiness(&view.pods[0]),
        set_traffic(&view.services[0], 20),
    ];
    let view = settle(&mut run, &clicks.join("\n"));
    assert_eq!(Vec::from_iter(view.pods.iter().map(|pod| &pod.state)), ["Not ready", "Ready"]);
    assert_eq!(view.services[0].traffic.per_second, 20);
    let killed = &view.pods[0];
    assert!(settle(&mut run, &kill(killed)).pod(&killed.id).is_none());
}

#[test]
fn emptying_leaves_nothing_but_what_the_cluster_began_with() {
    let mut run = opening_scene();
    for _ in 0..2 {
        let command = add_bare_pod(&View::of(&run));
        run_ok(&mut run, &command);
    }
    let view = settle(
        &mut run,
        "kubectl create namespace far\nkubectl create deployment api -n far --image=nginx",
    );
    let view = settle(&mut run, &empty_cluster(&view).unwrap());
    assert_eq!((view.lanes.len(), empty_cluster(&view)), (0, None));
    run_ok(&mut run, "kubectl get service kubernetes");
}

#[test]
fn a_manifest_cannot_end_its_own_here_document() {
    let manifest = "apiVersion: v1\r\nkind: ConfigMap\r\nmetadata: {name: c}\r\ndata:\r\n  text: |\r\n    $(echo no)\r\n    EOF\r\n    EOF_";
    let mut run = cluster(&apply(manifest));
    let printed =
        run.execute("kubectl get configmap c -o jsonpath='{.data.text}'").remove(0).stdout;
    assert_eq!(printed, "$(echo no)\nEOF\nEOF_\n");
    assert_eq!(run.execute(&apply("a: b\nEOF\necho escaped")).len(), 1);
}

#[test]
fn yaml_is_told_from_commands() {
    for text in [
        "apiVersion: v1",
        "# note\n\n---\nkind: Pod",
        "\u{feff}kind: Pod",
        "{\n\"kind\": 1}",
        "{\"kind\": 1}",
    ] {
        assert!(is_manifest(text), "{text}");
    }
    for text in [
        "",
        "# note",
        "kubectl run a --image=nginx:1",
        "echo a: b",
        "X=a:b",
        "cat <<E\nkind: Pod\nE",
    ] {
        assert!(!is_manifest(text), "{text}");
    }
}
