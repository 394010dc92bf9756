//! Earlier commands, under the up and down keys.

const LIMIT: usize = 200;

#[derive(Default)]
pub struct History {
    lines: Vec<String>,
    /// How far back the learner has gone. Zero is the line that they were typing.
    depth: usize,
    draft: String,
}

impl History {
    pub fn remember(&mut self, line: &str) {
        if !line.trim().is_empty() && self.lines.last().is_none_or(|last| last != line) {
            self.lines.push(line.to_owned());
        }
        if self.lines.len() > LIMIT {
            self.lines.remove(0);
        }
        self.depth = 0;
    }

    pub fn older(&mut self, typed: &str) -> Option<String> {
        let line = self.lines.iter().nth_back(self.depth)?;
        if self.depth == 0 {
            self.draft = typed.to_owned();
        }
        self.depth += 1;
        Some(line.clone())
    }

    pub fn newer(&mut self) -> Option<String> {
        self.depth = self.depth.checked_sub(1)?;
        match self.depth {
            0 => Some(self.draft.clone()),
            depth => self.lines.iter().nth_back(depth - 1).cloned(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn going_back_and_forth_returns_the_half_typed_line() {
        let mut history = History::default();
        ["one", "two", "two", " "].iter().for_each(|line| history.remember(line));
        assert_eq!(history.older("thr").as_deref(), Some("two"));
        assert_eq!(history.older("two").as_deref(), Some("one"));
        assert_eq!(history.older("one"), None);
        assert_eq!(history.newer().as_deref(), Some("two"));
        assert_eq!(history.newer().as_deref(), Some("thr"));
        assert_eq!(history.newer(), None);
    }
}
