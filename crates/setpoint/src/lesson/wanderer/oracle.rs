//! What a wanderer holds the player to.
//!
//! It shares the goal language with the player, and nothing else. It reads the run's own history and
//! transcript, and finishes a step only by what a learner can do.

use crate::goal::{Judge, next_beat_ms};
use crate::lesson::attempt::{PATIENCE_MS, is_in_scene};
use crate::lesson::{Goal, Phase, Player, Script, Step};
use crate::state::Moment;
use crate::{Origin, Run};

const STRIDE_MS: u64 = 1000;

/// A step that is shown must begin as it says.
pub fn check_premises(player: &Player, run: &Run) -> Result<(), String> {
    match player.step().false_premises(run).first() {
        Some((premise, _)) => Err(format!("the step is shown, but line {} is false", premise.line)),
        None => Ok(()),
    }
}

/// If the step is explained, its experiment ran whole and its checks held.
pub fn check_claims(player: &Player, run: &Run) -> Result<(), String> {
    check_claims_of(player.step(), player, run)
}

fn check_claims_of(step: &Step, player: &Player, run: &Run) -> Result<(), String> {
    let standing = player.standing();
    let Some(attempt) = player.attempt.as_ref().filter(|_| standing.is_explained) else {
        return Ok(());
    };
    let claims = step.goals.iter().chain(&step.checks);
    let judged =
        |claim: &'_ Goal| Some((claim.line, claim.judge().filter(|judge| !judge.needs_copy())?));
    let mut judges = Vec::from_iter(claims.filter_map(judged));
    let mut replay = run.clone();
    replay.drive(|history, outside| history.seek(attempt.began(), outside, &mut || false));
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
        judge.observe_afresh(&state.world.cluster, &|command| state.try_aside(command));
        if !judge.truth.holds {
            return Err(format!(
                "the step is explained, but line {line} is false: {}",
                judge.evidence()
            ));
        }
    }
    Ok(())
}

/// Plays the run's log up to `end`, and shows the judges every event and beat on the way.
fn follow(run: &mut Run, end: Moment, judges: &mut [(u32, Judge)]) {
    loop {
        let state = run.state();
        if !state.is_working() {
            for (_, judge) in judges.iter_mut().filter(|(_, judge)| judge.needs_history()) {
                judge.observe(&state.world.cluster, &|command| state.try_aside(command));
            }
        }
        let now = state.moment();
        let limit = end.min(Moment::end_of(next_beat_ms(now.ms)));
        run.drive(|history, outside| history.advance_within(limit, outside, &mut || true));
        if run.state().moment() == now {
            return;
        }
    }
}

/// The player and the run once the step is done, by the first way that works.
pub fn finish(player: &Player, run: &Run) -> Option<(Player, Run)> {
    player.step().ways().into_iter().find_map(|way| finish_by(way, player.clone(), run.clone()))
}

fn finish_by(way: Option<Script>, mut player: Player, mut run: Run) -> Option<(Player, Run)> {
    if let Some(script) = way.filter(|_| player.phase() != Phase::Done) {
        let limit_ms = run.now_ms() + PATIENCE_MS;
        while is_in_scene(&run) && run.now_ms() < limit_ms {
            run.advance(STRIDE_MS);
        }
        run.interrupt();
        run.submit(&script.text, Origin::Typed);
    }
    let limit_ms = run.now_ms() + PATIENCE_MS;
    player.observe(&run);
    while player.phase() != Phase::Done {
        if player.standing().mismatch.is_some() || run.now_ms() >= limit_ms {
            return None;
        }
        run.advance(STRIDE_MS);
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
