//! From a word to its fields: variables, command substitution and splitting.

use std::mem::take;

use super::list::Subshell;
use super::{Context, Halt, arithmetic};
use crate::scope::Scope;
use crate::syntax::{List, Piece, Word};

/// Expands the words of one command, one after another.
#[derive(Clone, Debug)]
pub(super) struct Expander<W> {
    next_part: usize,
    fields: Fields,
    /// With what it has printed so far.
    subshell: Option<Box<(Subshell<W>, String)>>,
    /// For a word within this one.
    inner: Option<Box<Expander<W>>>,
    /// Of the latest substitution. A command that only assigns ends with it.
    pub status: u8,
}

impl<W: Clone> Expander<W> {
    pub fn new() -> Expander<W> {
        Expander { next_part: 0, fields: Fields::default(), subshell: None, inner: None, status: 0 }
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
                Piece::Variable(name) => &cx.variable(name, scope).map_or_else(
                    || match scope.options.refuses_unset {
                        true => Err(cx.fail(&format!("{name}: unbound variable"))),
                        false => Ok(String::new()),
                    },
                    Ok,
                )?,
                Piece::Fallback(name, word) => match scope.find(name).unwrap_or_default() {
                    "" => &self.expand_inner(word, scope, cx)?,
                    value => value,
                },
                Piece::Arithmetic(word) => {
                    let text = self.expand_inner(word, scope, cx)?;
                    let variable = |name: &str| cx.variable(name, scope).unwrap_or_default();
                    let value = arithmetic::evaluate(&text, &variable);
                    &value.map_err(|reason| cx.fail(&reason))?.to_string()
                }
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

    fn expand_inner(
        &mut self,
        word: &Word,
        scope: &Scope,
        cx: &mut Context<W>,
    ) -> Result<String, Halt> {
        let inner = self.inner.get_or_insert_with(|| Box::new(Expander::new()));
        Ok(inner.expand(word, scope, cx)?.concat())
    }

    fn substitute(
        &mut self,
        list: &List,
        scope: &Scope,
        cx: &mut Context<W>,
    ) -> Result<String, Halt> {
        let start = || Box::new((Subshell::new(list, scope), String::new()));
        let (subshell, stdout) = &mut **self.subshell.get_or_insert_with(start);
        self.status = cx.capturing(true, |cx| subshell.resume(cx, stdout))?;
        let text = stdout.trim_end_matches('\n').to_owned();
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
