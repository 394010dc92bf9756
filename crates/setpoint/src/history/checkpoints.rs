//! Copies of earlier states, few enough to bound memory and spread so that no seek is long.
//!
//! They are spaced by work done and not by time, since a calm hour replays for nothing.

use std::rc::Rc;

use setpoint_api::kinds::{EVENT, POD};

use crate::state::{Moment, State};

const MOST_CHECKPOINTS: usize = 96;
/// They may hold this much, and more for each pod, so that a small cluster levels off within hours.
const BYTES_ALLOWED: u64 = 18 << 20;
const MORE_BYTES_PER_POD: u64 = 512 << 10;
const MOST_BYTES: u64 = 128 << 20;
/// The newest few go last, so that a step back from the end stays quick however long the run.
const NEWEST_SPARED: usize = 6;
/// Replaying less work than this is not worth a checkpoint.
const LEAST_GAP: u64 = 100;
/// A replay fills in any gap that holds more than one part in this many of all the work.
const WIDEST_GAP_SHARE: u64 = 24;

/// What a state keeps alive cannot be asked of the allocator, so it is estimated from these.
/// `cargo xtask bench` compares the estimate with the truth.
const BYTES_PER_STATE: u64 = 32 << 10;
const BYTES_PER_ENTRY: u64 = 1700;
const ENTRIES_HELD_BY_JOURNAL: u64 = 3000;
const ENTRIES_HELD_PER_OBJECT: u64 = 4;
const ENTRIES_PER_EVENT: u64 = 8;

#[derive(Clone)]
pub(super) struct Checkpoints {
    start: Checkpoint,
    /// Oldest first.
    later: Rc<Vec<Checkpoint>>,
}

#[derive(Clone)]
struct Checkpoint {
    state: Rc<State>,
    work: u64,
    /// What it holds and the one before it does not.
    bytes: u64,
}

impl Checkpoints {
    pub fn starting_with(state: &State) -> Checkpoints {
        Checkpoints { start: Checkpoint::of(state), later: Rc::default() }
    }

    pub fn latest_by(&self, moment: Moment) -> Rc<State> {
        self.before(self.count_by(moment)).state.clone()
    }

    pub fn forget_after(&mut self, moment: Moment) {
        let count = self.count_by(moment);
        Rc::make_mut(&mut self.later).truncate(count);
    }

    /// Keeps the state if enough has happened since the checkpoint before it.
    pub fn offer(&mut self, state: &State, end: Option<&State>) {
        let place = if end.is_some() { self.count_by(state.moment()) } else { self.later.len() };
        let gap = work(state) - self.before(place).work;
        let pods = |state: &State| state.world.cluster.stored().count(POD) as u64;
        let least_gap = end.map_or(0, |end| work(end) / WIDEST_GAP_SHARE).max(LEAST_GAP);
        // Whoever seeks goes on to look at every pod, so a replay of that much work goes unnoticed.
        if gap >= least_gap && gap >= pods(state) {
            Rc::make_mut(&mut self.later).insert(place, Checkpoint::of(state));
            self.weigh(place);
            self.weigh(place + 1);
            let most_pods = pods(state).max(end.map_or(0, pods));
            self.thin(MOST_BYTES.min(BYTES_ALLOWED + MORE_BYTES_PER_POD * most_pods));
        }
    }

    /// An estimate of the memory that only the checkpoints keep alive.
    pub fn bytes(&self) -> u64 {
        self.later.iter().map(|checkpoint| checkpoint.bytes).sum()
    }

    /// Drops the checkpoints that are missed least. Old gaps may be three times as wide as new.
    fn thin(&mut self, most_bytes: u64) {
        while self.later.len() > MOST_CHECKPOINTS || self.bytes() > most_bytes {
            let total = self.later.last().map_or(0, |last| last.work);
            let loss = |place: &usize| {
                let gap = self.later[place + 1].work - self.before(*place).work;
                (gap << 16) / (total - self.later[*place].work + total / 2 + 1)
            };
            let candidates = 0..self.later.len().saturating_sub(NEWEST_SPARED);
            let least_missed = candidates.min_by_key(loss).unwrap_or(0);
            Rc::make_mut(&mut self.later).remove(least_missed);
            self.weigh(least_missed);
        }
    }

    fn weigh(&mut self, place: usize) {
        if let Some(checkpoint) = self.later.get(place) {
            let bytes = bytes_missing_from(&self.before(place).state, &checkpoint.state);
            Rc::make_mut(&mut self.later)[place].bytes = bytes;
        }
    }

    fn count_by(&self, moment: Moment) -> usize {
        self.later.partition_point(|checkpoint| checkpoint.state.moment() <= moment)
    }

    fn before(&self, place: usize) -> &Checkpoint {
        place.checked_sub(1).map_or(&self.start, |place| &self.later[place])
    }
}

impl Checkpoint {
    fn of(state: &State) -> Checkpoint {
        Checkpoint { state: Rc::new(state.clone()), work: work(state), bytes: 0 }
    }
}

/// Rises roughly in step with the time that a replay from the start would take.
fn work(state: &State) -> u64 {
    state.moment().steps / 4 + state.world.cluster.journal().len()
}

fn bytes_missing_from(state: &State, later: &State) -> u64 {
    let (cluster, store) = (&state.world.cluster, state.world.cluster.stored());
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
    use super::*;
    use crate::{OPENING_SCENE, Run};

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
        // First their number is the bound, and then their memory.
        for (rounds, fewest, gaps_in_all) in [(40, MOST_CHECKPOINTS, 30), (120, 7, 2)] {
            let run = churned(rounds);
            let checkpoints = &run.history.checkpoints;
            assert!((fewest..=MOST_CHECKPOINTS).contains(&checkpoints.later.len()));
            for (place, checkpoint) in checkpoints.later.iter().enumerate() {
                let gap = checkpoint.work - checkpoints.before(place).work;
                assert!(gap < work(run.state()) / gaps_in_all, "{gap} of {}", work(run.state()));
            }
        }
    }

    #[test]
    fn any_memory_bound_is_met_and_rewinding_still_works() {
        let mut run = churned(8);
        let mut unthinned = run.clone();
        unthinned.seek(21_000);
        for most_bytes in [run.history_bytes() / 2, 0] {
            run.history.checkpoints.thin(most_bytes);
            assert!(run.history_bytes() <= most_bytes);
            let mut rewound = run.clone();
            rewound.seek(21_000);
            assert_eq!(rewound.view(), unthinned.view());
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
