//! Parses emphasis, code spans and links. Any other Markdown or HTML stays plain text.
//!
//! A full CommonMark parser would add much to the page's download, and most of what it understands
//! would then have to be rejected.

use super::LessonParser;
use crate::lesson::stage::one_of;
use crate::lesson::{
    CONTROLS, Inline, LinkTarget, ObjectQuery, PANELS, PARTS, RUNGS, check_name, plain_text,
};

/// Each unclosed mark costs a search to the end of the paragraph, so this limit keeps parsing fast.
const MAX_PARAGRAPH_CHARS: usize = 4000;
const MAX_DEPTH: u32 = 6;

#[derive(Clone, Copy)]
struct InlineContext {
    line: u32,
    depth: u32,
    is_in_link: bool,
}

impl LessonParser {
    pub(super) fn inlines(&mut self, line: u32, text: &str) -> Vec<Inline> {
        if text.chars().count() > MAX_PARAGRAPH_CHARS {
            self.error(
                line,
                format!("a paragraph may have at most {MAX_PARAGRAPH_CHARS} characters"),
            );
            return Vec::new();
        }
        self.parse_spans(text, InlineContext { line, depth: 0, is_in_link: false })
    }

    fn parse_spans(&mut self, text: &str, mut context: InlineContext) -> Vec<Inline> {
        let mut inlines = Vec::new();
        let mut rest = text;
        let mut is_in_word = false;
        while let Some(first) = rest.chars().next() {
            let marked =
                if first == '_' && is_in_word { None } else { self.parse_markup(rest, context) };
            let (inline, after) = marked.unwrap_or_else(|| literal(rest, first));
            match (inlines.last_mut(), inline) {
                (Some(Inline::Text(earlier)), Inline::Text(more)) => earlier.push_str(&more),
                (_, inline) => inlines.push(inline),
            }
            context.line += rest[..rest.len() - after.len()].matches('\n').count() as u32;
            rest = after;
            is_in_word = first.is_alphanumeric();
        }
        inlines
    }

    /// Parses the code span, emphasis or link at the start of the text. Returns it with the rest.
    fn parse_markup<'a>(
        &mut self,
        text: &'a str,
        context: InlineContext,
    ) -> Option<(Inline, &'a str)> {
        if let Some((code, after)) = code_span(text) {
            return Some((Inline::Code(code.trim().replace('\n', " ")), after));
        }
        let inner = InlineContext { depth: context.depth + 1, ..context };
        if inner.depth > MAX_DEPTH {
            return None;
        }
        if let Some(rest) = text.strip_prefix('[').filter(|_| !context.is_in_link) {
            let (label, rest) = split_outside_code(rest, "]")?;
            let (target, after) = rest.strip_prefix('(')?.split_once(')')?;
            let text = self.parse_spans(label, InlineContext { is_in_link: true, ..inner });
            let target = self.ok_or_report(context.line, parse_target(target.trim(), &text))?;
            self.links.push((context.line, target.clone()));
            return Some((Inline::Link { text, target }, after));
        }
        let mark = ["**", "*", "_"].into_iter().find(|mark| text.starts_with(mark))?;
        let (emphasized, after) = split_outside_code(&text[mark.len()..], mark)?;
        if emphasized.is_empty() || emphasized.trim() != emphasized {
            return None;
        }
        let emphasized = self.parse_spans(emphasized, inner);
        Some((
            if mark == "**" { Inline::Strong(emphasized) } else { Inline::Emphasis(emphasized) },
            after,
        ))
    }
}

fn literal(text: &str, first: char) -> (Inline, &str) {
    let after = &text[first.len_utf8()..];
    match (first, after.chars().next()) {
        ('\\', Some(mark)) if mark.is_ascii_punctuation() => {
            (Inline::Text(mark.into()), &after[1..])
        }
        ('\n', _) => (Inline::Text(" ".into()), after),
        _ => (Inline::Text(first.into()), after),
    }
}

fn code_span(text: &str) -> Option<(&str, &str)> {
    let marks = ["``", "`"].into_iter().find(|marks| text.starts_with(marks))?;
    text[marks.len()..].split_once(marks)
}

fn split_outside_code<'a>(text: &'a str, mark: &str) -> Option<(&'a str, &'a str)> {
    let mut rest = text;
    loop {
        if let Some(after) = rest.strip_prefix(mark) {
            return Some((&text[..text.len() - rest.len()], after));
        }
        let mut characters = rest.chars();
        if characters.next()? == '\\' {
            characters.next();
        }
        rest = code_span(rest).map_or(characters.as_str(), |(_, after)| after);
    }
}

fn parse_target(target: &str, text: &[Inline]) -> Result<LinkTarget, String> {
    Ok(match target.split_once(':').unwrap_or_default() {
        ("https" | "http", rest)
            if rest.starts_with("//") && !rest.contains(char::is_whitespace) =>
        {
            LinkTarget::Web(target.into())
        }
        ("term", "") => LinkTarget::Term(plain_text(text)),
        ("term", term) => LinkTarget::Term(term.into()),
        ("lesson", name) => check_name(name).map(|()| LinkTarget::Lesson(name.into()))?,
        ("stage", objects) => LinkTarget::Objects(parse_objects(objects)?),
        ("panel", name) => LinkTarget::Panel(one_of(name, "panel", PANELS)?),
        ("rung", name) => LinkTarget::Rung(one_of(name, "rung", RUNGS)?),
        ("control", name) => LinkTarget::Control(one_of(name, "control", CONTROLS)?),
        ("part", name) => LinkTarget::Part(one_of(name, "part", PARTS)?),
        _ => {
            return Err(format!(
                "a link cannot lead to `{target}`. It begins with https://, term:, lesson:, \
                 stage:, panel:, rung:, control: or part:"
            ));
        }
    })
}

/// Parses `[NAMESPACE:]KIND[/NAME][?SELECTOR]`. This syntax is needed because a link's target
/// cannot have spaces.
fn parse_objects(target: &str) -> Result<ObjectQuery, String> {
    let (objects, selector) = target.split_once('?').unwrap_or((target, ""));
    let (namespace, objects) = objects.split_once(':').unwrap_or(("", objects));
    let flags =
        [("-n", namespace), ("-l", selector)].into_iter().filter(|(_, value)| !value.is_empty());
    ObjectQuery::parse(
        &flags.fold(objects.into(), |set: String, (flag, value)| format!("{set} {flag} {value}")),
    )
}
