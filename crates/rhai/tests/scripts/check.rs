//! Tests that the checker catches the classic controller bugs, using rules that hold for any
//! controller.

use setpoint::Run;
use setpoint::check::{Check, Counterexample, Plan};
use setpoint::interpreter::TEMPLATE;
use setpoint_insight::facts::scripts::ScriptView;
use setpoint_insight::inside::ControllerView;
use setpoint_run::RunInternals;

use crate::{REPLICA_SET, assert_contains, cluster, execute, replaced};

fn begin(script: &str, histories: u32) -> Result<Check, String> {
    let mut plan = Plan::default();
    plan.histories = histories;
    Check::new(&cluster(REPLICA_SET, ""), "mine.rhai", script, &plan)
}

#[track_caller]
fn caught(script: &str, expected: &str) -> Counterexample {
    let mut check = begin(script, 100).unwrap();
    assert!(check.proceed(&mut || false));
    let found = check.counterexample().expect("it survived").clone();
    println!("{found}");
    assert_contains(&found.fault, expected);
    assert!(found.commands.len() <= 10, "{found}");
    found
}

#[test]
fn the_template_survives() {
    let mut check = begin(TEMPLATE, 3).unwrap();
    check.proceed(&mut || false);
    assert!(check.has_survived(), "{}", check.counterexample().unwrap());
    assert_eq!(check.progress().survived, 3);
}

