//! `lesson::test`, which checks that a lesson's solutions and predictions are right.

use setpoint::lesson::{self, Lesson};
use setpoint::{OPENING_SCENE, Origin, Run};
use setpoint_run::task::Task;
use setpoint_viewmodel::commands;
use setpoint_viewmodel::view::View;

use crate::{WEB, assert_one_error, parse};

#[test]
fn a_lesson_that_lies_or_cannot_be_finished_is_caught() {
    for (step, error) in [
        ("```setup\ntrue\nkubectl get pod no\n```", "line 11: `kubectl get pod no` failed"),
        ("```goal\n# A\nexists(pods)\n```\n```solution\ntrue\n```", "line 14: doing nothing"),
        ("```goal\n# A\nexists(jobs)\n```", "line 11: there is no solution, and waiting"),
        ("```check\nnot exists(pdos)\n```", "line 10: no kind is called `pdos`"),
        ("```check before\n# A\nexists(jobs)\n```", "line 11: this does not hold as the step"),
        (
            "```goal\n# A\nafter 'kubectl get pod no' exists(pods)\n```",
            "line 11: there is no solution, and waiting does not meet this goal: `kubectl get pod no` failed",
        ),
        ("[it](stage:service/web)", "line 9: there is no `service/web`"),
        ("```why\npod/no\n```", "line 10: there is no such object"),
        (
            "### Predict\n- [x] None\n- [ ] Two\n  > No\n```check\ncount(pods) == 0\n```",
            "line 14: the right answer is not what happens: count(pods) is 2",
        ),
    ] {
        assert_one_error(&lesson::test(&parse(&format!("{WEB}## S\n{step}")).unwrap(), 1), error);
    }
}

#[test]
fn a_cheat_that_passes_and_another_solution_that_does_not_are_caught() {
    let step = "## S\n```goal\n# A\ncount(pods) >= 3\n```\n\
        ```solution\nkubectl scale deployment web --replicas=3\n```\n";
    for (block, error) in [
        ("cheat\nkubectl run spare --image=nginx", "line 17: this cheat meets the step's goals"),
        ("cheat\nkubectl scal", "line 17: `kubectl scal` failed"),
        ("other\nkubectl get pods", "line 17: this other solution fails at line 11"),
    ] {
        let lesson = parse(&format!("{WEB}{step}```solution {block}\n```")).unwrap();
        assert_one_error(&lesson::test(&lesson, 1), error);
    }
}

#[test]
fn the_lesson_in_the_manual_passes() {
    let manual = include_str!("../../../../docs/instructors/lessons.md");
    let parts = manual.split("````").filter_map(|part| part.strip_prefix("markdown\n"));
    let lesson = Lesson::parse("my-lesson", &Vec::from_iter(parts).join("\n")).unwrap();
    assert_eq!((lesson.steps.len(), lesson::test(&lesson, 2)), (2, Vec::new()));
}

#[test]
fn a_draft_of_a_sandbox_run_passes_with_another_seed() {
    let mut run = Run::new(1);
    run.submit(OPENING_SCENE, Origin::Scene);
    run.advance(8000);
    run.submit(&commands::kill(&View::of(&run).pods[0]), Origin::Click);
    run.advance(8000);
    run.submit(&commands::scale(&View::of(&run).workloads[0], 5), Origin::Click);
    let text = setpoint_course::lesson::draft(&run);
    assert!(text.contains("field(replicaset/web .spec.replicas) == 5"), "{text}");
    assert_eq!(lesson::test(&Lesson::parse("draft", &text).unwrap(), 2), [], "{text}");
}

#[test]
fn a_lesson_that_cannot_be_solved_can_be_paused_all_through_its_test() {
    let text = lesson::template("first").replace("--replicas=3", "--replicas=4");
    let lesson = Lesson::parse("first", &text).unwrap();
    let at_once = lesson::test(&lesson, 1);
    let mut task =
        Task::new(async move |pacer| setpoint_course::lesson::test_paced(&lesson, 1, pacer).await);
    let mut reached_ms = 0;
    let errors = loop {
        if let Some(errors) = task.proceed(&mut || true) {
            break errors;
        }
        let before_ms = std::mem::replace(&mut reached_ms, task.reached_ms());
        assert!(reached_ms <= before_ms + 20_000, "from {before_ms} to {reached_ms}");
    };
    assert!(!errors.is_empty() && errors == at_once && reached_ms > 1_000_000);
}
