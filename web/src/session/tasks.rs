//! A queue of long tasks for a lesson or for the host. They run one after another, in time slices.
//!
//! Each task works on a copy of the run. The run on screen is paused until the copy replaces it.

use std::collections::VecDeque;

use gloo_timers::callback::Timeout;
use leptos::prelude::*;
use setpoint_run::task::Task;

use crate::player::{SLICE_MS, slice, wall_ms};
use crate::signals::set_if_changed;

/// A task's first slice runs at least this many steps. That costs little, and is nearly always
/// enough to set up a lesson's step.
const MIN_STEPS: u32 = 600;
/// Progress is shown only for work that takes longer than this.
const PROGRESS_DELAY_MS: f64 = 400.0;

/// A callback that updates the screen when a task has ended.
pub type OnDone = Box<dyn FnOnce()>;

/// Boxes a callback. This is needed because an `async` closure does not coerce its return value.
pub fn on_done(callback: impl FnOnce() + 'static) -> OnDone {
    Box::new(callback)
}

#[derive(Clone, Copy)]
pub struct TaskQueue {
    /// Each task, with the callback to run if it is cancelled.
    pending: StoredValue<VecDeque<(Task<OnDone>, OnDone)>, LocalStorage>,
    timer: StoredValue<Option<Timeout>, LocalStorage>,
    pub is_running: RwSignal<bool>,
    /// The simulated time that the running task has reached, once it has run long enough to show
    /// progress.
    pub reached_ms: RwSignal<Option<u64>>,
}

impl TaskQueue {
    pub fn new() -> TaskQueue {
        TaskQueue {
            pending: StoredValue::new_local(VecDeque::new()),
            timer: StoredValue::new_local(None),
            is_running: RwSignal::default(),
            reached_ms: RwSignal::default(),
        }
    }

    /// Queues a task. If it is short and the queue is idle, it finishes before this returns.
    pub fn add(self, task: Task<OnDone>, on_cancel: OnDone) {
        self.pending.write_value().push_back((task, on_cancel));
        if !self.is_running.get_untracked() {
            self.proceed(wall_ms(), MIN_STEPS);
        }
    }

    pub fn cancel_all(self) {
        self.timer.set_value(None);
        self.set_idle();
        let stopped = std::mem::take(&mut *self.pending.write_value());
        stopped.into_iter().for_each(|(_, on_cancel)| on_cancel());
    }

    fn proceed(self, began_at: f64, min_steps: u32) {
        let must_yield = &mut slice(SLICE_MS, min_steps);
        while let Some((mut task, on_cancel)) = self.take_next() {
            if let Some(callback) = task.proceed(must_yield) {
                self.set_idle();
                callback();
                continue;
            }
            let is_long = wall_ms() > began_at + PROGRESS_DELAY_MS;
            set_if_changed(self.reached_ms, is_long.then(|| task.reached_ms()));
            set_if_changed(self.is_running, true);
            self.pending.write_value().push_front((task, on_cancel));
            self.timer.set_value(Some(Timeout::new(0, move || self.proceed(began_at, 1))));
            return;
        }
    }

    fn take_next(self) -> Option<(Task<OnDone>, OnDone)> {
        self.pending.try_update_value(VecDeque::pop_front).flatten()
    }

    fn set_idle(self) {
        set_if_changed(self.is_running, false);
        set_if_changed(self.reached_ms, None);
    }
}
