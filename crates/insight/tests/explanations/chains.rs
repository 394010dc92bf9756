//! The chains of causes that "Why?" gives.

use setpoint::Run;
use setpoint::why::{Answer, Question};

use crate::{run_after, stdout};

const FIRST_POD: &str = "$(kubectl get pods -l app=web -o name | head -n 1)";

fn pod_names(run: &mut Run) -> Vec<String> {
    let names = stdout(run, "kubectl get pods -o jsonpath='{.items[*].metadata.name}'");
    names.split_whitespace().map(Into::into).collect()
}

/// Runs a script in the opening scene, and explains the first pod that it brings about.
fn why_new_pod(script: &str) -> Answer {
    let mut run = run_after("sleep 10");
    let before = pod_names(&mut run);
    run.execute(script);
    let new = pod_names(&mut run).into_iter().find(|name| !before.contains(name)).unwrap();
    run.why(&Question::object("Pod", "default", &new)).unwrap().remove(0)
}

fn sentences(answer: &Answer) -> Vec<String> {
    answer.links.iter().map(|link| format!("{} {}", link.actor, link.text)).collect()
}

fn faults(answer: &Answer) -> Vec<&str> {
    answer.links.iter().flat_map(|link| &link.faults).map(String::as_str).collect()
}

/// Asserts that the answer has one sentence for each expected text, and that each contains its
/// text.
#[track_caller]
fn assert_sentences(answer: &Answer, expected: &[&str]) {
    let texts = sentences(answer);
    let agrees = texts.iter().zip(expected).all(|(sentence, text)| sentence.contains(text));
    assert!(agrees && texts.len() == expected.len(), "{texts:#?}");
}

#[test]
fn a_replacement_goes_back_to_the_relabelling_with_the_bookkeeping_folded_away() {
    let answer = why_new_pod(&format!("kubectl label {FIRST_POD} app=debug --overwrite\nsleep 5"));
    assert_sentences(
        &answer,
        &[
            "You relabelled pod",
            "ReplicaSet controller was 1 short (2 of 3) and created pod",
            "Scheduler chose `node-",
            "started its container",
            "reported it ready",
        ],
    );
    assert!(answer.links[0].notes[0].starts_with("With `kubectl label"));
    assert!(answer.links[1].notes[0].starts_with("It had just released pod"));
    assert!(answer.links[2].notes[0].starts_with("Why that node: "));
    assert_eq!(faults(&answer), [""; 0]);
}

#[test]
fn a_pod_that_is_gone_says_why_it_was_the_one_to_go() {
    let mut run = run_after("");
    let name = pod_names(&mut run).remove(1);
    stdout(
        &mut run,
        &format!("sim ready {name} false\nsleep 2\nkubectl scale rs web --replicas=2\nsleep 5"),
    );
    let end = run.why(&Question::object("Pod", "default", &name)).unwrap().remove(1);
    assert_eq!(end.title, "Why is it gone?");
    let texts = sentences(&end);
    assert_eq!(texts[0], "You scaled ReplicaSet `web` from 3 to 2");
    assert!(texts[1].contains("had 1 too many (3 for 2)"), "{texts:#?}");
    assert_eq!(end.links[1].notes, ["Why this pod: it is not ready"]);
    assert!(texts.last().unwrap().contains("removed it"), "{texts:#?}");
}

#[test]
fn a_fault_is_named_even_if_it_was_lifted_before_the_controller_acted() {
    for (fault, lift_command, effect) in [
        ("sim pause rs", "sim resume rs", "had to wait while it was paused (`sim pause rs`)"),
        ("sim fail rs 100", "sim heal", "had a request fail (`sim fail rs 100`)"),
        ("sim lag rs 2s", "sim heal", "heard of changes late (`sim lag rs 2s`)"),
    ] {
        let script = format!(
            "{fault}\nkubectl scale rs web --replicas=4\nsleep 3\n{lift_command}\nsleep 10"
        );
        let answer = why_new_pod(&script);
        assert_eq!(sentences(&answer)[0], "You scaled ReplicaSet `web` from 3 to 4");
        assert_eq!(answer.links[1].faults, [format!("ReplicaSet controller {effect}")]);
    }
}

#[test]
fn a_later_command_that_changes_no_count_does_not_take_the_blame() {
    for (fault, lift_command) in
        [("sim pause rs", "sim resume rs"), ("sim fail rs 100", "sim heal")]
    {
        let answer = why_new_pod(&format!(
            "{fault}\nkubectl scale rs web --replicas=4\nsleep 20\n{lift_command}; kubectl annotate rs web a=b\n\
             kubectl label {FIRST_POD} c=d\nsleep 10"
        ));
        assert_eq!(sentences(&answer)[0], "You scaled ReplicaSet `web` from 3 to 4", "{fault}");
    }
}

