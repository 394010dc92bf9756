//! From a word to its fields: variables, command substitution and splitting.

use std::mem::take;

use super::list::Subshell;
use super::{Context, Halt, arithmetic};
use crate::scope::{Scope, element_name};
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
                Piece::Variable(name) => &value_of(name, scope, cx)?,
                Piece::Element(name, index) => {
                    let mut index = self.calculate(index, scope, cx)?;
                    if index < 0 {
                        index += scope.elements(name).len() as i64;
                    }
                    &value_of(&element_name(name, index), scope, cx)?
                }
                Piece::Count(name) => &scope.elements(name).len().to_string(),
                Piece::Elements(name) if part.quoted => {
                    let elements = scope.elements(name);
                    cx.allowance.spend(elements.iter().map(|it| it.len() + 1).sum())?;
                    self.fields.extend_each(&elements);
                    self.next_part += 1;
                    continue;
                }
                Piece::Elements(name) => &scope.elements(name).join(" "),
                Piece::Fallback(name, word) => match scope.find(name).unwrap_or_default() {
                    "" => &self.expand_inner(word, scope, cx)?,
                    value => value,
                },
                Piece::Arithmetic(word) => &self.calculate(word, scope, cx)?.to_string(),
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

    fn calculate(&mut self, word: &Word, scope: &Scope, cx: &mut Context<W>) -> Result<i64, Halt> {
        let text = self.expand_inner(word, scope, cx)?;
        let variable = |name: &str| cx.variable(name, scope).unwrap_or_default();
        let halt = if scope.options.exits_on_error { Halt::Exit(1) } else { Halt::Abandon };
        arithmetic::evaluate(&text, &variable).map_err(|reason| cx.fail(&reason, halt))
    }

    fn expand_inner(
        &mut self,
        word: &Word,
        scope: &Scope,
        cx: &mut Context<W>,
    ) -> Result<String, Halt> {
        let inner = self.inner.get_or_insert_with(|| Box::new(Expander::new()));
        Ok(inner.expand(word, scope, cx)?.join(" "))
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

fn value_of<W: Clone>(name: &str, scope: &Scope, cx: &mut Context<W>) -> Result<String, Halt> {
    match cx.variable(name, scope) {
        None if scope.options.refuses_unset => {
            Err(cx.fail(&format!("{name}: unbound variable"), Halt::Exit(1)))
        }
        value => Ok(value.unwrap_or_default()),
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

    /// A field for each, and so none for an empty array, though it is in quotes.
    fn extend_each(&mut self, elements: &[&str]) {
        self.open.take_if(|open| open.is_empty());
        for (index, element) in elements.iter().enumerate() {
            if index > 0 {
                self.close();
            }
            self.extend(element);
        }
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
