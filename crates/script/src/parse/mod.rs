//! Text to syntax tree.
//!
//! The parser notes a statement's first error and reads on to that statement's end. So the body of
//! a refused loop, or the here-document of a mistyped command, never runs as commands of its own.

mod block;
mod command;
mod redirect;
mod word;

use crate::limits::{MIB, NESTING, SCRIPT_BYTES, SCRIPT_WORDS};
use crate::syntax::{List, Statement, SyntaxError};
use redirect::PendingDocument;

/// A command that nests too deep is refused, but is read this far in order to find its end.
const DEEPEST_READ: u32 = 4 * NESTING;

/// The top-level commands of a script, without its comments and blank lines.
pub fn parse(text: &str) -> Vec<Statement> {
    read(text).0
}

/// A script as one list, or its first error.
pub(crate) fn parse_whole(text: &str) -> Result<List, SyntaxError> {
    let mut pipelines = Vec::new();
    for statement in parse(text) {
        pipelines.extend(statement.list?.iter().cloned());
    }
    Ok(pipelines.into())
}

/// Whether the text can run as it is, or a quote, pipe or here-document awaits another line.
pub fn is_complete(text: &str) -> bool {
    !read(text).1
}

/// The word as the shell must be given it, in quotes only where it needs them.
pub fn quote(word: &str) -> String {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "-_./:=,@%+".contains(c);
    if !word.is_empty() && word.chars().all(is_plain) {
        return word.to_owned();
    }
    // A carriage return ends its quotes, or it and a line feed would be read as one line ending.
    format!("'{}'", word.replace('\'', r"'\''").replace('\r', "\r''"))
}

/// The statements, and whether the text ends in the middle of one.
fn read(text: &str) -> (Vec<Statement>, bool) {
    let too_large = |limit: String| {
        let message = format!("the input is larger than the limit of {limit}");
        let source = format!("{}…", text.chars().take(60).collect::<String>()).into();
        let list = Err(SyntaxError { line: 1, message });
        (vec![Statement { source, list, programs: Vec::new() }], false)
    };
    if text.len() > SCRIPT_BYTES {
        return too_large(format!("{} MiB", SCRIPT_BYTES / MIB));
    }
    let text = text.replace("\r\n", "\n");
    let mut parser = Parser::new(text.trim_start_matches('\u{feff}'), 1, 0);
    let mut statements = Vec::new();
    while parser.skip_empty_lines() {
        statements.push(parser.statement());
    }
    if parser.words > SCRIPT_WORDS {
        return too_large(format!("{SCRIPT_WORDS} words"));
    }
    (statements, parser.wants_more && !parser.gave_up)
}

struct Parser<'a> {
    rest: &'a str,
    line: u32,
    /// How many blocks and substitutions enclose this point.
    depth: u32,
    words: u32,
    programs: Vec<String>,
    documents: Vec<PendingDocument>,
    error: Option<SyntaxError>,
    wants_more: bool,
    gave_up: bool,
}

impl<'a> Parser<'a> {
    fn new(text: &'a str, line: u32, depth: u32) -> Parser<'a> {
        Parser {
            rest: text,
            line,
            depth,
            words: 0,
            programs: Vec::new(),
            documents: Vec::new(),
            error: None,
            wants_more: false,
            gave_up: false,
        }
    }

    fn statement(&mut self) -> Statement {
        let start = self.rest;
        let list = self.list(command::Until::EndOfLine);
        self.read_documents();
        if let Some(error) = self.error.as_mut().filter(|_| self.gave_up) {
            error.message += "; its end could not be found, so nothing after it is run";
        }
        let source = start[..start.len() - self.rest.len()].trim_end_matches('\n').into();
        let programs = std::mem::take(&mut self.programs);
        Statement { source, list: self.error.take().map_or(Ok(list), Err), programs }
    }

    fn peek(&self) -> Option<char> {
        self.rest.chars().next()
    }

    fn bump(&mut self) -> Option<char> {
        let next = self.peek()?;
        self.rest = &self.rest[next.len_utf8()..];
        self.line += u32::from(next == '\n');
        Some(next)
    }

    /// Consumes `token` if it comes next. It must not hold a line feed.
    fn eat(&mut self, token: &str) -> bool {
        self.rest.strip_prefix(token).map(|rest| self.rest = rest).is_some()
    }

    fn take_while(&mut self, wanted: fn(char) -> bool) -> &'a str {
        let start = self.rest;
        while self.peek().is_some_and(wanted) {
            self.bump();
        }
        &start[..start.len() - self.rest.len()]
    }

    /// Consumes a backslash that joins this line to the next.
    fn eat_continuation(&mut self) -> bool {
        if self.rest != "\\" && !self.rest.starts_with("\\\n") {
            return false;
        }
        self.bump();
        self.bump();
        self.wants_more |= self.rest.is_empty();
        true
    }

    /// Skips to the next token or line feed.
    fn skip_blanks(&mut self) {
        while self.eat(" ") || self.eat("\t") || self.eat_continuation() {}
        if self.peek() == Some('#') {
            self.take_while(|c| c != '\n');
        }
    }

    /// Skips to the next token, and tells whether there is one.
    fn skip_empty_lines(&mut self) -> bool {
        self.skip_blanks();
        while self.eat_line_end() {
            self.skip_blanks();
        }
        !self.rest.is_empty()
    }

    fn eat_line_end(&mut self) -> bool {
        let is_line_end = self.peek() == Some('\n');
        if is_line_end {
            self.bump();
            self.read_documents();
        }
        is_line_end
    }

    /// Reads one level deeper, if there is room.
    fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> T) -> Option<T> {
        self.can_nest().then(|| {
            self.depth += 1;
            let inner = read(self);
            self.depth -= 1;
            inner
        })
    }

    /// Whether one more level of nesting can be read. If not, the rest is abandoned.
    fn can_nest(&mut self) -> bool {
        if self.depth >= NESTING {
            self.fail(self.line, format!("commands nest deeper than the limit of {NESTING}"));
        }
        if self.depth >= DEEPEST_READ {
            self.rest = "";
            self.gave_up = true;
        }
        !self.gave_up
    }

    /// Past the limit, the rest is abandoned.
    fn count_words(&mut self, words: u32) {
        self.words += words;
        if self.words > SCRIPT_WORDS {
            self.rest = "";
        }
    }

    fn fail(&mut self, line: u32, message: String) {
        self.error.get_or_insert(SyntaxError { line, message });
    }

    fn unexpected(&mut self, token: &str) {
        self.fail(self.line, format!("syntax error near unexpected token `{token}`"));
    }

    fn not_simulated(&mut self, what: &str) {
        self.fail(self.line, format!("{what} is not simulated"));
    }

    /// The text has ended inside something that was opened on `line`.
    fn unclosed(&mut self, line: u32, opener: &str) {
        self.wants_more = true;
        self.fail(line, format!("syntax error: this {opener} is never closed"));
    }

    /// Takes over the error of a parser that read a backtick's or here-document's text.
    fn adopt_error(&mut self, inner: Parser) {
        self.error = self.error.take().or(inner.error);
        self.programs.extend(inner.programs);
        self.count_words(inner.words);
    }
}
