//! Words: quoting, and what follows a `$`.

use super::Parser;
use super::command::Until;
use crate::syntax::{List, Part, Piece, Word, is_name, is_name_char};

pub(super) fn ends_word(c: char) -> bool {
    matches!(c, ' ' | '\t' | '\n' | ';' | '&' | '|' | '<' | '>' | '(' | ')')
}

impl Word {
    pub(super) fn push_text(&mut self, text: &str) {
        match self.parts.last_mut() {
            Some(Part { piece: Piece::Literal(last), .. }) => last.push_str(text),
            _ => self.parts.push(Part { piece: Piece::Literal(text.to_owned()), quoted: true }),
        }
    }

    fn push_char(&mut self, c: char) {
        self.push_text(c.encode_utf8(&mut [0; 4]));
    }

    /// The text, if there is nothing in it to expand.
    pub(super) fn literal(&self) -> Option<&str> {
        match &self.parts[..] {
            [Part { piece: Piece::Literal(text), .. }] => Some(text),
            _ => None,
        }
    }

    /// The same word, where it always makes exactly one field.
    pub(super) fn unsplit(mut self) -> Word {
        self.parts.iter_mut().for_each(|part| part.quoted = true);
        self.push_text("");
        self
    }
}

impl Parser<'_> {
    pub(super) fn word(&mut self) -> Word {
        self.count_words(1);
        let mut word = Word::default();
        loop {
            while self.eat_continuation() {}
            let line = self.line;
            let Some(next) = self.peek().filter(|next| !ends_word(*next)) else { return word };
            self.bump();
            match next {
                '\\' => word.push_char(self.bump().unwrap_or('\\')),
                '\'' => {
                    word.push_text(self.take_while(|c| c != '\''));
                    if !self.eat("'") {
                        self.unclosed(line, "single quote");
                    }
                }
                '"' => {
                    if !self.interpolate(&mut word, Some('"')) {
                        self.unclosed(line, "double quote");
                    }
                }
                '$' if self.peek() == Some('\'') => self.not_simulated("quoting with `$'…'`"),
                '$' | '`' => self.expansion(next, &mut word, false),
                other => word.push_char(other),
            }
        }
    }

    /// Reads text in which only `$`, backticks and backslashes are special. Tells whether `closer` came.
    pub(super) fn interpolate(&mut self, word: &mut Word, closer: Option<char>) -> bool {
        word.push_text("");
        let is_special = |c: &char| "$`\\".contains(*c) || Some(*c) == closer;
        loop {
            while self.eat_continuation() {}
            match self.bump() {
                None => return false,
                next if next == closer => return true,
                Some('\\') if self.peek().as_ref().is_some_and(is_special) => {
                    word.push_char(self.bump().unwrap_or('\\'));
                }
                Some(sigil @ ('$' | '`')) => self.expansion(sigil, word, true),
                Some(other) => word.push_char(other),
            }
        }
    }

    fn expansion(&mut self, sigil: char, word: &mut Word, quoted: bool) {
        let piece = if sigil == '`' {
            Some(Piece::Substitution(self.backticks()))
        } else {
            self.after_dollar()
        };
        match piece {
            Some(piece) => word.parts.push(Part { piece, quoted }),
            None => word.push_char(sigil),
        }
    }

    /// `None` where the dollar sign stands for itself.
    fn after_dollar(&mut self) -> Option<Piece> {
        match self.peek()? {
            '(' if self.eat("((") => self.nested(Self::arithmetic).map(Piece::Arithmetic),
            '(' => {
                self.bump();
                Some(Piece::Substitution(self.parenthesized()))
            }
            '{' => Some(self.braced()),
            '?' => self.bump().map(|_| Piece::Status),
            '1'..='9' => self.bump().map(|digit| Piece::Variable(digit.into())),
            special @ ('0' | '$' | '!' | '#' | '@' | '*' | '-') => {
                self.bump();
                self.not_simulated(&format!("the special variable `${special}`"));
                None
            }
            next if is_name_char(next) => {
                Some(Piece::Variable(self.take_while(is_name_char).into()))
            }
            _ => None,
        }
    }

    fn arithmetic(&mut self) -> Word {
        let (mut word, line, mut open) = (Word::default(), self.line, 0u32);
        while open > 0 || !self.eat("))") {
            match self.bump() {
                Some(sigil @ ('$' | '`')) => self.expansion(sigil, &mut word, true),
                Some(other) => {
                    open = (open + u32::from(other == '(')).saturating_sub((other == ')').into());
                    word.push_char(other);
                }
                None => {
                    self.unclosed(line, "`$((`");
                    break;
                }
            }
        }
        word
    }

    fn braced(&mut self) -> Piece {
        self.bump();
        let name = self.rest.split(|c| !is_name_char(c)).next().unwrap_or_default();
        if !name.is_empty() && self.eat(&format!("{name}:-")) {
            let (mut word, line) = (Word::default(), self.line);
            if self.nested(|parser| parser.interpolate(&mut word, Some('}'))) == Some(false) {
                self.unclosed(line, "`${`");
            }
            return Piece::Fallback(name.into(), word);
        }
        if let Some(piece) = self.of_array() {
            return piece;
        }
        let name = self.take_while(|c| c != '}' && c != '\n');
        if !self.eat("}") {
            self.fail(self.line, "syntax error: this `${` is never closed".into());
        } else if name == "?" {
            return Piece::Status;
        } else if !is_name(name) {
            let message = format!(
                "`${{{name}}}` is not simulated: only `${{NAME}}`, `${{NAME:-WORD}}` and `${{NAME[INDEX]}}` are"
            );
            self.fail(self.line, message);
        }
        Piece::Variable(name.into())
    }

    /// What follows `${`, if it is one of the forms that read an array.
    fn of_array(&mut self) -> Option<Piece> {
        let inside = self.rest.split_once('}')?.0;
        let (name, index) = inside.split_once('[')?;
        let piece = match (name.strip_prefix('#'), index) {
            (Some(name), "@]" | "*]") if is_name(name) => Piece::Count(name.into()),
            _ if !is_name(name) || index.starts_with(['@', '*']) && index != "@]" => return None,
            (_, "@]") => Piece::Elements(name.into()),
            _ => {
                self.eat(&format!("{name}["));
                let mut index = Word::default();
                self.nested(|parser| parser.interpolate(&mut index, Some(']')));
                if !self.eat("}") {
                    self.not_simulated("anything after the index in `${NAME[INDEX]}`");
                }
                return Some(Piece::Element(name.into(), index));
            }
        };
        self.eat(&format!("{inside}}}"));
        Some(piece)
    }

    fn backticks(&mut self) -> List {
        let line = self.line;
        let mut text = String::new();
        while !self.eat("`") {
            match self.bump() {
                Some('\\') if self.rest.starts_with(['$', '`', '\\']) => text.extend(self.bump()),
                Some(other) => text.push(other),
                None => {
                    self.unclosed(line, "backtick");
                    break;
                }
            }
        }
        if !self.can_nest() {
            return List::default();
        }
        let mut inner = Parser::new(&text, line, self.depth + 1);
        let list = inner.list(Until::EndOfText);
        inner.read_documents();
        self.adopt_error(inner);
        list
    }
}
