//! How evaluation unwinds.

/// The reason that evaluation stopped without an exit status.
pub(crate) enum Unwind {
    Blocked {
        deadline_ms: Option<u64>,
    },
    Exit(u8),
    /// An error that ends the statement, but not the script.
    AbortStatement,
    Break,
    Continue,
    TooMuchText,
    TooManySteps,
    TooDeep,
}
