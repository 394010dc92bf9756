//! The event queue, which holds the time of each loop's next step. The clock jumps from one step to
//! the next.

use setpoint_api::Time;

const NEVER: i64 = i64::MAX;

/// A tournament tree. The earlier step wins each match, and the lower index wins a tie.
#[derive(Clone, Default)]
pub struct EventQueue {
    /// Pairs of a time in milliseconds and a loop's index. The second half holds the loops in
    /// order. Entry `n` of the first half is the winner of entries `2n` and `2n + 1`.
    matches: Vec<(i64, usize)>,
}

impl EventQueue {
    pub fn for_loops(count: usize) -> EventQueue {
        EventQueue { matches: vec![(NEVER, 0); 2 * count.next_power_of_two()] }
    }

    pub fn first(&self) -> Option<(Time, usize)> {
        let (ms, index) = *self.matches.get(1)?;
        (ms != NEVER).then_some((Time::from_millis(ms), index))
    }

    pub fn due_by(&self, time: Time) -> impl Iterator<Item = usize> {
        let steps = self.matches[self.matches.len() / 2..].iter();
        steps.filter(move |(ms, _)| *ms <= time.millis()).map(|(_, index)| *index)
    }

    pub fn set(&mut self, index: usize, at: Option<Time>) {
        let matches = self.matches.as_mut_slice();
        let mut position = matches.len() / 2 + index;
        let mut winner = (at.map_or(NEVER, Time::millis), index);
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
        let mut queue = EventQueue::for_loops(5);
        let mut steps = [None; 5];
        for step in 0..500_usize {
            let index = step * step % 7 % 5;
            let ms = (step * 11 % 13 % 4) as i64;
            steps[index] = (ms > 0).then_some(Time::from_millis(ms));
            queue.set(index, steps[index]);
            let due = steps.iter().enumerate().filter_map(|(index, at)| Some(((*at)?, index)));
            assert_eq!(queue.first(), due.clone().min());
            assert!(queue.due_by(Time::from_millis(3)).eq(due.map(|(_, index)| index)));
        }
    }
}
