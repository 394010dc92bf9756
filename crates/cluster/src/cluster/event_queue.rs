//! The event queue, which holds the time of the next step of each loop and each election. The clock
//! jumps from one step to the next.

use setpoint_api::Time;

const NEVER: i64 = i64::MAX;

/// Something that takes steps. If several are due together, they go in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum StepOwner {
    Loop(usize),
    ScriptElection(usize),
    /// The controller manager's replicas, and their election.
    Manager,
    /// The Lease renewals that are simulated and not computed.
    Renewals,
    /// A Lease renewal or an Event's expiry that a person's command waits for.
    WatchWake,
}

/// A tournament tree. The earlier step wins each match, and the lower slot wins a tie.
#[derive(Clone)]
pub struct EventQueue {
    loops: usize,
    script_elections: usize,
    /// Pairs of a time in milliseconds and a slot. The second half holds the slots in order. Entry
    /// `n` of the first half is the winner of entries `2n` and `2n + 1`.
    matches: Vec<(i64, usize)>,
}

impl EventQueue {
    pub fn new(loops: usize, script_elections: usize) -> EventQueue {
        let mut queue = EventQueue { loops, script_elections, matches: Vec::new() };
        let slots = queue.slot_of(StepOwner::WatchWake) + 1;
        queue.matches = vec![(NEVER, 0); 2 * slots.next_power_of_two()];
        queue
    }

    pub fn first(&self) -> Option<(Time, StepOwner)> {
        let (ms, slot) = *self.matches.get(1)?;
        (ms != NEVER).then(|| (Time::from_millis(ms), self.owner_in(slot)))
    }

    /// Everything that has a step to take, in the order of [`StepOwner`].
    pub fn scheduled(&self) -> impl Iterator<Item = (Time, StepOwner)> {
        let steps = self.matches[self.matches.len() / 2..].iter().filter(|(ms, _)| *ms != NEVER);
        steps.map(|(ms, slot)| (Time::from_millis(*ms), self.owner_in(*slot)))
    }

    pub fn time_of(&self, owner: StepOwner) -> Option<Time> {
        let (ms, _) = self.matches[self.matches.len() / 2 + self.slot_of(owner)];
        (ms != NEVER).then(|| Time::from_millis(ms))
    }

    fn slot_of(&self, owner: StepOwner) -> usize {
        match owner {
            StepOwner::Loop(index) => index,
            StepOwner::ScriptElection(index) => self.loops + index,
            StepOwner::Manager => self.loops + self.script_elections,
            StepOwner::Renewals => self.loops + self.script_elections + 1,
            StepOwner::WatchWake => self.loops + self.script_elections + 2,
        }
    }

    fn owner_in(&self, slot: usize) -> StepOwner {
        match slot.checked_sub(self.loops) {
            None => StepOwner::Loop(slot),
            Some(index) if index < self.script_elections => StepOwner::ScriptElection(index),
            Some(index) if index == self.script_elections => StepOwner::Manager,
            Some(index) if index == self.script_elections + 1 => StepOwner::Renewals,
            Some(_) => StepOwner::WatchWake,
        }
    }

    pub fn set(&mut self, owner: StepOwner, at: Option<Time>) {
        let slot = self.slot_of(owner);
        let matches = self.matches.as_mut_slice();
        let mut position = matches.len() / 2 + slot;
        let mut winner = (at.map_or(NEVER, Time::millis), slot);
        while position > 0 && matches[position] != winner {
            matches[position] = winner;
            let (left, right) = (matches[position & !1], matches[position | 1]);
            winner = if left.0 <= right.0 { left } else { right };
            position /= 2;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_earliest_step_is_first_and_a_tie_goes_to_the_lower_index() {
        let mut queue = EventQueue::new(2, 1);
        let owners = [
            StepOwner::Loop(0),
            StepOwner::Loop(1),
            StepOwner::ScriptElection(0),
            StepOwner::Manager,
            StepOwner::Renewals,
            StepOwner::WatchWake,
        ];
        let mut steps = [None; 6];
        for step in 0..500_usize {
            let index = step * step % 23 % 6;
            let ms = (step * 11 % 13 % 4) as i64;
            steps[index] = (ms > 0).then_some(Time::from_millis(ms));
            queue.set(owners[index], steps[index]);
            assert_eq!(queue.time_of(owners[index]), steps[index]);
            let due = steps.iter().zip(owners).filter_map(|(at, owner)| Some(((*at)?, owner)));
            assert_eq!(queue.first(), due.clone().min());
            assert!(queue.scheduled().eq(due));
        }
    }
}
