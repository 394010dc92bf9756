//! The futures that were replaced by an input given in the past. They are kept so that Undo can
//! restore them.

use std::sync::Arc;

use super::SavedInput;

/// The inputs that lay ahead of a rewound run when a new input replaced them.
#[derive(Debug, PartialEq)]
pub struct ReplacedFuture {
    /// How many inputs came before this future. The input at this index replaced it.
    pub input_index: usize,
    pub inputs: Vec<Arc<SavedInput>>,
    pub end_ms: u64,
}

/// The replaced futures, in the order in which they were replaced.
///
/// An input of a replaced future may itself have replaced another. That other future is lower in
/// the stack, and its `input_index` is at least as high. So it is hidden until the future above it
/// is restored.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct FutureStack(Arc<Vec<Arc<ReplacedFuture>>>);

impl FutureStack {
    pub fn iter(&self) -> impl Iterator<Item = &ReplacedFuture> {
        self.0.iter().map(|future| &**future)
    }

    pub fn push(&mut self, future: Arc<ReplacedFuture>) {
        Arc::make_mut(&mut self.0).push(future);
    }

    /// The future that the run's input at this index replaced.
    pub fn replaced_by(&self, input_index: usize) -> Option<&Arc<ReplacedFuture>> {
        let latest = self.0.iter().rfind(|future| future.input_index <= input_index);
        latest.filter(|future| future.input_index == input_index)
    }

    /// Removes the futures that this input and all later ones replaced. Returns the one that this
    /// input replaced.
    pub fn take_from(&mut self, input_index: usize) -> Option<Arc<ReplacedFuture>> {
        let stack = Arc::make_mut(&mut self.0);
        while stack.pop_if(|future| future.input_index > input_index).is_some() {}
        stack.pop_if(|future| future.input_index == input_index)
    }
}
