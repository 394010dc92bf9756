//! The one shape by which a pod is known, at every size.

use leptos::prelude::*;
use setpoint_insight::tone::Tone;

/// A hexagon 1 em high, in the tone's colour and with the tone's sign. Words beside it give the
/// state, so a screen reader skips it.
pub fn pod_glyph(tone: Tone) -> AnyView {
    view! { <span class=format!("pod-glyph {}", tone.name()) aria-hidden="true"></span> }.into_any()
}
