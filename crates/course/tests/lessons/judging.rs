//! How the lesson player handles a learner who does something that the step does not expect.

use setpoint::lesson::{GoalState, Lesson, Phase, Player, Standing};
use setpoint::{Origin, Run};
use setpoint_course::lesson::{CourseProgress, MismatchKind};

use crate::{WEB, parse, text_of};

struct Learner {
    player: Player,
    run: Run,
}

impl Learner {
    /// Starts at a step of a course lesson, counted from 1. Its `check before` blocks are disabled,
    /// since other authors' lessons may have none.
    fn at(name: &str, step: usize) -> Learner {
        let text = text_of(name).replace("```check before", "```text");
        let (player, run) = Player::resume(Lesson::parse(name, &text).unwrap(), 1, step - 1);
        Learner { player, run }
    }

    fn of(steps: &str) -> Learner {
        let (player, run) = Player::start(parse(&format!("{WEB}{steps}")).unwrap(), 1);
        Learner { player, run }
    }

    fn answer_correctly(&mut self) {
        let choices = self.player.step().question.iter().flat_map(|asked| &asked.choices);
        let right = choices.take_while(|choice| !choice.is_right).count();
        self.player.answer(right, &mut self.run);
    }

    fn click(&mut self, command: &str) -> Standing {
        self.run.submit(command, Origin::Click);
        self.wait(0)
    }

    fn wait(&mut self, seconds: u64) -> Standing {
        self.run.advance(seconds * 1000);
        self.player.observe(&self.run);
        self.player.look_ahead(&self.run);
        self.player.standing()
    }

    #[track_caller]
    fn solve(&mut self) {
        self.answer_correctly();
        self.player.show_me(&mut self.run);
        let standing = self.wait(40);
        assert!(standing.is_explained && standing.is_right != Some(false), "{standing:?}");
    }

    #[track_caller]
    fn next(&mut self) -> Standing {
        assert!(self.player.next(&mut self.run));
        self.player.standing()
    }

    /// Asserts that the step has this mismatch and is not marked or explained, and that it can be
    /// solved after a restart.
    #[track_caller]
    fn assert_recovers_from(&mut self, kind: MismatchKind) {
        let standing = self.wait(0);
        assert_eq!(standing.mismatch.as_ref().map(|mismatch| mismatch.kind), Some(kind));
        assert_eq!((standing.is_right, standing.is_explained), (None, false));
        assert!(!standing.is_complete && !self.player.next(&mut self.run));
        self.player.restart_step(&mut self.run);
        assert_eq!(self.wait(0).mismatch, None);
        self.solve();
    }
}

#[test]
fn a_step_is_not_asked_after_a_change_since_the_last_was_done() {
    for (lesson, step, command, detail) in [
        (
            "thermostat",
            1,
            "kubectl scale rs web --replicas=5",
            "ReplicaSet `web` asked for 5 pods, and the step expects 3.",
        ),
        ("thermostat", 1, "kubectl delete rs web", "ReplicaSet `web` was gone."),
        (
            "thermostat",
            4,
            "sim resume replicaset",
            "A fault was lifted: ReplicaSet controller, paused.",
        ),
        ("labels", 1, "kubectl label pods --all app=web --overwrite", "The step points at"),
        (
            "autoscaler",
            1,
            "sim traffic web 5",
            "Service `web` got 5 requests a second, and the step expects 30.",
        ),
    ] {
        let mut learner = Learner::at(lesson, step);
        learner.solve();
        learner.click(command);
        learner.wait(3);
        let standing = learner.next();
        let details = standing.mismatch.unwrap().details;
        assert!(details.iter().any(|text| text.starts_with(detail)), "{details:?}");
        learner.answer_correctly();
        assert_eq!((learner.wait(0).phase, learner.wait(0).answer), (Phase::Blocked, None));
        learner.assert_recovers_from(MismatchKind::Opening);
    }
}

#[test]
fn a_change_is_remembered_past_a_step_that_it_does_not_bear_on() {
    let mut learner =
        Learner::of("## A\n## B\n### Recall\n- [x] a\n- [ ] b\n  > c\n## C\nTwo pods.");
    learner.click("kubectl scale deployment web --replicas=1; echo mine > notes.txt");
    assert_eq!(learner.next().phase, Phase::Asking);
    learner.answer_correctly();
    assert_eq!(learner.next().phase, Phase::Blocked);
    learner.assert_recovers_from(MismatchKind::Opening);
    assert_eq!(learner.run.execute("cat notes.txt")[0].stdout, "mine\n");
}

#[test]
fn another_right_answer_is_no_mismatch_unless_a_premise_says_so() {
    let task = "## A\n```goal\n# More\ncount(pods where ready) >= 3\n```\n\
        ```solution\nkubectl scale deployment web --replicas=3\n```\n## B\n";
    let premise = "```check before\n# Three pods run\ncount(pods) == 3\n```";
    for (rest, details) in
        [("", None), (premise, Some(vec!["The step expects this: Three pods run.".to_owned()]))]
    {
        let mut learner = Learner::of(&format!("{task}{rest}"));
        learner.click("kubectl scale deployment web --replicas=4");
        learner.wait(9);
        learner.click("kubectl create deployment other --image=nginx --replicas=0");
        learner.click("kubectl annotate deployment web note=mine");
        assert_eq!(learner.next().mismatch.map(|mismatch| mismatch.details), details);
    }
}

#[test]
fn a_prediction_is_not_asked_once_time_has_answered_it() {
    let mut learner = Learner::at("bad-release", 1);
    learner.solve();
    learner.wait(100);
    assert_eq!(learner.next().phase, Phase::Blocked);
}

