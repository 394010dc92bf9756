//! Icons, as SVG paths on a 16 by 16 grid. Fonts would draw these signs unevenly, or as emoji.

use leptos::prelude::*;

pub const LOGO: &str = "M8 1.5a6.5 6.5 0 1 0 .01 0M8 6a2 2 0 1 0 .01 0";
pub const PLAY: &str = "M4 2.5v11L13 8zM6 5v6l4-3zM7 8h1";
pub const PAUSE: &str = "M4.5 3v10h1V3zM10.5 3v10h1V3z";
pub const STEP: &str = "M2 8h8M7 4.5 10.5 8 7 11.5M13.5 3.5v9";
pub const BACK: &str = "M14 8H6M9 4.5 5.5 8 9 11.5M2.5 3.5v9";
pub const SKIP: &str = "M3 4l4 4-4 4M8.5 4l4 4-4 4";
pub const UNDO: &str = "M5.5 2.5 2.5 5.5l3 3M2.5 5.5h7a4 4 0 0 1 0 8H6";
pub const SHARE: &str = "M8 10V2M5 4.8 8 2l3 2.8M3 8.5v5h10v-5";
pub const FOLDER: &str = "M2 3.5h4l1.5 2H14v7H2z";
pub const RESET: &str = "M2.5 2.5v3.5H6M2.8 6A5.6 5.6 0 1 1 2.6 9.5";
pub const THEME: &str = "M8 1.5a6.5 6.5 0 1 0 .01 0v13M9.5 2v12M11 3v10M12.5 4v8M14 7v2";
pub const PLUS: &str = "M3 8h10M8 3v10";
pub const MINUS: &str = "M3 8h10";
pub const CLOSE: &str = "M4 4l8 8M12 4l-8 8";
pub const INSPECT: &str = "M7 2.5a4.5 4.5 0 1 0 .01 0M10.3 10.3 14 14";
pub const GRIP: &str = "M6 4h.1M10 4h.1M6 8h.1M10 8h.1M6 12h.1M10 12h.1";
pub const CHECK: &str = "M3 8.5l3.3 3.3L13 4.5";
pub const LEFT: &str = "M10 3.5 5.5 8l4.5 4.5";
pub const GROW: &str = "M5 5.5l3-3 3 3M5 10.5l3 3 3-3";
pub const SHRINK: &str = "M5 3l3 3 3-3M5 13l3-3 3 3";
pub const UP: &str = "M3.5 10 8 5.5l4.5 4.5";
pub const DOWN: &str = "M3.5 6 8 10.5 12.5 6";

pub fn icon(path: &'static str) -> AnyView {
    view! {
        <svg class="icon" viewBox="0 0 16 16" aria-hidden="true">
            <path d=path />
        </svg>
    }
    .into_any()
}
