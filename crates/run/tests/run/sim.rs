//! The `sim` command.

use setpoint::Run;

use crate::{opening_run, stderr, stdout};

const READY: &str = "sleep 5\nkubectl get rs web -o jsonpath={.status.readyReplicas}";

#[test]
fn the_opening_scene_serves_every_request() {
    for seed in 0..20 {
        let mut run = Run::new(seed);
        stdout(&mut run, setpoint::OPENING_SCENE);
        assert_eq!(stdout(&mut run, "kubectl get pods | grep -c 1/1"), "3\n");
        assert_eq!(
            stdout(&mut run, "sleep 20\nsim traffic"),
            "service/web in default: 5 requests a second\n  in all:    100 ok, 0 failed\n  last 10 s: 50 ok, 0 failed\n"
        );
    }
}

#[test]
fn a_pod_is_named_with_or_without_its_kind() {
    let mut run = opening_run();
    stdout(&mut run, "POD=$(kubectl get pods -o jsonpath={.items[0].metadata.name})");
    stdout(&mut run, "sim ready $POD false");
    assert_eq!(stdout(&mut run, READY), "2");
    stdout(&mut run, "sim ready po/$POD true");
    assert_eq!(stdout(&mut run, READY), "3");
}

#[test]
fn the_namespace_comes_from_the_flag_or_else_from_kubectl() {
    let mut run = Run::new(1);
    stdout(
        &mut run,
        "kubectl create namespace team\nsleep 1\nkubectl run -n team web --image=nginx\nsleep 5",
    );
    assert!(stderr(&mut run, "sim crash web").contains("web"));
    stdout(&mut run, "sim -n team ready web false\nsim ready web true --namespace=team");
    stdout(&mut run, "kubectl config set-context --current --namespace=team\nsim crash web");
}

#[test]
fn the_report_says_why_requests_fail() {
    let mut run = opening_run();
    let report =
        stdout(&mut run, "kubectl scale rs web --replicas=0 >/dev/null\nsleep 30\nsim traffic");
    assert!(report.contains("last 10 s: 0 ok, 50 failed\n  failed lately: "), "{report}");
    assert_eq!(report.matches("failed lately").count(), 1);
    assert!(stdout(&mut run, "sim traffic svc/web 0\nsim traffic").contains("There is no traffic"));
}

#[test]
fn a_mistake_is_explained_and_changes_nothing() {
    let mut run = opening_run();
    let state = "sleep 5\nkubectl get pods,rs -o yaml\nsim traffic";
    let untouched = stdout(&mut run.clone(), state);
    for (command, expected_error) in [
        ("sim crsh web", "Did you mean `sim crash`?"),
        ("sim explode", "`sim help` lists them"),
        ("sim ready web", "use `sim ready POD false|true`"),
        ("sim traffic web", "use `sim traffic SERVICE RATE` or `sim traffic`"),
        ("sim ready web maybe", "expected false or true, not \"maybe\""),
        ("sim manager pause", "expected kill, stop, start, cut, flap or reconnect"),
        ("sim crash svc/web", "\"svc/web\" is not a Pod"),
        ("sim crash nope", "nope"),
        ("sim traffic nope 5", "nope"),
        ("sim traffic web -5", "whole number"),
        ("sim traffic web 99999999999999", "a second"),
        ("sim crash web --force", "unknown flag: --force"),
        ("sim crash web -n", "flag needs an argument"),
    ] {
        let error = stderr(&mut run, command);
        assert!(
            error.starts_with("error: ") && error.contains(expected_error),
            "{command}: {error}"
        );
    }
    assert_eq!(stdout(&mut run, state), untouched);
}

#[test]
fn the_manual_has_every_form_that_help_lists() {
    let manual = include_str!("../../../../docs/reference/commands.md").replace("\\|", "|");
    let help = stdout(&mut Run::new(1), "sim help | grep '^  sim'");
    for usage in help.lines().filter_map(|line| line.trim().split("  ").next()) {
        assert!(manual.contains(&format!("`{usage}`")), "{usage}");
    }
}
