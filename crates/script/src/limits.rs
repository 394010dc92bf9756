//! The bounds that keep any script from exhausting the stack, memory or patience.

pub const MIB: usize = 1 << 20;

/// The text parsed at once.
pub const SCRIPT_BYTES: usize = 4 * MIB;

/// The words in it. Each takes far more room in the syntax tree than in the text.
pub const SCRIPT_WORDS: u32 = 200_000;

/// How deep blocks and `$(…)` may nest, and the groups of a `grep` pattern.
pub const NESTING: u32 = 32;

/// The same, counted through scripts that run scripts.
pub const RUN_DEPTH: u32 = 2 * NESTING;

/// All that one top-level command reads, expands, pipes and prints. Also all variables together.
pub const TEXT_BYTES: usize = 32 * MIB;

/// The simulated time for which one top-level command may block.
pub const WAIT_HOURS: u64 = 24;

/// The steps of one top-level command's loops. A command is one, and one of the host's is ten.
pub const STEPS: u64 = 1_000_000;

/// The steps that loops may take without waiting. They are earned back as the clock moves.
pub const STEPS_AT_ONCE: u64 = 20_000;
pub const STEPS_PER_SECOND: u64 = 200;
