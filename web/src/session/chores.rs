//! Long work for a lesson or for the host, done a slice at a time and one after another.
//!
//! Each works on a copy of the run. The one on screen stands still until the copy takes its place.

use std::collections::VecDeque;

use gloo_timers::callback::Timeout;
use leptos::prelude::*;
use setpoint::Chore;

use crate::player::{SLICE_MS, slice, wall_ms};
use crate::signals::set_if_changed;

/// So many are nearly always all that a lesson's step needs, and cost little.
const LEAST_STEPS: u32 = 600;
/// Work that is over sooner is not worth a message.
const UNREMARKED_MS: f64 = 400.0;

/// What is left to do on the screen.
pub type Sequel = Box<dyn FnOnce()>;

/// An `async` closure does not coerce what it returns.
pub fn sequel(act: impl FnOnce() + 'static) -> Sequel {
    Box::new(act)
}

#[derive(Clone, Copy)]
pub struct Chores {
    /// Each with what to do if it is stopped.
    waiting: StoredValue<VecDeque<(Chore<Sequel>, Sequel)>, LocalStorage>,
    timer: StoredValue<Option<Timeout>, LocalStorage>,
    pub are_under_way: RwSignal<bool>,
    /// The time that the copy has got to, once that is worth showing.
    pub reached_ms: RwSignal<Option<u64>>,
}

impl Chores {
    pub fn new() -> Chores {
        Chores {
            waiting: StoredValue::new_local(VecDeque::new()),
            timer: StoredValue::new_local(None),
            are_under_way: RwSignal::default(),
            reached_ms: RwSignal::default(),
        }
    }

    /// If it is small and nothing else waits, it is done before this returns.
    pub fn add(self, chore: Chore<Sequel>, if_stopped: Sequel) {
        self.waiting.write_value().push_back((chore, if_stopped));
        if !self.are_under_way.get_untracked() {
            self.proceed(wall_ms(), LEAST_STEPS);
        }
    }

    pub fn stop(self) {
        self.timer.set_value(None);
        self.come_to_rest();
        let stopped = std::mem::take(&mut *self.waiting.write_value());
        stopped.into_iter().for_each(|(_, if_stopped)| if_stopped());
    }

    fn proceed(self, began_at: f64, least_steps: u32) {
        let must_yield = &mut slice(SLICE_MS, least_steps);
        while let Some((mut chore, if_stopped)) = self.take_next() {
            if let Some(sequel) = chore.proceed(must_yield) {
                self.come_to_rest();
                sequel();
                continue;
            }
            let is_long = wall_ms() > began_at + UNREMARKED_MS;
            set_if_changed(self.reached_ms, is_long.then(|| chore.reached_ms()));
            set_if_changed(self.are_under_way, true);
            self.waiting.write_value().push_front((chore, if_stopped));
            return self.timer.set_value(Some(Timeout::new(0, move || self.proceed(began_at, 1))));
        }
    }

    fn take_next(self) -> Option<(Chore<Sequel>, Sequel)> {
        self.waiting.try_update_value(VecDeque::pop_front).flatten()
    }

    fn come_to_rest(self) {
        set_if_changed(self.are_under_way, false);
        set_if_changed(self.reached_ms, None);
    }
}
