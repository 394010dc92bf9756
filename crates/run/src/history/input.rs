//! One input, as it is stored in a run's log and in a saved run.

use std::sync::OnceLock;

use super::Fingerprint;
use crate::state::{RunInput, RunState};
use crate::transcript::Origin;

#[derive(Clone, Debug, PartialEq)]
pub struct SavedInput {
    pub at_ms: u64,
    pub input: RunInput,
    /// Whether the input is part of the scene's set-up. If so, it is not the user's work, and Undo
    /// leaves it alone.
    pub is_scene: bool,
    /// The generated names in the input's text, sorted, each with its object's lineage.
    pub names: Vec<(String, String)>,
    /// The fingerprint of the cluster just before the input.
    pub fingerprint: Fingerprint,
    pub json: CachedJson,
}

/// An input's JSON. It is cached because the page saves its run about once a second, and an input
/// never changes.
#[derive(Debug, Default)]
pub struct CachedJson(pub OnceLock<String>);

/// An input is cloned only in order to be changed, so the clone starts with an empty cache.
impl Clone for CachedJson {
    fn clone(&self) -> CachedJson {
        CachedJson::default()
    }
}

impl PartialEq for CachedJson {
    fn eq(&self, _: &CachedJson) -> bool {
        true
    }
}

impl SavedInput {
    /// Records an input that is about to be applied to `state`.
    pub fn new(mut input: RunInput, is_scene: bool, state: &RunState) -> SavedInput {
        SavedInput {
            at_ms: state.world.now_ms(),
            is_scene: is_scene || is_scene_script(&input),
            names: input.text_mut().map(|text| state.lineages.named_in(text)).unwrap_or_default(),
            fingerprint: Fingerprint::of(state),
            json: CachedJson::default(),
            input,
        }
    }

    /// Whether the input came from the user.
    pub fn is_work(&self) -> bool {
        !self.is_scene && self.input != RunInput::GiveUp
    }
}

pub fn is_scene_script(input: &RunInput) -> bool {
    matches!(input, RunInput::Submit { origin: Origin::Scene, .. })
}
