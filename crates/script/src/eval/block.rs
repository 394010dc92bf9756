//! Conditionals, loops, groups and subshells.

use std::rc::Rc;

use super::expand::Expander;
use super::list::{ListRun, Subshell};
use super::{Context, Halt, counting};
use crate::scope::Scope;
use crate::syntax::{Block, List, Word};

/// A loop that repeats itself this often has soon been seen whole.
const SHORT_ROUND_MS: u64 = 10 * 60 * 1000;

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
    round_began_ms: u64,
    was_last_round_short: bool,
}

impl<W: Clone> BlockRun<W> {
    pub fn new() -> BlockRun<W> {
        BlockRun {
            current: None,
            subshell: None,
            is_in_body: false,
            position: 0,
            expander: Expander::new(),
            words_done: 0,
            values: Rc::default(),
            status: 0,
            round_began_ms: 0,
            was_last_round_short: false,
        }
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
        // An inner loop leads only to the next round of this one.
        if self.was_last_round_short && counting::only_repeats(block) {
            return Some(false);
        }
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
            self.round_began_ms = cx.host.now_ms();
            cx.allowance.check_pace(self.round_began_ms)?;
        }
        let (status, goes_on) = match self.run(body, scope, cx, stdout) {
            Ok(status) => (status, true),
            Err(Halt::Continue) => (0, true),
            Err(Halt::Break) => (0, false),
            Err(halt) => return Err(halt),
        };
        self.status = status;
        self.is_in_body = false;
        self.current = None;
        self.was_last_round_short = cx.host.now_ms() - self.round_began_ms < SHORT_ROUND_MS;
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
