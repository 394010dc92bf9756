//! Plays a lesson as a curious learner would, who presses whatever is offered, and holds what the
//! player then says against what really happened.

mod oracle;
mod presses;

use setpoint_cluster::Draw;

use super::{Error, Lesson, Phase, Player};
use crate::Run;
use presses::Press;

const MOST_PRESSES: u64 = 3;
/// From the middle of a reaction to well after it.
const PAUSES_MS: [u64; 8] = [0, 30, 300, 1000, 2000, 5000, 20_000, 90_000];

/// Plays the lesson once with presses drawn from the seed, and gives the first thing that went wrong.
///
/// An answer may be marked, or a step explained, only if its checks held. If nothing is said to be
/// amiss, the step must be possible to finish. If something is, one press must make it so.
///
/// ```
/// use setpoint::lesson::{self, Lesson};
///
/// let lesson = Lesson::parse("first", &lesson::template("first")).unwrap();
/// assert_eq!(lesson::wander(&lesson, 1), None);
/// ```
pub fn wander(lesson: &Lesson, seed: u32) -> Option<Error> {
    let (player, run) = Player::start(lesson.clone(), seed);
    let draw = Draw::seeded(seed).word("wanderer").word(&lesson.name);
    let mut wanderer = Wanderer { player, run, draw, story: Vec::new() };
    loop {
        if let Err(complaint) = wanderer.play_step() {
            let story = String::from_iter(wanderer.story.iter().map(|line| format!("\n  {line}")));
            return Some(Error::new(
                wanderer.player.step().line,
                format!("{complaint}, after:{story}"),
            ));
        }
        if !wanderer.player.next(&mut wanderer.run) {
            return None;
        }
        wanderer.story.push("Next".into());
    }
}

struct Wanderer {
    player: Player,
    run: Run,
    draw: Draw,
    /// All that it has done, a line each.
    story: Vec<String>,
}

impl Wanderer {
    fn play_step(&mut self) -> Result<(), String> {
        // `Lesson::test_trials` proves those.
        self.player.has_survived = true;
        if self.player.phase() == Phase::Blocked {
            self.set_right()?;
        }
        oracle::check_premises(&self.player, &self.run)?;
        if self.player.phase() == Phase::Asking {
            // The page holds the cluster still during a prediction.
            if !self.player.step().predicts() {
                self.meddle()?;
            }
            let choices =
                self.player.step().question.as_ref().map_or(0, |asked| asked.choices.len());
            let choice = self.below(choices as u64) as usize;
            self.story.push(format!("answer {}", choice + 1));
            self.act(|player, run| player.answer(choice, run))?;
        }
        oracle::check_claims(&self.player, &self.run)?;
        self.meddle()?;
        self.finish()?;
        self.meddle()
    }

    /// Presses a few things, or as often nothing.
    fn meddle(&mut self) -> Result<(), String> {
        for _ in 0..self.below(2 * MOST_PRESSES).saturating_sub(MOST_PRESSES - 1) {
            self.pause()?;
            let offered = presses::offered(self.player.step(), &self.run);
            let sort = &offered[self.below(offered.len() as u64) as usize];
            let press = &sort[self.below(sort.len() as u64) as usize];
            self.story.push(press.to_string());
            self.act(|player, run| press.make(player, run))?;
        }
        self.pause()
    }

    fn pause(&mut self) -> Result<(), String> {
        let ms = PAUSES_MS[self.below(PAUSES_MS.len() as u64) as usize];
        self.story.push(format!("wait {ms} ms"));
        self.act(|_, run| run.advance(ms))
    }

    /// A step is audited as it becomes done, since a later press may rewind the run.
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
        let is_news = after.is_explained && !before.is_explained;
        if is_news { oracle::check_claims(&self.player, &self.run) } else { Ok(()) }
    }

    fn finish(&mut self) -> Result<(), String> {
        if self.player.phase() == Phase::Done {
            return Ok(());
        }
        self.act(|_, run| run.seek(run.end_ms()))?;
        self.player.look_ahead(&self.run);
        let mut complaint = "nothing is said to be amiss, but the step cannot be finished";
        if self.player.standing().mismatch.is_some() {
            complaint = "the step was set right, but cannot be finished";
            self.set_right()?;
        }
        (self.player, self.run) = oracle::finish(&self.player, &self.run).ok_or(complaint)?;
        self.story.push("finish the step".into());
        oracle::check_claims(&self.player, &self.run)
    }

    fn set_right(&mut self) -> Result<(), String> {
        self.story.push("Set it right".into());
        self.act(|player, run| Press::Restart.make(player, run))?;
        self.player.look_ahead(&self.run);
        match self.player.standing().mismatch {
            Some(mismatch) => Err(format!(
                "the step was set right, and still says “{}”",
                mismatch.kind.headline()
            )),
            None => Ok(()),
        }
    }

    fn below(&mut self, bound: u64) -> u64 {
        self.draw = self.draw.number(1);
        self.draw.below(bound)
    }
}
