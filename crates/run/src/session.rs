//! A shell session: the shell, its running command and its queued commands.

use std::collections::VecDeque;
use std::rc::Rc;

use setpoint_cluster::{Actor, EntryRef};
use setpoint_kubectl::EditBuffer;
use setpoint_shell::{Shell, ShellOutput, Statement};

use crate::files::TextDisk;
use crate::host::{Attachment, BlockedProgram, CommandHost, EditorPhase};
use crate::terminal_id::TerminalId;
use crate::transcript::{Origin, Transcript, TranscriptEntry};
use crate::world::ShellWorld;

/// The most steps for which one command of a script may block, as nobody is there to press Ctrl-C.
pub const MAX_STEPS_WAITED: u64 = 1_000_000;
/// The extra steps allowed for each pod. Replacing one pod of a Service takes about 250.
pub const EXTRA_STEPS_PER_POD: u64 = 1000;

/// A run's connections to the outside world. They are not part of its state, and are borrowed for
/// one call.
pub struct OutsideIo<'a> {
    pub disk: Option<&'a dyn TextDisk>,
    /// Called with each command as it ends, because the bounded transcript may soon drop it.
    pub on_end: &'a mut dyn FnMut(&TranscriptEntry),
}

#[derive(Clone, Default)]
pub struct ShellSession {
    /// The terminal that shows its commands.
    terminal: TerminalId,
    shell: Shell<BlockedProgram>,
    running: Option<RunningCommand>,
    queue: Rc<VecDeque<(Statement, Origin)>>,
}

#[derive(Clone)]
struct RunningCommand {
    entry: u64,
    origin: Origin,
    cause: EntryRef,
    /// The version of the store when the command last ran.
    seen_version: u64,
    editor: EditorPhase,
    attachment: Option<Attachment>,
    /// The command is waiting only for the next step.
    has_yielded: bool,
}

impl ShellSession {
    pub(crate) fn in_terminal(terminal: TerminalId) -> ShellSession {
        ShellSession { terminal, ..ShellSession::default() }
    }

    pub fn terminal(&self) -> TerminalId {
        self.terminal
    }

    /// The commands that wait behind the running one, in order.
    pub fn queued(&self) -> impl ExactSizeIterator<Item = (&str, Origin)> {
        self.queue.iter().map(|(statement, origin)| (&*statement.source, *origin))
    }

    pub fn enqueue(&mut self, text: &str, origin: Origin) {
        let statements = setpoint_shell::parse(text).into_iter();
        Rc::make_mut(&mut self.queue).extend(statements.map(|statement| (statement, origin)));
    }

    pub fn is_busy(&self) -> bool {
        self.running.is_some() || !self.queue.is_empty()
    }

    pub fn has_exited(&self) -> bool {
        self.shell.has_exited()
    }

    pub fn has_yielded(&self) -> bool {
        self.running.as_ref().is_some_and(|running| running.has_yielded)
    }

    pub fn wake_ms(&self) -> Option<u64> {
        self.shell.wake_ms()
    }

    pub fn waits_without_deadline(&self) -> bool {
        self.shell.waits_without_deadline()
    }

    pub(crate) fn attachment(&self) -> Option<Attachment> {
        self.running.as_ref()?.attachment
    }

    pub fn draft(&self) -> Option<&EditBuffer> {
        match &self.running.as_ref()?.editor {
            EditorPhase::Open(draft) => Some(draft),
            _ => None,
        }
    }

    pub fn close_editor(&mut self, saved: Option<String>) {
        if let Some(running) = &mut self.running {
            running.editor = EditorPhase::Closed(saved);
        }
    }

    /// Whether there is a command to start, or a reason to resume the running one.
    pub fn is_due(&self, world: &ShellWorld) -> bool {
        let Some(running) = &self.running else { return !self.queue.is_empty() };
        running.seen_version != world.cluster.version()
            || self.wake_ms().is_some_and(|wake_ms| wake_ms <= world.now_ms())
            || running.has_yielded
            || matches!(running.editor, EditorPhase::Closed(_))
    }

