//! POSIX regular expressions, for `grep`.
//!
//! All ways through a pattern advance together, a character at a time, so nothing backtracks. That
//! also finds POSIX's leftmost longest match, where the regex crates find Perl's leftmost first.

mod compile;

use std::ops::Range;

use compile::{Anchor, Op, is_word};
pub(super) use compile::{Dialect, Extent};

/// How many states one pattern may visit in all its searches.
const STEPS: u32 = 50_000_000;

pub(super) struct Pattern {
    ops: Vec<Op>,
    ignores_case: bool,
    steps_left: u32,
    /// For each state, the last round in which a thread reached it.
    visited: Vec<u64>,
    round: u64,
}

#[derive(Clone, Copy)]
struct Thread {
    state: usize,
    start: usize,
}

impl Pattern {
    /// Each line of the source is an alternative.
    pub fn new(
        source: &str,
        dialect: Dialect,
        extent: Extent,
        ignores_case: bool,
    ) -> Result<Pattern, String> {
        let ops = compile::compile(source, dialect, extent)?;
        let visited = vec![0; ops.len() + 1];
        Ok(Pattern { ops, ignores_case, steps_left: STEPS, visited, round: 0 })
    }

    /// The matches that are not empty, from left to right.
    pub fn find_all<'a>(&mut self, line: &'a str) -> Result<Vec<&'a str>, String> {
        let (mut matches, mut from) = (Vec::new(), 0);
        while let Some(found) = self.find(line, from)? {
            from = found.end;
            if !found.is_empty() {
                matches.push(&line[found]);
            } else if let Some(next) = line[from..].chars().next() {
                from += next.len_utf8();
            } else {
                break;
            }
        }
        Ok(matches)
    }

    /// The leftmost longest match that starts at or after `from`.
    pub fn find(&mut self, line: &str, from: usize) -> Result<Option<Range<usize>>, String> {
        let mut best: Option<Range<usize>> = None;
        // A stack with the earliest start on top, since the first thread to reach a state keeps it.
        let mut threads: Vec<Thread> = Vec::new();
        let mut survivors = Vec::new();
        let (mut at, mut previous) = (from, line[..from].chars().next_back());
        loop {
            let next = line[at..].chars().next();
            if best.is_none() {
                threads.push(Thread { state: 0, start: at });
            }
            threads.extend(survivors.drain(..).rev());
            self.round += 1;
            while let Some(Thread { state, start }) = threads.pop() {
                let is_beaten = best.as_ref().is_some_and(|best| best.start < start);
                if is_beaten
                    || std::mem::replace(&mut self.visited[state], self.round) == self.round
                {
                    continue;
                }
                self.steps_left = self
                    .steps_left
                    .checked_sub(1)
                    .ok_or("the pattern is too costly for this much input")?;
                let ahead = |offset| Thread { state: state.wrapping_add_signed(offset), start };
                match self.ops.get(state) {
                    None => best = Some(start..at),
                    Some(Op::Jump(offset)) => threads.push(ahead(*offset)),
                    Some(Op::Fork(offset)) => threads.extend([ahead(1), ahead(*offset)]),
                    Some(Op::Assert(anchor)) => {
                        threads.extend(holds(*anchor, previous, next).then(|| ahead(1)))
                    }
                    Some(Op::Take(set)) => {
                        let is_taken =
                            next.is_some_and(|next| set.contains(next, self.ignores_case));
                        survivors.extend(is_taken.then(|| ahead(1)));
                    }
                }
            }
            match next {
                Some(next) if best.is_none() || !survivors.is_empty() => at += next.len_utf8(),
                _ => return Ok(best),
            }
            previous = next;
        }
    }
}

fn holds(anchor: Anchor, previous: Option<char>, next: Option<char>) -> bool {
    let (after_word, before_word) = (previous.is_some_and(is_word), next.is_some_and(is_word));
    match anchor {
        Anchor::LineStart => previous.is_none(),
        Anchor::LineEnd => next.is_none(),
        Anchor::WordStart => !after_word && before_word,
        Anchor::WordEnd => after_word && !before_word,
        Anchor::Boundary => after_word != before_word,
        Anchor::NoBoundary => after_word == before_word,
        Anchor::NoWordBefore => !after_word,
        Anchor::NoWordAfter => !before_word,
    }
}
