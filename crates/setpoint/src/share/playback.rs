//! Gives a run saved inputs at their times, and notes the first sign that it goes another way.

use std::sync::Arc;

use super::{Census, Departure, Position, SavedInput, lineage};
use crate::Run;
use crate::history::Future;
use crate::state::{Moment, headline};

/// How much earlier or later than it was saved a thing may happen, and still be the same.
const SLACK_MS: u64 = 5000;
/// In the cluster's steps. One in which commands are at work counts for more.
const MOST_EFFORT_AHEAD: u32 = 20_000;
const EFFORT_OF_A_PROGRAM: u32 = 200;

#[derive(Debug)]
pub(crate) struct Playback {
    inputs: std::vec::IntoIter<Arc<SavedInput>>,
    end: Position,
    pub(super) departure: Option<Departure>,
}

impl Playback {
    pub fn new(inputs: Vec<Arc<SavedInput>>, end: Position) -> Playback {
        Playback { inputs: inputs.into_iter(), end, departure: None }
    }

    pub fn of_future(future: &Future) -> Playback {
        Playback::new(future.inputs.clone(), Position { ms: future.end_ms, within: None })
    }

    /// Takes one step, and tells whether the run has come to the end.
    pub fn step(&mut self, run: &mut Run) -> bool {
        let due = match self.inputs.as_slice().first() {
            Some(next) => Moment::end_of(next.at_ms),
            None => self.end.moment_on(run.history.track()),
        };
        if !run.drive(|history, outside| history.advance_within(due, outside, &mut || true)) {
            return false;
        }
        let Some(next) = self.inputs.next() else { return true };
        self.give(&next, run);
        false
    }

    fn give(&mut self, saved: &SavedInput, run: &mut Run) {
        let names = &saved.names;
        self.check_census(saved.census, run);
        // If this engine is slower, the command waits for the pods that it names.
        let missing = |run: &Run| {
            let lineages = &run.state().lineages;
            names.iter().find(|(name, lineage)| lineages.find(name, lineage).is_none())
        };
        let until_ms = run.now_ms() + SLACK_MS;
        if let Some(later) = first_where(run.clone(), until_ms, &|run| missing(run).is_none()) {
            *run = later;
        }
        let new_name = |word: &str| {
            let place = names.binary_search_by(|(name, _)| name.as_str().cmp(word)).ok()?;
            let (name, lineage) = &names[place];
            run.state().lineages.find(name, lineage).map(String::from)
        };
        let mut input = saved.input.clone();
        if let Some(text) = input.text_mut().filter(|_| !names.is_empty()) {
            *text = lineage::rename(text, &new_name);
        }
        if let Some((name, _)) = missing(run) {
            self.depart(run.now_ms(), format!("nothing here takes the place of `{name}`"));
        }
        let given = run.drive(|history, outside| history.apply_as(input, saved.is_scene, outside));
        if let Err(reason) = given {
            self.depart(run.now_ms(), format!("a file was refused ({reason})"));
        }
    }

    /// Notes a departure unless each command has its saved exit status, or is about to.
    pub(super) fn check_statuses(&mut self, statuses: &[Option<u8>], run: &Run) {
        let mut later = run.clone();
        let is_running = |run: &Run| run.transcript().any(|entry| entry.status.is_none());
        look_ahead(&mut later, run.now_ms() + SLACK_MS, &mut |run| !is_running(run));
        let ended = later.history.track().commands.iter();
        let ended =
            ended.map(|ended| (ended.id, ended.ended.ms, &*ended.source, Some(ended.status)));
        let running = later.transcript().filter(|entry| entry.status.is_none());
        let running = running.map(|entry| (entry.id, entry.at_ms, &*entry.command, None));
        for (id, at_ms, command, status) in ended.chain(running) {
            let saved = statuses.get(id as usize).copied().flatten();
            if let Some(saved) = saved.filter(|saved| Some(*saved) != status) {
                let now = status
                    .map_or("does not end".into(), |status| format!("has exit status {status}"));
                let then = format!("had exit status {saved} when the run was saved");
                self.depart(at_ms, format!("`{}` {now}, and {then}", headline(command)));
            }
        }
    }

    /// Notes a departure unless the cluster is as saved, or is so a little earlier or later.
    pub(super) fn check_census(&mut self, saved: Census, run: &Run) {
        if self.departure.is_some() {
            return;
        }
        let Some(difference) = saved.difference(run.state()) else { return };
        let now_ms = run.now_ms();
        let last_input_ms = run.history.track().inputs.last().map_or(0, |last| last.given.ms);
        let mut earlier = run.clone();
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
