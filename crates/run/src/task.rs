//! Long-running work, such as a seek, a replay or the test of a lesson, that a page can do one
//! slice at a time.
//!
//! A task is written as `async` functions only so that it can be paused: nothing ever waits. A task
//! cannot be cloned, so it is never part of a run, and works on a copy of one.

use std::cell::Cell;
use std::future::poll_fn;
use std::pin::{Pin, pin};
use std::rc::Rc;
use std::task::{Context, Poll, Waker};

/// Pausable work that produces a `T`. Dropping the task cancels it.
pub struct Task<T> {
    work: Pin<Box<dyn Future<Output = T>>>,
    pacer: Pacer,
}

/// The handle through which a task offers to pause and reports its progress. The default pacer
/// never pauses.
#[derive(Clone, Default)]
pub struct Pacer(Option<Rc<Cell<u64>>>);

impl<T> Task<T> {
    /// Creates the task without starting it.
    pub fn new(work: impl AsyncFnOnce(&Pacer) -> T + 'static) -> Task<T> {
        let pacer = Pacer(Some(Rc::default()));
        let task_pacer = pacer.clone();
        Task { work: Box::pin(async move { work(&task_pacer).await }), pacer }
    }

    /// Works until the task ends or `must_yield` returns true. Do not call this again after it has
    /// returned the result.
    pub fn proceed(&mut self, must_yield: &mut dyn FnMut() -> bool) -> Option<T> {
        loop {
            match self.work.as_mut().poll(&mut Context::from_waker(Waker::noop())) {
                Poll::Ready(result) => return Some(result),
                Poll::Pending if must_yield() => return None,
                Poll::Pending => {}
            }
        }
    }

    /// Works until the task ends.
    pub fn finish(mut self) -> T {
        loop {
            if let Some(result) = self.proceed(&mut || false) {
                return result;
            }
        }
    }

    /// The clock of the run that the task last worked on.
    pub fn reached_ms(&self) -> u64 {
        self.pacer.0.as_deref().map_or(0, Cell::get)
    }
}

impl Pacer {
    /// Records the task's progress, and lets its caller pause it here.
    pub async fn pause(&self, reached_ms: u64) {
        let Some(progress) = &self.0 else { return };
        progress.set(reached_ms);
        let mut has_paused = false;
        let poll = |_: &mut Context| match std::mem::replace(&mut has_paused, true) {
            true => Poll::Ready(()),
            false => Poll::Pending,
        };
        poll_fn(poll).await;
    }
}

/// Runs pausable work to its end without pausing.
pub fn block_on<T>(work: impl AsyncFnOnce(&Pacer) -> T) -> T {
    let pacer = Pacer::default();
    let mut work = pin!(work(&pacer));
    loop {
        if let Poll::Ready(result) = work.as_mut().poll(&mut Context::from_waker(Waker::noop())) {
            return result;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Run, RunInternals};

    #[test]
    fn a_script_run_in_the_smallest_slices_does_what_it_does_at_once() {
        let script = "kubectl run a --image=nginx; sleep 9; kubectl get pods; kubectl get pods -w";
        let mut task = Task::new(async |pacer| Run::new(1).execute_paced(script, pacer).await);
        let mut times = Vec::new();
        let outcomes = loop {
            match task.proceed(&mut || true) {
                Some(outcomes) => break outcomes,
                None => times.push(task.reached_ms()),
            }
        };
        assert_eq!(outcomes, Run::new(1).execute(script));
        assert!(times.len() > 50 && times.is_sorted() && times.last() >= Some(&9000), "{times:?}");
    }
}
