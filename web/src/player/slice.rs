//! How long one piece of work may keep the page from answering.

use super::wall_ms;

/// For work that the learner is waiting for. The rest of a frame is left for drawing and input.
pub const SLICE_MS: f64 = 30.0;

/// Says when to yield: after so long, but only once it has been asked `least_steps` times.
///
/// That many steps are always done at once, so small things behave alike on a slow machine.
pub fn slice(ms: f64, mut least_steps: u32) -> impl FnMut() -> bool {
    let until = wall_ms() + ms;
    move || {
        least_steps = least_steps.saturating_sub(1);
        least_steps == 0 && wall_ms() > until
    }
}
