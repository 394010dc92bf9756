//! The command history, which the Up and Down keys browse.

#[derive(Default)]
pub struct CommandHistory {
    lines: Vec<String>,
    /// How far back the learner has gone. Zero is the line that they were typing.
    depth: usize,
    draft: String,
}

impl CommandHistory {
    /// Starts again from the line that is being typed.
    pub fn of(lines: Vec<String>) -> CommandHistory {
        CommandHistory { lines, ..CommandHistory::default() }
    }

    pub fn is_in_use(&self) -> bool {
        self.depth > 0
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
        let mut history = CommandHistory::of(vec!["one".into(), "two".into()]);
        assert_eq!(history.older("thr").as_deref(), Some("two"));
        assert_eq!(history.older("two").as_deref(), Some("one"));
        assert_eq!(history.older("one"), None);
        assert_eq!(history.newer().as_deref(), Some("two"));
        assert_eq!(history.newer().as_deref(), Some("thr"));
        assert_eq!(history.newer(), None);
    }
}
