//! Conditionals, loops, groups and subshells.

use std::rc::Rc;

use super::expand::Expander;
use super::list::{ListRun, Subshell};
use super::{Context, Halt, counting};
use crate::scope::Scope;
use crate::syntax::{Block, List, Word};

#[derive(Clone, Debug)]
pub(super) struct BlockRun<W> {
    /// The list that is under way.
    current: Option<ListRun<W>>,
    subshell: Option<Subshell<W>>,
    is_in_body: bool,
    /// The branch of an `if`, or the value of a `for`.
    position: usize,
    expander: Expander<W>,
    words_done: usize,
    values: Rc<Vec<String>>,
    status: u8,
}

impl<W: Clone> BlockRun<W> {
    pub fn new() -> BlockRun<W> {
        let (current, subshell, is_in_body, position, words_done, values, status) =
            Default::default();
        let expander = Expander::new();
        BlockRun { current, subshell, is_in_body, position, expander, words_done, values, status }
    }

    pub fn resume(
        &mut self,
        block: &Block,
        scope: &mut Scope,
        cx: &mut Context<W>,
        stdout: &mut String,
    ) -> Result<u8, Halt> {
        match block {
            Block::Group(list) => self.run(list, scope, cx, stdout),
            Block::Subshell(list) => {
                self.subshell.get_or_insert_with(|| Subshell::new(list, scope)).resume(cx, stdout)
            }
            Block::If { branches, otherwise } => {
                while let Some((condition, body)) = branches.get(self.position) {
                    if self.is_in_body || self.holds(condition, scope, cx, stdout)? {
                        self.is_in_body = true;
                        return self.run(body, scope, cx, stdout);
                    }
                    self.position += 1;
                }
                self.run(otherwise, scope, cx, stdout)
            }
            Block::Loop { until, condition, body } => {
                while (self.is_in_body || self.holds(condition, scope, cx, stdout)? != *until)
                    && self.go_round(body, scope, cx, stdout)?
                {}
                Ok(self.status)
            }
            Block::For { name, words, body } => {
                self.expand(words, scope, cx)?;
                while let Some(value) = self.values.get(self.position) {
                    if !self.is_in_body {
                        scope.set(name, value).map_err(|_| Halt::TooMuchText)?;
                    }
                    if !self.go_round(body, scope, cx, stdout)? {
                        break;
                    }
                    self.position += 1;
                }
                Ok(self.status)
            }
        }
    }

    /// Whether the innermost loop under way may be counting. `None` outside any loop.
    pub fn is_counting(&self, block: &Block) -> Option<bool> {
        let in_subshell = || self.subshell.as_ref()?.is_counting();
        let inner = self.current.as_ref().and_then(ListRun::is_counting).or_else(in_subshell);
        inner.or_else(|| counting::of_loop(block))
    }

    fn expand(&mut self, words: &[Word], scope: &Scope, cx: &mut Context<W>) -> Result<(), Halt> {
        while let Some(word) = words.get(self.words_done) {
            let fields = self.expander.expand(word, scope, cx)?;
            Rc::make_mut(&mut self.values).extend(fields);
            self.words_done += 1;
        }
        Ok(())
    }

    /// Runs a loop's body once, and tells whether the loop goes on.
    fn go_round(
        &mut self,
        body: &List,
        scope: &mut Scope,
        cx: &mut Context<W>,
        stdout: &mut String,
    ) -> Result<bool, Halt> {
        self.is_in_body = true;
        if self.current.is_none() {
            cx.allowance.check_pace(cx.host.now_ms())?;
        }
        let (status, goes_on) = match self.run(body, scope, cx, stdout) {
            Ok(status) => (status, true),
            Err(Halt::Continue) => (0, true),
            Err(Halt::Break) => (0, false),
            Err(halt) => return Err(halt),
        };
        (self.status, self.is_in_body, self.current) = (status, false, None);
        Ok(goes_on)
    }

    fn holds(
        &mut self,
        condition: &List,
        scope: &mut Scope,
        cx: &mut Context<W>,
        stdout: &mut String,
    ) -> Result<bool, Halt> {
        Ok(cx.testing(true, |cx| self.run(condition, scope, cx, stdout))? == 0)
    }

    fn run(
        &mut self,
        list: &List,
        scope: &mut Scope,
        cx: &mut Context<W>,
        stdout: &mut String,
    ) -> Result<u8, Halt> {
        let run = self.current.get_or_insert_with(|| ListRun::new(list));
        let status = run.resume(scope, cx, stdout)?;
        self.current = None;
        Ok(status)
    }
}
