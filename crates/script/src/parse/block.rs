//! Conditionals, loops and groups.

use super::Parser;
use super::command::Until;
use super::word::ends_word;
use crate::syntax::{Block, List, Word, is_name, is_name_char};

const OPENERS: [&str; 8] = ["if", "for", "while", "until", "case", "select", "function", "{"];
pub(super) const INNER_KEYWORDS: [&str; 8] =
    ["then", "elif", "else", "do", "fi", "done", "esac", "}"];

impl Parser<'_> {
    /// Consumes a block, if one comes next.
    pub(super) fn block(&mut self) -> Option<Block> {
        if self.rest.starts_with("((") {
            self.not_simulated("arithmetic with `((…))`");
        }
        if self.eat("(") {
            return Some(Block::Subshell(self.parenthesized()));
        }
        let opener = self.eat_keyword(&OPENERS)?;
        Some(self.nested(|parser| parser.after(opener)).unwrap_or_else(Block::empty))
    }

    /// Reads a function's body, only to find its end.
    pub(super) fn refuse_function(&mut self) {
        self.not_simulated("defining a function");
        self.skip_empty_lines();
        self.block();
    }

    fn after(&mut self, opener: &'static str) -> Block {
        match opener {
            "if" => self.conditional(),
            "for" => self.iteration(),
            "while" | "until" => {
                let condition = self.part(opener, &["do"]).0;
                let body = self.part(opener, &["done"]).0;
                Block::Loop { until: opener == "until", condition, body }
            }
            "{" => Block::Group(self.part(opener, &["}"]).0),
            "function" => {
                self.skip_blanks();
                self.word();
                self.eat("()");
                self.refuse_function();
                Block::empty()
            }
            _ => {
                self.not_simulated(&format!("`{opener}`"));
                self.part(opener, &["esac", "done"]);
                Block::empty()
            }
        }
    }

    fn conditional(&mut self) -> Block {
        let mut branches = Vec::new();
        loop {
            let condition = self.part("if", &["then"]).0;
            let (body, closer) = self.part("if", &["elif", "else", "fi"]);
            branches.push((condition, body));
            match closer {
                Some("elif") => {}
                Some("else") => {
                    return Block::If { branches, otherwise: self.part("if", &["fi"]).0 };
                }
                _ => return Block::If { branches, otherwise: List::default() },
            }
        }
    }

    fn iteration(&mut self) -> Block {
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
        Block::For { name, words, body: self.part("for", &["done"]).0 }
    }

    /// Consumes `{1..5}`, if that comes next.
    fn numbers_in_braces(&mut self) -> Option<Vec<Word>> {
        let range = self.rest.strip_prefix('{')?.split(ends_word).next()?;
        let (first, last) = range.strip_suffix('}')?.split_once("..")?;
        let is_padded = [first, last].iter().any(|end| end.len() > 1 && end.starts_with('0'));
        let (first, last): (u32, u32) = (first.parse().ok()?, last.parse().ok()?);
        if is_padded {
            self.fail(self.line, "a range with leading zeros is not simulated".into());
        }
        self.take_while(|c| !ends_word(c));
        let text = format!("seq {first} {} {last}", if first > last { -1 } else { 1 });
        Some(vec![Parser::new(&format!("$({text})"), self.line, self.depth).word()])
    }

    /// The list up to one of `closers`, and which one that was.
    fn part(
        &mut self,
        opener: &str,
        closers: &'static [&'static str],
    ) -> (List, Option<&'static str>) {
        let line = self.line;
        let list = self.list(Until::Keyword(closers));
        let closer = self.eat_keyword(closers);
        match closer {
            None => self.unclosed(line, &format!("`{opener}`")),
            Some(closer) if list.is_empty() => self.unexpected(closer),
            Some(_) => {}
        }
        (list, closer)
    }
}

impl Block {
    fn empty() -> Block {
        Block::Group(List::default())
    }
}
