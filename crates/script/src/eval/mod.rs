//! Evaluation, as a state machine that can stop anywhere.
//!
//! Each node of the syntax tree has a `…Run` that records how far its evaluation has come. When a
//! program blocks, [`Halt::Blocked`] unwinds the call stack through `?` and leaves those records
//! behind. Resuming walks down them to the same point.

mod allowance;
mod arithmetic;
mod block;
mod command;
mod counting;
mod expand;
mod list;
mod routes;

use std::mem::replace;

use crate::limits::{MIB, RUN_DEPTH, STEPS, STEPS_AT_ONCE, TEXT_BYTES, WAIT_HOURS};
use crate::scope::{Input, Scope};
use crate::syntax::Statement;
use crate::{Host, Output};
pub(crate) use allowance::Allowance;
pub(crate) use arithmetic::integer;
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
    role: Role,
    /// Decides `$RANDOM`.
    seed: u64,
    is_signalled: bool,
    has_exited: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// A person waits for each statement, so it is stopped at the limits of time and steps.
    Terminal,
    /// It may run for ever, and is slowed down if it is too busy.
    Process,
    /// A process whose two streams are one, in order. They arrive as standard error.
    LoggedProcess,
}

#[derive(Clone, Debug)]
struct Job<W> {
    list: ListRun<W>,
    allowance: Allowance,
    deadline_ms: Option<u64>,
}

/// Why evaluation has stopped short of an exit status.
pub(crate) enum Halt {
    Blocked {
        deadline_ms: Option<u64>,
    },
    Exit(u8),
    /// An error that costs the statement, but not the script.
    Abandon,
    Break,
    Continue,
    TooMuchText,
    TooManySteps,
    TooDeep,
}

impl Halt {
    /// The exit status, for those that reach no further than a subshell.
    fn end_subshell(self) -> Result<u8, Halt> {
        match self {
            Halt::Exit(status) => Ok(status),
            Halt::Abandon => Ok(1),
            Halt::Break | Halt::Continue => Ok(0),
            other => Err(other),
        }
    }
}

/// What every level of one statement's evaluation shares. Standard output differs, so is not here.
struct Context<'a, W> {
    host: &'a mut dyn Host<Wait = W>,
    allowance: &'a mut Allowance,
    stderr: &'a mut String,
    notices: &'a mut Vec<String>,
    is_signalled: &'a mut bool,
    seed: u64,
    /// How many lists enclose this point.
    depth: u32,
    /// A failure here only answers a question, so `set -e` passes over it.
    is_testing: bool,
    /// Standard output goes where standard error does.
    is_merging: bool,
}

impl<W: Clone> Context<'_, W> {
    fn testing<T>(&mut self, is_tested: bool, run: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.is_testing;
        self.is_testing |= is_tested;
        let result = run(self);
        self.is_testing = outer;
        result
    }

    fn capturing<T>(&mut self, is_captured: bool, run: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.is_merging;
        self.is_merging &= !is_captured;
        let result = run(self);
        self.is_merging = outer;
        result
    }

    /// Has both streams of `run` go to `out`.
    fn diverted<T>(
        &mut self,
        out: &mut Output,
        run: impl FnOnce(&mut Self, &mut String) -> T,
    ) -> T {
        let outer = std::mem::take(self.stderr);
        let result = self.capturing(true, |cx| run(cx, &mut out.stdout));
        out.stderr += &replace(self.stderr, outer);
        result
    }

    fn variable(&self, name: &str, scope: &Scope) -> Option<String> {
        let random = || {
            let moment = self.host.now_ms().rotate_left(24) ^ self.allowance.steps_taken();
            let mix = |bits: u64, _| (bits ^ (bits >> 31)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
            ((0..3).fold(self.seed ^ moment, mix) >> 49).to_string()
        };
        scope.find(name).map(str::to_owned).or_else(|| (name == "RANDOM").then(random))
    }

    fn fail(&mut self, reason: &str, halt: Halt) -> Halt {
        self.stderr.push_str(&format!("sh: {reason}\n"));
        halt
    }
}

impl<W> Default for Shell<W> {
    fn default() -> Shell<W> {
        let (scope, job, seed, is_signalled, has_exited) = Default::default();
        Shell { scope, job, role: Role::Terminal, seed, is_signalled, has_exited }
    }
}

