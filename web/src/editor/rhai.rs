//! Highlights a Rhai script as HTML, a line at a time. It uses heuristics and not a parser.

use super::highlight::{by_line, push};

const KEYWORDS: [&str; 17] = [
    "break", "catch", "const", "continue", "do", "else", "fn", "for", "if", "in", "let", "loop",
    "return", "switch", "throw", "try", "while",
];

pub fn html(text: &str, marked: &[u32]) -> String {
    by_line(text, marked, |html, mut rest| {
        while !rest.is_empty() {
            let (class, length) = token(rest);
            push(html, class, &rest[..length]);
            rest = &rest[length..];
        }
    })
}

/// Returns the CSS class and the length of the first token.
fn token(text: &str) -> (&'static str, usize) {
    let word_end = text.find(|letter: char| !letter.is_alphanumeric() && letter != '_');
    let word = &text[..word_end.unwrap_or(text.len())];
    match text.chars().next().unwrap_or_default() {
        '/' if text.starts_with("//") => ("faint", text.len()),
        quote @ ('"' | '\'' | '`') => ("literal", quoted_length(text, quote)),
        first if word.is_empty() => ("", first.len_utf8()),
        first if first.is_ascii_digit() || ["true", "false"].contains(&word) => {
            ("literal", word.len())
        }
        _ if KEYWORDS.contains(&word) => ("key", word.len()),
        _ => ("", word.len()),
    }
}

fn quoted_length(text: &str, quote: char) -> usize {
    let mut is_escaped = false;
    for (offset, letter) in text.char_indices().skip(1) {
        if letter == quote && !is_escaped {
            return offset + 1;
        }
        is_escaped = letter == '\\' && !is_escaped;
    }
    text.len()
}

#[cfg(test)]
mod tests {
    fn sketch(text: &str) -> String {
        crate::editor::highlight::sketch(&super::html(text, &[]))
    }

    #[test]
    fn keywords_values_and_comments_stand_out() {
        assert_eq!(sketch("let info = 3; // é"), "[key let] info = [literal 3]; [faint // é]\n");
        assert_eq!(sketch(r#"f("a\"//b") → x"#), "f([literal \"a\\\"//b\"]) → x\n");
    }

    #[test]
    fn markup_and_an_open_quote_stay_text() {
        assert_eq!(sketch("a <b \"<i"), "a &lt;b [literal \"&lt;i]\n");
    }
}
