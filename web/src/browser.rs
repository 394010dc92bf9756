//! The browser's clock and media queries.

use leptos::prelude::window;

/// Real time in milliseconds since the page was opened.
pub fn wall_ms() -> f64 {
    window().performance().map_or(0.0, |performance| performance.now())
}

pub fn matches_media(query: &str) -> bool {
    window().match_media(query).ok().flatten().is_some_and(|list| list.matches())
}
