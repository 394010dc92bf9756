//! The browser's clock and media queries.

use leptos::prelude::window;
use web_sys::Element;

/// Real time in milliseconds since the page was opened.
pub fn wall_ms() -> f64 {
    window().performance().map_or(0.0, |performance| performance.now())
}

pub fn matches_media(query: &str) -> bool {
    window().match_media(query).ok().flatten().is_some_and(|list| list.matches())
}

pub fn ancestors(element: &Element) -> impl Iterator<Item = Element> {
    std::iter::successors(element.parent_element(), |element| element.parent_element())
}

/// Whether the element scrolls when what it holds is too high for it.
pub fn scrolls(element: &Element) -> bool {
    let style = window().get_computed_style(element).ok().flatten();
    style.is_some_and(|style| style.get_property_value("overflow-y").as_deref() == Ok("auto"))
}

pub fn scrolling_ancestor(element: &Element) -> Option<Element> {
    ancestors(element).find(scrolls)
}
