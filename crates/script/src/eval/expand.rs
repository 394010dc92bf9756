//! From a word to its fields: variables, command substitution and splitting.

use std::mem::take;

use super::list::ListRun;
use super::{Context, Halt};
use crate::scope::Scope;
use crate::syntax::{List, Piece, Word};

/// Expands the words of one command, one after another.
#[derive(Clone, Debug)]
pub(super) struct Expander<W> {
    next_part: usize,
    fields: Fields,
    subshell: Option<Box<Subshell<W>>>,
    /// Of the latest substitution. A command that only assigns ends with it.
    pub status: u8,
}

#[derive(Clone, Debug)]
struct Subshell<W> {
    list: ListRun<W>,
    scope: Scope,
    stdout: String,
}

impl<W: Clone> Expander<W> {
    pub fn new() -> Expander<W> {
        Expander { next_part: 0, fields: Fields::default(), subshell: None, status: 0 }
    }

    /// After a halt, it must be given the same word again.
    pub fn expand(
        &mut self,
        word: &Word,
        scope: &Scope,
        cx: &mut Context<W>,
    ) -> Result<Vec<String>, Halt> {
        while let Some(part) = word.parts.get(self.next_part) {
            let text = match &part.piece {
                Piece::Literal(text) => text,
                Piece::Variable(name) => scope.get(name),
                Piece::Status => &scope.status.to_string(),
                Piece::Substitution(list) => &self.substitute(list, scope, cx)?,
            };
            cx.allowance.spend(text.len())?;
            if part.quoted {
                self.fields.extend(text);
            } else {
                self.fields.split(text);
            }
            self.next_part += 1;
        }
        self.next_part = 0;
        self.fields.close();
        Ok(take(&mut self.fields.closed))
    }

    fn substitute(
        &mut self,
        list: &List,
        scope: &Scope,
        cx: &mut Context<W>,
    ) -> Result<String, Halt> {
        let subshell = self.subshell.get_or_insert_with(|| {
            let list = ListRun::new(list);
            Box::new(Subshell { list, scope: scope.clone(), stdout: String::new() })
        });
        self.status = subshell.list.resume(&mut subshell.scope, cx, &mut subshell.stdout)?;
        let text = subshell.stdout.trim_end_matches('\n').to_owned();
        self.subshell = None;
        Ok(text)
    }
}

#[derive(Clone, Debug, Default)]
struct Fields {
    closed: Vec<String>,
    /// `Some("")` is the empty field that `""` makes; an empty `$NAME` makes none.
    open: Option<String>,
}

impl Fields {
    fn extend(&mut self, text: &str) {
        self.open.get_or_insert_default().push_str(text);
    }

    fn close(&mut self) {
        self.closed.extend(self.open.take());
    }

    fn split(&mut self, text: &str) {
        for (index, piece) in text.split([' ', '\t', '\n']).enumerate() {
            if index > 0 {
                self.close();
            }
            if !piece.is_empty() {
                self.extend(piece);
            }
        }
    }
}
