//! What runs a controller's script. It is kept apart, so that only those who need it pay for it.
//!
//! A program calls `install(setpoint_rhai::run)`. A page downloads that as a module of its own when
//! a script is about to run. It keeps nothing from one job to the next, so a thread's runs share it.

use std::cell::RefCell;
use std::rc::Rc;

use setpoint_cluster::scripted::Interpreter;

/// A script's file name must end so, which lets a page see that one is coming.
pub(crate) const ENDING: &str = ".rhai";

/// A script to begin from. It can take the ReplicaSet controller's place.
pub const TEMPLATE: &str = include_str!("template.rhai");

thread_local! {
    static INSTALLED: RefCell<Option<Interpreter>> = const { RefCell::new(None) };
}

/// The function is given a job, and a host that answers the job's questions. It gives the result.
/// All these texts are to be passed on as they are.
pub fn install(interpreter: impl Fn(&str, Box<dyn FnMut(&str) -> String>) -> String + 'static) {
    INSTALLED.set(Some(Rc::new(interpreter)));
}

/// Whether scripts can run.
#[doc(hidden)]
pub fn is_installed() -> bool {
    INSTALLED.with_borrow(Option::is_some)
}

/// Whether it should be installed before these commands are given, or a file of this name is added.
///
/// ```
/// assert!(setpoint::interpreter::is_needed_by("sim start count.rhai"));
/// assert!(!setpoint::interpreter::is_needed_by("kubectl get pods"));
/// ```
#[doc(hidden)]
pub fn is_needed_by(text: &str) -> bool {
    text.contains(ENDING)
}

/// The line of a script that an error is about.
pub(crate) fn line_of(error: &str) -> Option<u32> {
    hint_in(error).map(|hint| hint.line)
}

/// That line, with what is wrong there.
///
/// ```
/// let hint = setpoint::interpreter::hint_in("error: count.rhai, line 7: oh: no").unwrap();
/// assert_eq!((hint.line, hint.text.as_str()), (7, "oh: no"));
/// ```
#[doc(hidden)]
pub fn hint_in(error: &str) -> Option<crate::Hint> {
    let (line, text) = error.split_once(&format!("{ENDING}, line "))?.1.split_once(':')?;
    Some(crate::Hint { line: line.parse().ok()?, text: text.trim().into() })
}

pub(crate) fn installed() -> Result<Interpreter, String> {
    INSTALLED.with_borrow(Clone::clone).ok_or("the interpreter of scripts is not loaded".into())
}
