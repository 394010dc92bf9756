//! Applies saved inputs to a run at their saved times, and records the first sign that the run
//! diverges from the saved one.

use std::sync::Arc;

use setpoint_insight::command_line::headline;

use super::{Departure, Run, RunInternals};
use crate::history::{Fingerprint, ReplacedFuture, RunPosition, SavedInput};
use crate::lineage;
use crate::state::Moment;
use crate::task::Pacer;

/// How much earlier or later than in the saved run something may happen, and still count as the
/// same.
const TOLERANCE_MS: u64 = 5000;
/// The budget for looking ahead, in steps of the cluster. A step that runs a command costs more.
const MAX_LOOK_AHEAD_COST: u32 = 20_000;
const COMMAND_STEP_COST: u32 = 200;

#[derive(Debug)]
pub(crate) struct InputReplay {
    inputs: std::vec::IntoIter<Arc<SavedInput>>,
    end: RunPosition,
    pub(super) departure: Option<Departure>,
}

impl InputReplay {
    pub fn new(inputs: Vec<Arc<SavedInput>>, end: RunPosition) -> InputReplay {
        InputReplay { inputs: inputs.into_iter(), end, departure: None }
    }

    pub fn of_future(future: &ReplacedFuture) -> InputReplay {
        InputReplay::new(future.inputs.clone(), RunPosition { ms: future.end_ms, within: None })
    }

    /// Plays all the inputs, and goes on to the end.
    pub async fn play(&mut self, run: &mut Run, pacer: &Pacer) {
        while !self.step(run) {
            pacer.pause(run.now_ms()).await;
        }
    }

    /// Takes one step. Returns whether the run has reached the end.
    fn step(&mut self, run: &mut Run) -> bool {
        let due = match self.inputs.as_slice().first() {
            Some(next) => Moment::end_of(next.at_ms),
            None => self.end.to_moment(run.history.track()),
        };
        if !run.with_history(|history, outside| history.advance_within(due, outside, &mut || true))
        {
            return false;
        }
        let Some(next) = self.inputs.next() else { return true };
        self.apply_input(&next, run);
        false
    }

    fn apply_input(&mut self, saved: &SavedInput, run: &mut Run) {
        let names = &saved.names;
        self.check_fingerprint(saved.fingerprint, run);
        // If this engine is slower, the command waits for the pods that it names.
        let missing = |run: &Run| {
            let lineages = &run.state().lineages;
            names.iter().find(|(name, lineage)| lineages.find(name, lineage).is_none())
        };
        let until_ms = run.now_ms() + TOLERANCE_MS;
        if let Some(later) = advance_until(run.clone(), until_ms, &|run| missing(run).is_none()) {
            *run = later;
        }
        let new_name = |word: &str| {
            let index = names.binary_search_by(|(name, _)| name.as_str().cmp(word)).ok()?;
            let (name, lineage) = &names[index];
            run.state().lineages.find(name, lineage).map(String::from)
        };
        let mut input = saved.input.clone();
        if let Some(text) = input.text_mut().filter(|_| !names.is_empty()) {
            *text = lineage::rename(text, &new_name);
        }
        if let Some((name, _)) = missing(run) {
            self.record_departure(
                run.now_ms(),
                format!("nothing here takes the place of `{name}`"),
            );
        }
        let result =
            run.with_history(|history, outside| history.apply_as(input, saved.is_scene, outside));
        if let Err(reason) = result {
            self.record_departure(run.now_ms(), format!("a file was refused ({reason})"));
        }
    }

    /// Records a departure unless each command has its saved exit status, or gets it shortly.
    pub(super) fn check_statuses(&mut self, statuses: &[Option<u8>], run: &Run) {
        let mut later = run.clone();
        let is_running = |run: &Run| run.transcript().any(|entry| entry.status.is_none());
        look_ahead(&mut later, run.now_ms() + TOLERANCE_MS, &mut |run| !is_running(run));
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
                self.record_departure(at_ms, format!("`{}` {now}, and {then}", headline(command)));
            }
        }
    }

    /// Records a departure unless the cluster matches the saved fingerprint now, or a little
    /// earlier or later.
    pub(super) fn check_fingerprint(&mut self, saved: Fingerprint, run: &Run) {
        if self.departure.is_some() {
            return;
        }
        let Some(difference) = saved.difference(run.state()) else { return };
        let now_ms = run.now_ms();
        let last_input_ms = run.history.track().inputs.last().map_or(0, |last| last.applied_at.ms);
        let mut earlier = run.clone();
        earlier.seek(now_ms.saturating_sub(TOLERANCE_MS).max(last_input_ms));
        let is_as_saved = |run: &Run| saved.difference(run.state()).is_none();
        if advance_until(earlier, now_ms + TOLERANCE_MS, &is_as_saved).is_none() {
            self.record_departure(now_ms, difference);
        }
    }

    fn record_departure(&mut self, at_ms: u64, what: String) {
        if self.departure.as_ref().is_none_or(|first| at_ms < first.at_ms) {
            self.departure = Some(Departure { at_ms, what });
        }
    }
}

/// Advances the run until `predicate` holds. It is tested at the start and after each write.
fn advance_until(mut run: Run, until_ms: u64, predicate: &dyn Fn(&Run) -> bool) -> Option<Run> {
    let mut version = None;
    let mut is_found = |run: &Run| {
        let now = run.cluster().version();
        version.replace(now) != Some(now) && predicate(run)
    };
    look_ahead(&mut run, until_ms, &mut is_found).then_some(run)
}

/// Advances the run until `is_found` holds, and returns whether it did. This cannot be cancelled,
/// so it gives up early if the run has much to do.
fn look_ahead(run: &mut Run, until_ms: u64, is_found: &mut dyn FnMut(&Run) -> bool) -> bool {
    let mut cost = 0;
    while !is_found(run) {
        cost += if run.state().is_working() { COMMAND_STEP_COST } else { 1 };
        if cost > MAX_LOOK_AHEAD_COST
            || !run.with_history(|history, outside| history.step(Moment::end_of(until_ms), outside))
        {
            return false;
        }
    }
    true
}
