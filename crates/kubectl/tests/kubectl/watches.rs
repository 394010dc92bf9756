//! kubectl's watches, `diff`, `events`, `explain` and recursive `apply`.

use setpoint::{Origin, Run};
use setpoint_test_driver::{opening_run, stderr, stdout};

#[test]
fn a_watch_prints_every_change_even_within_one_instant() {
    let mut run = Run::new(1);
    run.submit(
        "kubectl get cm -l a -w --output-watch-events -o custom-columns=A:..a",
        Origin::Typed,
    );
    let changes = "kubectl create cm c; kubectl label cm c a=1; kubectl label cm c a=2 --overwrite; \
        kubectl label cm c a-; kubectl delete cm c";
    run.submit(changes, Origin::Click);
    run.interrupt();
    let watch = run.transcript().next().unwrap();
    assert_eq!(watch.stdout, "EVENT      A\nADDED      1\nMODIFIED   2\nDELETED    2\n");
    assert_eq!(watch.status, Some(130));
}

#[test]
fn a_watch_with_a_timeout_can_be_piped() {
    let script = "kubectl run web --image=nginx >/dev/null
        kubectl get pod web -w --request-timeout=10s | grep -o -e Pending -e Running | uniq";
    let mut run = Run::new(1);
    assert_eq!((stdout(&mut run, script).as_str(), run.now_ms()), ("Pending\nRunning\n", 10_000));
}

#[test]
fn in_a_script_a_watch_ends_when_the_cluster_is_at_rest() {
    let watch = Run::new(1).execute("kubectl run web --image=nginx\nkubectl get pods -w").remove(1);
    assert_eq!(watch.status, 124);
    assert!(watch.stdout.lines().last().unwrap().contains("Running"));
}

#[test]
fn diff_shows_what_apply_would_change_and_changes_nothing() {
    let mut run = Run::new(1);
    let secret = |value| format!("kubectl create secret generic s --from-literal=a={value}");
    let diff = |value| format!("{} --dry-run=client -o yaml | kubectl diff -f -", secret(value));
    stdout(&mut run, &(secret("old") + " --save-config"));
    let outcome = run.execute(&diff("new")).remove(0);
    assert_eq!(outcome.status, 1);
    assert!(outcome.stdout.contains("-  a: '*** (before)'\n+  a: '*** (after)'\n kind: Secret\n"));
    assert_eq!(stdout(&mut run, &diff("old")), "");
    assert_eq!(run.execute("kubectl diff -f nowhere")[0].status, 2);
}

#[test]
fn events_can_be_narrowed_to_an_object_or_a_type() {
    let mut run = opening_run();
    assert_eq!(stdout(&mut run, "kubectl events --for rs/web | grep -c ReplicaSet/web"), "3\n");
    let warnings = run.execute("kubectl events --types=warning").remove(0);
    assert_eq!(warnings.stderr, "No events found in default namespace.\n");
}

#[test]
fn explain_follows_the_schema() {
    let mut run = Run::new(1);
    let page = stdout(&mut run, "kubectl explain deploy.spec.strategy --recursive");
    assert!(page.contains("FIELD: strategy <DeploymentStrategy>\n"));
    assert!(
        page.contains("  rollingUpdate\t<RollingUpdateDeployment>\n    maxSurge\t<IntOrString>\n")
    );
    assert_eq!(
        stderr(&mut run, "kubectl explain pod.spek"),
        "error: field \"spek\" does not exist\n"
    );
    for kind in stdout(&mut run, "kubectl api-resources -o name").lines() {
        let plural = kind.split('.').next().unwrap();
        assert!(
            stdout(&mut run, &format!("kubectl explain {plural} --recursive")).contains("uid\t")
        );
    }
}

#[test]
fn a_folder_s_folders_are_read_only_when_asked() {
    let mut run = Run::new(1);
    for (path, name) in [("app/z.yaml", "z"), ("app/db/deep/a.yaml", "a")] {
        let text = format!("{{apiVersion: v1, kind: Namespace, metadata: {{name: {name}}}}}");
        run.add_file(path, text.as_bytes()).unwrap();
    }
    assert_eq!(stdout(&mut run, "kubectl apply -f app -o name"), "namespace/z\n");
    assert_eq!(stdout(&mut run, "kubectl apply -Rf app -o name"), "namespace/a\nnamespace/z\n");
}
