//! Lists and pipelines.

use std::mem::take;

use super::command::CommandRun;
use super::{Context, Halt};
use crate::limits::RUN_DEPTH;
use crate::scope::Scope;
use crate::syntax::{Block, Command, Condition, List, Pipeline};

/// As after SIGTERM.
const TERMINATED: u8 = 143;

#[derive(Clone, Debug)]
pub(super) struct ListRun<W> {
    list: List,
    next: usize,
    current: Option<Box<PipelineRun<W>>>,
    trap: Option<Box<ListRun<W>>>,
    status: u8,
}

impl<W: Clone> ListRun<W> {
    pub fn new(list: &List) -> ListRun<W> {
        ListRun { list: list.clone(), next: 0, current: None, trap: None, status: 0 }
    }

    pub fn resume(
        &mut self,
        scope: &mut Scope,
        cx: &mut Context<W>,
        stdout: &mut String,
    ) -> Result<u8, Halt> {
        // The parser bounds the depth of one script, but scripts can run scripts.
        if cx.depth > RUN_DEPTH {
            return Err(Halt::TooDeep);
        }
        cx.depth += 1;
        let result = self.run_pipelines(scope, cx, stdout);
        cx.depth -= 1;
        result
    }

    pub fn is_counting(&self) -> Option<bool> {
        let run = self.current.as_ref()?;
        run.command.is_counting(self.list.get(self.next)?.commands.get(run.stage)?)
    }

    fn run_pipelines(
        &mut self,
        scope: &mut Scope,
        cx: &mut Context<W>,
        stdout: &mut String,
    ) -> Result<u8, Halt> {
        loop {
            self.run_trap(scope, cx, stdout)?;
            let Some(pipeline) = self.list.get(self.next) else { return Ok(self.status) };
            let is_due = match pipeline.condition {
                Condition::Always => true,
                Condition::AfterSuccess => self.status == 0,
                Condition::AfterFailure => self.status != 0,
            };
            if is_due {
                let following = self.list.get(self.next + 1);
                let is_tested = pipeline.negated
                    || following.is_some_and(|next| next.condition != Condition::Always);
                let run = self.current.get_or_insert_with(|| Box::new(PipelineRun::first()));
                self.status =
                    cx.testing(is_tested, |cx| run.resume(pipeline, scope, cx, stdout))?;
                scope.status = self.status;
                self.current = None;
                let is_fatal = scope.options.exits_on_error && !is_tested && !cx.is_testing;
                if self.status != 0 && is_fatal && !pipeline.is_block_in_place() {
                    return Err(Halt::Exit(self.status));
                }
            }
            self.next += 1;
        }
    }

    /// A shell takes a signal between commands, or in `wait`.
    fn run_trap(
        &mut self,
        scope: &mut Scope,
        cx: &mut Context<W>,
        stdout: &mut String,
    ) -> Result<(), Halt> {
        let is_awaiting = self.list.get(self.next).is_some_and(|pipeline| pipeline.is_awaited);
        if let Some(action) = &scope.trap
            && (self.current.is_none() || is_awaiting)
            && take(cx.is_signalled)
        {
            self.trap = Some(Box::new(ListRun::new(action)));
            if self.current.take().is_some() {
                (self.status, scope.status, self.next) = (TERMINATED, TERMINATED, self.next + 1);
            }
        }
        if let Some(trap) = &mut self.trap {
            trap.resume(scope, cx, stdout)?;
        }
        self.trap = None;
        Ok(())
    }
}

/// A list with variables of its own, which `exit` ends alone.
#[derive(Clone, Debug)]
pub(super) struct Subshell<W> {
    list: ListRun<W>,
    scope: Scope,
}

impl<W: Clone> Subshell<W> {
    pub fn new(list: &List, scope: &Scope) -> Subshell<W> {
        Subshell { list: ListRun::new(list), scope: scope.for_subshell() }
    }

    pub fn resume(&mut self, cx: &mut Context<W>, stdout: &mut String) -> Result<u8, Halt> {
        self.list.resume(&mut self.scope, cx, stdout).or_else(Halt::end_subshell)
    }

    pub fn is_counting(&self) -> Option<bool> {
        self.list.is_counting()
    }
}

/// The stages run one after another, each on the whole output of the one before.
#[derive(Clone, Debug)]
struct PipelineRun<W> {
    stage: usize,
    command: CommandRun<W>,
    /// Each stage of a real pipe is a subshell.
    own_scope: Option<Scope>,
    piped: String,
    /// The status of the latest stage that failed.
    failure: u8,
}

impl<W: Clone> PipelineRun<W> {
    fn first() -> PipelineRun<W> {
        let (stage, own_scope, piped, failure) = Default::default();
        PipelineRun { stage, command: CommandRun::new(None), own_scope, piped, failure }
    }

    fn resume(
        &mut self,
        pipeline: &Pipeline,
        scope: &mut Scope,
        cx: &mut Context<W>,
        stdout: &mut String,
    ) -> Result<u8, Halt> {
        let mut status = 0;
        while let Some(command) = pipeline.commands.get(self.stage) {
            let is_last = self.stage + 1 == pipeline.commands.len();
            let stdout = if is_last { &mut *stdout } else { &mut self.piped };
            status = if pipeline.commands.len() == 1 {
                self.command.resume(command, scope, cx, stdout)?
            } else {
                let scope = self.own_scope.get_or_insert_with(|| scope.for_subshell());
                cx.capturing(!is_last, |cx| self.command.resume(command, scope, cx, stdout))
                    .or_else(Halt::end_subshell)?
            };
            self.failure = if status == 0 { self.failure } else { status };
            (self.command, self.own_scope) = (CommandRun::new(Some(take(&mut self.piped))), None);
            self.stage += 1;
        }
        if scope.options.fails_with_pipe {
            status = self.failure;
        }
        Ok(if pipeline.negated { u8::from(status == 0) } else { status })
    }
}

impl Pipeline {
    /// Under `set -e` the commands inside such a block have been judged already.
    fn is_block_in_place(&self) -> bool {
        matches!(&*self.commands, [Command { block: Some(it), .. }] if !matches!(it, Block::Subshell(_)))
    }
}
