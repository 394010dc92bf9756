//! Emphasis, code and links. Whatever else Markdown or HTML would act on stays text.
//!
//! A full CommonMark parser would add much to the page's download, only for most of what it
//! understands to be refused.

use super::Reader;
use crate::lesson::stage::one_of;
use crate::lesson::{CONTROLS, Inline, Objects, PANELS, PARTS, RUNGS, Target, check_name, plain};

/// Marks that are never closed cost a search each, so this keeps reading quick.
const LONGEST_PASSAGE: usize = 4000;
const MAX_DEPTH: u32 = 6;

#[derive(Clone, Copy)]
struct Place {
    line: u32,
    depth: u32,
    is_in_link: bool,
}

impl Reader {
    pub(super) fn inlines(&mut self, line: u32, text: &str) -> Vec<Inline> {
        if text.len() > LONGEST_PASSAGE {
            self.complain(
                line,
                format!("a paragraph may have at most {LONGEST_PASSAGE} characters"),
            );
            return Vec::new();
        }
        self.stretch(text, Place { line, depth: 0, is_in_link: false })
    }

    fn stretch(&mut self, text: &str, mut place: Place) -> Vec<Inline> {
        let (mut inlines, mut rest, mut is_in_word) = (Vec::new(), text, false);
        while let Some(first) = rest.chars().next() {
            let marked = if first == '_' && is_in_word { None } else { self.marked(rest, place) };
            let (inline, after) = marked.unwrap_or_else(|| literal(rest, first));
            match (inlines.last_mut(), inline) {
                (Some(Inline::Text(earlier)), Inline::Text(more)) => earlier.push_str(&more),
                (_, inline) => inlines.push(inline),
            }
            place.line += rest[..rest.len() - after.len()].matches('\n').count() as u32;
            (rest, is_in_word) = (after, first.is_alphanumeric());
        }
        inlines
    }

    /// The code, emphasis or link with which the text begins, and what follows it.
    fn marked<'a>(&mut self, text: &'a str, place: Place) -> Option<(Inline, &'a str)> {
        if let Some((code, after)) = code_span(text) {
            return Some((Inline::Code(code.trim().replace('\n', " ")), after));
        }
        let inner = Place { depth: place.depth + 1, ..place };
        if inner.depth > MAX_DEPTH {
            return None;
        }
        if let Some(rest) = text.strip_prefix('[').filter(|_| !place.is_in_link) {
            let (label, rest) = split_outside_code(rest, "]")?;
            let (target, after) = rest.strip_prefix('(')?.split_once(')')?;
            let text = self.stretch(label, Place { is_in_link: true, ..inner });
            let target = self.accept(place.line, target_of(target.trim(), &text))?;
            self.links.push((place.line, target.clone()));
            return Some((Inline::Link { text, target }, after));
        }
        let mark = ["**", "*", "_"].into_iter().find(|mark| text.starts_with(mark))?;
        let (stressed, after) = split_outside_code(&text[mark.len()..], mark)?;
        if stressed.is_empty() || stressed.trim() != stressed {
            return None;
        }
        let stressed = self.stretch(stressed, inner);
        Some((
            if mark == "**" { Inline::Strong(stressed) } else { Inline::Emphasis(stressed) },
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

fn target_of(target: &str, text: &[Inline]) -> Result<Target, String> {
    Ok(match target.split_once(':').unwrap_or_default() {
        ("https" | "http", rest)
            if rest.starts_with("//") && !rest.contains(char::is_whitespace) =>
        {
            Target::Web(target.into())
        }
        ("term", "") => Target::Term(plain(text)),
        ("term", term) => Target::Term(term.into()),
        ("lesson", name) => check_name(name).map(|()| Target::Lesson(name.into()))?,
        ("stage", objects) => Target::Objects(objects_of(objects)?),
        ("panel", name) => Target::Panel(one_of(name, "panel", PANELS)?),
        ("rung", name) => Target::Rung(one_of(name, "rung", RUNGS)?),
        ("control", name) => Target::Control(one_of(name, "control", CONTROLS)?),
        ("part", name) => Target::Part(one_of(name, "part", PARTS)?),
        _ => {
            return Err(format!(
                "a link cannot lead to `{target}`. It begins with https://, term:, lesson:, \
                 stage:, panel:, rung:, control: or part:"
            ));
        }
    })
}

/// `[NAMESPACE:]KIND[/NAME][?SELECTOR]`, since a link's target has no spaces.
fn objects_of(target: &str) -> Result<Objects, String> {
    let (objects, selector) = target.split_once('?').unwrap_or((target, ""));
    let (namespace, objects) = objects.split_once(':').unwrap_or(("", objects));
    let flags = [("-n", namespace), ("-l", selector)].into_iter().filter(|it| !it.1.is_empty());
    Objects::parse(
        &flags.fold(objects.into(), |set: String, (flag, it)| format!("{set} {flag} {it}")),
    )
}
