//! Parses conditionals, loops and groups.

use super::ShellParser;
use super::command::ListEnd;
use super::word::ends_word;
use crate::syntax::{CommandList, CompoundCommand, Word, is_name, is_name_char};

const OPENERS: [&str; 8] = ["if", "for", "while", "until", "case", "select", "function", "{"];
pub(super) const INNER_KEYWORDS: [&str; 8] =
    ["then", "elif", "else", "do", "fi", "done", "esac", "}"];

impl ShellParser<'_> {
    /// Consumes a block, if one comes next.
    pub(super) fn block(&mut self) -> Option<CompoundCommand> {
        if self.rest.starts_with("((") {
            self.not_simulated("arithmetic with `((…))`");
        }
        if self.eat("(") {
            return Some(CompoundCommand::Subshell(self.parenthesized()));
        }
        let opener = self.eat_keyword(&OPENERS)?;
        Some(
            self.nested(|parser| parser.block_after(opener)).unwrap_or_else(CompoundCommand::empty),
        )
    }

    /// Reports that functions are not simulated, and reads the body only to find its end.
    pub(super) fn reject_function(&mut self) {
        self.not_simulated("defining a function");
        self.skip_empty_lines();
        self.block();
    }

    fn block_after(&mut self, opener: &'static str) -> CompoundCommand {
        match opener {
            "if" => self.conditional(),
            "for" => self.for_loop(),
            "while" | "until" => {
                let condition = self.list_until(opener, &["do"]).0;
                let body = self.list_until(opener, &["done"]).0;
                CompoundCommand::Loop { until: opener == "until", condition, body }
            }
            "{" => CompoundCommand::Group(self.list_until(opener, &["}"]).0),
            "function" => {
                self.skip_blanks();
                self.word();
                self.eat("()");
                self.reject_function();
                CompoundCommand::empty()
            }
            _ => {
                self.not_simulated(&format!("`{opener}`"));
                self.list_until(opener, &["esac", "done"]);
                CompoundCommand::empty()
            }
        }
    }

    fn conditional(&mut self) -> CompoundCommand {
        let mut branches = Vec::new();
        loop {
            let condition = self.list_until("if", &["then"]).0;
            let (body, closer) = self.list_until("if", &["elif", "else", "fi"]);
            branches.push((condition, body));
            match closer {
                Some("elif") => {}
                Some("else") => {
                    return CompoundCommand::If {
                        branches,
                        otherwise: self.list_until("if", &["fi"]).0,
                    };
                }
                _ => return CompoundCommand::If { branches, otherwise: CommandList::default() },
            }
        }
    }

    fn for_loop(&mut self) -> CompoundCommand {
        self.skip_blanks();
        let name = self.take_while(is_name_char).to_owned();
        self.skip_blanks();
        if self.eat("(") {
            self.not_simulated("`for ((…))`");
            self.parenthesized();
        } else if !is_name(&name) || self.eat_keyword(&["in"]).is_none() {
            self.fail(self.line, "syntax error: expected `for NAME in WORDS; do`".into());
        }
        let mut words = Vec::new();
        while self.peek().is_some_and(|next| matches!(next, ' ' | '\t') || !ends_word(next)) {
            words.extend(self.numbers_in_braces().unwrap_or_else(|| vec![self.word()]));
            self.skip_blanks();
        }
        self.eat(";");
        if self.skip_empty_lines() && self.eat_keyword(&["do"]).is_none() {
            self.fail(self.line, "syntax error: expected `do`".into());
        }
        CompoundCommand::For { name, words, body: self.list_until("for", &["done"]).0 }
    }

    /// Consumes `{1..5}`, if that comes next.
    fn numbers_in_braces(&mut self) -> Option<Vec<Word>> {
        let range = self.rest.strip_prefix('{')?.split(ends_word).next()?;
        let (first, last) = range.strip_suffix('}')?.split_once("..")?;
        let is_padded = [first, last].iter().any(|end| end.len() > 1 && end.starts_with('0'));
        let first: u32 = first.parse().ok()?;
        let last: u32 = last.parse().ok()?;
        if is_padded {
            self.not_simulated("a range with leading zeros");
        }
        self.take_while(|c| !ends_word(c));
        let text = format!("seq {first} {} {last}", if first > last { -1 } else { 1 });
        Some(vec![ShellParser::new(&format!("$({text})"), self.line, self.depth).word()])
    }

    /// Parses a list up to one of `closers`. Returns the list and the keyword that ended it.
    fn list_until(
        &mut self,
        opener: &str,
        closers: &'static [&'static str],
    ) -> (CommandList, Option<&'static str>) {
        let line = self.line;
        let list = self.list(ListEnd::Keyword(closers));
        let closer = self.eat_keyword(closers);
        match closer {
            None => self.unclosed(line, &format!("`{opener}`")),
            Some(closer) if list.is_empty() => self.unexpected(closer),
            Some(_) => {}
        }
        (list, closer)
    }
}

impl CompoundCommand {
    fn empty() -> CompoundCommand {
        CompoundCommand::Group(CommandList::default())
    }
}
