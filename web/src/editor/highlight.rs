//! Highlights read-only YAML as HTML, a line at a time, so that showing it needs no download. It
//! uses heuristics and not a parser, and never drops a character.

/// Returns a `<div>` for each line.
pub fn listing(text: &str) -> String {
    // The indentation of the field whose `|` or `>` block is being read.
    let mut block: Option<usize> = None;
    let mut html = String::new();
    for line in text.trim_end().split('\n') {
        let (indent, content) = line.split_at(line.len() - line.trim_start_matches(' ').len());
        html.extend(["<div>", indent]);
        if block.is_some_and(|outer| content.is_empty() || indent.len() > outer) {
            push(&mut html, "", content);
        } else {
            block = push_content(&mut html, content).map(|dashes| indent.len() + dashes);
        }
        html += "</div>";
    }
    html
}

/// Highlights a line without its indentation. If the line opens a block scalar, returns the offset
/// of its key.
fn push_content(html: &mut String, content: &str) -> Option<usize> {
    let (code, comment) = content.split_at(comment_start(content));
    let is_separator = code.trim_end() == "---";
    let entry = if is_separator { "" } else { code.trim_start_matches("- ") };
    let dashes = &code[..code.len() - entry.len()];
    let colon = entry.find(": ").or(entry.strip_suffix(':').map(str::len));
    let (key, value) = match colon.filter(|_| !entry.starts_with(['[', '{'])) {
        Some(colon) => entry.split_at(colon + 1),
        None => ("", entry),
    };
    let bare = value.trim();
    let is_number = bare.contains(char::is_numeric)
        && bare.chars().all(|letter| letter.is_ascii_digit() || ".-".contains(letter));
    let is_literal = is_number || ["true", "false", "null"].contains(&bare);
    push(html, "faint", dashes);
    push(html, "key", key);
    push(html, if is_literal { "literal" } else { "" }, value);
    push(html, "faint", comment);
    bare.starts_with(['|', '>']).then_some(if key.is_empty() { 0 } else { dashes.len() })
}

/// Returns the offset of the comment, or the length if there is none. A `#` starts a comment after
/// a space, outside quotes.
fn comment_start(content: &str) -> usize {
    let mut quote = None;
    let mut previous = ' ';
    for (offset, letter) in content.char_indices() {
        match (quote, letter) {
            (None, '#') if previous == ' ' => return offset,
            (None, '"' | '\'') if !previous.is_alphanumeric() => quote = Some(letter),
            (Some(opener), _) if opener == letter => quote = None,
            _ => {}
        }
        previous = letter;
    }
    content.len()
}

fn push(html: &mut String, class: &str, text: &str) {
    let escaped = text.replace('&', "&amp;").replace('<', "&lt;");
    if class.is_empty() || text.is_empty() {
        *html += &escaped;
    } else {
        html.extend(["<span class=\"", class, "\">", &escaped, "</span>"]);
    }
}

#[cfg(test)]
mod tests {
    /// Shows each span as `[class text]`.
    fn sketch(text: &str) -> String {
        let html = super::listing(text).replace("<span class=\"", "[").replace("\">", " ");
        html.replace("</span>", "]").replace("<div>", "").replace("</div>", "\n")
    }

    #[test]
    fn keys_numbers_and_comments_stand_out() {
        assert_eq!(sketch("- port: 80 # é"), "[faint - ][key port:][literal  80 ][faint # é]\n");
        assert_eq!(sketch("a: 'b # c'"), "[key a:] 'b # c'\n");
    }

    #[test]
    fn a_block_of_text_is_plain_until_its_indentation_ends() {
        assert_eq!(
            sketch("- a: |\n    b: 1\n  c:"),
            "[faint - ][key a:] |\n    b: 1\n  [key c:]\n"
        );
    }

    #[test]
    fn markup_stays_text() {
        assert_eq!(super::listing("<b>&lt;"), "<div>&lt;b>&amp;lt;</div>");
    }
}
