//! The public face of a simulation.

use std::fmt;
use std::rc::Rc;

use setpoint_cluster::Cluster;
use setpoint_script::limits::{MIB, TEXT_BYTES};

use crate::chore::{Pacer, at_once};
use crate::history::History;
use crate::patience::{Answer, Patience};
use crate::session::Outside;
use crate::state::{Input, Moment, State};
use crate::{Disk, Draft, Origin, Outcome, TranscriptEntry};

/// A cluster, its terminal and its clock.
///
/// Cloning is cheap, and gives an independent copy, blocked commands and all:
///
/// ```
/// let mut run = setpoint::Run::new(1);
/// run.execute("kubectl run web --image=nginx");
/// let mut what_if = run.clone();
/// what_if.execute("kubectl delete pod web");
/// assert_eq!(what_if.execute("kubectl get pod web")[0].status, 1);
/// assert_eq!(run.execute("kubectl get pod web")[0].status, 0);
/// ```
#[derive(Clone)]
pub struct Run {
    pub(crate) history: History,
    disk: Option<Rc<dyn Disk>>,
}

impl Run {
    /// A settled cluster of four nodes with no workloads. The seed decides all that looks random.
    pub fn new(seed: u32) -> Run {
        Run { history: History::new(seed), disk: None }
    }

    /// Runs a script in the terminal, moving the clock for as long as its commands block.
    ///
    /// It gives one outcome for each top-level command, and goes on after one that fails. A command
    /// submitted earlier ends first. One that would wait for ever is stopped, with status 124.
    ///
    /// ```
    /// let mut run = setpoint::Run::new(1);
    /// let outcomes = run.execute("kubectl get pod nope\nsleep 90; echo awake");
    /// assert_eq!(outcomes[0].stderr, "Error from server (NotFound): pods \"nope\" not found\n");
    /// assert_eq!(outcomes[1].stdout, "awake\n");
    /// assert_eq!(run.now_ms(), 90_000);
    /// ```
    pub fn execute(&mut self, script: &str) -> Vec<Outcome> {
        let mut outcomes = Vec::new();
        self.execute_each(script, &mut |outcome| outcomes.push(outcome));
        outcomes
    }

    /// As [`Run::execute`], but hands over each outcome as soon as its command ends.
    pub fn execute_each(&mut self, script: &str, on_outcome: &mut dyn FnMut(Outcome)) {
        self.execute_at_once(script, on_outcome, &mut |_| Input::GiveUp);
    }

    /// As [`Run::execute_each`], with an editor for `kubectl edit`. It gives the text if it was saved.
    pub fn execute_with_editor(
        &mut self,
        script: &str,
        on_outcome: &mut dyn FnMut(Outcome),
        editor: &mut dyn FnMut(&Draft) -> Option<String>,
    ) {
        let answer = &mut |draft: &Draft| Input::CloseEditor { saved: editor(draft) };
        self.execute_at_once(script, on_outcome, answer);
    }

    /// As [`Run::execute`], for a [`Chore`](crate::Chore).
    #[doc(hidden)]
    pub async fn execute_paced(&mut self, script: &str, pacer: &Pacer) -> Vec<Outcome> {
        let mut outcomes = Vec::new();
        let on_outcome = &mut |outcome| outcomes.push(outcome);
        self.execute_answering(script, on_outcome, &mut |_| Input::GiveUp, pacer).await;
        outcomes
    }

    fn execute_at_once(
        &mut self,
        script: &str,
        on_outcome: &mut dyn FnMut(Outcome),
        answer: Answer,
    ) {
        at_once(async |pacer| self.execute_answering(script, on_outcome, answer, pacer).await);
    }

