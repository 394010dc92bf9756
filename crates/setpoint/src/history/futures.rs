//! The futures that inputs given in the past have replaced, kept so that Undo can bring them back.

use std::sync::Arc;

use crate::share::SavedInput;

/// What a run would have gone on to do.
#[derive(Debug, PartialEq)]
pub(crate) struct Future {
    /// How many inputs came before it. The input at this index took its place.
    pub place: usize,
    pub inputs: Vec<Arc<SavedInput>>,
    pub end_ms: u64,
}

/// A stack, in the order in which they were replaced.
///
/// An input of a replaced future may itself have replaced one. That one lies below it and has no
/// lower a place, so it is hidden until the future above it is brought back.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Futures(Arc<Vec<Arc<Future>>>);

impl Futures {
    pub fn iter(&self) -> impl Iterator<Item = &Future> {
        self.0.iter().map(|future| &**future)
    }

    pub fn push(&mut self, future: Arc<Future>) {
        Arc::make_mut(&mut self.0).push(future);
    }

    /// The future that the run's input at this index replaced.
    pub fn replaced_by(&self, place: usize) -> Option<&Arc<Future>> {
        let latest = self.0.iter().rfind(|future| future.place <= place);
        latest.filter(|future| future.place == place)
    }

    /// Removes what that input and all later ones replaced, and gives what it replaced itself.
    pub fn take_from(&mut self, place: usize) -> Option<Arc<Future>> {
        let stack = Arc::make_mut(&mut self.0);
        while stack.pop_if(|future| future.place > place).is_some() {}
        stack.pop_if(|future| future.place == place)
    }
}
