//! A lesson as coloured HTML: headings and fences stand out, and what is fenced reads as code.

use super::highlight::push;

pub fn html(text: &str, marked: &[u32]) -> String {
    let (mut html, mut is_fenced) = (String::new(), false);
    for (number, line) in (1..).zip(text.split('\n')) {
        html += if marked.contains(&number) { "<div class=\"is-wrong\">" } else { "<div>" };
        let is_fence = line.starts_with("```");
        is_fenced ^= is_fence;
        let class = match line {
            _ if is_fence || line == "---" => "faint",
            _ if is_fenced => "literal",
            _ if line.starts_with('#') => "key",
            _ => "",
        };
        push(&mut html, class, line);
        html += "</div>";
    }
    html
}
