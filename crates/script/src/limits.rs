//! The bounds that keep any script from exhausting the stack, memory or patience.

pub const MIB: usize = 1 << 20;

/// The text parsed at once.
pub const SCRIPT_BYTES: usize = 4 * MIB;

/// How deep `$(…)` may nest, and the groups of a `grep` pattern.
pub const NESTING: u32 = 32;

/// All that one top-level command reads, expands, pipes and prints. Also all variables together.
pub const TEXT_BYTES: usize = 32 * MIB;

/// The simulated time for which one top-level command may block.
pub const WAIT_HOURS: u64 = 24;
