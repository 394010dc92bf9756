//! The methods of [`Run`] that move through time: seek, step and undo.

use super::{TimeMove, TimeTravel, undo};
use crate::Run;
use crate::state::{Moment, RunInput};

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
        self.seek_within(ms, &mut || false);
    }

    /// Like [`Run::seek`], but stops early when `must_yield` returns true. Returns whether it
    /// arrived.
    ///
    /// The next call carries on from where this one stopped.
    #[doc(hidden)]
    pub fn seek_within(&mut self, ms: u64, must_yield: &mut dyn FnMut() -> bool) -> bool {
        self.with_history(|history, outside| history.seek(Moment::end_of(ms), outside, must_yield))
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

    /// Like [`Run::step`], but first lets the controllers finish the work that is in progress.
    #[doc(hidden)]
    pub fn skip(&mut self) -> Option<String> {
        self.travel(TimeMove::Skip)
    }

    /// Like [`Run::advance`], but stops as soon as the controller acts, and returns what it did.
    ///
    /// `controller` is one of the names in [`Run::breakpoints`].
    ///
    /// ```
    /// let mut run = setpoint::Run::new(1);
    /// run.execute("kubectl run web --image=nginx");
    /// let act = run.advance_until_act(60_000, "scheduler").unwrap();
    /// assert!(act.contains("assigned pod `web`") && run.now_ms() < 1_000);
    /// ```
    #[doc(hidden)]
    pub fn advance_until_act(&mut self, ms: u64, controller: &str) -> Option<String> {
        self.advance_until_act_within(ms, controller, &mut || false)
    }

    /// The name and title of each controller that a run can stop for. All kubelets count as one.
    #[doc(hidden)]
    pub fn breakpoints(&self) -> Vec<(String, String)> {
        let mut all = Vec::from_iter(self.cluster().controllers().map(|controller| {
            let config = controller.config();
            match config.name.split_once('/') {
                Some((family, _)) => (family.to_owned(), format!("Any {family}")),
                None => (config.name.to_string(), config.title.to_string()),
            }
        }));
        // The kubelets of nodes added later come after any scripts, so duplicates are not adjacent.
        let mut seen = std::collections::BTreeSet::new();
        all.retain(|(name, _)| seen.insert(name.clone()));
        all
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

    /// Whether the user has done anything beyond the scene's set-up, such as running a command or
    /// opening a file. Inputs after a rewind count, and so do those that Undo would restore.
    #[doc(hidden)]
    pub fn has_work(&self) -> bool {
        let given = self.history.track.inputs.iter().map(|logged| &logged.saved);
        let replaced = self.history.futures.iter().flat_map(|future| &future.inputs);
        given.chain(replaced).any(|saved| saved.is_work())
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

    /// An estimate of the memory that checkpoints hold. Eviction keeps it to 128 MiB at most.
    #[doc(hidden)]
    pub fn history_bytes(&self) -> u64 {
        self.history.checkpoints.bytes()
    }

    /// Frees all that `history_bytes` counts. Seeking back then replays from the start.
    #[doc(hidden)]
    pub fn drop_checkpoints(&mut self) {
        self.history.checkpoints.truncate_after(Moment { ms: 0, steps: 0 });
    }

    fn travel(&mut self, to: TimeMove) -> Option<String> {
        let message;
        (*self, message) = TimeTravel::new(self, to).finish();
        message
    }
}
