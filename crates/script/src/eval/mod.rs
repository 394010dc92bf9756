//! Evaluation, as a state machine that can stop anywhere.
//!
//! Each node of the syntax tree has a `…Run` that records how far its evaluation has come. When a
//! program blocks, [`Halt::Blocked`] unwinds the call stack through `?` and leaves those records
//! behind. Resuming walks down them to the same point.

mod command;
mod expand;
mod list;
mod routes;

use crate::limits::{MIB, TEXT_BYTES, WAIT_HOURS};
use crate::scope::Scope;
use crate::syntax::Statement;
use crate::{Host, Output};
use list::ListRun;

const SYNTAX_ERROR: u8 = 2;
/// As from `timeout`.
const TIMED_OUT: u8 = 124;
/// As after SIGINT.
const INTERRUPTED: u8 = 130;

/// Variables, and at most one unfinished statement. `W` is the host's [`Host::Wait`].
#[derive(Clone, Debug)]
pub struct Shell<W> {
    scope: Scope,
    job: Option<Job<W>>,
}

#[derive(Clone, Debug)]
struct Job<W> {
    list: ListRun<W>,
    allowance: Allowance,
    deadline_ms: Option<u64>,
}

/// What a statement may still use.
#[derive(Clone, Debug)]
pub(crate) struct Allowance {
    pub until_ms: u64,
    bytes: usize,
}

impl Allowance {
    pub fn spend(&mut self, bytes: usize) -> Result<(), Halt> {
        self.bytes = self.bytes.checked_sub(bytes).ok_or(Halt::TooMuchText)?;
        Ok(())
    }
}

/// Why evaluation has stopped short of an exit status.
pub(crate) enum Halt {
    Blocked { deadline_ms: Option<u64> },
    TooMuchText,
}

/// What every level of one statement's evaluation shares. Standard output differs, so is not here.
struct Context<'a, W> {
    host: &'a mut dyn Host<Wait = W>,
    allowance: &'a mut Allowance,
    stderr: &'a mut String,
    notices: &'a mut Vec<String>,
}

impl<W> Default for Shell<W> {
    fn default() -> Shell<W> {
        Shell { scope: Scope::default(), job: None }
    }
}

impl<W: Clone> Shell<W> {
    /// Runs a statement to its exit status, or to `None` where it blocks.
    pub fn start(
        &mut self,
        statement: &Statement,
        host: &mut dyn Host<Wait = W>,
        out: &mut Output,
    ) -> Option<u8> {
        let list = match &statement.list {
            Ok(list) => ListRun::new(list),
            Err(error) => return Some(self.abort(SYNTAX_ERROR, &error.to_string(), out)),
        };
        let until_ms = host.now_ms().saturating_add(WAIT_HOURS * 3_600_000);
        let allowance = Allowance { until_ms, bytes: TEXT_BYTES };
        self.job = Some(Job { list, allowance, deadline_ms: None });
        self.resume(host, out)
    }

    /// Carries on with the blocked statement. It is harmless to do so early.
    pub fn resume(&mut self, host: &mut dyn Host<Wait = W>, out: &mut Output) -> Option<u8> {
        let job = self.job.as_mut()?;
        let now_ms = host.now_ms();
        let Output { stdout, stderr, notices } = out;
        let mut cx = Context { host, allowance: &mut job.allowance, stderr, notices };
        match job.list.resume(&mut self.scope, &mut cx, stdout) {
            Ok(status) => Some(self.finish(status)),
            Err(Halt::Blocked { deadline_ms }) if now_ms < job.allowance.until_ms => {
                // A deadline that is already past must not keep the clock from moving.
                job.deadline_ms = deadline_ms.map(|deadline_ms| deadline_ms.max(now_ms + 1));
                None
            }
            Err(Halt::Blocked { .. }) => {
                let why = format!(
                    "stopped: still waiting after the limit of {WAIT_HOURS} simulated hours"
                );
                Some(self.abort(TIMED_OUT, &why, out))
            }
            Err(Halt::TooMuchText) => {
                let why = format!("stopped: a command may handle {} MiB of text", TEXT_BYTES / MIB);
                Some(self.abort(1, &why, out))
            }
        }
    }

    /// When the blocked statement must be resumed, even if nothing else has happened.
    pub fn wake_ms(&self) -> Option<u64> {
        let job = self.job.as_ref()?;
        Some(job.deadline_ms.unwrap_or(u64::MAX).min(job.allowance.until_ms))
    }

    /// Whether the blocked statement ends only if its host changes, or at the limit of waiting.
    pub fn waits_without_deadline(&self) -> bool {
        self.job
            .as_ref()
            .is_some_and(|job| job.deadline_ms.is_none_or(|at| at > job.allowance.until_ms))
    }

    /// Drops the blocked statement, as Ctrl-C does, and gives its exit status.
    pub fn interrupt(&mut self) -> u8 {
        self.finish(INTERRUPTED)
    }

    /// Drops the blocked statement, which the host knows to be waiting in vain.
    pub fn give_up(&mut self, reason: &str, out: &mut Output) -> u8 {
        self.abort(TIMED_OUT, &format!("stopped: {reason}"), out)
    }

    fn abort(&mut self, status: u8, message: &str, out: &mut Output) -> u8 {
        out.stderr += &format!("sh: {message}\n");
        self.finish(status)
    }

    fn finish(&mut self, status: u8) -> u8 {
        self.job = None;
        self.scope.status = status;
        status
    }
}
