//! What the Tab key does at the prompt. With nothing new to offer, it moves the focus as usual.

use setpoint::Completion;

const MAX_LISTED: usize = 40;

#[derive(Debug, PartialEq)]
pub enum TabAction {
    /// Puts this in place of the text before the caret.
    Complete(String),
    List(String),
    Leave,
}

/// Decides what Tab does. `listed` is what the previous press showed, if nothing was typed since.
pub fn press(before_caret: &str, found: &Completion, listed: &str) -> TabAction {
    let completed = format!("{}{}", &before_caret[..found.start], found.common());
    let mut list = found.candidates[..found.candidates.len().min(MAX_LISTED)].join("  ");
    if found.candidates.len() > MAX_LISTED {
        list += "  …";
    }
    if before_caret.trim().is_empty() {
        TabAction::Leave
    } else if completed.len() > before_caret.len() {
        TabAction::Complete(completed)
    } else if list.is_empty() || list == listed {
        TabAction::Leave
    } else {
        TabAction::List(list)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn tab(text: &str, listed: &str) -> TabAction {
        press(text, &setpoint::Run::new(1).complete(text), listed)
    }

    #[test]
    fn tab_completes_then_lists_then_leaves() {
        assert_eq!(tab("sim manager s", ""), TabAction::Complete("sim manager st".into()));
        assert_eq!(tab("sim manager st", ""), TabAction::List("start  stop".into()));
        assert_eq!(tab("sim manager st", "start  stop"), TabAction::Leave);
    }

    #[test]
    fn tab_leaves_an_empty_prompt_or_a_finished_command() {
        assert_eq!(
            (tab("", ""), tab("sim manager stop ", "")),
            (TabAction::Leave, TabAction::Leave)
        );
    }
}