#[test]
fn an_endless_crash_loop_is_told_by_its_beginning_and_its_end() {
    let run = run_after("kubectl run box --image=busybox\nsleep 7200");
    let answer = run.why(&Question::object("Pod", "default", "box")).unwrap().remove(0);
    let texts = sentences(&answer);
    assert!(texts.len() <= 10 && texts[1].starts_with("Scheduler chose"), "{texts:#?}");
    assert_eq!(answer.links.iter().filter(|link| link.follows_gap).count(), 1);
    assert!(answer.links.last().unwrap().at_ms > 6_800_000);
}

#[test]
fn a_request_to_a_dead_pod_goes_back_to_the_kill_and_names_the_lagging_proxy() {
    let mut run = run_after(&format!("sim lag proxy 10s\nkubectl delete {FIRST_POD}\nsleep 5"));
    let printed = stdout(&mut run, "sim why service/web --failed-request");
    let lines: Vec<&str> = printed.lines().collect();
    assert_eq!(lines[0], "Why did a request to Service web fail?");
    assert!(lines[1].contains("You marked pod web-"), "{printed}");
    assert!(printed.contains("the proxy still lists a pod that is gone"), "{printed}");
    assert!(printed.ends_with("Fault: Proxy heard of changes late (sim lag proxy 10s)\n"));
}

#[test]
fn a_closed_port_is_blamed_on_the_edit_and_not_on_a_later_kill() {
    let run = run_after(&format!(
        "kubectl patch svc web -p '{{\"spec\":{{\"ports\":[{{\"port\":80,\"targetPort\":81}}]}}}}'\n\
         sleep 3\nkubectl delete {FIRST_POD}\nsleep 10"
    ));
    let question = Question::FailedRequest { namespace: "default".into(), service: "web".into() };
    let answer = run.why(&question).unwrap().remove(0);
    assert_sentences(&answer, &["You updated Service `web`", "A client called Service `web`"]);
}

#[test]
fn what_cannot_be_explained_says_why_not() {
    let mut run = run_after("");
    for (command, expected_error) in [
        ("sim why pod/nope", "there is no pod/nope, and none has gone lately"),
        ("sim why gizmo/web", "no kind is called \"gizmo\""),
        ("sim why svc/web --failed-request", "no request to service/web has failed"),
        ("sim why rs/web --failed-request", "\"rs/web\" is not a Service"),
        ("sim diagnose deploy web", "there is no deployment/web"),
    ] {
        assert_eq!(run.execute(command)[0].stderr, format!("error: {expected_error}\n"));
    }
}

#[test]
fn a_create_that_a_quota_refuses_is_told_for_as_long_as_it_is_wanted() {
    let mut run = run_after(
        "kubectl create quota few --hard=pods=4; sleep 1
         kubectl create deployment api --image=nginx --replicas=2; sleep 5",
    );
    let question = Question::object("Deployment", "default", "api");
    let answer = run.why(&question).unwrap().pop().unwrap();
    assert_eq!(answer.title, "Why is a pod missing?");
    let texts = sentences(&answer);
    assert_eq!(texts[0], "You created Deployment `api`");
    assert!(
        texts.last().unwrap().starts_with("ReplicaSet controller asked for a pod"),
        "{texts:#?}"
    );
    assert!(answer.links.last().unwrap().notes[0].contains("exceeded quota: few"));

    stdout(&mut run, "kubectl scale deployment api --replicas=1; sleep 5");
    assert!(run.why(&question).unwrap().iter().all(|other| other.title != answer.title));
}

#[test]
fn a_deletion_that_is_held_names_the_finalizer() {
    let run = run_after(
        r#"kubectl patch rs web -p '{"metadata":{"finalizers":["example.com/hold"]}}'
           kubectl delete rs web --wait=false; sleep 5"#,
    );
    let answer = run.why(&Question::object("ReplicaSet", "default", "web")).unwrap().remove(1);
    assert_eq!(answer.title, "Why is it being deleted?");
    let note = answer.links.last().unwrap().notes.last().unwrap();
    assert_eq!(note, "It stays until its finalizer `example.com/hold` is removed");
}

#[test]
fn what_a_scene_does_is_not_put_down_to_the_learner() {
    let mut run = run_after("");
    run.submit(&format!("kubectl delete {FIRST_POD} --wait=false"), setpoint::Origin::Scene);
    let printed = stdout(&mut run, "sleep 5; sim diagnose rs/web");
    assert!(printed.contains("Someone deleted pod"), "{printed}");

    run.submit("kubectl run extra --image=nginx", setpoint::Origin::Scene);
    let answer = run.why(&Question::object("Pod", "default", "extra")).unwrap().remove(0);
    assert_sentences(&answer, &["Someone created pod `extra`"]);
}

#[test]
fn a_command_ends_in_an_ellipsis_only_if_it_was_shortened() {
    let short = why_new_pod("kubectl run a --image=nginx --annotations='note=`a`'");
    assert_eq!(short.links[0].notes, ["With `kubectl run a --image=nginx --annotations='note=a'`"]);
    let long = why_new_pod(&format!("kubectl run a --image=nginx --env=A={}", "a".repeat(100)));
    assert!(long.links[0].notes[0].ends_with("aaa …`"), "{long:?}");
}
