//! Small pieces of text that several areas show.

use leptos::prelude::*;
use setpoint_insight::tone::Tone;
use setpoint_viewmodel::view::Label;

/// Renders a sentence from the engine, with its `backticked` names as code.
pub fn prose(sentence: &str) -> AnyView {
    let part = |(index, text): (usize, &str)| match index % 2 {
        0 => text.to_owned().into_any(),
        _ => view! { <code>{text.to_owned()}</code> }.into_any(),
    };
    sentence.split('`').enumerate().map(part).collect_view().into_any()
}

/// A word in its tone's colour, beside its tone's shape.
pub fn tag(tone: Tone, word: &str) -> AnyView {
    view! {
        <span class=format!("tag {}", tone.name())>
            <span class="mark"></span>
            <span class="word clip">{word.to_owned()}</span>
        </span>
    }
    .into_any()
}

/// A label that leaves out its middle where room is short.
pub fn abridged(start: &'static str, middle: &'static str, end: &'static str) -> AnyView {
    view! { <span>{start} <span class="if-wide">{middle}</span> {end}</span> }.into_any()
}

pub fn chip(text: String) -> AnyView {
    view! { <span class="chip" title=text.clone()>{text.clone()}</span> }.into_any()
}

pub fn label_chips(labels: &[Label]) -> AnyView {
    labels.iter().map(|label| chip(label.to_string())).collect_view().into_any()
}

/// The heading above a namespace's objects. Cluster-scoped objects have the namespace `""`.
pub fn namespace_caption(name: &str) -> String {
    if name.is_empty() { "In no namespace".into() } else { format!("Namespace {name}") }
}

/// The simulated time, as `0:42.3` or `1:02:03`.
pub fn format_time(ms: u64) -> String {
    let hours = ms / 3_600_000;
    let minutes = ms / 60_000 % 60;
    let seconds = ms / 1000 % 60;
    match hours {
        0 => format!("{minutes}:{seconds:02}.{}", ms / 100 % 10),
        _ => format!("{hours}:{minutes:02}:{seconds:02}"),
    }
}

/// Formats a boolean for an ARIA attribute. Leptos would write a `bool` as a bare attribute.
pub fn aria_bool(value: bool) -> &'static str {
    if value { "true" } else { "false" }
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_clock_trades_tenths_for_hours() {
        assert_eq!(super::format_time(42_399), "0:42.3");
        assert_eq!(super::format_time(3_723_000), "1:02:03");
    }
}
