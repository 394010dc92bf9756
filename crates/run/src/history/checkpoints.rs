//! Checkpoints: copies of earlier states. They are few enough to bound memory, and spread out so
//! that no seek takes long.
//!
//! They are spaced by work done and not by time, since an idle hour costs nothing to replay.

use std::rc::Rc;

use setpoint_api::kinds::{EVENT, POD};

use crate::state::{Moment, RunState};

const MAX_CHECKPOINTS: usize = 96;
/// The memory budget is this much, plus `MORE_BYTES_PER_POD` for each pod, up to `MAX_BYTES`. So
/// the memory use of a small cluster levels off within hours.
const BASE_BUDGET_BYTES: u64 = 18 << 20;
const MORE_BYTES_PER_POD: u64 = 512 << 10;
const MAX_BYTES: u64 = 128 << 20;
/// This many of the newest checkpoints are evicted last, so that a step back from the end stays
/// quick however long the run is.
const NEWEST_PROTECTED: usize = 6;
/// Replaying less work than this is not worth a checkpoint.
const MIN_GAP: u64 = 100;
/// A replay adds a checkpoint to any gap that is wider than the run's total work divided by this.
const MAX_GAP_DIVISOR: u64 = 24;

/// The allocator cannot say how much memory a state keeps alive, so it is estimated from these
/// constants. `cargo xtask bench` compares the estimate with a measurement.
const BYTES_PER_STATE: u64 = 32 << 10;
const BYTES_PER_ENTRY: u64 = 1700;
const ENTRIES_HELD_BY_JOURNAL: u64 = 3000;
const ENTRIES_HELD_PER_OBJECT: u64 = 4;
const ENTRIES_PER_EVENT: u64 = 8;

#[derive(Clone)]
pub struct Checkpoints {
    start: Checkpoint,
    /// The checkpoints after `start`, oldest first.
    later: Rc<Vec<Checkpoint>>,
}

#[derive(Clone)]
struct Checkpoint {
    state: Rc<RunState>,
    work: u64,
    /// The estimated memory that this checkpoint holds and the previous one does not.
    bytes: u64,
}

impl Checkpoints {
    pub fn starting_with(state: &RunState) -> Checkpoints {
        Checkpoints { start: Checkpoint::of(state), later: Rc::default() }
    }

    pub fn latest_at_or_before(&self, moment: Moment) -> Rc<RunState> {
        self.before(self.count_at_or_before(moment)).state.clone()
    }

    pub fn truncate_after(&mut self, moment: Moment) {
        let count = self.count_at_or_before(moment);
        Rc::make_mut(&mut self.later).truncate(count);
    }

    /// Keeps the state if enough has happened since the checkpoint before it.
    pub fn add_if_due(&mut self, state: &RunState, end: Option<&RunState>) {
        let index =
            if end.is_some() { self.count_at_or_before(state.moment()) } else { self.later.len() };
        let gap = work(state) - self.before(index).work;
        let pods = |state: &RunState| state.world.cluster.stored().count(POD) as u64;
        let min_gap = end.map_or(0, |end| work(end) / MAX_GAP_DIVISOR).max(MIN_GAP);
        // After a seek the caller looks at every pod anyway, so a shorter replay goes unnoticed.
        if gap >= min_gap && gap >= pods(state) {
            Rc::make_mut(&mut self.later).insert(index, Checkpoint::of(state));
            self.update_size(index);
            self.update_size(index + 1);
            let max_pods = pods(state).max(end.map_or(0, pods));
            self.evict(MAX_BYTES.min(BASE_BUDGET_BYTES + MORE_BYTES_PER_POD * max_pods));
        }
    }

    /// An estimate of the memory that only the checkpoints keep alive.
    pub fn bytes(&self) -> u64 {
        self.later.iter().map(|checkpoint| checkpoint.bytes).sum()
    }

    /// Evicts checkpoints until the limits are met, starting with the one that leaves the smallest
    /// gap. Old gaps may be three times as wide as new ones.
    fn evict(&mut self, max_bytes: u64) {
        while self.later.len() > MAX_CHECKPOINTS || self.bytes() > max_bytes {
            let total = self.later.last().map_or(0, |last| last.work);
            let loss = |index: &usize| {
                let gap = self.later[index + 1].work - self.before(*index).work;
                (gap << 16) / (total - self.later[*index].work + total / 2 + 1)
            };
            let candidates = 0..self.later.len().saturating_sub(NEWEST_PROTECTED);
            let cheapest = candidates.min_by_key(loss).unwrap_or(0);
            Rc::make_mut(&mut self.later).remove(cheapest);
            self.update_size(cheapest);
        }
    }

