//! POSIX regular expressions, for `grep`. They are translated for `regex-lite`, which runs them.

mod translate;

use std::ops::Range;

use regex_lite::{Regex, RegexBuilder};

use crate::limits::NESTING;
pub(super) use translate::{Dialect, MatchExtent};

/// How many steps one pattern may take in all its searches. `regex-lite` cannot be stopped midway,
/// so each search is charged its worst case in advance: a step for each state at each byte.
const MAX_STEPS: u64 = 100_000_000;

/// `regex-lite` counts a group's alternation, sequence and repetition as a level each. The margin
/// is for the levels that the translation puts around the whole pattern.
const REGEX_NESTING: u32 = 3 * NESTING + 8;

pub(super) struct Pattern {
    regex: Regex,
    states: u64,
    steps_left: u64,
}

impl Pattern {
    /// Compiles a pattern. Each line of the source is an alternative.
    pub fn new(
        source: &str,
        dialect: Dialect,
        extent: MatchExtent,
        ignores_case: bool,
    ) -> Result<Pattern, String> {
        let translated = translate::translate(source, dialect, extent)?;
        let regex = RegexBuilder::new(&translated.syntax)
            .case_insensitive(ignores_case)
            .nest_limit(REGEX_NESTING)
            .build()
            // The translation is valid syntax, so only a limit can refuse it.
            .map_err(|_| translate::TOO_BIG)?;
        Ok(Pattern { regex, states: translated.states as u64, steps_left: MAX_STEPS })
    }

    pub fn is_match(&mut self, line: &str) -> Result<bool, String> {
        self.charge(line)?;
        Ok(self.regex.is_match(line))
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

    fn find(&mut self, line: &str, from: usize) -> Result<Option<Range<usize>>, String> {
        self.charge(&line[from..])?;
        Ok(self.regex.find_at(line, from).map(|found| found.range()))
    }

    fn charge(&mut self, searched: &str) -> Result<(), String> {
        let steps = self.states * (searched.len() as u64 + 1);
        let left = self.steps_left.checked_sub(steps);
        self.steps_left = left.ok_or("the pattern is too costly for this much input")?;
        Ok(())
    }
}
