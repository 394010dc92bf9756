//! Cuts a goal into words, quoted strings and parentheses.

/// This bounds the depth of a goal too, and so the stack that judging it takes.
const MOST_TOKENS: usize = 300;

#[derive(Clone, Copy)]
pub struct Token<'a> {
    /// Without its quotes.
    pub text: &'a str,
    pub is_quoted: bool,
    start: usize,
    end: usize,
}

pub struct Tokens<'a> {
    source: &'a str,
    all: Vec<Token<'a>>,
    at: usize,
}

impl<'a> Tokens<'a> {
    pub fn of(source: &'a str) -> Result<Tokens<'a>, String> {
        let (mut all, mut rest) = (Vec::new(), source.trim_start());
        while let Some(first) = rest.chars().next() {
            let is_quoted = matches!(first, '"' | '\'');
            let length = match first {
                '(' | ')' => 1,
                _ if is_quoted => {
                    2 + rest[1..].find(first).ok_or(format!("a {first} is never closed"))?
                }
                _ => word_length(rest),
            };
            let text = if is_quoted { &rest[1..length - 1] } else { &rest[..length] };
            let start = source.len() - rest.len();
            all.push(Token { text, is_quoted, start, end: start + length });
            rest = rest[length..].trim_start();
            if all.len() > MOST_TOKENS {
                return Err(format!("a goal may have at most {MOST_TOKENS} words; split it"));
            }
        }
        Ok(Tokens { source, all, at: 0 })
    }

    /// The next token, if it is not quoted.
    pub fn peek(&self) -> Option<&'a str> {
        self.peek_past(0)
    }

    pub fn peek_past(&self, count: usize) -> Option<&'a str> {
        self.all.get(self.at + count).filter(|token| !token.is_quoted).map(|token| token.text)
    }

    pub fn eat(&mut self, word: &str) -> bool {
        let is_next = self.peek() == Some(word);
        self.at += usize::from(is_next);
        is_next
    }

    pub fn expect(&mut self, word: &str) -> Result<(), String> {
        if self.eat(word) { Ok(()) } else { Err(self.unexpected(&format!("`{word}`"))) }
    }

    /// The next word or string. `wanted` says what it stands for, in case there is none.
    pub fn word(&mut self, wanted: &str) -> Result<&'a str, String> {
        let token = self.all.get(self.at).filter(|_| !matches!(self.peek(), Some("(" | ")")));
        let text = token.ok_or_else(|| self.unexpected(wanted))?.text;
        self.at += 1;
        Ok(text)
    }

    pub fn finish(&self, wanted: &str) -> Result<(), String> {
        if self.at == self.all.len() { Ok(()) } else { Err(self.unexpected(wanted)) }
    }

    pub fn unexpected(&self, wanted: &str) -> String {
        match self.all.get(self.at) {
            Some(token) => format!("expected {wanted}, but found `{}`", token.text),
            None => format!("expected {wanted}, but the line ends"),
        }
    }

    pub fn place(&self) -> usize {
        self.at
    }

    /// What has been read since then, as it was written.
    pub fn source_since(&self, place: usize) -> &'a str {
        match self.all.get(place..self.at) {
            Some([first, .., last]) => &self.source[first.start..last.end],
            Some([only]) => &self.source[only.start..only.end],
            _ => "",
        }
    }
}

/// A path's filter, such as `[?(@.type == "Ready")]`, is part of its word.
fn word_length(text: &str) -> usize {
    let mut depth = 0u32;
    let ends = |c: char| {
        match c {
            '[' => depth += 1,
            ']' => depth = depth.saturating_sub(1),
            _ => {}
        }
        depth == 0 && (c.is_whitespace() || c == '(' || c == ')')
    };
    text.find(ends).unwrap_or(text.len())
}
