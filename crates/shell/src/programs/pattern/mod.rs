//! POSIX regular expressions, for `grep`.
//!
//! All paths through a pattern advance together, one character at a time, so nothing backtracks.
//! This also finds POSIX's leftmost-longest match, whereas the regex crates find Perl's
//! leftmost-first.

mod compile;

use std::ops::Range;

use compile::{Anchor, PatternOp, is_word};
pub(super) use compile::{Dialect, MatchExtent};

/// How many states one pattern may visit in all its searches.
const MAX_STEPS: u32 = 50_000_000;

pub(super) struct Pattern {
    ops: Vec<PatternOp>,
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
    /// Compiles a pattern. Each line of the source is an alternative.
    pub fn new(
        source: &str,
        dialect: Dialect,
        extent: MatchExtent,
        ignores_case: bool,
    ) -> Result<Pattern, String> {
        let ops = compile::compile(source, dialect, extent)?;
        let visited = vec![0; ops.len() + 1];
        Ok(Pattern { ops, ignores_case, steps_left: MAX_STEPS, visited, round: 0 })
    }

    /// Returns the non-empty matches, from left to right.
    pub fn find_all<'a>(&mut self, line: &'a str) -> Result<Vec<&'a str>, String> {
        let mut matches = Vec::new();
        let mut from = 0;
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

    /// Returns the leftmost-longest match that starts at or after `from`.
    pub fn find(&mut self, line: &str, from: usize) -> Result<Option<Range<usize>>, String> {
        let mut best: Option<Range<usize>> = None;
        // A stack with the earliest start on top, since the first thread to reach a state keeps it.
        let mut threads: Vec<Thread> = Vec::new();
        let mut survivors = Vec::new();
        let mut position = from;
        let mut previous = line[..from].chars().next_back();
        loop {
            let next = line[position..].chars().next();
            if best.is_none() {
                threads.push(Thread { state: 0, start: position });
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
                    None => best = Some(start..position),
                    Some(PatternOp::Jump(offset)) => threads.push(ahead(*offset)),
                    Some(PatternOp::Fork(offset)) => threads.extend([ahead(1), ahead(*offset)]),
                    Some(PatternOp::Assert(anchor)) => {
                        threads.extend(anchor_matches(*anchor, previous, next).then(|| ahead(1)))
                    }
                    Some(PatternOp::Consume(set)) => {
                        let is_taken =
                            next.is_some_and(|next| set.contains(next, self.ignores_case));
                        survivors.extend(is_taken.then(|| ahead(1)));
                    }
                }
            }
            match next {
                Some(next) if best.is_none() || !survivors.is_empty() => {
                    position += next.len_utf8()
                }
                _ => return Ok(best),
            }
            previous = next;
        }
    }
}

fn anchor_matches(anchor: Anchor, previous: Option<char>, next: Option<char>) -> bool {
    let after_word = previous.is_some_and(is_word);
    let before_word = next.is_some_and(is_word);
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
