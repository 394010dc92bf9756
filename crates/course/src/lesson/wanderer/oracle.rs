//! The rules that the player must keep, whatever a wanderer presses.
//!
//! It shares the goal language with the player, and nothing else. It reads the run's own history
//! and transcript, and finishes a step only by what a learner can do.

use setpoint_insight::goal::{GoalEvaluator, next_evaluation_ms};
use setpoint_run::state::Moment;
use setpoint_run::{Origin, Run, RunInternals};

use crate::lesson::attempt::{GOAL_TIMEOUT_MS, is_scene_command_running};
use crate::lesson::{LessonScript, LessonStep, Phase, Player, StepGoal};

const POLL_INTERVAL_MS: u64 = 1000;

/// If a step is shown, its preconditions must hold.
pub fn check_preconditions(player: &Player, run: &Run) -> Result<(), String> {
    match player.step().unmet_preconditions(run).first() {
        Some((precondition, _)) => {
            Err(format!("the step is shown, but line {} is false", precondition.line))
        }
        None => Ok(()),
    }
}

/// If a step is explained, its experiment must have run to the end, and its checks must have held.
pub fn check_claims(player: &Player, run: &Run) -> Result<(), String> {
    check_claims_of(player.step(), player, run)
}

fn check_claims_of(step: &LessonStep, player: &Player, run: &Run) -> Result<(), String> {
    let standing = player.standing();
    let Some(attempt) = player.attempt.as_ref().filter(|_| standing.is_explained) else {
        return Ok(());
    };
    let claims = step.goals.iter().chain(&step.checks);
    let judged = |claim: &'_ StepGoal| {
        Some((claim.line, claim.judge().filter(|judge| !judge.needs_copy())?))
    };
    let mut judges = Vec::from_iter(claims.filter_map(judged));
    let mut replay = run.clone();
    replay.with_history(|history, outside| {
        history.seek(attempt.started_at(), outside, &mut || false)
    });
    let first_entry = replay.state().transcript.started();
    follow(&mut replay, attempt.latest().state.moment(), &mut judges);

    let commands = step.experiment.as_ref().map_or(0, |script| script.commands().len());
    let entries = replay.transcript().filter(|entry| entry.id >= first_entry);
    let succeeded =
        entries.filter(|entry| entry.origin == Origin::Scene && entry.status == Some(0));
    let has_exit = step.experiment.as_ref().is_some_and(|script| script.text.contains("exit"));
    if succeeded.count() < commands && !has_exit {
        return Err("the step is explained, but its experiment did not run whole".into());
    }
    let state = replay.state();
    for (line, judge) in &mut judges {
        judge.observe_fully(&state.world.cluster, &|command| state.run_on_copy(command));
        if !judge.result.holds {
            return Err(format!(
                "the step is explained, but line {line} is false: {}",
                judge.evidence()
            ));
        }
    }
    Ok(())
}

/// Replays the run's log up to `end`. The judges observe every event and periodic check on the way.
fn follow(run: &mut Run, end: Moment, judges: &mut [(u32, GoalEvaluator)]) {
    loop {
        let state = run.state();
        if !state.is_working() {
            for (_, judge) in judges.iter_mut().filter(|(_, judge)| judge.needs_history()) {
                judge.observe(&state.world.cluster, &|command| state.run_on_copy(command));
            }
        }
        let now = state.moment();
        let limit = end.min(Moment::end_of(next_evaluation_ms(now.ms)));
        run.with_history(|history, outside| history.advance_within(limit, outside, &mut || true));
        if run.state().moment() == now {
            return;
        }
    }
}

/// Returns the player and the run once the step is done, by the first approach that works.
pub fn finish(player: &Player, run: &Run) -> Option<(Player, Run)> {
    player
        .step()
        .approaches()
        .into_iter()
        .find_map(|approach| finish_by(approach, player.clone(), run.clone()))
}

fn finish_by(
    approach: Option<LessonScript>,
    mut player: Player,
    mut run: Run,
) -> Option<(Player, Run)> {
    if let Some(script) = approach.filter(|_| player.phase() != Phase::Done) {
        let limit_ms = run.now_ms() + GOAL_TIMEOUT_MS;
        while is_scene_command_running(&run) && run.now_ms() < limit_ms {
            run.advance(POLL_INTERVAL_MS);
        }
        run.interrupt();
        run.submit(&script.text, Origin::Typed);
    }
    let limit_ms = run.now_ms() + GOAL_TIMEOUT_MS;
    player.observe(&run);
    while player.phase() != Phase::Done {
        if player.standing().mismatch.is_some() || run.now_ms() >= limit_ms {
            return None;
        }
        run.advance(POLL_INTERVAL_MS);
        player.observe(&run);
    }
    Some((player, run))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::lesson::Lesson;

    fn lesson(blocks: &str) -> Lesson {
        let head =
            "---\nsetpoint: 1\ntitle: T\n---\n## S\n```goal\n# Time passes\nelapsed() >= 5\n```";
        Lesson::parse("test", &format!("{head}\n{blocks}")).unwrap()
    }

    #[test]
    fn a_player_that_overlooks_a_check_or_an_experiment_is_caught() {
        let (mut player, mut run) = Player::start(lesson(""), 1);
        run.execute("kubectl run a --image=nginx; sleep 1; kubectl delete pod a; sleep 9");
        player.observe(&run);
        let verdict = |blocks| check_claims_of(&lesson(blocks).steps[0], &player, &run);
        assert_eq!(verdict("```check\nonce exists(pod/a)\n```"), Ok(()));
        assert!(verdict("```check\nnever exists(pod/a)\n```").unwrap_err().contains("is false"));
        assert!(verdict("```run\nsleep 1\n```").unwrap_err().contains("did not run whole"));
    }
}
