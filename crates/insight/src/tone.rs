//! The health of a thing that is reported on.

use serde::Serialize;

/// The health of something. The page gives each tone a colour and a shape.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Tone {
    /// As desired.
    Good,
    /// In progress.
    Wait,
    /// Failing.
    Bad,
    /// Finished, or not applicable.
    #[default]
    Idle,
}

impl Tone {
    /// The serialised name, such as `good`.
    pub fn name(self) -> &'static str {
        match self {
            Tone::Good => "good",
            Tone::Wait => "wait",
            Tone::Bad => "bad",
            Tone::Idle => "idle",
        }
    }
}
