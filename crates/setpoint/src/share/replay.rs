//! Plays a saved run on this engine, which may not be the one that saved it.

use std::fmt;

use super::{Census, SavedInput, SavedRun, lineage};
use crate::Run;
use crate::state::{Moment, headline};

/// How much earlier or later than it was saved a thing may happen, and still be the same.
const SLACK_MS: u64 = 5000;
/// A cluster that fights itself never runs out of steps, however small the link.
const MOST_STEPS: u64 = 2_000_000;
/// In the cluster's steps. One in which commands are at work counts for more.
const MOST_EFFORT_AHEAD: u32 = 20_000;
const EFFORT_OF_A_PROGRAM: u32 = 200;

/// A saved run part of the way through being played. See [`SavedRun::replay`].
#[derive(Debug)]
pub struct Replay {
    saved: SavedRun,
    run: Run,
    /// The place of the next input.
    next: usize,
    departure: Option<Departure>,
    is_played: bool,
    most_steps: u64,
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
        let most_steps = MOST_STEPS;
        Replay { saved: self, run, next: 0, departure: None, is_played: false, most_steps }
    }
}

impl Replay {
    /// Plays all that is left.
    ///
    /// # Errors
    /// As [`Replay::proceed`].
    pub fn finish(mut self) -> Result<Opened, String> {
        self.proceed(&mut || false)?;
        Ok(Opened { run: self.run, departure: self.departure })
    }

    /// Plays on until `must_yield` says to stop, and tells whether nothing is left.
    ///
    /// # Errors
    /// A sentence for the user, if so much happens in the run that it might never open.
    pub fn proceed(&mut self, must_yield: &mut dyn FnMut() -> bool) -> Result<bool, String> {
        while !self.is_played {
            let input = self.saved.inputs.get(self.next);
            let due = Moment::end_of(input.map_or(self.saved.end_ms, |input| input.at_ms));
            if self.run.state().moment().steps > self.most_steps {
                return Err(format!(
                    "This run is too long: it takes more than {} steps to replay.",
                    self.most_steps
                ));
            }
            // One step at a time, so that the bound above is checked after each.
            if self.run.drive(|history, outside| history.advance_within(due, outside, &mut || true))
            {
                match input.cloned() {
                    Some(input) => self.give(input),
                    None => self.conclude(),
                }
            }
            if must_yield() {
                return Ok(false);
            }
        }
        let was_rewound = self.saved.now_ms < self.saved.end_ms;
        Ok(!was_rewound || self.run.seek_within(self.saved.now_ms, must_yield))
    }

    /// How much of the run's time has been played, from 0 to 100.
    pub fn percent(&self) -> u64 {
        (self.run.end_ms() * 100 / self.saved.end_ms.max(1)).min(100)
    }

    /// How far it has been played.
    #[doc(hidden)]
    pub fn reached_ms(&self) -> u64 {
        self.run.end_ms()
    }

    fn give(&mut self, SavedInput { mut input, names, census, .. }: SavedInput) {
        self.next += 1;
        self.check(census);
        // If this engine is slower, the command waits for the pods that it names.
        let missing = |run: &Run| {
            let lineages = &run.state().lineages;
            names.iter().position(|(name, lineage)| lineages.find(name, lineage).is_none())
        };
        let until_ms = self.run.now_ms() + SLACK_MS;
        if let Some(later) = first_where(self.run.clone(), until_ms, &|run| missing(run).is_none())
        {
            self.run = later;
        }
        let new_name = |word: &str| {
            let (name, lineage) =
                &names[names.binary_search_by(|(it, _)| (**it).cmp(word)).ok()?];
            self.run.state().lineages.find(name, lineage).map(String::from)
        };
        if let Some(text) = input.text_mut() {
            *text = lineage::rename(text, &new_name);
        }
        if let Some((name, _)) = missing(&self.run).map(|place| &names[place]) {
            self.depart(self.run.now_ms(), format!("nothing here takes the place of `{name}`"));
        }
        if let Err(reason) = self.run.drive(|history, outside| history.apply(input, outside)) {
            self.depart(self.run.now_ms(), format!("a file was refused ({reason})"));
        }
    }

