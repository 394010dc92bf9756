//! The syntax tree. It is immutable and shared, so a paused evaluation only points into it.

use std::cell::OnceCell;
use std::fmt;
use std::rc::Rc;

/// One top-level command: a line, with its continuation lines and here-documents.
#[derive(Clone, Debug)]
pub struct Statement {
    /// As it was written.
    pub source: Rc<str>,
    pub(crate) list: Result<List, SyntaxError>,
    /// The programs that it names in plain words.
    pub programs: Vec<String>,
}

impl Statement {
    /// Why it cannot run, if it cannot.
    pub fn error(&self) -> Option<&SyntaxError> {
        self.list.as_ref().err()
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SyntaxError {
    /// Counted from 1, in the whole text.
    pub line: u32,
    pub message: String,
}

impl SyntaxError {
    /// Whether a real shell would have understood it.
    pub fn is_not_simulated(&self) -> bool {
        self.message.contains("is not simulated")
    }
}

impl fmt::Display for SyntaxError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "line {}: {}", self.line, self.message)
    }
}

/// Pipelines joined by `;`, `&&` and `||`. These bind equally from the left, so the list is flat.
pub type List = Rc<[Pipeline]>;

#[derive(Clone, Debug)]
pub struct Pipeline {
    pub condition: Condition,
    /// Begins with `!`.
    pub negated: bool,
    /// Ends with `& wait`, which lets a trap cut it short.
    pub is_awaited: bool,
    pub commands: Rc<[Command]>,
}

/// When a pipeline runs, given the status of the last one that did.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Condition {
    Always,
    AfterSuccess,
    AfterFailure,
}

#[derive(Debug, Default)]
pub struct Command {
    pub assignments: Vec<Assignment>,
    pub words: Vec<Word>,
    /// In place of assignments and words.
    pub block: Option<Block>,
    pub redirects: Vec<Redirect>,
}

#[derive(Debug)]
pub enum Block {
    /// Each branch is a condition and a body.
    If {
        branches: Vec<(List, List)>,
        otherwise: List,
    },
    Loop {
        until: bool,
        condition: List,
        body: List,
    },
    For {
        name: String,
        words: Vec<Word>,
        body: List,
    },
    /// `{ …; }`
    Group(List),
    /// `( … )`
    Subshell(List),
}

#[derive(Debug)]
pub struct Assignment {
    pub name: String,
    pub value: Assigned,
}

#[derive(Debug)]
pub enum Assigned {
    Text(Word),
    /// `NAME=(WORD …)`
    Array(Vec<Word>),
}

#[derive(Debug)]
pub enum Redirect {
    /// `< PATH`
    Read(Word),
    /// `<<< WORD`
    HereString(Word),
    /// `<< END`. The body follows the line, so the parser fills it in last.
    HereDocument(Rc<OnceCell<Word>>),
    /// `> PATH`, `2>> PATH`
    Write { stream: Stream, path: Word, append: bool },
    /// `2>&1`
    Join { stream: Stream, to: Stream },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stream {
    Stdout,
    Stderr,
}

#[derive(Debug, Default)]
pub struct Word {
    pub parts: Vec<Part>,
}

#[derive(Debug)]
pub struct Part {
    pub piece: Piece,
    /// Whether its value stays in one field, whatever blanks it holds.
    pub quoted: bool,
}

#[derive(Debug)]
pub enum Piece {
    Literal(String),
    /// `$NAME`, `${NAME}`
    Variable(String),
    /// `${NAME:-WORD}`
    Fallback(String, Word),
    /// `${NAME[INDEX]}`
    Element(String, Word),
    /// `${NAME[@]}`
    Elements(String),
    /// `${#NAME[@]}`
    Count(String),
    /// `$((…))`
    Arithmetic(Word),
    /// `$?`
    Status,
    /// `$(…)`, or the same in backticks
    Substitution(List),
}

/// Whether a variable may be called this.
pub(crate) fn is_name(text: &str) -> bool {
    text.starts_with(|first: char| !first.is_ascii_digit()) && text.chars().all(is_name_char)
}

pub(crate) fn is_name_char(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}
