//! Explains why something happened, as a short chain of sentences from a command or a fault to the
//! thing that is asked about.
//!
//! The chain is read from the journal, where every entry names its cause. In sentences, names and
//! labels are in `backticks`.
//!
//! ```
//! use setpoint::why::Question;
//!
//! let mut run = setpoint::Run::new(1);
//! run.execute("kubectl run web --image=nginx; sleep 5");
//! let answers = run.why(&Question::object("Pod", "default", "web")).unwrap();
//! let actors: Vec<&str> = answers[0].links.iter().map(|link| link.actor.as_str()).collect();
//! assert_eq!(actors[..2], ["You", "Scheduler"]);
//! ```

pub use setpoint_insight::why::{Answer, Link, Question};
