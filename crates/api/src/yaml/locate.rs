//! Finds the line of a YAML document on which a field is written.

use saphyr_parser::{Event, Parser, StrInput};

/// Returns the line of `path`, such as `spec.containers[0].image`, in the document that starts on
/// line `start`.
///
/// If the field is absent, this returns the line of the nearest enclosing field that is present.
pub fn line_of(text: &str, start: u32, path: &str) -> u32 {
    let lines_before = start.saturating_sub(1);
    let skipped: usize = text.split_inclusive('\n').take(lines_before as usize).map(str::len).sum();
    let parser = Parser::new_from_str(text[skipped..].trim_start_matches('\u{feff}'));
    let mut finder = LineFinder { parser, line: 1 };
    finder.follow(path);
    lines_before + finder.line
}

struct LineFinder<'a> {
    parser: Parser<'a, StrInput<'a>>,
    line: u32,
}

impl<'a> LineFinder<'a> {
    fn next(&mut self) -> Option<(Event<'a>, u32)> {
        let (event, span) = self.parser.next_event()?.ok()?;
        Some((event, span.start.line() as u32))
    }

    fn follow(&mut self, mut path: &str) -> Option<()> {
        let mut node = self.next()?.0;
        while !path.is_empty() {
            (node, path) = match node {
                Event::StreamStart | Event::DocumentStart(_) => (self.next()?.0, path),
                Event::MappingStart(..) => self.enter_field(path)?,
                Event::SequenceStart(..) => self.enter_item(path)?,
                _ => break,
            };
        }
        Some(())
    }

    fn enter_field<'p>(&mut self, path: &'p str) -> Option<(Event<'a>, &'p str)> {
        loop {
            let (Event::Scalar(key, ..), line) = self.next()? else { return None };
            let value = self.next()?.0;
            if let Some(rest) = after_key(path, &key) {
                self.line = line;
                return Some((value, rest));
            }
            self.skip(value)?;
        }
    }

    fn enter_item<'p>(&mut self, path: &'p str) -> Option<(Event<'a>, &'p str)> {
        let (position, rest) = path.strip_prefix('[')?.split_once(']')?;
        for _ in 0..position.parse::<u32>().ok()? {
            let item = self.next()?.0;
            self.skip(item)?;
        }
        let (item, line) = self.next().filter(|(item, _)| *item != Event::SequenceEnd)?;
        self.line = line;
        Some((item, rest))
    }

    /// Skips the node that `event` opens. Returns `None` if the event closes a node instead.
    fn skip(&mut self, mut event: Event<'a>) -> Option<()> {
        let mut depth = 0_u32;
        loop {
            match event {
                Event::MappingStart(..) | Event::SequenceStart(..) => depth += 1,
                Event::MappingEnd | Event::SequenceEnd => depth = depth.checked_sub(1)?,
                _ => {}
            }
            if depth == 0 {
                return Some(());
            }
            event = self.next()?.0;
        }
    }
}

/// Strips a leading `key`, `.key` or `[key]` from a path.
fn after_key<'p>(path: &'p str, key: &str) -> Option<&'p str> {
    if let Some(bracketed) = path.strip_prefix('[') {
        return bracketed.strip_prefix(key)?.strip_prefix(']');
    }
    let rest = path.strip_prefix('.').unwrap_or(path).strip_prefix(key)?;
    (rest.is_empty() || rest.starts_with(['.', '['])).then_some(rest)
}

#[cfg(test)]
mod tests {
    use super::line_of;

    const TEXT: &str = "spec: 1\n---\nspecial: {a: [1]}\nspec:\n  list:\n  - a: 1\n  - b: 2\n    \
        a.b/c: 3\n  last: {\"x\": 1,\n    \"y\": 2}\n";

    #[test]
    fn a_path_leads_through_maps_and_lists_of_one_document() {
        assert_eq!(line_of(TEXT, 3, "spec.list[1][a.b/c]"), 8);
        assert_eq!(line_of(TEXT, 3, "spec.last.y"), 10);
    }

    #[test]
    fn an_absent_field_is_placed_at_what_would_hold_it() {
        assert_eq!(line_of(TEXT, 3, "spec.list[1].image"), 7);
        assert_eq!(line_of(TEXT, 3, "spec.list[2].image"), 5);
        assert_eq!(line_of(TEXT, 3, "metadata.name"), 3);
    }
}