impl<W: Clone> Shell<W> {
    pub fn new(role: Role, environment: &[(String, String)], seed: u64) -> Shell<W> {
        let mut shell = Shell { role, seed, ..Shell::default() };
        for (name, value) in environment {
            _ = shell.scope.set(name, value);
        }
        shell
    }

    /// Runs a statement to its exit status, or to `None` where it blocks.
    pub fn start(
        &mut self,
        statement: &Statement,
        host: &mut dyn Host<Wait = W>,
        out: &mut Output,
    ) -> Option<u8> {
        self.has_exited = false;
        let list = match &statement.list {
            Ok(list) => ListRun::new(list),
            Err(error) => return Some(self.abort(SYNTAX_ERROR, &error.to_string(), out)),
        };
        let allowance = Allowance::new(host.now_ms(), self.role != Role::Terminal);
        // Statements at one instant must not all draw the same `$RANDOM`.
        self.seed = self.seed.wrapping_add(1 << 56 | 1);
        self.job = Some(Job { list, allowance, deadline_ms: None });
        self.resume(host, out)
    }

    /// Carries on with the blocked statement. It is harmless to do so early.
    pub fn resume(&mut self, host: &mut dyn Host<Wait = W>, out: &mut Output) -> Option<u8> {
        let job = self.job.as_mut()?;
        let now_ms = host.now_ms();
        let Output { stdout, stderr, notices } = out;
        let was_slowed = job.allowance.was_slowed;
        job.allowance.renew();
        let mut cx = Context {
            host,
            allowance: &mut job.allowance,
            stderr,
            notices,
            is_signalled: &mut self.is_signalled,
            seed: self.seed,
            depth: 0,
            is_testing: false,
            is_merging: self.role == Role::LoggedProcess,
        };
        let result = job.list.resume(&mut self.scope, &mut cx, stdout);
        if job.allowance.was_slowed && !was_slowed {
            notices.push("This loop is busier than Setpoint simulates, so it runs slower.".into());
        }
        match result {
            Ok(status) => Some(self.finish(status)),
            Err(Halt::Exit(status)) => {
                self.exit();
                Some(self.finish(status))
            }
            Err(Halt::Abandon) => Some(self.finish(1)),
            Err(Halt::Break | Halt::Continue) => Some(self.abort(1, "no loop to leave", out)),
            Err(Halt::TooManySteps) => {
                let limit = format!("{STEPS_AT_ONCE} steps without sleeping, and {STEPS} in all");
                Some(self.abort(TIMED_OUT, &format!("stopped: loops may take {limit}"), out))
            }
            Err(Halt::TooDeep) => {
                let why = format!("stopped: scripts nest deeper than the limit of {RUN_DEPTH}");
                Some(self.abort(1, &why, out))
            }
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

    /// Whether it is in a loop that may get somewhere by going round, and does not only wait.
    pub fn is_counting(&self) -> bool {
        self.job.as_ref().and_then(|job| job.list.is_counting()).unwrap_or(false)
    }

    /// When the blocked statement must be resumed, even if nothing else has happened.
    pub fn wake_ms(&self) -> Option<u64> {
        let job = self.job.as_ref()?;
        let wake_ms = job.deadline_ms.unwrap_or(u64::MAX).min(job.allowance.until_ms);
        (wake_ms < u64::MAX).then_some(wake_ms)
    }

    /// Whether `exit` or `set -e` ended the last statement, and so the script that it was part of.
    pub fn has_exited(&self) -> bool {
        self.has_exited
    }

    /// Sends SIGTERM, which only a trap heeds. The statement should be resumed next.
    pub fn signal(&mut self) {
        self.is_signalled = true;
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
        if self.scope.options.exits_on_error {
            self.exit();
        }
        self.finish(status)
    }

    /// The next script starts with the default options.
    fn exit(&mut self) {
        self.has_exited = true;
        self.scope.options = Default::default();
    }

    fn finish(&mut self, status: u8) -> u8 {
        self.job = None;
        self.scope.status = status;
        // A block that was cut short has not given up its input.
        self.scope.input = Input::default();
        status
    }
}
