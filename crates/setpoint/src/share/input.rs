//! One input as a run's log and a saved run hold it.

use std::sync::OnceLock;

use super::{Census, format};
use crate::Origin;
use crate::state::{Input, State};

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct SavedInput {
    pub at_ms: u64,
    pub input: Input,
    /// It set the stage, so it is not the user's work and Undo leaves it alone.
    pub is_scene: bool,
    /// The generated names in its text, in order of name, each with its object's lineage.
    pub(super) names: Vec<(String, String)>,
    /// The cluster just before it.
    pub(super) census: Census,
    pub(super) json: CachedJson,
}

/// The page saves its run every second or so, and an input never changes.
#[derive(Debug, Default)]
pub(super) struct CachedJson(OnceLock<String>);

/// A copy is made only in order to be changed.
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
    /// Of an input that is about to be given to this state.
    pub fn new(mut input: Input, is_scene: bool, state: &State) -> SavedInput {
        SavedInput {
            at_ms: state.world.now_ms(),
            is_scene: is_scene || is_scene_script(&input),
            names: input.text_mut().map(|text| state.lineages.named_in(text)).unwrap_or_default(),
            census: Census::of(state),
            json: CachedJson::default(),
            input,
        }
    }

    /// Whether the user gave it.
    pub fn is_work(&self) -> bool {
        !self.is_scene && self.input != Input::GiveUp
    }

    pub(super) fn json(&self) -> &str {
        self.json.0.get_or_init(|| format::write_input(self))
    }
}

pub(super) fn is_scene_script(input: &Input) -> bool {
    matches!(input, Input::Submit { origin: Origin::Scene, .. })
}
