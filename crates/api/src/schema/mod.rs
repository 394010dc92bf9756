//! The fields and types of every built-in kind.
