//! A wanderer tests a lesson. It presses controls at random, as a curious learner would, and
//! compares what the player then reports with what really happened.

mod actions;
mod oracle;

use setpoint_cluster::KeyedRng;
use setpoint_run::Run;

use super::{Error, Lesson, Phase, Player};
use actions::LearnerAction;

const MAX_ACTIONS: u64 = 3;
/// The pauses between actions. They range from the middle of a reconcile to well after it.
const PAUSES_MS: [u64; 8] = [0, 30, 300, 1000, 2000, 5000, 20_000, 90_000];

/// Plays the lesson once with random actions chosen by the seed, and returns the first error.
///
/// An answer may be marked, or a step explained, only if its checks held. If the player reports no
/// mismatch, the step must be possible to finish. If it reports one, restarting the step must fix
/// it.
///
/// ```
/// use setpoint::lesson::{self, Lesson};
///
/// let lesson = Lesson::parse("first", &lesson::template("first")).unwrap();
/// assert_eq!(lesson::wander(&lesson, 1), None);
/// ```
pub fn wander(lesson: &Lesson, seed: u32) -> Option<Error> {
    let (player, run) = Player::start(lesson.clone(), seed);
    let rng = KeyedRng::seeded(seed).word("wanderer").word(&lesson.name);
    let mut wanderer = Wanderer { player, run, rng, log: Vec::new() };
    loop {
        if let Err(error) = wanderer.play_step() {
            let log = String::from_iter(wanderer.log.iter().map(|line| format!("\n  {line}")));
            return Some(Error::new(wanderer.player.step().line, format!("{error}, after:{log}")));
        }
        if !wanderer.player.next(&mut wanderer.run) {
            return None;
        }
        wanderer.log.push("Next".into());
    }
}

struct Wanderer {
    player: Player,
    run: Run,
    rng: KeyedRng,
    /// Everything that the wanderer has done, one action per line.
    log: Vec<String>,
}

impl Wanderer {
    fn play_step(&mut self) -> Result<(), String> {
        // Trials are covered by `Lesson::test_trials`.
        self.player.has_passed_trial = true;
        if self.player.phase() == Phase::Blocked {
            self.restart_step()?;
        }
        oracle::check_preconditions(&self.player, &self.run)?;
        if self.player.phase() == Phase::Asking {
            // The page pauses the cluster during a prediction.
            if !self.player.step().predicts() {
                self.act_at_random()?;
            }
            let choices =
                self.player.step().question.as_ref().map_or(0, |asked| asked.choices.len());
            let choice = self.random_below(choices as u64) as usize;
            self.log.push(format!("answer {}", choice + 1));
            self.act(|player, run| player.answer(choice, run))?;
        }
        oracle::check_claims(&self.player, &self.run)?;
        self.act_at_random()?;
        self.finish()?;
        self.act_at_random()
    }

    /// Performs up to three random actions. Half of the time it performs none.
    fn act_at_random(&mut self) -> Result<(), String> {
        for _ in 0..self.random_below(2 * MAX_ACTIONS).saturating_sub(MAX_ACTIONS - 1) {
            self.pause()?;
            let offered = actions::offered(self.player.step(), &self.run);
            let group = &offered[self.random_below(offered.len() as u64) as usize];
            let action = &group[self.random_below(group.len() as u64) as usize];
            self.log.push(action.to_string());
            self.act(|player, run| action.perform(player, run))?;
        }
        self.pause()
    }

    fn pause(&mut self) -> Result<(), String> {
        let ms = PAUSES_MS[self.random_below(PAUSES_MS.len() as u64) as usize];
        self.log.push(format!("wait {ms} ms"));
        self.act(|_, run| run.advance(ms))
    }

    /// Performs an action and checks the player. A step's claims are checked as soon as it is done,
    /// since a later action may rewind the run.
    fn act(&mut self, act: impl FnOnce(&mut Player, &mut Run)) -> Result<(), String> {
        let before = self.player.standing();
        act(&mut self.player, &mut self.run);
        self.player.observe(&self.run);
        let after = self.player.standing();
        if before.is_right.is_some() && after.is_right != before.is_right {
            return Err("an answer's mark has changed".into());
        }
        let is_marked = self.player.step().predicts() && after.is_right != before.is_right;
        if is_marked && !after.is_explained {
            return Err("a prediction is marked before the step has ended as described".into());
        }
        let is_newly_explained = after.is_explained && !before.is_explained;
        if is_newly_explained { oracle::check_claims(&self.player, &self.run) } else { Ok(()) }
    }

    fn finish(&mut self) -> Result<(), String> {
        if self.player.phase() == Phase::Done {
            return Ok(());
        }
        self.act(|_, run| run.seek(run.end_ms()))?;
        self.player.look_ahead(&self.run);
        let mut error = "nothing is said to be amiss, but the step cannot be finished";
        if self.player.standing().mismatch.is_some() {
            error = "the step was set right, but cannot be finished";
            self.restart_step()?;
        }
        (self.player, self.run) = oracle::finish(&self.player, &self.run).ok_or(error)?;
        self.log.push("finish the step".into());
        oracle::check_claims(&self.player, &self.run)
    }

    fn restart_step(&mut self) -> Result<(), String> {
        self.log.push("Set it right".into());
        self.act(|player, run| LearnerAction::Restart.perform(player, run))?;
        self.player.look_ahead(&self.run);
        match self.player.standing().mismatch {
            Some(mismatch) => Err(format!(
                "the step was set right, and still says “{}”",
                mismatch.kind.headline()
            )),
            None => Ok(()),
        }
    }

    fn random_below(&mut self, bound: u64) -> u64 {
        self.rng = self.rng.number(1);
        self.rng.below(bound)
    }
}
