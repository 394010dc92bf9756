//! A property-based tester for scripted controllers. It searches for a short history of user
//! actions and faults that breaks the script.
//!
//! ```no_run
//! use setpoint::check::{Check, Plan};
//!
//! let mut run = setpoint::Run::new(1);
//! run.execute("sim stop replicaset; kubectl create deployment web --image=nginx; sleep 1");
//! let script = setpoint::interpreter::TEMPLATE;
//! let mut check = Check::new(&run, "count.rhai", script, &Plan::default())?;
//! check.proceed(&mut || false);
//! if let Some(counterexample) = check.counterexample() {
//!     println!("{counterexample}");
//! }
//! # Ok::<(), String>(())
//! ```

pub use setpoint_course::check::{Check, Counterexample, Hazard, Plan, Progress};
