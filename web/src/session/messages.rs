//! What the learner is told: feedback in the guide, and announcements for screen readers.

use leptos::prelude::*;

use super::live_region::LiveRegion;

/// The result of the learner's last action, which the guide shows.
#[derive(Clone, PartialEq)]
pub enum Feedback {
    Accepted,
    Error(String),
    /// What to do or look for, now that something is broken.
    Hint(&'static str),
    /// A short heading, and a sentence.
    Note(&'static str, String),
}

#[derive(Clone, Copy)]
pub struct Messages {
    pub feedback: RwSignal<Option<Feedback>>,
    pub live_region: LiveRegion,
}

impl Messages {
    pub fn new() -> Messages {
        Messages { feedback: RwSignal::default(), live_region: LiveRegion::new() }
    }

    /// Shows the feedback in the guide, and announces it to screen readers.
    pub fn show(self, feedback: Feedback) {
        match &feedback {
            Feedback::Accepted => {}
            Feedback::Error(reason) => self.announce(reason),
            Feedback::Hint(text) => self.announce(text),
            Feedback::Note(lead, text) => self.announce(&format!("{lead}{text}")),
        }
        self.feedback.set(Some(feedback));
    }

    /// Clears the feedback, unless it is a hint, which is about what is yet to happen.
    pub fn clear(self) {
        self.feedback.write().take_if(|feedback| !matches!(feedback, Feedback::Hint(_)));
    }

    pub fn announce(self, text: &str) {
        self.live_region.say_truncated(text);
    }
}