#[test]
fn an_experiment_that_is_disturbed_marks_nothing() {
    for (lesson, step, command) in [
        ("thermostat", 4, "sim resume replicaset"),
        ("stale-cache", 2, "sim expectations replicaset on"),
        // Its checks would still hold.
        ("thermostat", 3, "sim pause scheduler"),
    ] {
        let mut learner = Learner::at(lesson, step);
        learner.answer_correctly();
        learner.wait(1);
        let warned = learner.click(command).mismatch.map(|mismatch| mismatch.kind);
        assert_eq!(warned, Some(MismatchKind::OutcomeInDoubt), "{command}");
        learner.wait(20);
        learner.assert_recovers_from(MismatchKind::Outcome);
    }
}

#[test]
fn an_interrupted_experiment_marks_and_completes_nothing() {
    let mut learner = Learner::at("thermostat", 5);
    learner.answer_correctly();
    learner.run.interrupt();
    learner.wait(20);
    let mut progress = CourseProgress::default();
    progress.record(&learner.player);
    let kept = progress.of("thermostat").unwrap();
    assert_eq!((kept.score, kept.is_complete), (None, false));
    learner.assert_recovers_from(MismatchKind::Interrupted);
}

#[test]
fn interrupting_a_command_of_ones_own_spoils_no_experiment() {
    let mut learner = Learner::at("leader-election", 3);
    learner.answer_correctly();
    learner.run.submit("kubectl get pods -w", Origin::Typed);
    learner.wait(2);
    learner.run.interrupt();
    assert_eq!(learner.wait(40).is_right, Some(true));
}

#[test]
fn a_mark_outlasts_a_restart_and_a_spoilt_second_try() {
    let mut learner = Learner::at("thermostat", 3);
    learner.player.answer(0, &mut learner.run);
    assert_eq!(learner.wait(1).is_right, None);
    assert_eq!(learner.wait(9).is_right, Some(false));
    learner.player.restart_step(&mut learner.run);
    learner.answer_correctly();
    learner.run.interrupt();
    let standing = learner.wait(9);
    assert_eq!(
        (standing.answer, standing.is_right, standing.is_explained),
        (Some(0), Some(false), false)
    );
}

#[test]
fn a_goal_that_is_out_of_reach_says_so() {
    for (lesson, step, command) in [
        ("leader-election", 3, "sim manager reconnect"),
        ("thermostat", 2, "kubectl scale replicaset web --replicas=0"),
        ("labels", 2, "kubectl delete pods -l app=debug"),
    ] {
        let mut learner = Learner::at(lesson, step);
        learner.answer_correctly();
        assert_eq!(learner.wait(1).mismatch, None);
        learner.click(command);
        learner.wait(3);
        learner.assert_recovers_from(MismatchKind::GoalOutOfReach);
    }
}

#[test]
fn a_goal_comes_back_within_reach_and_half_a_solution_keeps_it_there() {
    let mut learner = Learner::at("thermostat", 1);
    assert!(learner.click("sim pause replicaset").mismatch.is_some());
    assert_eq!(learner.click("sim resume replicaset").mismatch, None);

    let mut learner = Learner::at("rolling-by-hand", 4);
    let solution = learner.player.step().solution.clone().unwrap();
    for command in solution.text.lines() {
        learner.run.execute(command);
        assert_eq!(learner.wait(0).mismatch, None, "{command}");
    }
}

#[test]
fn a_mistake_in_the_lesson_is_named_and_not_blamed_on_the_learner() {
    let solution = "```solution\nkubectl scale deployment web --replicas=3\n```";
    for (goal, expected_error) in [
        ("field(deployment/web .spec.replcas) == 3", "Did you mean `replicas`?"),
        ("field(deployment/wbe .spec.replicas) == 3", "the solution does not meet this goal"),
        ("count(pds) == 3", "no kind is called `pds`"),
    ] {
        let standing = Learner::of(&format!("## S\n```goal\n# A\n{goal}\n```\n{solution}")).wait(1);
        assert_eq!(standing.mismatch, None);
        assert!(
            standing.mistakes[0].line == 11
                && standing.mistakes[0].message.contains(expected_error)
        );
    }
    let mut learner = Learner::of(
        "## S\n### Predict\n- [x] None\n- [ ] Two\n  > No\n```check\ncount(pods) == 0\n```",
    );
    learner.answer_correctly();
    let standing = learner.wait(1);
    assert_eq!(
        (standing.phase, standing.is_right, standing.is_explained),
        (Phase::Done, None, false)
    );
    assert_eq!(standing.mistakes.len(), 1);
}

#[test]
fn a_goal_is_tried_on_a_copy_in_slices_and_leaves_the_cluster_alone() {
    let mut learner = Learner::of(
        "## S\n```goal\n# Three\ncount(pods where ready) >= 3\n# For good\n\
         after 'kubectl delete pods --all' count(pods where new and ready) >= 3\n```\n\
         ```solution\nkubectl scale deployment web --replicas=3\n```",
    );
    learner.run.execute("kubectl run spare --image=nginx; sleep 3");
    let mut slices = 0;
    while !learner.player.observe_within(&learner.run, &mut || true) {
        slices += 1;
    }
    assert!(slices > 300, "each of the copy's five minutes is cut into seconds: {slices}");
    let goals = learner.wait(9).goals;
    assert_eq!((goals[0].state, goals[1].state), (GoalState::Met, GoalState::Open));
    assert_eq!(goals[1].reading.as_deref(), Some("not so when tried"));

    learner.click("kubectl scale deployment web --replicas=3");
    assert_eq!(learner.wait(9).phase, Phase::Done);
    assert_eq!(learner.run.execute("kubectl get pod spare")[0].status, 0);
}
