//! Makes a failing history short enough to read.

use crate::{RandomHistory, SweepFailure};

/// Removes every command that is not needed to break the same rule.
pub fn shrink(
    mut history: RandomHistory,
    mut failure: SweepFailure,
    check: impl Fn(&RandomHistory) -> Result<(), SweepFailure>,
) -> SweepFailure {
    let mut length = usize::MAX;
    while history.commands.len() < length {
        length = history.commands.len();
        for index in (0..length).rev() {
            for candidate in variants_without(&history, index) {
                if let Err(new_failure) = check(&candidate)
                    && new_failure.violation.rule == failure.violation.rule
                {
                    history = candidate;
                    failure = new_failure;
                    break;
                }
            }
        }
    }
    failure
}

/// Returns the history without one command, in up to two variants. The first drops its pause too,
/// and the second keeps all other commands at their original times.
fn variants_without(history: &RandomHistory, index: usize) -> Vec<RandomHistory> {
    let mut shorter = history.clone();
    let dropped = shorter.commands.remove(index);
    let mut candidates = vec![shorter.clone()];
    if let Some(before) = index.checked_sub(1) {
        shorter.commands[before].pause_ms += dropped.pause_ms;
        candidates.push(shorter);
    }
    candidates
}