#[test]
fn cleaning_up_on_the_event_of_a_deletion_misses_one_that_happens_while_it_is_away() {
    let script = r#"reconciles("ReplicaSet");
        fn reconcile(request) {
            let note = #{kind: "ConfigMap", metadata: #{name: request.name}};
            let is_there = fetch(note) != ();
            let set = get(request);
            if set == () {
                if is_there { delete(note); }
            } else if set.metadata.annotations?.noted == () {
                if !is_there { create(note); }
                patch(set, #{metadata: #{annotations: #{noted: "yes"}}});
            }
        }"#;
    let found = caught(script, "left it behind");
    assert_contains(&found.to_string(), "kubectl delete replicaset/web");
}

#[test]
fn a_child_without_an_owner_is_left_behind() {
    let script = replaced(TEMPLATE, "pod.with_owner(set)", "pod");
    let script = replaced(&script, "owned(set, \"Pod\")", "list(\"Pod\", set.spec.selector)");
    let script = replaced(&script, "owns(", "watches(");
    caught(&script, "which is gone, and left it behind");
}

#[test]
fn a_status_write_that_wakes_itself_never_goes_quiet() {
    let stamp = "set.status.conditions = [#{type: \"Seen\", status: \"True\", message: set.metadata.resourceVersion}];";
    let found = caught(
        &replaced(TEMPLATE, "update_status(set);", &format!("{stamp} update_status(set);")),
        "never goes quiet",
    );
    assert_eq!(found.commands.len(), 1);
}

#[test]
fn work_that_nothing_wakes_it_for_is_found_by_a_restart() {
    let script = r#"reconciles("ReplicaSet");
        fn reconcile(request) {
            let set = get(request);
            if set != () && fetch("ConfigMap", request.name) == () {
                create(#{kind: "ConfigMap", metadata: #{name: request.name}}.with_owner(set));
            }
        }"#;
    caught(script, "after a restart it created ConfigMap `web`");
}

#[test]
fn slices_change_nothing_and_a_counterexample_is_an_ordinary_script() {
    let script =
        "reconciles(\"ReplicaSet\");\nfn reconcile(request) { log(get(request).spec.replicas); }";
    let whole = caught(script, "It broke down: mine.rhai, line 2");
    let hint = whole.hint().unwrap();
    assert!(whole.fault.ends_with(&format!("line {}: {}", hint.line, hint.text)), "{hint:?}");
    let commands = Vec::from_iter(whole.commands.iter().map(|(_, command)| command.as_str()));
    assert_eq!(commands, ["sim start mine.rhai", "kubectl delete replicaset/web --wait=false"]);
    assert_eq!(whole.run.now_ms(), whole.at_ms);

    let mut sliced = begin(script, 100).unwrap();
    while !sliced.proceed(&mut || true) {}
    assert_eq!(sliced.counterexample().unwrap().to_string(), whole.to_string());

    let mut replay = Run::new(1);
    execute(&mut replay, &whole.run.to_script());
    replay.seek(whole.at_ms);
    assert_eq!(
        ScriptView::all(replay.cluster())[0].log,
        ScriptView::all(whole.run.cluster())[0].log
    );
}

#[test]
fn a_check_that_could_show_nothing_is_refused() {
    let error_for = |setup| {
        Check::new(&cluster(setup, ""), "mine.rhai", TEMPLATE, &Plan::default()).unwrap_err()
    };
    assert_contains(&error_for("sim stop rs"), "there is no ReplicaSet");
    assert_contains(
        &error_for("kubectl create deployment web --image=nginx; sleep 1"),
        "`sim stop replicaset`",
    );
    assert_contains(&begin("let = ;", 1).unwrap_err(), "mine.rhai, line 1: syntax error");
}

#[test]
fn deleting_a_pod_that_another_controls_is_caught() {
    let script = r#"reconciles("ReplicaSet"); owns("Pod");
        fn reconcile(request) { for pod in list("Pod") { delete(pod); } }"#;
    let setup =
        format!("{REPLICA_SET}\nkubectl create job other --image=busybox -- sleep 999; sleep 3");
    let mut check =
        Check::new(&cluster(&setup, ""), "mine.rhai", script, &Plan::default()).unwrap();
    check.proceed(&mut || false);
    let fault = &check.counterexample().expect("it survived").fault;
    assert_contains(fault, "While reconciling ReplicaSet `web`, it deleted pod `other-");
    assert_contains(fault, "which belongs to Job `other`.");
}

#[test]
fn a_broken_rule_is_told_in_its_plain_words_with_the_measures_apart() {
    let mut plan = Plan::default();
    plan.add_goal("No pod is made", "never count(pods) > 0").unwrap();
    let mut check = Check::new(&cluster(REPLICA_SET, ""), "mine.rhai", TEMPLATE, &plan).unwrap();
    check.proceed(&mut || false);
    let found = check.counterexample().expect("it survived");
    assert_eq!(found.fault, "It broke this rule: “No pod is made”.");
    assert_eq!(found.evidence.as_deref(), Some("count(pods) is 1"));
    assert!(found.to_string().ends_with("“No pod is made”. There is 1 pod."), "{found}");
}

#[test]
fn a_script_that_sees_a_gap_and_does_nothing_is_not_said_to_wait() {
    let effects = |body: &str| {
        let script =
            format!(r#"reconciles("ReplicaSet"); owns("Pod"); fn reconcile(request) {{ {body} }}"#);
        let mut run = cluster(REPLICA_SET, "");
        run.add_file("mine.rhai", script.as_bytes()).unwrap();
        execute(&mut run, "sim start mine.rhai; sim lag mine 2s; sleep 10");
        let row = ControllerView::of(run.cluster(), "mine").unwrap().reconciles(None).unwrap().row;
        Vec::from_iter(row.into_iter().map(|beat| beat.effect))
    };
    assert_eq!(effects("compare(3, 2);"), [""]);
    let with_expectations = r#"
        let set = get(request);
        let count = owned(set, "Pod").len();
        compare(3, count);
        if expectations_met() {
            for n in count..3 {
                let pod = set.spec.template;
                pod.kind = "Pod";
                pod.metadata.generateName = "web-";
                create(pod.with_owner(set));
            }
        }"#;
    assert_eq!(effects(with_expectations)[..2], ["+3", "waits"]);
}

#[test]
fn a_conflict_is_known_by_its_reason_and_marks_no_line() {
    let line_marked_by = |thrown: &str| {
        let script = format!("reconciles(\"ReplicaSet\");\nfn reconcile(request) {{ {thrown} }}");
        let mut run = cluster(REPLICA_SET, "");
        run.add_file("mine.rhai", script.as_bytes()).unwrap();
        execute(&mut run, "sim start mine.rhai; sleep 1");
        ScriptView::all(run.cluster())
            .remove(0)
            .log
            .into_iter()
            .find(|entry| entry.is_error)
            .unwrap()
            .line_error
            .as_ref()
            .map(|error| error.line)
    };
    assert_eq!(
        line_marked_by("let set = get(request); set.metadata.uid = \"other\"; update(set);"),
        None
    );
    assert_eq!(line_marked_by("throw \"the object has been modified\";"), Some(2));
}