    fn conclude(&mut self) {
        self.is_played = true;
        self.check(self.saved.census);
        let mut later = self.run.clone();
        let is_running = |run: &Run| run.transcript().any(|entry| entry.status.is_none());
        look_ahead(&mut later, self.run.now_ms() + SLACK_MS, &mut |run| !is_running(run));
        let ended = later.history.track().commands.iter();
        let ended = ended.map(|it| (it.id, it.ended.ms, &*it.source, Some(it.status)));
        let running = later.transcript().filter(|entry| entry.status.is_none());
        let running = running.map(|entry| (entry.id, entry.at_ms, &*entry.command, None));
        for (id, at_ms, command, status) in ended.chain(running) {
            let saved = self.saved.statuses.get(id as usize).copied().flatten();
            if let Some(saved) = saved.filter(|saved| Some(*saved) != status) {
                let now =
                    status.map_or("does not end".into(), |it| format!("has exit status {it}"));
                let then = format!("had exit status {saved} when the run was saved");
                self.depart(at_ms, format!("`{}` {now}, and {then}", headline(command)));
            }
        }
    }

    /// Notes a departure unless the cluster is as saved, or is so a little earlier or later.
    fn check(&mut self, saved: Census) {
        let Some(difference) = saved.difference(self.run.state()) else { return };
        if self.departure.is_some() {
            return;
        }
        let now_ms = self.run.now_ms();
        let last_input_ms = self.run.history.track().inputs.last().map_or(0, |last| last.given.ms);
        let mut earlier = self.run.clone();
        earlier.seek(now_ms.saturating_sub(SLACK_MS).max(last_input_ms));
        let is_as_saved = |run: &Run| saved.difference(run.state()).is_none();
        if first_where(earlier, now_ms + SLACK_MS, &is_as_saved).is_none() {
            self.depart(now_ms, difference);
        }
    }

    fn depart(&mut self, at_ms: u64, what: String) {
        if self.departure.as_ref().is_none_or(|first| at_ms < first.at_ms) {
            self.departure = Some(Departure { at_ms, what });
        }
    }
}

/// Plays on to the first write after which the run is as sought.
fn first_where(mut run: Run, until_ms: u64, is_sought: &dyn Fn(&Run) -> bool) -> Option<Run> {
    let mut version = None;
    let mut is_found = |run: &Run| {
        let now = run.cluster().version();
        version.replace(now) != Some(now) && is_sought(run)
    };
    look_ahead(&mut run, until_ms, &mut is_found).then_some(run)
}

/// Plays on until `is_found`, and tells whether it came to that. This cannot be cancelled, so it
/// gives up early where the run has much to do.
fn look_ahead(run: &mut Run, until_ms: u64, is_found: &mut dyn FnMut(&Run) -> bool) -> bool {
    let mut effort = 0;
    while !is_found(run) {
        effort += if run.state().is_working() { EFFORT_OF_A_PROGRAM } else { 1 };
        if effort > MOST_EFFORT_AHEAD
            || !run.drive(|history, outside| history.step(Moment::end_of(until_ms), outside))
        {
            return false;
        }
    }
    true
}

impl fmt::Display for Departure {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let (minutes, seconds) = (self.at_ms / 60_000, self.at_ms / 1000 % 60);
        let what = &self.what;
        write!(f, "This replay departs from the saved run at {minutes}:{seconds:02}: {what}.")
    }
}

#[cfg(test)]
mod tests {
    use crate::{OPENING_SCENE, Run};

    #[test]
    fn a_run_in_which_too_much_happens_is_given_up() {
        let mut run = Run::new(1);
        run.execute(OPENING_SCENE);
        let mut replay = run.save().replay();
        replay.most_steps = 20;
        assert!(replay.finish().unwrap_err().starts_with("This run is too long"));
    }
}
