//! Why a command failed, and how kubectl words it. Models `checkErr` in kubectl/pkg/cmd/util.

use std::fmt;

use setpoint_api::{ApiError, Reason};

pub type Result<T = ()> = std::result::Result<T, Error>;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Error {
    /// kubectl's own complaint.
    Client(String),
    /// The same, where the real one prints it without `error: `.
    Verbatim(String),
    /// A refusal, and what kubectl was doing: `error when creating "STDIN": `, or nothing.
    Server { doing: String, refusal: ApiError },
}

/// Returns kubectl's own complaint, written like `format!`.
macro_rules! bail {
    ($($message:tt)*) => {
        return Err($crate::error::Error::Client(format!($($message)*)))
    };
}
pub(crate) use bail;

impl Error {
    /// `what` is real Kubernetes, and absent here.
    pub fn not_simulated(what: &str) -> Error {
        Error::Client(format!("{what} is not simulated by Setpoint"))
    }

    /// A mistake in the arguments of the command at `path`.
    pub fn usage(path: &str, message: &str) -> Error {
        Error::Client(format!("{message}\nSee '{path} -h' for help and examples"))
    }

    /// A refusal of an object that came from the file `source`. `action` is like `creating`.
    pub fn when(action: &str, source: &str, refusal: ApiError) -> Error {
        Error::Server { doing: format!("error when {action} {source:?}: "), refusal }
    }

    /// The line that this error gets among several.
    fn summary(&self) -> String {
        match self {
            Error::Client(message) | Error::Verbatim(message) => message.clone(),
            // The server gives no reason for a failure that it did not foresee.
            Error::Server { refusal, .. } if refusal.reason == Reason::InternalError => {
                format!("Error from server: {self}")
            }
            Error::Server { refusal, .. } => {
                format!("Error from server ({:?}): {self}", refusal.reason)
            }
        }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Error::Client(message) | Error::Verbatim(message) => f.write_str(message),
            Error::Server { doing, refusal } => write!(f, "{doing}{refusal}"),
        }
    }
}

impl From<String> for Error {
    fn from(message: String) -> Error {
        Error::Client(message)
    }
}

impl From<ApiError> for Error {
    fn from(refusal: ApiError) -> Error {
        Error::Server { doing: String::new(), refusal }
    }
}

/// What goes to standard error when a command ends with these errors.
pub fn report(errors: &[Error]) -> String {
    match errors {
        [Error::Client(message)] => format!("error: {message}\n"),
        [Error::Server { refusal, .. }] if refusal.reason == Reason::Invalid => invalid(refusal),
        _ => errors.iter().map(|error| error.summary() + "\n").collect(),
    }
}

fn invalid(refusal: &ApiError) -> String {
    let subject = subject(&refusal.message).unwrap_or_else(|| "request".into());
    match refusal.faults().as_slice() {
        [] => format!("The request is invalid: {refusal}\n"),
        [only] => format!("The {subject} is invalid: {only}\n"),
        several => format!("The {subject} is invalid: \n* {}\n", several.join("\n* ")),
    }
}

/// `Deployment "web"`, out of `Deployment.apps "web" is invalid: …`.
fn subject(message: &str) -> Option<String> {
    let (qualified_kind, name) = message.split_once(" is invalid: ")?.0.split_once(' ')?;
    let kind = qualified_kind.split('.').next().filter(|kind| !kind.is_empty())?;
    Some(format!("{kind} {name}"))
}

#[cfg(test)]
mod tests {
    use setpoint_api::FieldError;

    use super::*;

    fn missing(kind: &str, paths: &[&str]) -> Error {
        let cause = |path: &&str| FieldError { path: (*path).into(), message: "Required".into() };
        ApiError::invalid(kind, "web", paths.iter().map(cause).collect()).into()
    }

    #[test]
    fn one_invalid_object_has_its_faults_listed() {
        assert_eq!(
            report(&[missing("Deployment.apps", &["a", "b", "a"])]),
            "The Deployment \"web\" is invalid: \n* a: Required\n* b: Required\n"
        );
    }

    #[test]
    fn several_errors_get_a_line_each() {
        assert_eq!(
            report(&[missing("Pod", &["a"]), Error::Client("too late".into())]),
            "Error from server (Invalid): Pod \"web\" is invalid: a: Required\ntoo late\n"
        );
    }
}
