//! Two ways to use signals that every area needs.

use leptos::prelude::*;

pub fn set_if_changed<T: PartialEq + Send + Sync + 'static>(signal: RwSignal<T>, value: T) {
    if *signal.read_untracked() != value {
        signal.set(value);
    }
}

/// Follows a thing that can vanish before its element does, and then keeps its last value.
pub fn follow<T>(find: impl Fn() -> Option<T> + Send + Sync + 'static) -> Memo<T>
where
    T: Clone + Default + PartialEq + Send + Sync + 'static,
{
    Memo::new(move |last: Option<&T>| find().or_else(|| last.cloned()).unwrap_or_default())
}