    /// Resumes the running command if it is due, or else starts the next. Returns whether it did
    /// either.
    pub fn work(
        &mut self,
        world: &mut ShellWorld,
        transcript: &mut Transcript,
        outside: &mut OutsideIo,
    ) -> bool {
        if !self.is_due(world) {
            return false;
        }
        let (mut running, statement) = if let Some(running) = &self.running {
            (running.clone(), None)
        } else if let Some((statement, origin)) = Rc::make_mut(&mut self.queue).pop_front() {
            let entry = transcript.open(&statement.source, origin, self.terminal, world.now_ms());
            let person = if origin == Origin::Scene { Actor::Someone } else { Actor::You };
            let cause = world.cluster.begin_command(&person, &statement.source);
            (
                RunningCommand {
                    entry,
                    origin,
                    cause,
                    seen_version: 0,
                    editor: EditorPhase::Unused,
                    attachment: None,
                    has_yielded: false,
                },
                Some(statement),
            )
        } else {
            return false;
        };
        let mut out = ShellOutput::default();
        // A click acts on the object under the pointer, whatever the terminal's namespace is.
        let terminal_config =
            (running.origin == Origin::Click).then(|| std::mem::take(&mut world.config));
        let mut host = CommandHost {
            world,
            disk: outside.disk,
            cause: &running.cause,
            has_new_file: false,
            has_yielded: false,
            editor: &mut running.editor,
            attachment: &mut running.attachment,
        };
        let status = match statement {
            Some(statement) => self.shell.start(&statement, &mut host, &mut out),
            None => self.shell.resume(&mut host, &mut out),
        };
        running.has_yielded = host.has_yielded;
        if host.has_new_file && outside.disk.is_some() {
            out.notices.push(
                "The file is kept in memory for this run. Nothing is written to disk.".into(),
            );
        }
        if let Some(config) = terminal_config {
            world.config = config;
        }
        if self.shell.has_exited() {
            self.drop_queue(&mut out);
        }
        self.running = Some(RunningCommand { seen_version: world.cluster.version(), ..running });
        self.report(out, status, transcript, outside);
        true
    }

    /// Ends the running command and, like a real terminal, discards what was typed ahead.
    pub fn interrupt(&mut self, transcript: &mut Transcript, outside: &mut OutsideIo) {
        if self.running.is_none() {
            return;
        }
        let mut out = ShellOutput::default();
        self.drop_queue(&mut out);
        let status = self.shell.interrupt();
        self.report(out, Some(status), transcript, outside);
    }

    fn drop_queue(&mut self, out: &mut ShellOutput) {
        match std::mem::take(&mut self.queue).len() {
            0 => {}
            1 => out.notices.push("The command waiting behind this one was not run.".into()),
            count => out
                .notices
                .push(format!("The {count} commands waiting behind this one were not run.")),
        }
    }

    /// Ends the running command, because what it waits for cannot happen, or takes too long.
    pub fn give_up(
        &mut self,
        world: &ShellWorld,
        transcript: &mut Transcript,
        outside: &mut OutsideIo,
    ) {
        let mut out = ShellOutput::default();
        let reason = if self.draft().is_some() {
            "kubectl edit needs an editor, and a script has none; use kubectl patch or apply"
        } else if self.attachment().is_some() {
            "the container shows no sign of ending, and there is no Ctrl-C here. Its pod goes on: \
             read it with kubectl logs, without -f. For steady load, use sim traffic SERVICE RATE"
        } else if world.cluster.is_at_rest() {
            "this would wait for ever, as nothing more is due to happen in the cluster"
        } else {
            &format!(
                "the cluster is still busy, and a command may wait for {MAX_STEPS_WAITED} of its \
                 steps, plus {EXTRA_STEPS_PER_POD} a pod. `sim diagnose` may say why"
            )
        };
        let status = self.shell.give_up(reason, &mut out);
        if self.shell.has_exited() {
            self.drop_queue(&mut out);
        }
        self.report(out, Some(status), transcript, outside);
    }

    fn report(
        &mut self,
        out: ShellOutput,
        status: Option<u8>,
        transcript: &mut Transcript,
        outside: &mut OutsideIo,
    ) {
        let entry =
            self.running.as_ref().and_then(|running| transcript.record(running.entry, out, status));
        if let Some(entry) = entry.filter(|_| status.is_some()) {
            self.running = None;
            (outside.on_end)(entry);
        }
    }
}
