//! The one generator of histories. It knows no script and no kind.

use std::str::FromStr;

use setpoint_cluster::Draw;

const MOST_STEPS: u64 = 8;
/// From the middle of a reaction to well after it.
const PAUSES_MS: [u64; 7] = [0, 30, 200, 1000, 3000, 5000, 10_000];

/// A sort of thing that can happen to a controller.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Hazard {
    /// Somebody changes, deletes and recreates what it reconciles, and what it has made.
    Meddling,
    /// Its watch falls behind.
    Lag,
    /// It dies between two requests, or is away for a while.
    Restarts,
    /// Its requests are refused.
    Errors,
    /// Its requests take effect, but it is told that they failed.
    LostReplies,
}

#[derive(Clone, PartialEq)]
pub(super) struct History(pub Vec<Step>);

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Step {
    pub pause_ms: u64,
    pub act: Act,
}

/// Objects are picked by their place among those that exist then, not by name. So an act still
/// means something when an earlier one has been left out.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Act {
    Lag {
        seconds: u64,
        one_by_one: bool,
    },
    Fail {
        percent: u64,
    },
    Lose {
        percent: u64,
    },
    Restart {
        after_writes: u64,
    },
    Stop,
    /// Ends all of the above. Every history ends with it.
    Heal,
    Respecify {
        pick: u64,
        number: u64,
    },
    Delete {
        pick: u64,
    },
    Recreate {
        pick: u64,
    },
    DeleteChild {
        pick: u64,
    },
    RescaleChild {
        pick: u64,
    },
}

impl Hazard {
    pub(super) const ALL: [Hazard; 5] =
        [Hazard::Meddling, Hazard::Lag, Hazard::Restarts, Hazard::Errors, Hazard::LostReplies];

    /// As lessons and the command line give it: `lost-replies`.
    pub fn name(self) -> &'static str {
        match self {
            Hazard::Meddling => "meddling",
            Hazard::Lag => "lag",
            Hazard::Restarts => "restarts",
            Hazard::Errors => "errors",
            Hazard::LostReplies => "lost-replies",
        }
    }

    fn act(self, draw: Draw) -> Act {
        let (pick, number) = (draw.word("pick").below(60), draw.word("number").below(60));
        match (self, draw.word("act").below(8)) {
            (Hazard::Meddling, 0..3) => Act::Respecify { pick, number },
            (Hazard::Meddling, 3) => Act::Delete { pick },
            (Hazard::Meddling, 4) => Act::Recreate { pick },
            (Hazard::Meddling, 5) => Act::RescaleChild { pick },
            (Hazard::Meddling, _) => Act::DeleteChild { pick },
            (Hazard::Lag, variant) => Act::Lag { seconds: 1 + number % 5, one_by_one: variant < 3 },
            (Hazard::Restarts, 0..3) => Act::Stop,
            (Hazard::Restarts, _) => Act::Restart { after_writes: number % 4 },
            (Hazard::Errors, _) => Act::Fail { percent: among(&[30, 50, 100], draw) },
            (Hazard::LostReplies, _) => Act::Lose { percent: among(&[30, 50, 100], draw) },
        }
    }
}

impl FromStr for Hazard {
    type Err = String;

    fn from_str(name: &str) -> Result<Hazard, String> {
        Hazard::ALL.into_iter().find(|hazard| hazard.name() == name).ok_or_else(|| {
            format!("the hazards are {}, not {name:?}", Hazard::ALL.map(Hazard::name).join(", "))
        })
    }
}

impl History {
    /// In the first, nothing happens.
    pub fn drawn(seed: u32, hazards: &[Hazard]) -> History {
        let draw = Draw::seeded(seed).word("history");
        let is_calm = seed == 0 || hazards.is_empty();
        let length = if is_calm { 0 } else { 1 + draw.word("length").below(MOST_STEPS) };
        // A fault alone does nothing to a controller that has no work.
        let (work, faults): (Vec<_>, Vec<_>) =
            hazards.iter().partition(|it| **it == Hazard::Meddling);
        let step = |place: u64| {
            let draw = draw.number(place);
            let act = match draw.word("sort").below(12) {
                _ if place == length => Act::Heal,
                0 if !faults.is_empty() => Act::Heal,
                sort if work.is_empty() || (sort < 6 && !faults.is_empty()) => {
                    among::<Hazard>(&faults, draw.word("fault")).act(draw)
                }
                _ => Hazard::Meddling.act(draw),
            };
            Step { pause_ms: among(&PAUSES_MS, draw.word("pause")), act }
        };
        History((0..=length).map(step).collect())
    }
}

/// There must be at least one.
fn among<T: Copy>(choices: &[T], draw: Draw) -> T {
    choices[draw.below(choices.len() as u64) as usize]
}
