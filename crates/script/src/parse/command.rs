//! Lists, pipelines and commands.

use super::Parser;
use super::word::ends_word;
use crate::syntax::{Assignment, Command, Condition, List, Pipeline, Redirect, Stream, Word};
use crate::syntax::{is_name, is_name_char};

const OPENERS: [&str; 7] = ["if", "for", "while", "until", "case", "select", "{"];
const DIVIDERS: [&str; 4] = ["then", "elif", "else", "do"];
const CLOSERS: [&str; 4] = ["fi", "done", "esac", "}"];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Until {
    EndOfLine,
    Parenthesis,
    EndOfText,
}

impl Parser<'_> {
    pub(super) fn list(&mut self, until: Until) -> List {
        let first_line = self.line;
        let outer_blocks = std::mem::take(&mut self.open_blocks);
        let mut pipelines = Vec::new();
        loop {
            self.skip_blanks();
            if self.rest.is_empty() {
                self.wants_more |= self.open_blocks > 0;
                if until == Until::Parenthesis {
                    self.unclosed(first_line, "`(`");
                }
                break;
            } else if self.eat_line_end() {
                if until == Until::EndOfLine && self.open_blocks == 0 {
                    break;
                }
            } else if self.eat(")") {
                if until == Until::Parenthesis {
                    break;
                }
                self.unexpected(")");
            } else {
                self.and_or(&mut pipelines);
            }
        }
        self.open_blocks = outer_blocks;
        pipelines.into()
    }

    /// The list inside parentheses, the first of which has been consumed.
    pub(super) fn parenthesized(&mut self) -> List {
        if !self.can_nest() {
            return List::default();
        }
        self.depth += 1;
        let list = self.list(Until::Parenthesis);
        self.depth -= 1;
        list
    }

    fn and_or(&mut self, pipelines: &mut Vec<Pipeline>) {
        let mut condition = Condition::Always;
        loop {
            pipelines.push(self.pipeline(condition));
            condition = if self.eat_operator("&&") {
                Condition::AfterSuccess
            } else if self.eat_operator("||") {
                Condition::AfterFailure
            } else {
                break;
            };
        }
        if !self.eat(";") && self.eat("&") {
            self.not_simulated("running a command in the background with `&`");
        }
    }

    fn pipeline(&mut self, condition: Condition) -> Pipeline {
        let negated = self.eat_keyword(&["!"]).is_some();
        let mut commands = Vec::new();
        loop {
            let mut command = self.command();
            let joins_stderr = self.eat_operator("|&");
            if joins_stderr {
                let join = Redirect::Join { stream: Stream::Stderr, to: Stream::Stdout };
                command.redirects.push(join);
            }
            commands.push(command);
            if !joins_stderr && (self.rest.starts_with("||") || !self.eat_operator("|")) {
                return Pipeline { condition, negated, commands };
            }
        }
    }

    /// Consumes an operator, and any empty lines before the command that must follow it.
    fn eat_operator(&mut self, operator: &str) -> bool {
        let line = self.line;
        let is_next = self.eat(operator);
        if is_next && !self.skip_empty_lines() {
            self.wants_more = true;
            self.fail(line, format!("syntax error: no command follows `{operator}`"));
        }
        is_next
    }

    fn command(&mut self) -> Command {
        let mut command = Command::default();
        let mut is_empty = true;
        loop {
            self.skip_blanks();
            if self.redirect(&mut command.redirects) {
                is_empty = false;
            } else if self.eat("(") {
                self.refuse_parenthesis(is_empty);
                // A function's body comes next, and is a block like any other.
                is_empty = true;
            } else if self.peek().is_none_or(ends_word) {
                break;
            } else if !(is_empty && self.refuse_keyword()) {
                self.argument(&mut command);
                is_empty = false;
            }
        }
        if is_empty {
            let mut tokens = ["&&", "||", ";", "|", "&", ")"].into_iter();
            self.unexpected(tokens.find(|t| self.rest.starts_with(t)).unwrap_or("newline"));
        }
        command
    }

    fn argument(&mut self, command: &mut Command) {
        let name = self.rest.split(|c| !is_name_char(c)).next().unwrap_or_default();
        let assigns = is_name(name) && self.rest[name.len()..].starts_with('=');
        if assigns && command.words.is_empty() {
            self.eat(name);
            self.eat("=");
            let value = self.word().unsplit();
            command.assignments.push(Assignment { name: name.to_owned(), value });
        } else if assigns && command.words.first().and_then(Word::literal) == Some("export") {
            command.words.push(self.word().unsplit());
        } else {
            command.words.push(self.word());
        }
    }

    fn refuse_parenthesis(&mut self, starts_command: bool) {
        if starts_command {
            self.not_simulated("a subshell in `( )`");
            self.parenthesized();
        } else if self.eat(")") {
            self.not_simulated("defining a function");
        } else {
            let advice = "put the argument in single quotes";
            self.fail(self.line, format!("syntax error near unexpected token `(`: {advice}"));
        }
    }

    /// Consumes a word that structures a block, if one comes next.
    fn refuse_keyword(&mut self) -> bool {
        if let Some(opener) = self.eat_keyword(&OPENERS) {
            self.not_simulated(&format!("`{opener}`"));
            self.open_blocks += 1;
        } else if let Some(closer) = self.eat_keyword(&CLOSERS) {
            self.unexpected(closer);
            self.open_blocks = self.open_blocks.saturating_sub(1);
        } else if let Some(divider) = self.eat_keyword(&DIVIDERS) {
            self.unexpected(divider);
        } else if self.eat_keyword(&["function"]).is_some() {
            self.not_simulated("defining a function");
            self.skip_blanks();
            self.word();
        } else {
            return false;
        }
        true
    }

    fn eat_keyword(&mut self, keywords: &[&'static str]) -> Option<&'static str> {
        let is_next = |keyword: &&str| {
            self.rest
                .strip_prefix(keyword)
                .is_some_and(|rest| rest.chars().next().is_none_or(ends_word))
        };
        keywords.iter().copied().find(is_next).filter(|keyword| self.eat(keyword))
    }
}
