//! A learner who leaves in the middle of a step, and comes back.

use setpoint::lesson::{Lesson, Phase, Player};
use setpoint::{Origin, Run};
use setpoint_course::lesson::Bookmark;
use setpoint_run::task::Task;

use crate::{text_of, version_1};

fn resume(lesson: Lesson, text: &str) -> (Player, Run) {
    let bookmark = Bookmark::parse(text).unwrap();
    let mut task = Task::new(async move |pacer| Player::resume_at(lesson, bookmark, pacer).await);
    task.proceed(&mut || false).unwrap()
}

/// Saves a bookmark and resumes from it, asserting that nothing was lost.
#[track_caller]
fn leave_and_return(player: &mut Player, run: &mut Run) {
    player.observe(run);
    let text = player.bookmark(run).to_json(0);
    let (resumed, same_run) = resume(player.lesson().clone(), &text);
    assert_eq!(resumed.standing(), player.standing());
    assert_eq!(same_run.save(), run.save());
    *player = resumed;
    *run = same_run;
}

fn thermostat() -> Lesson {
    Lesson::parse("thermostat", &text_of("thermostat")).unwrap()
}

#[test]
fn a_lesson_can_be_left_at_any_point_of_any_step_and_still_be_finished() {
    let (mut player, mut run) = Player::start(thermostat(), 1);
    loop {
        leave_and_return(&mut player, &mut run);
        player.hint();
        player.answer(0, &mut run);
        leave_and_return(&mut player, &mut run);
        player.show_me(&mut run);
        for ms in [500, 40_000] {
            run.advance(ms);
            leave_and_return(&mut player, &mut run);
        }
        assert!(player.standing().is_explained, "{:?}", player.standing());
        if !player.next(&mut run) {
            break;
        }
    }
    assert!(player.standing().is_complete);
}

#[test]
fn a_mismatched_cluster_is_still_mismatched_after_resuming() {
    let (mut player, mut run) = Player::start(thermostat(), 1);
    player.show_me(&mut run);
    run.advance(10_000);
    player.observe(&run);
    run.submit("kubectl scale replicaset web --replicas=5", Origin::Click);
    player.next(&mut run);
    leave_and_return(&mut player, &mut run);
    assert_eq!(player.standing().phase, Phase::Blocked);
    player.restart_step(&mut run);
    leave_and_return(&mut player, &mut run);
    assert_eq!(player.standing().phase, Phase::Asking);
}

#[test]
fn an_edited_lesson_marks_nothing_by_its_old_experiment_or_answers() {
    let (mut player, mut run) = Player::resume(version_1(), 1, 1);
    player.answer(0, &mut run);
    let text = player.bookmark(&run).to_json(usize::MAX);
    let source = include_str!("version-1.md");
    for edited in [
        source.replace("```run\n", "```run\nsleep 1\n"),
        source.replace("- [x] No", "").replace("- [ ] Yes", "- [x] No\n- [ ] Yes"),
    ] {
        let lesson = Lesson::parse("version-1", &edited).unwrap();
        let (mut player, mut run) = resume(lesson, &text);
        run.advance(60_000);
        player.observe(&run);
        assert_eq!(player.standing().is_right, None);
    }
}

#[test]
fn version_1_is_read() {
    let (mut player, mut run) = resume(version_1(), include_str!("version-1.step.json"));
    assert_eq!(run.execute("kubectl get configmap mine")[0].status, 0);
    run.advance(60_000);
    player.observe(&run);
    let standing = player.standing();
    assert_eq!((standing.step, standing.answer, standing.is_right), (1, Some(0), Some(false)));
}
