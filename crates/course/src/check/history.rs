//! Generates random histories of user actions and faults. It knows no particular script or kind.

use std::str::FromStr;

use setpoint_cluster::KeyedRng;

const MAX_STEPS: u64 = 8;
/// The pauses between actions. They range from the middle of a reconcile to well after it.
const PAUSES_MS: [u64; 7] = [0, 30, 200, 1000, 3000, 5000, 10_000];

/// A kind of disturbance that a controller must cope with.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Hazard {
    /// A user changes, deletes and recreates the objects that the controller reconciles or has
    /// created.
    Meddling,
    /// The controller's watch lags.
    Lag,
    /// The controller crashes between two requests, or is stopped for a while.
    Restarts,
    /// The controller's requests fail.
    Errors,
    /// The controller's requests take effect, but it is told that they failed.
    LostReplies,
}

#[derive(Clone, PartialEq)]
pub(super) struct TestHistory(pub Vec<HistoryStep>);

#[derive(Clone, Copy, PartialEq)]
pub(super) struct HistoryStep {
    pub pause_ms: u64,
    pub action: HistoryAction,
}

/// Something that happens in a history. `pick` selects an object by its index among those that
/// exist at the time, not by name. So an action still makes sense after shrinking has removed an
/// earlier one.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum HistoryAction {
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
    /// Ends all of the faults above. Every history ends with this action.
    Heal,
    ChangeSpec {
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

    /// The name used in lessons and on the command line, such as `lost-replies`.
    pub fn name(self) -> &'static str {
        match self {
            Hazard::Meddling => "meddling",
            Hazard::Lag => "lag",
            Hazard::Restarts => "restarts",
            Hazard::Errors => "errors",
            Hazard::LostReplies => "lost-replies",
        }
    }

    fn random_action(self, rng: KeyedRng) -> HistoryAction {
        let pick = rng.word("pick").below(60);
        let number = rng.word("number").below(60);
        match (self, rng.word("act").below(8)) {
            (Hazard::Meddling, 0..3) => HistoryAction::ChangeSpec { pick, number },
            (Hazard::Meddling, 3) => HistoryAction::Delete { pick },
            (Hazard::Meddling, 4) => HistoryAction::Recreate { pick },
            (Hazard::Meddling, 5) => HistoryAction::RescaleChild { pick },
            (Hazard::Meddling, _) => HistoryAction::DeleteChild { pick },
            (Hazard::Lag, variant) => {
                HistoryAction::Lag { seconds: 1 + number % 5, one_by_one: variant < 3 }
            }
            (Hazard::Restarts, 0..3) => HistoryAction::Stop,
            (Hazard::Restarts, _) => HistoryAction::Restart { after_writes: number % 4 },
            (Hazard::Errors, _) => HistoryAction::Fail { percent: choose(&[30, 50, 100], rng) },
            (Hazard::LostReplies, _) => {
                HistoryAction::Lose { percent: choose(&[30, 50, 100], rng) }
            }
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

impl TestHistory {
    /// Seed 0 gives the history in which nothing happens.
    pub fn generate(seed: u32, hazards: &[Hazard]) -> TestHistory {
        let rng = KeyedRng::seeded(seed).word("history");
        let is_calm = seed == 0 || hazards.is_empty();
        let length = if is_calm { 0 } else { 1 + rng.word("length").below(MAX_STEPS) };
        // A fault alone does nothing to an idle controller, so faults are mixed with user changes.
        let (work, faults): (Vec<_>, Vec<_>) =
            hazards.iter().partition(|hazard| **hazard == Hazard::Meddling);
        let step = |index: u64| {
            let rng = rng.number(index);
            let action = match rng.word("sort").below(12) {
                _ if index == length => HistoryAction::Heal,
                0 if !faults.is_empty() => HistoryAction::Heal,
                roll if work.is_empty() || (roll < 6 && !faults.is_empty()) => {
                    choose::<Hazard>(&faults, rng.word("fault")).random_action(rng)
                }
                _ => Hazard::Meddling.random_action(rng),
            };
            HistoryStep { pause_ms: choose(&PAUSES_MS, rng.word("pause")), action }
        };
        TestHistory((0..=length).map(step).collect())
    }
}

/// Picks one of `choices`, which must not be empty.
fn choose<T: Copy>(choices: &[T], rng: KeyedRng) -> T {
    choices[rng.below(choices.len() as u64) as usize]
}
