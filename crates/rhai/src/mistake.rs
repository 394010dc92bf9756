//! The error that a script cannot catch.

use rhai::{EvalAltResult, Position};

/// Builds the error for a bug in the script itself. A retry cannot help, so `catch` does not see
/// it.
pub fn mistake(message: &str) -> Box<EvalAltResult> {
    EvalAltResult::ErrorTerminated(message.into(), Position::NONE).into()
}
