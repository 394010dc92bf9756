//! Replays a saved run on this engine, which may not be the version that saved it.

use std::fmt;

use super::playback::Playback;
use super::{Run, RunInternals};
use crate::saved::SavedRun;

/// A replay of a saved run that is in progress. See [`SavedRun::replay`].
///
/// A replay takes as much work as the run itself took, and nothing bounds that. For a run from an
/// untrusted source, use [`Replay::proceed`], which can be abandoned at any step.
#[derive(Debug)]
pub struct Replay {
    saved: SavedRun,
    run: Run,
    playback: Playback,
    stage: ReplayStage,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum ReplayStage {
    Playing,
    /// Going back from the end to where the run stood when it was saved.
    Rewinding,
    Done,
}

/// A saved run, played to where it was saved.
#[derive(Debug)]
#[non_exhaustive]
pub struct Opened {
    /// The replayed run. It can be rewound or continued.
    pub run: Run,
    /// The first sign that the replay differs from the saved run.
    pub departure: Option<Departure>,
}

/// Where and how a replay differs from what was saved. It displays as a sentence.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Departure {
    /// When the difference appeared in the replay, in milliseconds.
    pub at_ms: u64,
    /// What differs. Names and commands are in backticks.
    pub what: String,
}

impl SavedRun {
    /// Prepares to replay the saved inputs in a new run.
    pub fn replay(self) -> Replay {
        let run = Run::new(self.seed);
        let playback = Playback::new(self.inputs.clone(), self.end);
        Replay { saved: self, run, playback, stage: ReplayStage::Playing }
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

    /// Plays until `must_yield` returns true. Returns whether the replay is complete.
    ///
    /// # Errors
    /// None at present: whatever [`SavedRun::parse`] accepts can be played.
    pub fn proceed(&mut self, must_yield: &mut dyn FnMut() -> bool) -> Result<bool, String> {
        while self.stage != ReplayStage::Done {
            self.stage = self.step();
            if must_yield() {
                break;
            }
        }
        Ok(self.stage == ReplayStage::Done)
    }

    /// How much of the run's time has been played, from 0 to 100.
    pub fn percent(&self) -> u64 {
        (self.run.end_ms() * 100 / self.saved.end.ms.max(1)).min(100)
    }

    /// The simulated time that the replay has reached.
    #[doc(hidden)]
    pub fn reached_ms(&self) -> u64 {
        self.run.end_ms()
    }

    fn step(&mut self) -> ReplayStage {
        let Replay { saved, run, playback, stage } = self;
        if *stage == ReplayStage::Rewinding {
            let now = saved.now.to_moment(run.history.track());
            let has_arrived =
                run.with_history(|history, outside| history.seek(now, outside, &mut || true));
            return if has_arrived { ReplayStage::Done } else { ReplayStage::Rewinding };
        }
        if !playback.step(run) {
            return ReplayStage::Playing;
        }
        playback.check_fingerprint(saved.fingerprint, run);
        playback.check_statuses(&saved.statuses, run);
        run.history.futures = saved.futures.clone();
        if saved.now == saved.end { ReplayStage::Done } else { ReplayStage::Rewinding }
    }
}

impl fmt::Display for Departure {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let minutes = self.at_ms / 60_000;
        let seconds = self.at_ms / 1000 % 60;
        let what = &self.what;
        write!(f, "This replay departs from the saved run at {minutes}:{seconds:02}: {what}.")
    }
}
