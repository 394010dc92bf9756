//! Shrinks a failing history. Each candidate has fewer steps or a simpler step, so shrinking ends.

use super::history::{HistoryAction, HistoryStep, TestHistory};

/// Long enough for a person to see what one command did before the next.
const STANDARD_PAUSE_MS: u64 = 5000;

/// Returns simpler versions of the history, with the largest cuts first.
pub(super) fn candidates(TestHistory(steps): &TestHistory) -> Vec<TestHistory> {
    let mut candidates = Vec::new();
    let actions = steps.len().saturating_sub(1);
    let mut add = |candidate: Vec<HistoryStep>| {
        let candidate = TestHistory(candidate);
        if candidate.0 != *steps && !candidates.contains(&candidate) {
            candidates.push(candidate);
        }
    };
    for count in [actions / 2, 2, 1].into_iter().filter(|count| (1..=actions).contains(count)) {
        for first in 0..=actions - count {
            let mut candidate = steps.clone();
            let skipped_ms: u64 =
                candidate.drain(first..first + count).map(|step| step.pause_ms).sum();
            if count == 1 {
                add(candidate.clone());
            }
            candidate[first].pause_ms += skipped_ms;
            add(candidate);
        }
    }
    for (index, step) in steps.iter().enumerate() {
        for simpler in [
            HistoryStep { pause_ms: STANDARD_PAUSE_MS, ..*step },
            HistoryStep { action: simplify(step.action), ..*step },
        ] {
            let mut candidate = steps.clone();
            candidate[index] = simpler;
            add(candidate);
        }
    }
    candidates
}

fn simplify(action: HistoryAction) -> HistoryAction {
    match action {
        HistoryAction::Lag { seconds, .. } => HistoryAction::Lag { seconds, one_by_one: false },
        HistoryAction::Fail { .. } => HistoryAction::Fail { percent: 100 },
        HistoryAction::Lose { .. } => HistoryAction::Lose { percent: 100 },
        HistoryAction::Restart { .. } => HistoryAction::Restart { after_writes: 0 },
        other => other,
    }
}