    async fn execute_answering(
        &mut self,
        script: &str,
        on_outcome: &mut dyn FnMut(Outcome),
        answer: Answer<'_>,
        pacer: &Pacer,
    ) {
        let (history, disk) = (&mut self.history, self.disk.as_deref());
        history.branch();
        finish_terminal(history, &mut Outside { disk, on_end: &mut |_| {} }, answer, pacer).await;
        let on_end = &mut |entry: &TranscriptEntry| {
            entry
                .outcome()
                .filter(|_| entry.origin != Origin::Click)
                .into_iter()
                .for_each(&mut *on_outcome);
        };
        let outside = &mut Outside { disk, on_end };
        _ = history
            .apply(Input::Submit { text: script.to_owned(), origin: Origin::Typed }, outside);
        finish_terminal(history, outside, answer, pacer).await;
    }

    /// Starts the text's commands without moving the clock. Those that block go on as it advances.
    ///
    /// ```
    /// use setpoint::{Origin, Run};
    ///
    /// let mut run = Run::new(1);
    /// run.submit("sleep 5; echo awake", Origin::Typed);
    /// run.advance(4_999);
    /// assert!(run.is_busy());
    /// run.advance(1);
    /// let entry = run.transcript().next_back().unwrap();
    /// assert_eq!((entry.stdout.as_str(), entry.status), ("awake\n", Some(0)));
    /// ```
    pub fn submit(&mut self, text: &str, origin: Origin) {
        if !text.trim().is_empty() {
            _ = self.apply(Input::Submit { text: text.to_owned(), origin });
        }
    }

    /// Ctrl-C: ends the terminal's command with status 130, and drops those that wait behind it.
    pub fn interrupt(&mut self) {
        if self.is_busy() {
            _ = self.apply(Input::Interrupt);
        }
    }

    /// Makes a file for `kubectl apply -f NAME` and the shell to read, in place of any of that name.
    ///
    /// ```
    /// let mut run = setpoint::Run::new(1);
    /// run.add_file("team.yaml", b"{apiVersion: v1, kind: Namespace, metadata: {name: team}}").unwrap();
    /// assert_eq!(run.execute("kubectl apply -f team.yaml")[0].stdout, "namespace/team created\n");
    /// ```
    ///
    /// # Errors
    /// If the bytes are not text, or there is no room for them.
    pub fn add_file(&mut self, name: &str, bytes: &[u8]) -> Result<(), String> {
        self.add_file_as(name, bytes, false)
    }

    /// As [`Run::add_file`], for a file that sets the stage and is not the user's to undo.
    pub(crate) fn add_scene_file(&mut self, name: &str, bytes: &[u8]) -> Result<(), String> {
        self.add_file_as(name, bytes, true)
    }

    fn add_file_as(&mut self, name: &str, bytes: &[u8], is_scene: bool) -> Result<(), String> {
        let with_name = |reason| format!("{name}: {reason}");
        // UTF-16 takes up to twice the room of its text.
        if bytes.len() > 2 * TEXT_BYTES {
            return Err(with_name(format!("files may hold {} MiB in all", TEXT_BYTES / MIB)));
        }
        let text = crate::decode(bytes).map_err(with_name)?;
        self.apply_as(Input::AddFile { name: name.to_owned(), text }, is_scene).map_err(with_name)
    }

    /// Lets commands read the files that the run itself does not hold.
    ///
    /// The run then repeats exactly only for as long as those files stay the same.
    pub fn mount(&mut self, disk: impl Disk + 'static) {
        self.disk = Some(Rc::new(disk));
    }

    /// Moves the clock. Results are the same however a span is cut into calls.
    ///
    /// In the past, the commands that were given later are given again as their times come.
    pub fn advance(&mut self, ms: u64) {
        let until = Moment::end_of(self.now_ms().saturating_add(ms));
        self.drive(|history, outside| history.advance_to(until, outside));
    }

    /// The seed that the run began with.
    pub fn seed(&self) -> u32 {
        self.history.seed()
    }

    /// The simulated time since the cluster began.
    pub fn now_ms(&self) -> u64 {
        self.state().world.now_ms()
    }

    /// Whether a command in the terminal is blocked.
    pub fn is_busy(&self) -> bool {
        self.state().terminal.is_busy()
    }

    /// Whether `exit` or `set -e` ended the terminal's last command. Whoever feeds it a script a
    /// command at a time should then give it no more.
    #[doc(hidden)]
    pub fn has_exited(&self) -> bool {
        self.state().terminal.has_exited()
    }

