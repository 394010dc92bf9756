//! Parses lists, pipelines and commands.

use super::ShellParser;
use super::block::INNER_KEYWORDS;
use super::word::ends_word;
use crate::syntax::{AssignedValue, is_name, is_name_char};
use crate::syntax::{
    Assignment, CommandList, Pipeline, Redirect, RunCondition, ShellCommand, Stream, Word,
};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum ListEnd {
    EndOfLine,
    Parenthesis,
    EndOfText,
    /// The list ends at one of these keywords, which is left unread.
    Keyword(&'static [&'static str]),
}

impl ShellParser<'_> {
    pub(super) fn list(&mut self, until: ListEnd) -> CommandList {
        let first_line = self.line;
        let mut pipelines = Vec::new();
        loop {
            self.skip_blanks();
            if self.rest.is_empty() {
                if until == ListEnd::Parenthesis {
                    self.unclosed(first_line, "`(`");
                }
                break;
            } else if self.eat_line_end() {
                if until == ListEnd::EndOfLine {
                    break;
                }
            } else if self.eat(")") {
                if until == ListEnd::Parenthesis {
                    break;
                }
                self.unexpected(")");
            } else if matches!(until, ListEnd::Keyword(any) if self.next_keyword(any).is_some()) {
                break;
            } else {
                self.and_or(&mut pipelines);
            }
        }
        pipelines.into()
    }

    /// Parses the list inside parentheses. The `(` has already been consumed.
    pub(super) fn parenthesized(&mut self) -> CommandList {
        self.nested(|parser| parser.list(ListEnd::Parenthesis)).unwrap_or_default()
    }

    fn and_or(&mut self, pipelines: &mut Vec<Pipeline>) {
        let mut condition = RunCondition::Always;
        loop {
            pipelines.push(self.pipeline(condition));
            condition = if self.eat_operator("&&") {
                RunCondition::AfterSuccess
            } else if self.eat_operator("||") {
                RunCondition::AfterFailure
            } else {
                break;
            };
        }
        if !self.eat(";") && self.eat("&") {
            self.skip_empty_lines_before_wait();
            match pipelines.last_mut().filter(|_| self.eat_keyword(&["wait"]).is_some()) {
                Some(last) => last.is_awaited = true,
                None => return self.not_simulated("running a command in the background with `&`"),
            }
            self.skip_blanks();
            _ = self.eat("$!") || self.eat("${!}") || self.eat("\"$!\"");
            self.eat(";");
        }
    }

    fn skip_empty_lines_before_wait(&mut self) {
        if self.rest.trim_start().starts_with("wait") {
            self.skip_empty_lines();
        }
    }

    fn pipeline(&mut self, condition: RunCondition) -> Pipeline {
        let negated = self.eat_keyword(&["!"]).is_some();
        let mut commands = Vec::new();
        loop {
            let mut command = self.command();
            let joins_stderr = self.eat_operator("|&");
            if joins_stderr {
                let join = Redirect::Duplicate { stream: Stream::Stderr, to: Stream::Stdout };
                command.redirects.push(join);
            }
            commands.push(command);
            if !joins_stderr && (self.rest.starts_with("||") || !self.eat_operator("|")) {
                return Pipeline {
                    condition,
                    negated,
                    is_awaited: false,
                    commands: commands.into(),
                };
            }
        }
    }

    /// Consumes an operator, and any empty lines before the command that must follow it.
    fn eat_operator(&mut self, operator: &str) -> bool {
        let line = self.line;
        let is_next = self.eat(operator);
        if is_next && !self.skip_empty_lines() {
            self.needs_more_input = true;
            self.fail(line, format!("syntax error: no command follows `{operator}`"));
        }
        is_next
    }

    fn command(&mut self) -> ShellCommand {
        self.skip_blanks();
        if let Some(stray) = self.eat_keyword(&INNER_KEYWORDS) {
            self.unexpected(stray);
            return ShellCommand::default();
        }
        let mut command = ShellCommand { block: self.block(), ..ShellCommand::default() };
        let mut is_empty = command.block.is_none();
        loop {
            self.skip_blanks();
            let has_ended = command.block.is_some() && self.next_keyword(&INNER_KEYWORDS).is_some();
            if self.redirect(&mut command.redirects) {
            } else if self.eat("(") {
                self.reject_parenthesis();
            } else if has_ended || self.peek().is_none_or(ends_word) {
                break;
            } else {
                self.argument(&mut command);
            }
            is_empty = false;
        }
        if command.block.is_some() && command.words.len() + command.assignments.len() > 0 {
            self.fail(self.line, "syntax error: a `;` must follow the end of a block".into());
        }
        let mut words =
            command.words.iter().map(Word::literal).skip_while(|word| *word == Some("exec"));
        self.programs.extend(words.next().flatten().map(str::to_owned));
        if is_empty {
            let mut tokens = ["&&", "||", ";", "|", "&", ")"].into_iter();
            self.unexpected(tokens.find(|token| self.rest.starts_with(token)).unwrap_or("newline"));
        }
        command
    }

    fn argument(&mut self, command: &mut ShellCommand) {
        let name = self.rest.split(|c| !is_name_char(c)).next().unwrap_or_default();
        let assigns = is_name(name) && self.rest[name.len()..].starts_with('=');
        let program = command.words.first().and_then(Word::literal);
        if let Some(test) = self.rest.strip_prefix("[[ ").filter(|_| command.words.is_empty()) {
            let test = test.split(['\n', ']']).next().unwrap_or_default();
            if test.contains(['~', '&', '|', '<', '>', '*']) {
                self.not_simulated("`[[ ]]` with more than `[ ]` can do");
            }
        }
        let after_name = &self.rest[name.len()..];
        if is_name(name)
            && command.words.is_empty()
            && (after_name.starts_with("+=") || after_name.starts_with('['))
        {
            self.not_simulated("assigning with `+=`, or to one element of an array,");
        }
        if assigns && command.words.is_empty() {
            self.eat(name);
            self.eat("=");
            let value = match self.eat("(") {
                true => AssignedValue::Array(self.elements()),
                false => AssignedValue::Text(self.word().unsplit()),
            };
            command.assignments.push(Assignment { name: name.to_owned(), value });
        } else if program == Some("[[") || (assigns && program == Some("export")) {
            command.words.push(self.word().unsplit());
        } else {
            command.words.push(self.word());
        }
    }

    /// Parses the words of an array. The `(` has already been consumed.
    fn elements(&mut self) -> Vec<Word> {
        let line = self.line;
        let mut words = Vec::new();
        while self.skip_empty_lines() && self.peek().is_some_and(|next| !ends_word(next)) {
            if self.rest.starts_with('[') {
                self.not_simulated("an array with keys");
            }
            words.push(self.word());
        }
        if self.rest.is_empty() {
            self.unclosed(line, "`(`");
        } else if !self.eat(")") {
            self.fail(self.line, "syntax error: an array holds only words".into());
        }
        words
    }

    fn reject_parenthesis(&mut self) {
        if self.eat(")") {
            self.reject_function();
        } else {
            let advice = "put the argument in single quotes";
            self.fail(self.line, format!("syntax error near unexpected token `(`: {advice}"));
        }
    }

    fn next_keyword(&self, keywords: &[&'static str]) -> Option<&'static str> {
        keywords.iter().copied().find(|keyword| {
            let rest = self.rest.strip_prefix(keyword);
            rest.is_some_and(|rest| rest.chars().next().is_none_or(ends_word))
        })
    }

    pub(super) fn eat_keyword(&mut self, keywords: &[&'static str]) -> Option<&'static str> {
        self.next_keyword(keywords).filter(|keyword| self.eat(keyword))
    }
}
