//! What has appeared in the terminal, in words.

use std::sync::Arc;

use setpoint::{Origin, TranscriptEntry};

/// `earlier` is the transcript as it was last told.
pub fn news_of(entry: &Arc<TranscriptEntry>, earlier: &[Arc<TranscriptEntry>]) -> String {
    // After a rewind, another command may have the same number.
    let known = earlier.binary_search_by_key(&entry.id, |it| it.id).ok().map(|at| &earlier[at]);
    let known = known.filter(|it| it.at_ms == entry.at_ms && it.command == entry.command);
    if known.is_some_and(|it| it.status.is_some()) {
        return String::new();
    }
    let unheard = |text: fn(&TranscriptEntry) -> &str| {
        text(entry).get(known.map_or(0, |it| text(it).len())..).unwrap_or_default().lines()
    };
    let notices = entry.notices.iter().skip(known.map_or(0, |it| it.notices.len()));
    let mut lines: Vec<&str> = unheard(|it| &it.stdout).chain(unheard(|it| &it.stderr)).collect();
    lines.extend(notices.map(String::as_str));

    let command = entry.command.lines().next().unwrap_or_default();
    let is_silent = entry.stdout.is_empty() && lines.is_empty();
    let lead = match (entry.origin, known, entry.status) {
        (Origin::Click | Origin::Scene, None, _) => format!("Command: {command}"),
        (Origin::Click | Origin::Scene, ..) => String::new(),
        // Whoever typed it knows what it was, but not whether it is over.
        (_, None, None) if is_silent => "Started".into(),
        (_, _, Some(0)) if is_silent => "Done".into(),
        (_, _, Some(_)) if is_silent => "Failed".into(),
        _ => String::new(),
    };
    let lines = [lead.as_str()].into_iter().chain(lines).map(|it| it.trim().trim_end_matches('.'));
    lines.filter(|it| !it.is_empty()).map(|it| format!("{it}. ")).collect()
}

#[cfg(test)]
mod tests {
    use setpoint::Run;

    use super::*;

    #[test]
    fn output_is_told_once_however_late_it_comes() {
        let (mut run, mut earlier) = (Run::new(1), Vec::new());
        let mut hear = |run: &Run| {
            let now: Vec<_> = run.transcript().cloned().map(Arc::new).collect();
            let news: String = now.iter().map(|entry| news_of(entry, &earlier)).collect();
            earlier = now;
            news
        };
        run.submit("sleep 2; echo late", Origin::Typed);
        assert_eq!(hear(&run), "Started. ");
        run.advance(3000);
        assert!(hear(&run).ends_with("late. "));
        assert_eq!(hear(&run), "");
        run.submit("echo late", Origin::Click);
        assert_eq!(hear(&run), "Command: echo late. late. ");
    }
}