    /// Whether controllers are in the middle of reacting to a change, which a player may slow for.
    #[doc(hidden)]
    pub fn is_reacting(&self) -> bool {
        self.cluster().is_reacting()
    }

    /// How long until the cluster, a blocked command or a kept future has something to do, if ever.
    #[doc(hidden)]
    pub fn ms_to_next_event(&self) -> Option<u64> {
        self.history.next_due_ms().map(|due_ms| due_ms.saturating_sub(self.now_ms()))
    }

    /// Rises whenever the stored objects, the journal or the transcript change.
    #[doc(hidden)]
    pub fn revision(&self) -> u64 {
        let changes = self.cluster().version() + self.cluster().journal().len();
        (self.history.rewinds() << 32) + changes + self.state().transcript.revision()
    }

    /// The latest 500 commands, oldest first. Fewer, if they printed more than 32 MiB.
    pub fn transcript(
        &self,
    ) -> impl DoubleEndedIterator<Item = &TranscriptEntry> + ExactSizeIterator {
        self.state().transcript.entries()
    }

    /// Moves the clock until the terminal is idle.
    pub(crate) async fn finish(&mut self, pacer: &Pacer) {
        let outside = &mut Outside { disk: self.disk.as_deref(), on_end: &mut |_| {} };
        finish_terminal(&mut self.history, outside, &mut |_| Input::GiveUp, pacer).await;
    }

    pub(crate) fn disk(&self) -> Option<&dyn Disk> {
        self.disk.as_deref()
    }

    pub(crate) fn cluster(&self) -> &Cluster {
        &self.state().world.cluster
    }

    pub(crate) fn state(&self) -> &State {
        self.history.state()
    }

    /// Lends out the history, with what its commands may reach.
    pub(crate) fn drive<T>(&mut self, act: impl FnOnce(&mut History, &mut Outside) -> T) -> T {
        act(&mut self.history, &mut Outside { disk: self.disk.as_deref(), on_end: &mut |_| {} })
    }

    pub(crate) fn apply(&mut self, input: Input) -> Result<(), String> {
        self.apply_as(input, false)
    }

    /// An input that is refused leaves no trace, and so costs a run in the past nothing.
    fn apply_as(&mut self, input: Input, is_scene: bool) -> Result<(), String> {
        let with_future = self.history.is_in_past().then(|| self.history.clone());
        let result = self.drive(|history, outside| history.apply_as(input, is_scene, outside));
        if let Some(history) = with_future.filter(|_| result.is_err()) {
            self.history = history;
        }
        self.work_within(&mut || false);
        result
    }
}

impl fmt::Debug for Run {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Run").field("now_ms", &self.now_ms()).finish_non_exhaustive()
    }
}

/// Moves the clock until the terminal is idle.
async fn finish_terminal(
    history: &mut History,
    outside: &mut Outside<'_>,
    answer: Answer<'_>,
    pacer: &Pacer,
) {
    let mut patience = Patience::default();
    while patience.step(history, outside, answer) {
        pacer.pause(history.state().moment().ms).await;
    }
}

#[cfg(test)]
mod tests {
    use setpoint_cluster::What;

    use super::*;

    #[test]
    fn a_top_level_command_is_the_one_cause_of_all_its_writes() {
        let line = "kubectl run a --image=nginx; sleep 1; echo $(kubectl run b --image=nginx)";
        let mut run = Run::new(1);
        run.submit(line, Origin::Typed);
        run.submit("true", Origin::Click);
        run.advance(5000);
        let journal = run.cluster().journal();
        let commands: Vec<_> =
            journal.recent().filter(|entry| matches!(entry.what, What::Command(_))).collect();
        let effects = |command: usize| {
            let causes = journal.recent().filter_map(|entry| entry.cause.as_ref());
            causes.filter(|cause| cause.id == commands[command].id).count()
        };
        assert_eq!((commands.len(), effects(0), effects(1)), (2, 0, 2));
    }
}
