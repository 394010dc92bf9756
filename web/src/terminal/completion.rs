//! What the Tab key does at the prompt. With nothing new to offer, it moves the focus as usual.

use setpoint::Completion;

const MOST_LISTED: usize = 40;

#[derive(Debug, PartialEq)]
pub enum Tab {
    /// Puts this in place of the text before the caret.
    Complete(String),
    List(String),
    Leave,
}

/// `listed` is what the previous press has shown, if nothing was typed since.
pub fn press(before_caret: &str, found: &Completion, listed: &str) -> Tab {
    let completed = format!("{}{}", &before_caret[..found.start], found.common());
    let mut list = found.candidates[..found.candidates.len().min(MOST_LISTED)].join("  ");
    if found.candidates.len() > MOST_LISTED {
        list += "  …";
    }
    if before_caret.trim().is_empty() {
        Tab::Leave
    } else if completed.len() > before_caret.len() {
        Tab::Complete(completed)
    } else if list.is_empty() || list == listed {
        Tab::Leave
    } else {
        Tab::List(list)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn tab(text: &str, listed: &str) -> Tab {
        press(text, &setpoint::Run::new(1).complete(text), listed)
    }

    #[test]
    fn tab_completes_then_lists_then_leaves() {
        assert_eq!(tab("sim manager s", ""), Tab::Complete("sim manager st".into()));
        assert_eq!(tab("sim manager st", ""), Tab::List("start  stop".into()));
        assert_eq!(tab("sim manager st", "start  stop"), Tab::Leave);
    }

    #[test]
    fn tab_leaves_an_empty_prompt_or_a_finished_command() {
        assert_eq!((tab("", ""), tab("sim manager stop ", "")), (Tab::Leave, Tab::Leave));
    }
}
