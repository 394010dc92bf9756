//! Searches for a history that breaks the script, and then makes it as short as it can.

use std::cell::Cell;
use std::rc::Rc;

use setpoint_run::RunInternals;
use setpoint_run::state::Moment;
use setpoint_run::task::Pacer;

use super::history::TestHistory;
use super::runner::HistoryRunner;
use super::setup::CheckSetup;
use super::{Counterexample, Progress, shrink};

/// A counterexample's run continues for this long after the violation, so that the violation is not
/// at the very end of the timeline.
const TRAILING_MS: u64 = 1000;

/// Returns `None` if the script survives every history of the plan.
pub(super) async fn search(
    setup: &Rc<CheckSetup>,
    progress: &Cell<Progress>,
    pacer: &Pacer,
) -> Option<Counterexample> {
    for seed in 0..setup.plan.histories {
        let history = TestHistory::generate(seed, &setup.plan.hazards);
        let Some(found) = HistoryRunner::new(setup.clone(), history.clone()).play(pacer).await
        else {
            progress.set(Progress { survived: seed + 1, ..progress.get() });
            continue;
        };
        progress.set(Progress { is_shrinking: true, ..progress.get() });
        let mut found = shortest(setup, &history, found, pacer).await;
        found.run.advance_paced(TRAILING_MS, pacer).await;
        found.run.seek_paced(Moment::end_of(found.at_ms), pacer).await;
        progress.set(Progress { is_shrinking: false, ..progress.get() });
        return Some(found);
    }
    None
}

/// Simplifies a history that broke the script, for as long as a simpler one breaks it too.
async fn shortest(
    setup: &Rc<CheckSetup>,
    history: &TestHistory,
    mut found: Counterexample,
    pacer: &Pacer,
) -> Counterexample {
    let mut candidates = shrink::candidates(history).into_iter();
    while let Some(simpler) = candidates.next() {
        if let Some(shorter) = HistoryRunner::new(setup.clone(), simpler.clone()).play(pacer).await
        {
            found = shorter;
            candidates = shrink::candidates(&simpler).into_iter();
        }
    }
    found
}
