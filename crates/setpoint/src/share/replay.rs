//! Plays a saved run on this engine, which may not be the one that saved it.

use std::fmt;

use super::{Playback, SavedRun};
use crate::Run;

/// A saved run part of the way through being played. See [`SavedRun::replay`].
///
/// It takes as much work as the run itself took, and nothing bounds that. Play one from a stranger
/// with [`Replay::proceed`], which can be left off at any step.
#[derive(Debug)]
pub struct Replay {
    saved: SavedRun,
    run: Run,
    playback: Playback,
    stage: Stage,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Stage {
    Playing,
    /// From the end to where the run stood when it was saved.
    Rewinding,
    Done,
}

/// A saved run, played to where it was saved.
#[derive(Debug)]
#[non_exhaustive]
pub struct Opened {
    /// It can be rewound, and carried on with.
    pub run: Run,
    /// The first sign that it did not go as it did when it was saved.
    pub departure: Option<Departure>,
}

/// Where and how a replay differs from what was saved. It displays as a sentence.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Departure {
    /// When, in the replay.
    pub at_ms: u64,
    /// What differs. Names and commands stand in backticks.
    pub what: String,
}

impl SavedRun {
    /// Prepares to play it in a new run.
    pub fn replay(self) -> Replay {
        let run = Run::new(self.seed);
        let playback = Playback::new(self.inputs.clone(), self.end);
        Replay { saved: self, run, playback, stage: Stage::Playing }
    }
}

impl Replay {
    /// Plays all that is left.
    ///
    /// # Errors
    /// As [`Replay::proceed`].
    pub fn finish(mut self) -> Result<Opened, String> {
        self.proceed(&mut || false)?;
        Ok(Opened { run: self.run, departure: self.playback.departure })
    }

    /// Plays on until `must_yield` says to stop, and tells whether nothing is left.
    ///
    /// # Errors
    /// None at present: whatever [`SavedRun::parse`] accepts can be played.
    pub fn proceed(&mut self, must_yield: &mut dyn FnMut() -> bool) -> Result<bool, String> {
        while self.stage != Stage::Done {
            self.stage = self.step();
            if must_yield() {
                break;
            }
        }
        Ok(self.stage == Stage::Done)
    }

    /// How much of the run's time has been played, from 0 to 100.
    pub fn percent(&self) -> u64 {
        (self.run.end_ms() * 100 / self.saved.end.ms.max(1)).min(100)
    }

    /// How far it has been played.
    #[doc(hidden)]
    pub fn reached_ms(&self) -> u64 {
        self.run.end_ms()
    }

    fn step(&mut self) -> Stage {
        let Replay { saved, run, playback, stage } = self;
        if *stage == Stage::Rewinding {
            let now = saved.now.moment_on(run.history.track());
            let has_arrived =
                run.drive(|history, outside| history.seek(now, outside, &mut || true));
            return if has_arrived { Stage::Done } else { Stage::Rewinding };
        }
        if !playback.step(run) {
            return Stage::Playing;
        }
        playback.check_census(saved.census, run);
        playback.check_statuses(&saved.statuses, run);
        run.history.futures = saved.futures.clone();
        if saved.now == saved.end { Stage::Done } else { Stage::Rewinding }
    }
}

impl fmt::Display for Departure {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let (minutes, seconds) = (self.at_ms / 60_000, self.at_ms / 1000 % 60);
        let what = &self.what;
        write!(f, "This replay departs from the saved run at {minutes}:{seconds:02}: {what}.")
    }
}
