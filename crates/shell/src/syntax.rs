//! The syntax tree. It is immutable and shared, so a paused evaluation only points into it.

use std::cell::OnceCell;
use std::fmt;
use std::rc::Rc;

/// One top-level command: a line, with its continuation lines and here-documents.
#[derive(Clone, Debug)]
pub struct Statement {
    /// The statement's text as it was written.
    pub source: Rc<str>,
    pub(crate) list: Result<CommandList, SyntaxError>,
    /// The names of the programs that it runs, where they are written literally.
    pub programs: Vec<String>,
}

impl Statement {
    /// Returns the syntax error, if the statement has one.
    pub fn error(&self) -> Option<&SyntaxError> {
        self.list.as_ref().err()
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SyntaxError {
    /// The line in the whole text, counting from 1.
    pub line: u32,
    pub(crate) reason: SyntaxErrorReason,
    pub message: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum SyntaxErrorReason {
    /// The text is not valid shell syntax, or exceeds a limit.
    Invalid,
    /// A real shell would run the text.
    NotSimulated,
}

impl SyntaxError {
    /// Whether the error is about valid shell syntax that is not simulated.
    pub fn is_not_simulated(&self) -> bool {
        self.reason == SyntaxErrorReason::NotSimulated
    }
}

impl fmt::Display for SyntaxError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "line {}: {}", self.line, self.message)
    }
}

/// Pipelines joined by `;`, `&&` and `||`. These bind equally from the left, so the list is flat.
pub type CommandList = Rc<[Pipeline]>;

#[derive(Clone, Debug)]
pub struct Pipeline {
    pub condition: RunCondition,
    /// Whether the pipeline begins with `!`.
    pub negated: bool,
    /// Whether the pipeline ends with `& wait`, which lets a trap interrupt it.
    pub is_awaited: bool,
    pub commands: Rc<[ShellCommand]>,
}

/// When a pipeline runs, given the status of the last one that did.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RunCondition {
    Always,
    AfterSuccess,
    AfterFailure,
}

#[derive(Debug, Default)]
pub struct ShellCommand {
    pub assignments: Vec<Assignment>,
    pub words: Vec<Word>,
    /// A compound command. If this is set, there are no assignments or words.
    pub block: Option<CompoundCommand>,
    pub redirects: Vec<Redirect>,
}

/// What POSIX calls a compound command. The rest of this crate calls it a block for short.
#[derive(Debug)]
pub enum CompoundCommand {
    /// Each branch is a condition and a body.
    If {
        branches: Vec<(CommandList, CommandList)>,
        otherwise: CommandList,
    },
    Loop {
        until: bool,
        condition: CommandList,
        body: CommandList,
    },
    For {
        name: String,
        words: Vec<Word>,
        body: CommandList,
    },
    /// `{ …; }`
    Group(CommandList),
    /// `( … )`
    Subshell(CommandList),
}

#[derive(Debug)]
pub struct Assignment {
    pub name: String,
    pub value: AssignedValue,
}

#[derive(Debug)]
pub enum AssignedValue {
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
    Duplicate { stream: Stream, to: Stream },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stream {
    Stdout,
    Stderr,
}

#[derive(Debug, Default)]
pub struct Word {
    pub parts: Vec<WordPart>,
}

#[derive(Debug)]
pub struct WordPart {
    pub kind: WordPartKind,
    /// Whether the value stays in one field even if it contains blanks.
    pub quoted: bool,
}

#[derive(Debug)]
pub enum WordPartKind {
    Literal(String),
    /// `$NAME`, `${NAME}`
    Variable(String),
    /// `${NAME:-WORD}`
    DefaultValue(String, Word),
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
    Substitution(CommandList),
}

/// Whether the text is a valid variable name.
pub(crate) fn is_name(text: &str) -> bool {
    text.starts_with(|first: char| !first.is_ascii_digit()) && text.chars().all(is_name_char)
}

pub(crate) fn is_name_char(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}
