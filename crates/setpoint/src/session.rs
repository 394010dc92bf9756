//! A shell, the command that it is running, and the commands that wait their turn.

use std::collections::VecDeque;
use std::rc::Rc;

use setpoint_cluster::{Actor, Cause};
use setpoint_kubectl::Draft;
use setpoint_script::Statement;
use setpoint_script::{Output, Shell};

use crate::files::Disk;
use crate::host::{Attachment, CommandHost, Editor, Wait, World};
use crate::transcript::{Origin, Transcript, TranscriptEntry};

/// How much may happen while one command of a script blocks. Nobody is there to press Ctrl-C.
pub(crate) const MOST_STEPS_WAITED: u64 = 1_000_000;
/// A large cluster gets more. Replacing one pod of a Service takes about 250.
pub(crate) const MORE_STEPS_PER_POD: u64 = 1000;

/// What lies outside a run's state, lent for the length of one call.
pub(crate) struct Outside<'a> {
    pub disk: Option<&'a dyn Disk>,
    /// Told of each command as it ends, which the bounded transcript may soon forget.
    pub on_end: &'a mut dyn FnMut(&TranscriptEntry),
}

#[derive(Clone, Default)]
pub(crate) struct Session {
    shell: Shell<Wait>,
    running: Option<Running>,
    queue: Rc<VecDeque<(Statement, Origin)>>,
}

#[derive(Clone)]
struct Running {
    entry: u64,
    origin: Origin,
    cause: Cause,
    /// The version of the store when the command last looked.
    seen_version: u64,
    editor: Editor,
    attachment: Option<Attachment>,
    /// It waits for nothing but the next step.
    is_cut_short: bool,
}

impl Session {
    pub fn enqueue(&mut self, text: &str, origin: Origin) {
        let statements = setpoint_script::parse(text).into_iter();
        Rc::make_mut(&mut self.queue).extend(statements.map(|statement| (statement, origin)));
    }

    pub fn is_busy(&self) -> bool {
        self.running.is_some() || !self.queue.is_empty()
    }

    pub fn has_exited(&self) -> bool {
        self.shell.has_exited()
    }

    pub fn is_cut_short(&self) -> bool {
        self.running.as_ref().is_some_and(|running| running.is_cut_short)
    }

    pub fn wake_ms(&self) -> Option<u64> {
        self.shell.wake_ms()
    }

    pub fn waits_without_deadline(&self) -> bool {
        self.shell.waits_without_deadline()
    }

    pub fn attachment(&self) -> Option<Attachment> {
        self.running.as_ref()?.attachment
    }

    pub fn draft(&self) -> Option<&Draft> {
        match &self.running.as_ref()?.editor {
            Editor::Open(draft) => Some(draft),
            _ => None,
        }
    }

    pub fn close_editor(&mut self, saved: Option<String>) {
        if let Some(running) = &mut self.running {
            running.editor = Editor::Closed(saved);
        }
    }

    /// Whether there is a command to start, or a reason for the running one to look again.
    pub fn is_due(&self, world: &World) -> bool {
        let Some(running) = &self.running else { return !self.queue.is_empty() };
        running.seen_version != world.cluster.version()
            || self.wake_ms().is_some_and(|wake_ms| wake_ms <= world.now_ms())
            || running.is_cut_short
            || matches!(running.editor, Editor::Closed(_))
    }

    /// Resumes the running command if it is due, or else starts the next. Tells whether it did.
    pub fn work(
        &mut self,
        world: &mut World,
        transcript: &mut Transcript,
        outside: &mut Outside,
    ) -> bool {
        if !self.is_due(world) {
            return false;
        }
        let (mut running, statement) = if let Some(running) = &self.running {
            (running.clone(), None)
        } else if let Some((statement, origin)) = Rc::make_mut(&mut self.queue).pop_front() {
            let entry = transcript.open(&statement.source, origin, world.now_ms());
            let person = if origin == Origin::Scene { Actor::Someone } else { Actor::You };
            let cause = world.cluster.begin_command(&person, &statement.source);
            (
                Running {
                    entry,
                    origin,
                    cause,
                    seen_version: 0,
                    editor: Editor::Unused,
                    attachment: None,
                    is_cut_short: false,
                },
                Some(statement),
            )
        } else {
            return false;
        };
        let mut out = Output::default();
        // A click means the object under the pointer, whatever namespace the terminal has moved to.
        let terminal_config =
            (running.origin == Origin::Click).then(|| std::mem::take(&mut world.config));
        let mut host = CommandHost {
            world,
            disk: outside.disk,
            cause: &running.cause,
            has_new_file: false,
            is_cut_short: false,
            editor: &mut running.editor,
            attachment: &mut running.attachment,
        };
        let status = match statement {
            Some(statement) => self.shell.start(&statement, &mut host, &mut out),
            None => self.shell.resume(&mut host, &mut out),
        };
        running.is_cut_short = host.is_cut_short;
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
        self.running = Some(Running { seen_version: world.cluster.version(), ..running });
        self.report(out, status, transcript, outside);
        true
    }

    /// Ends the running command, and like a real terminal forgets what was typed ahead.
    pub fn interrupt(&mut self, transcript: &mut Transcript, outside: &mut Outside) {
        if self.running.is_none() {
            return;
        }
        let mut out = Output::default();
        self.drop_queue(&mut out);
        let status = self.shell.interrupt();
        self.report(out, Some(status), transcript, outside);
    }

    fn drop_queue(&mut self, out: &mut Output) {
        match std::mem::take(&mut self.queue).len() {
            0 => {}
            1 => out.notices.push("The command waiting behind this one was not run.".into()),
            count => out
                .notices
                .push(format!("The {count} commands waiting behind this one were not run.")),
        }
    }

    /// Ends the running command, because what it waits for cannot happen, or not in time.
    pub fn give_up(&mut self, world: &World, transcript: &mut Transcript, outside: &mut Outside) {
        let mut out = Output::default();
        let reason = if self.draft().is_some() {
            "kubectl edit needs an editor, and a script has none; use kubectl patch or apply"
        } else if self.attachment().is_some() {
            "the container shows no sign of ending, and there is no Ctrl-C here. Its pod goes on: \
             read it with kubectl logs, without -f. For steady load, use sim traffic SERVICE RATE"
        } else if world.cluster.is_at_rest() {
            "this would wait for ever, as nothing more is due to happen in the cluster"
        } else {
            &format!(
                "the cluster is still busy, and a command may wait for {MOST_STEPS_WAITED} of its \
                 steps, plus {MORE_STEPS_PER_POD} a pod. `sim diagnose` may say why"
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
        out: Output,
        status: Option<u8>,
        transcript: &mut Transcript,
        outside: &mut Outside,
    ) {
        let entry =
            self.running.as_ref().and_then(|running| transcript.record(running.entry, out, status));
        if let Some(entry) = entry.filter(|_| status.is_some()) {
            self.running = None;
            (outside.on_end)(entry);
        }
    }
}
