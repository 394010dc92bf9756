//! Tests that any script ends with a message, and leaves the cluster working.

use setpoint_insight::facts::scripts::ScriptView;
use setpoint_run::RunInternals;

use crate::{REPLICA_SET, assert_contains, cluster, execute, execute_failing};

/// Returns the first error of a reconcile with this body, which is on line 3.
#[track_caller]
fn error_of(body: &str) -> String {
    let script = format!("reconciles(\"ReplicaSet\");\nfn reconcile(request) {{\n{body}\n}}");
    let mut run = cluster(REPLICA_SET, &script);
    let outcome = run.execute("sim start mine.rhai").remove(0);
    if outcome.status != 0 {
        return outcome.stderr;
    }
    while run.ms_to_next_event().is_some() && run.now_ms() < 60_000 {
        run.advance(run.ms_to_next_event().unwrap());
        if let Some(entry) =
            ScriptView::all(run.cluster()).remove(0).log.into_iter().find(|entry| entry.is_error)
        {
            execute(
                &mut run,
                "sim stop mine; kubectl run a --image=nginx; kubectl wait --for=condition=Ready pod/a",
            );
            return entry.text;
        }
    }
    panic!("no error came of {body}");
}

#[test]
fn all_that_a_script_can_use_up_is_bounded() {
    for (body, reason) in [
        ("loop {}", "line 3: it is still running after 100000 steps"),
        ("loop { try { loop {} } catch {} }", "still running"),
        ("reconcile(request)", "too deeply"),
        ("let text = \"x\"; loop { text += text; }", "line 3"),
        ("let nest = []; loop { nest = [nest]; }", "nested too deeply"),
        ("let many = []; many.pad(1000000000, 0);", "line 3"),
        ("let text = \"\"; text.pad(90000, 'a'); text.replace(\"a\", text);", "too long"),
        ("let text = \"\"; text.pad(9, \"\"); throw \"done\";", "done"),
        (
            "let text = \"\"; text.pad(900000, 'a'); let many = []; many.pad(9000, 0); many.map(|it| text + it);",
            "too much data",
        ),
        ("[3, 1, 2].order(|a, b| 1).map(|it, place| throw `at ${place}`);", "at 0"),
        ("loop { log(1); }", "1000 times"),
        ("loop { fetch(\"Pod\", \"a\"); }", "100 requests"),
    ] {
        assert_contains(&error_of(body), reason);
    }
}

#[test]
fn nothing_outside_the_cluster_is_in_reach() {
    for body in ["import \"a\" as a;", "eval(\"1\");", "sleep(1);", "timestamp();", "rand();"] {
        assert_contains(&error_of(body), "line 3");
    }
}

#[test]
fn a_mistake_is_named_with_its_line() {
    for (body, reason) in [
        ("list(\"Pod\");", "line 3: its cache holds no Pod: add `owns(\"Pod\");`"),
        ("get(request).spec.nope.deeper;", "what a missing field or object gives"),
        ("create(3);", "line 3: expected an object with a `kind` and `metadata`, not 3"),
        ("let zero = 0; 1 / zero;", "line 3"),
        ("bind(get(request), \"node-1\");", "expected a pod"),
        ("requeue_after(-1);", "expected 1 to 86400 seconds"),
    ] {
        assert_contains(&error_of(body), reason);
    }
}

#[test]
fn a_script_that_cannot_be_a_controller_is_not_started() {
    for (script, reason) in [
        ("fn reconcile(request) {}", "begin with the kind"),
        ("reconciles(\"Pod\");", "no `fn reconcile(request)`"),
        ("reconciles(\"Gadget\"); fn reconcile(request) {}", "no kind \"Gadget\""),
        ("loop {}", "still running"),
        ("list(\"Pod\");", "only while reconciling"),
    ] {
        assert_contains(
            &execute_failing(&mut cluster("true", script), "sim start mine.rhai"),
            reason,
        );
    }
}
