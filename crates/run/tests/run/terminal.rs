//! The terminal: queued commands, clicks, interrupts and the transcript.

use setpoint::{Origin, Run};
use setpoint_run::RunInternals;

use crate::{HELD_POD, statuses, stderr, stdout};

#[test]
fn each_command_of_a_paste_has_its_own_entry() {
    let mut run = Run::new(1);
    run.submit(
        "# why\nA=1\n\necho )\ncat <<EOF\n$A\nEOF\nk get nodes -o name | wc -l\n",
        Origin::Typed,
    );
    let entries: Vec<_> = run.transcript().map(|entry| (&*entry.command, &*entry.stdout)).collect();
    assert_eq!(
        entries,
        [
            ("A=1", ""),
            ("echo )", ""),
            ("cat <<EOF\n$A\nEOF", "1\n"),
            ("k get nodes -o name | wc -l", "4\n")
        ]
    );
    assert_eq!(statuses(&run), [Some(0), Some(2), Some(0), Some(0)]);
}

#[test]
fn typed_commands_wait_their_turn_and_clicks_do_not() {
    let mut run = Run::new(1);
    run.submit("A=typed; sleep 2", Origin::Typed);
    run.submit("echo $A", Origin::Typed);
    run.submit("echo click$A", Origin::Click);
    run.advance(5000);
    let entries: Vec<_> = run.transcript().map(|entry| (entry.at_ms, &*entry.stdout)).collect();
    assert_eq!(entries, [(0, ""), (0, "click\n"), (2000, "typed\n")]);
}

#[test]
fn an_interrupt_ends_the_terminal_s_commands_and_says_what_it_dropped() {
    let mut run = Run::new(1);
    run.submit("sleep 9; echo no\necho no\necho no", Origin::Typed);
    run.submit("sleep 9", Origin::Click);
    run.interrupt();
    assert!(!run.is_busy());
    assert_eq!(statuses(&run), [Some(130), None]);
    let notices = &run.transcript().next().unwrap().notices;
    assert_eq!(notices, &["The 2 commands waiting behind this one were not run."]);
    assert_eq!(stdout(&mut run, "echo $?\nsleep 10"), "130\n");
    assert_eq!(statuses(&run)[1], Some(0));
}

#[test]
fn a_click_can_unblock_the_terminal() {
    let mut run = Run::new(1);
    stdout(&mut run, HELD_POD);
    run.submit("kubectl delete pod held", Origin::Typed);
    run.advance(60_000);
    assert!(run.is_busy());
    run.submit(r#"kubectl patch pod held -p '{"metadata":{"finalizers":null}}'"#, Origin::Click);
    assert_eq!(statuses(&run), [Some(0); 3]);
}

#[test]
fn a_script_does_not_wait_for_what_cannot_happen() {
    let mut run = Run::new(1);
    stdout(&mut run, HELD_POD);
    let outcomes = run.execute("kubectl delete pod held\necho $?");
    assert!(outcomes[0].stderr.contains("would wait for ever"), "{outcomes:?}");
    assert_eq!(outcomes[1].stdout, "124\n");
    assert!(run.now_ms() < 2 * 3_600_000);
}

#[test]
fn the_transcript_is_bounded_but_keeps_what_still_runs() {
    let mut run = Run::new(1);
    run.submit("sleep 9", Origin::Click);
    assert_eq!(run.execute(&"true\n".repeat(700)).len(), 700);
    let ids: Vec<u64> = run.transcript().map(|entry| entry.id).collect();
    assert_eq!((ids.len(), ids[0], ids[1], ids[499]), (500, 0, 202, 700));
}

#[test]
fn the_revision_moves_only_when_something_has_changed() {
    let mut run = Run::new(1);
    run.advance(1000);
    let idle = run.revision();
    run.submit("sleep 9", Origin::Typed);
    let sleeping = run.revision();
    run.advance(1000);
    assert!(idle < sleeping && sleeping == run.revision());
    run.advance(8000);
    assert!(sleeping < run.revision());
}

#[test]
fn help_leads_on_and_its_examples_work() {
    let mut run = Run::new(1);
    let help = stdout(&mut run, "help");
    assert!(help.contains("`sim help`") && help.contains("grep"), "{help}");
    let examples: Vec<&str> = help.lines().filter(|line| line.starts_with("  kubectl")).collect();
    assert!(stdout(&mut run, &examples.join("\n")).contains("deployment.apps/hello created"));
    assert!(stderr(&mut run, "kubctl get pods").contains("Did you mean `kubectl`?"));
}

#[test]
fn an_endless_wait_in_a_busy_cluster_ends_at_the_limit() {
    let mut run = Run::new(1);
    stdout(&mut run, &format!("{HELD_POD}\nkubectl run crashing --image=busybox"));
    assert!(stderr(&mut run, "kubectl delete pod held").contains("limit of 24 simulated hours"));
    assert_eq!(run.now_ms(), 24 * 3_600_000);
}

#[test]
fn a_click_finds_its_object_whatever_the_terminals_namespace() {
    let mut run = crate::opening_run();
    stdout(&mut run, "kubectl config set-context --current --namespace=kube-system");
    run.submit("kubectl scale replicaset web --replicas=4", Origin::Click);
    assert_eq!(statuses(&run).last(), Some(&Some(0)));
    assert!(stderr(&mut run, "kubectl get replicaset web").contains("NotFound"));
}
