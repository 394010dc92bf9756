//! Two helpers for signals that every area uses.

use leptos::prelude::*;

pub fn set_if_changed<T: PartialEq + Send + Sync + 'static>(signal: RwSignal<T>, value: T) {
    if *signal.read_untracked() != value {
        signal.set(value);
    }
}

/// Returns a memo of something that can be removed before its element is. The memo then keeps its
/// last value.
pub fn follow<T>(find: impl Fn() -> Option<T> + Send + Sync + 'static) -> Memo<T>
where
    T: Clone + Default + PartialEq + Send + Sync + 'static,
{
    Memo::new(move |last: Option<&T>| find().or_else(|| last.cloned()).unwrap_or_default())
}
