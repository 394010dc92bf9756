//! Says whether waiting will help: gives a verdict on each workload, bare pod and Service.
//!
//! A copy of the cluster is run up to a day ahead, with no further input. Whatever is still not as
//! desired then, or keeps failing, is checked against a table of rules, which name the cause.
//! Commands that might fix it are tried on another copy. In sentences, names are in `backticks`.
//!
//! ```
//! use setpoint::diagnosis::Verdict;
//!
//! let mut run = setpoint::Run::new(1);
//! run.execute("kubectl create deployment web --image=nginx:does-not-exist");
//! let web = run.diagnose().remove(0);
//! assert_eq!((web.verdict, web.causes[0].code.as_str()), (Verdict::Stuck, "image-pull"));
//! ```

pub use setpoint_insight::diagnosis::{Diagnosis, Finding, Fix, Verdict};
