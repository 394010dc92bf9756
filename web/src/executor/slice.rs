//! Time slices, which limit how long one piece of work may block the page.

use crate::browser::wall_ms;

/// The slice for work that the learner is waiting for. The rest of a frame is left for drawing and
/// input.
pub const SLICE_MS: f64 = 30.0;

/// Returns a `must_yield` callback. It is true once `ms` have passed and it has been called at
/// least `min_steps` times.
///
/// The minimum makes small tasks finish in one slice even on a slow machine.
pub fn slice(ms: f64, mut min_steps: u32) -> impl FnMut() -> bool {
    let until = wall_ms() + ms;
    move || {
        min_steps = min_steps.saturating_sub(1);
        min_steps == 0 && wall_ms() > until
    }
}
