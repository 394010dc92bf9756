//! The hook for the interpreter that runs scripted controllers. The interpreter is a separate
//! crate, so that only programs which need it pay for its size.
//!
//! A program calls `install(setpoint_rhai::run)`. A page downloads the interpreter as a separate
//! module when a script is about to run. The interpreter keeps no state between jobs, so all runs
//! on a thread share it.

use std::cell::RefCell;
use std::rc::Rc;

use setpoint_cluster::scripted::Interpreter;

/// A script's file name must have this extension, so that a page can tell when it will need the
/// interpreter.
pub(crate) const SCRIPT_EXTENSION: &str = ".rhai";

/// A starter script, which can replace the ReplicaSet controller.
pub const TEMPLATE: &str = include_str!("template.rhai");

thread_local! {
    static INSTALLED: RefCell<Option<Interpreter>> = const { RefCell::new(None) };
}

/// Installs the interpreter for this thread. The function receives a job and a callback that
/// answers the job's queries, and returns the result. All of these strings are opaque, and must be
/// passed on unchanged.
pub fn install(interpreter: impl Fn(&str, Box<dyn FnMut(&str) -> String>) -> String + 'static) {
    INSTALLED.set(Some(Rc::new(interpreter)));
}

/// Whether scripts can run.
#[doc(hidden)]
pub fn is_installed() -> bool {
    INSTALLED.with_borrow(Option::is_some)
}

/// Whether the interpreter must be installed before these commands are run, or before a file of
/// this name is added.
///
/// ```
/// assert!(setpoint::interpreter::is_needed_by("sim start count.rhai"));
/// assert!(!setpoint::interpreter::is_needed_by("kubectl get pods"));
/// ```
#[doc(hidden)]
pub fn is_needed_by(text: &str) -> bool {
    text.contains(SCRIPT_EXTENSION)
}

/// The line of a script that an error is about.
pub(crate) fn line_of(error: &str) -> Option<u32> {
    hint_in(error).map(|hint| hint.line)
}

/// The line of a script that an error is about, together with the error's message.
///
/// ```
/// let hint = setpoint::interpreter::hint_in("error: count.rhai, line 7: oh: no").unwrap();
/// assert_eq!((hint.line, hint.text.as_str()), (7, "oh: no"));
/// ```
#[doc(hidden)]
pub fn hint_in(error: &str) -> Option<crate::Hint> {
    let (line, text) =
        error.split_once(&format!("{SCRIPT_EXTENSION}, line "))?.1.split_once(':')?;
    Some(crate::Hint { line: line.parse().ok()?, text: text.trim().into() })
}

pub(crate) fn installed() -> Result<Interpreter, String> {
    INSTALLED.with_borrow(Clone::clone).ok_or("the interpreter of scripts is not loaded".into())
}
