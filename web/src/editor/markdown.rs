//! Highlights a lesson's Markdown as HTML: headings, code fences and the code between them.

use super::highlight::{by_line, push};

pub fn html(text: &str, marked: &[u32]) -> String {
    let mut is_fenced = false;
    by_line(text, marked, |html, line| {
        let is_fence = line.starts_with("```");
        is_fenced ^= is_fence;
        let class = match line {
            _ if is_fence || line == "---" => "faint",
            _ if is_fenced => "literal",
            _ if line.starts_with('#') => "key",
            _ => "",
        };
        push(html, class, line);
    })
}
