//! Splits a goal into words, quoted strings and parentheses.

/// This also bounds the depth of a goal, and so the stack needed to evaluate it.
const MAX_TOKENS: usize = 300;

#[derive(Clone, Copy)]
pub struct GoalToken<'a> {
    /// The text without its quotes.
    pub text: &'a str,
    pub is_quoted: bool,
    start: usize,
    end: usize,
}

pub struct GoalTokens<'a> {
    source: &'a str,
    all: Vec<GoalToken<'a>>,
    index: usize,
}

impl<'a> GoalTokens<'a> {
    pub fn of(source: &'a str) -> Result<GoalTokens<'a>, String> {
        let mut all = Vec::new();
        let mut rest = source.trim_start();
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
            all.push(GoalToken { text, is_quoted, start, end: start + length });
            rest = rest[length..].trim_start();
            if all.len() > MAX_TOKENS {
                return Err(format!("a goal may have at most {MAX_TOKENS} words; split it"));
            }
        }
        Ok(GoalTokens { source, all, index: 0 })
    }

    /// The next token, if it is not quoted.
    pub fn peek(&self) -> Option<&'a str> {
        self.peek_past(0)
    }

    pub fn peek_past(&self, count: usize) -> Option<&'a str> {
        self.all.get(self.index + count).filter(|token| !token.is_quoted).map(|token| token.text)
    }

    pub fn eat(&mut self, word: &str) -> bool {
        let is_next = self.peek() == Some(word);
        self.index += usize::from(is_next);
        is_next
    }

    pub fn expect(&mut self, word: &str) -> Result<(), String> {
        if self.eat(word) { Ok(()) } else { Err(self.unexpected(&format!("`{word}`"))) }
    }

    /// Reads the next word or string. `wanted` describes it for the error if there is none.
    pub fn word(&mut self, wanted: &str) -> Result<&'a str, String> {
        let token = self.all.get(self.index).filter(|_| !matches!(self.peek(), Some("(" | ")")));
        let text = token.ok_or_else(|| self.unexpected(wanted))?.text;
        self.index += 1;
        Ok(text)
    }

    pub fn finish(&self, wanted: &str) -> Result<(), String> {
        if self.index == self.all.len() { Ok(()) } else { Err(self.unexpected(wanted)) }
    }

    pub fn unexpected(&self, wanted: &str) -> String {
        match self.all.get(self.index) {
            Some(token) => format!("expected {wanted}, but found `{}`", token.text),
            None => format!("expected {wanted}, but the line ends"),
        }
    }

    pub fn position(&self) -> usize {
        self.index
    }

    /// The source text from the token at index `start` up to the current position.
    pub fn source_since(&self, start: usize) -> &'a str {
        match self.all.get(start..self.index) {
            Some([first, .., last]) => &self.source[first.start..last.end],
            Some([only]) => &self.source[only.start..only.end],
            _ => "",
        }
    }
}

/// The length of the first word. A path's filter, such as `[?(@.type == "Ready")]`, is part of it.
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
