//! The methods of [`Run`] that move through time: seek, step and undo.

use super::{Run, RunInternals, TimeMove, undo};
use crate::state::{Moment, RunInput};
use crate::task::block_on;

/// Time travel.
impl Run {
    /// Goes to any time from 0 to [`Run::end_ms`], after all that happened in that millisecond.
    ///
    /// The future is kept, and happens again as the clock advances. A command given in the past
    /// replaces it.
    ///
    /// ```
    /// let mut run = setpoint::Run::new(1);
    /// run.execute("sleep 5; kubectl run web --image=nginx; sleep 5");
    /// run.seek(4_000);
    /// assert!(run.is_in_past() && !run.export().contains("web"));
    /// run.advance(1_000);
    /// assert!(run.export().contains("web"));
    /// ```
    pub fn seek(&mut self, ms: u64) {
        let target = Moment::end_of(ms);
        self.with_history(|history, outside| history.seek(target, outside, &mut || false));
    }

    /// Moves the clock to the next input, notable change or end of a command, and describes it.
    ///
    /// Returns `None`, and changes nothing, if none of these is due within an hour.
    ///
    /// ```
    /// let mut run = setpoint::Run::new(1);
    /// assert_eq!(run.step(), None);
    /// run.execute("kubectl run web --image=nginx");
    /// assert!(run.step().unwrap().contains("web"));
    /// ```
    pub fn step(&mut self) -> Option<String> {
        self.travel(TimeMove::Step)
    }

    /// The inverse of [`Run::step`]: goes to the event before, and says what that was.
    ///
    /// ```
    /// let mut run = setpoint::Run::new(1);
    /// run.execute("kubectl run web --image=nginx");
    /// let first = run.step();
    /// run.step();
    /// assert_eq!(run.step_back(), first);
    /// ```
    pub fn step_back(&mut self) -> Option<String> {
        self.travel(TimeMove::StepBack)
    }

    /// Goes back to just before the last command or file, and discards it with all that followed.
    ///
    /// If that input replaced a future, the future is restored. A Ctrl-C or an editor's result that
    /// replaced a future is undone on its own. Returns the command, or a short description of any
    /// other input. Returns `None` if there is nothing to undo but the scene's set-up.
    ///
    /// ```
    /// let mut run = setpoint::Run::new(1);
    /// run.execute("kubectl run web --image=nginx");
    /// assert_eq!(run.undo().unwrap(), "kubectl run web --image=nginx");
    /// run.advance(60_000);
    /// assert_eq!(run.execute("kubectl get pod web")[0].status, 1);
    /// ```
    pub fn undo(&mut self) -> Option<String> {
        let undone = match self.history.last_undoable()?.1 {
            RunInput::Submit { text, .. } => text.clone(),
            other => undo::describe_undone(other),
        };
        self.travel(TimeMove::Undo);
        Some(undone)
    }

    /// Whether there is anything for [`Run::undo`] to take back.
    pub fn can_undo(&self) -> bool {
        self.history.last_undoable().is_some()
    }

    /// A copy that ends at the present moment, with no trace of what lies ahead of a rewind or of
    /// what Undo would bring back. Save or export this to share only what has happened.
    ///
    /// ```
    /// let mut run = setpoint::Run::new(1);
    /// run.advance(5_000);
    /// run.execute("kubectl create secret generic db --from-literal=password=hunter2");
    /// run.seek(4_000);
    /// assert!(run.to_script().contains("hunter2"));
    /// assert!(!run.until_now().to_script().contains("hunter2"));
    /// ```
    #[must_use]
    pub fn until_now(&self) -> Run {
        let mut copy = self.clone();
        copy.history.forget_futures();
        copy
    }

    /// Whether the run has been further than it is now.
    pub fn is_in_past(&self) -> bool {
        self.history.is_in_past()
    }

    /// The latest time that the clock has reached, in milliseconds.
    pub fn end_ms(&self) -> u64 {
        self.history.end().moment().ms
    }

    pub(super) fn travel(&mut self, to: TimeMove) -> Option<String> {
        block_on(async |pacer| to.make(self, pacer).await)
    }
}
