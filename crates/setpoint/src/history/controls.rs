//! The part of [`Run`] that moves through time.

use super::{Journey, Move, undo};
use crate::Run;
use crate::state::{Input, Moment};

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

    /// As [`Run::seek`], but gives up when `must_yield` says so. Tells whether it arrived.
    ///
    /// The next call carries on from where this one stopped.
    #[doc(hidden)]
    pub fn seek_within(&mut self, ms: u64, must_yield: &mut dyn FnMut() -> bool) -> bool {
        self.drive(|history, outside| history.seek(Moment::end_of(ms), outside, must_yield))
    }

    /// Moves the clock to the next input, thing worth seeing or end of a command, and says what it was.
    ///
    /// `None`, with nothing changed, if nothing of the kind is due within an hour.
    ///
    /// ```
    /// let mut run = setpoint::Run::new(1);
    /// assert_eq!(run.step(), None);
    /// run.execute("kubectl run web --image=nginx");
    /// assert!(run.step().unwrap().contains("web"));
    /// ```
    pub fn step(&mut self) -> Option<String> {
        self.travel(Move::Step)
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
        self.travel(Move::StepBack)
    }

    /// As [`Run::step`], but first lets the controllers finish what they are in the middle of.
    #[doc(hidden)]
    pub fn skip(&mut self) -> Option<String> {
        self.travel(Move::Skip)
    }

    /// As [`Run::advance`], but stops as soon as a controller acts, and then says what it did.
    ///
    /// The name is one of [`Run::breakpoints`].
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
        let mut all = Vec::from_iter(self.cluster().controllers().map(|inside| {
            let profile = inside.profile();
            match profile.name.split_once('/') {
                Some((family, _)) => (family.to_owned(), format!("Any {family}")),
                None => (profile.name.to_string(), profile.title.to_string()),
            }
        }));
        // Nodes that were added later come after any scripts.
        let mut seen = std::collections::BTreeSet::new();
        all.retain(|(name, _)| seen.insert(name.clone()));
        all
    }

    /// Goes back to just before the last command or file, and forgets it with all that followed.
    ///
    /// If it replaced a future, that future returns. A Ctrl-C or an answer to the editor that
    /// replaced one is taken back alone. Gives the command, or else a few words for what was taken
    /// back, or `None` if there is nothing but the scene.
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
            Input::Submit { text, .. } => text.clone(),
            other => undo::name_of(other),
        };
        self.travel(Move::Undo);
        Some(undone)
    }

    /// Whether there is anything for [`Run::undo`] to take back.
    pub fn can_undo(&self) -> bool {
        self.history.last_undoable().is_some()
    }

    /// Whether the user has done anything beyond the scene, such as giving a command or opening a
    /// file. What lies ahead of a rewind counts, and so does what Undo would bring back.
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

    /// The furthest that the clock has been.
    pub fn end_ms(&self) -> u64 {
        self.history.end().moment().ms
    }

    /// An estimate of the memory that checkpoints hold. They are thinned to keep it within 128 MiB at most.
    #[doc(hidden)]
    pub fn history_bytes(&self) -> u64 {
        self.history.checkpoints.bytes()
    }

    /// Frees all that `history_bytes` counts. Seeking back then replays from the start.
    #[doc(hidden)]
    pub fn drop_checkpoints(&mut self) {
        self.history.checkpoints.forget_after(Moment { ms: 0, steps: 0 });
    }

    fn travel(&mut self, to: Move) -> Option<String> {
        let news;
        (*self, news) = Journey::new(self, to).finish();
        news
    }
}
