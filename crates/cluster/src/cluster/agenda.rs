//! When each loop's next turn is. The clock jumps from one to the next.

use setpoint_api::Time;

const NEVER: i64 = i64::MAX;

/// A tournament: each match is won by the earlier turn, or at a tie by the lower index.
#[derive(Clone, Default)]
pub struct Agenda {
    /// Milliseconds, and a loop's index. The second half are the loops in order, and the entry at
    /// `n` in the first half is the winner of those at `2n` and `2n + 1`.
    matches: Vec<(i64, usize)>,
}

impl Agenda {
    pub fn for_loops(count: usize) -> Agenda {
        Agenda { matches: vec![(NEVER, 0); 2 * count.next_power_of_two()] }
    }

    pub fn first(&self) -> Option<(Time, usize)> {
        let (ms, index) = *self.matches.get(1)?;
        (ms != NEVER).then_some((Time::from_millis(ms), index))
    }

    pub fn due_by(&self, time: Time) -> impl Iterator<Item = usize> {
        let turns = self.matches[self.matches.len() / 2..].iter();
        turns.filter(move |(ms, _)| *ms <= time.millis()).map(|(_, index)| *index)
    }

    pub fn set(&mut self, index: usize, at: Option<Time>) {
        let matches = self.matches.as_mut_slice();
        let (mut place, mut winner) =
            (matches.len() / 2 + index, (at.map_or(NEVER, Time::millis), index));
        while place > 0 && matches[place] != winner {
            matches[place] = winner;
            let (left, right) = (matches[place & !1], matches[place | 1]);
            winner = if left.0 <= right.0 { left } else { right };
            place /= 2;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_earliest_turn_is_first_and_a_tie_goes_to_the_lower_index() {
        let (mut agenda, mut turns) = (Agenda::for_loops(5), [None; 5]);
        for step in 0..500_usize {
            let (index, ms) = (step * step % 7 % 5, (step * 11 % 13 % 4) as i64);
            turns[index] = (ms > 0).then_some(Time::from_millis(ms));
            agenda.set(index, turns[index]);
            let due = turns.iter().enumerate().filter_map(|(index, at)| Some(((*at)?, index)));
            assert_eq!(agenda.first(), due.clone().min());
            assert!(agenda.due_by(Time::from_millis(3)).eq(due.map(|(_, index)| index)));
        }
    }
}
