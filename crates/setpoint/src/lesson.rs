//! Lessons: Markdown files of steps, predictions and goals. This module parses, plays and tests
//! them.
//!
//! ```
//! use setpoint::lesson::{self, Lesson};
//!
//! let lesson = Lesson::parse("first", &lesson::template("first")).unwrap();
//! assert_eq!(lesson::test(&lesson, 1), []);
//! ```

pub use setpoint_course::lesson::{
    Catalogue, Entry, Error, Glossary, GoalStanding, GoalState, Lesson, Phase, Player, Standing,
    Track, check_name, template, test, wander,
};
