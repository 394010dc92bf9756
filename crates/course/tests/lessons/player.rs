//! The lesson player: steps, goals, hints and debriefs.

use setpoint::lesson::{GoalState, Lesson, Phase, Player};
use setpoint::{Origin, Run};
use setpoint_course::lesson::LinkTarget;
use setpoint_viewmodel::view::View;

use crate::{WEB, parse, version_1};

const GROW: &str = "## Grow\n```goal\n# Three\ncount(pods where ready) == 3 for 10s\n\
    # None is lost\nnever count(pods where active) < 2\n```\n\
    ```solution\nkubectl scale deployment web --replicas=3\n```\n";

fn start(steps: &str) -> (Player, Run) {
    Player::start(parse(&format!("{WEB}{steps}")).unwrap(), 1)
}

fn after(player: &mut Player, run: &mut Run, script: &str) -> Vec<GoalState> {
    run.execute(script);
    player.observe(run);
    player.standing().goals.iter().map(|goal| goal.state).collect()
}

#[test]
fn a_lesson_is_played_to_its_end() {
    let (mut player, mut run) = Player::start(version_1(), 1);
    (0..3).for_each(|_| player.hint());
    assert!(!player.next(&mut run) && player.debrief().is_empty());
    player.show_me(&mut run);
    after(&mut player, &mut run, "sleep 30");
    assert_eq!((player.standing().hints, player.standing().is_shown), (2, true));
    assert!(player.debrief()[0].links[0].notes.concat().contains("does-not-exist"));

    assert!(player.next(&mut run));
    after(&mut player, &mut run, "sleep 10");
    assert_eq!(player.standing().phase, Phase::Asking);
    player.answer(0, &mut run);
    player.answer(1, &mut run);
    assert_eq!((player.standing().phase, player.standing().answer), (Phase::Working, Some(0)));
    run.advance(3000);
    player.observe(&run);

    assert!(player.next(&mut run));
    player.answer(0, &mut run);
    assert!(player.standing().is_complete && !player.next(&mut run));
}

#[test]
fn the_frame_rate_makes_no_difference() {
    let standing = |frame_ms: u64| {
        let (mut player, mut run) = start(GROW);
        run.submit("kubectl scale deployment web --replicas=3", Origin::Click);
        for _ in 0..6000 / frame_ms {
            run.advance(frame_ms);
            player.observe(&run);
        }
        player.standing()
    };
    assert_eq!(standing(16), standing(6000));
    assert_eq!(standing(6000).goals[0].reading.as_deref(), Some("4 s of 10 s"));
}

#[test]
fn a_lost_goal_is_won_back_by_undoing_or_by_restarting() {
    let ways: [fn(&mut Player, &mut Run); 2] = [|_, run| _ = run.undo(), Player::restart_step];
    for way_back in ways {
        let (mut player, mut run) = start(GROW);
        let lost = after(&mut player, &mut run, "kubectl delete pods --all; sleep 5");
        assert_eq!(lost, [GoalState::Open, GoalState::Lost]);
        way_back(&mut player, &mut run);
        after(&mut player, &mut run, "kubectl scale deployment web --replicas=3; sleep 15");
        assert_eq!(player.standing().phase, Phase::Done);
    }
}

#[test]
fn goals_follow_a_run_that_branches_off_before_the_step() {
    let (mut player, mut run) = start(&format!("## Wait\n```run\nsleep 9\n```\n{GROW}"));
    after(&mut player, &mut run, "true");
    assert!(player.next(&mut run));
    run.seek(6000);
    assert_eq!(after(&mut player, &mut run, "true"), [GoalState::Open, GoalState::Met]);
    after(&mut player, &mut run, "kubectl scale deployment web --replicas=3; sleep 15");
    assert_eq!(player.standing().phase, Phase::Done);
}

#[test]
fn show_me_works_after_the_cluster_was_wrecked_between_steps() {
    let (mut player, mut run) = start(&format!("## Read\n{GROW}"));
    after(&mut player, &mut run, "kubectl delete deployment web; sleep 5");
    assert!(player.next(&mut run));
    player.show_me(&mut run);
    after(&mut player, &mut run, "sleep 15");
    assert_eq!(player.standing().phase, Phase::Done);
}

#[test]
fn pointers_give_the_ids_of_the_view() {
    use setpoint_course::lesson::{Inline, TextBlock};

    let (player, run) = start("## S\n[a](stage:deploy/web)[b](stage:default:pods?app=web)");
    let TextBlock::Paragraph(links) = &player.step().text[0] else { panic!() };
    let ids = |index: usize| match &links[index] {
        Inline::Link { target: LinkTarget::Objects(objects), .. } => objects.ids(&run),
        _ => panic!(),
    };
    assert!(View::of(&run).workload(&ids(0)[0]).is_some());
    assert_eq!(ids(1).iter().filter(|id| View::of(&run).pod(id).is_some()).count(), 2);
}

#[test]
fn a_debrief_does_not_blame_the_learner_for_the_incident() {
    let text = "---\nsetpoint: 1\ntitle: T\nincident: true\n---\n\n\
        ```setup\nkubectl run old --image=nginx\nsleep 3\n```\n\n## Step\n\n\
        ```goal\n# Another pod\nexists(pod/new)\n```\n\n\
        ```why\npod/old\nafter pod/new\n```\n";
    let (mut player, mut run) = Player::start(Lesson::parse("t", text).unwrap(), 1);
    after(&mut player, &mut run, "kubectl run new --image=nginx; sleep 1");
    let chains = player.debrief();
    assert_eq!(chains[0].links[0].actor, "Someone");
    assert_eq!(chains.last().unwrap().links[0].actor, "You");
}
