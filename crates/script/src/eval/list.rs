//! Lists and pipelines.

use std::mem::take;

use super::command::CommandRun;
use super::{Context, Halt};
use crate::scope::Scope;
use crate::syntax::{Condition, List, Pipeline};

#[derive(Clone, Debug)]
pub(super) struct ListRun<W> {
    list: List,
    next: usize,
    current: Option<PipelineRun<W>>,
    status: u8,
}

impl<W: Clone> ListRun<W> {
    pub fn new(list: &List) -> ListRun<W> {
        ListRun { list: list.clone(), next: 0, current: None, status: 0 }
    }

    pub fn resume(
        &mut self,
        scope: &mut Scope,
        cx: &mut Context<W>,
        stdout: &mut String,
    ) -> Result<u8, Halt> {
        while let Some(pipeline) = self.list.get(self.next) {
            let is_due = match pipeline.condition {
                Condition::Always => true,
                Condition::AfterSuccess => self.status == 0,
                Condition::AfterFailure => self.status != 0,
            };
            if is_due {
                let run = self.current.get_or_insert_with(|| PipelineRun::stage(0, String::new()));
                self.status = run.resume(pipeline, scope, cx, stdout)?;
                scope.status = self.status;
                self.current = None;
            }
            self.next += 1;
        }
        Ok(self.status)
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
}

impl<W: Clone> PipelineRun<W> {
    fn stage(stage: usize, stdin: String) -> PipelineRun<W> {
        PipelineRun {
            stage,
            command: CommandRun::new(stdin),
            own_scope: None,
            piped: String::new(),
        }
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
            let scope = match pipeline.commands.len() {
                1 => &mut *scope,
                _ => self.own_scope.get_or_insert_with(|| scope.clone()),
            };
            let is_last = self.stage + 1 == pipeline.commands.len();
            let stdout = if is_last { &mut *stdout } else { &mut self.piped };
            status = self.command.resume(command, scope, cx, stdout)?;
            *self = PipelineRun::stage(self.stage + 1, take(&mut self.piped));
        }
        Ok(if pipeline.negated { u8::from(status == 0) } else { status })
    }
}