    fn update_size(&mut self, index: usize) {
        if let Some(checkpoint) = self.later.get(index) {
            let bytes = bytes_missing_from(&self.before(index).state, &checkpoint.state);
            Rc::make_mut(&mut self.later)[index].bytes = bytes;
        }
    }

    fn count_at_or_before(&self, moment: Moment) -> usize {
        self.later.partition_point(|checkpoint| checkpoint.state.moment() <= moment)
    }

    fn before(&self, index: usize) -> &Checkpoint {
        index.checked_sub(1).map_or(&self.start, |index| &self.later[index])
    }
}

impl Checkpoint {
    fn of(state: &RunState) -> Checkpoint {
        Checkpoint { state: Rc::new(state.clone()), work: work(state), bytes: 0 }
    }
}

/// A measure that grows roughly in proportion to the time that a replay from the start would take.
fn work(state: &RunState) -> u64 {
    state.moment().steps / 4 + state.world.cluster.journal().len()
}

fn bytes_missing_from(state: &RunState, later: &RunState) -> u64 {
    let cluster = &state.world.cluster;
    let store = state.world.cluster.stored();
    let events = store.count(EVENT) as u64;
    let objects = store.total() as u64 - events;
    let held = ENTRIES_HELD_BY_JOURNAL + ENTRIES_HELD_PER_OBJECT * objects;
    let new = later.world.cluster.journal().len() - cluster.journal().len();
    let replaced = new.min(held) + (new / ENTRIES_PER_EVENT).min(events);
    let text = state.transcript.bytes_missing_from(&later.transcript)
        + state.world.files.bytes_missing_from(&later.world.files);
    BYTES_PER_STATE + replaced * BYTES_PER_ENTRY + text as u64
}

#[cfg(test)]
mod tests {
    use setpoint::OPENING_SCENE;

    use super::*;
    use crate::{Run, RunInternals};

    const EVERYTHING: &str =
        "kubectl get all,endpointslices,events -o json; sim traffic; sim inside replicaset";

    fn churned(rounds: u32) -> Run {
        let mut run = Run::new(1);
        run.execute(OPENING_SCENE);
        for _ in 0..rounds {
            run.execute("kubectl delete pods --all --wait=false; sleep 5");
        }
        run
    }

    #[test]
    fn a_long_run_keeps_few_checkpoints_and_no_wide_gap() {
        // In the first case the limit on their number applies, and in the second the memory budget.
        for (rounds, fewest, gaps_in_all) in [(40, MAX_CHECKPOINTS, 30), (120, 7, 2)] {
            let run = churned(rounds);
            let checkpoints = &run.history().checkpoints;
            assert!((fewest..=MAX_CHECKPOINTS).contains(&checkpoints.later.len()));
            for (index, checkpoint) in checkpoints.later.iter().enumerate() {
                let gap = checkpoint.work - checkpoints.before(index).work;
                assert!(gap < work(run.state()) / gaps_in_all, "{gap} of {}", work(run.state()));
            }
        }
    }

    #[test]
    fn any_memory_bound_is_met_and_rewinding_still_works() {
        let mut run = churned(8);
        let mut unthinned = run.clone();
        unthinned.seek(21_000);
        for max_bytes in [run.history_bytes() / 2, 0] {
            run.with_history(|history, _| history.checkpoints.evict(max_bytes));
            assert!(run.history_bytes() <= max_bytes);
            let mut rewound = run.clone();
            rewound.seek(21_000);
            assert_eq!(rewound.execute(EVERYTHING), unthinned.clone().execute(EVERYTHING));
        }
    }

    #[test]
    fn files_that_only_checkpoints_hold_count_towards_the_bound() {
        let mut run = Run::new(1);
        run.add_file("big", &vec![b'x'; 15 << 20]).unwrap();
        run.execute(OPENING_SCENE);
        for _ in 0..12 {
            run.execute("cat big > copy; kubectl delete pods --all --wait=false; sleep 5");
        }
        assert!((15 << 20..20 << 20).contains(&run.history_bytes()));
    }
}
