//! Pod.

mod columns;

pub use columns::status_word;
