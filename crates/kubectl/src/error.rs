//! kubectl's errors, and how they are printed. Models `checkErr` in kubectl/pkg/cmd/util.

use std::fmt;

use setpoint_api::{Status, StatusReason};

pub type Result<T = ()> = std::result::Result<T, Error>;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Error {
    /// An error that kubectl itself detected.
    Client(String),
    /// A client error that the real kubectl prints without the `error: ` prefix.
    Verbatim(String),
    /// A client error for a resource type that discovery does not list.
    UnknownResource(String),
    /// An error from the API server. `context` is a prefix such as `error when creating "STDIN": `,
    /// or is empty.
    Server { context: String, error: Status },
}

/// Returns early with a client error. The arguments are those of `format!`.
macro_rules! bail {
    ($($message:tt)*) => {
        return Err($crate::error::Error::Client(format!($($message)*)))
    };
}
pub(crate) use bail;

impl Error {
    /// The error for `what`, a real Kubernetes feature that Setpoint does not have.
    pub fn not_simulated(what: &str) -> Error {
        Error::Client(format!("{what} is not simulated by Setpoint"))
    }

    /// The error for wrong arguments to the command at `path`.
    pub fn usage(path: &str, message: &str) -> Error {
        Error::Client(format!("{message}\nSee '{path} -h' for help and examples"))
    }

    /// Wraps a server error about an object from the file `source`. `action` is a word such as
    /// `creating`.
    pub fn with_source(action: &str, source: &str, error: Status) -> Error {
        Error::Server { context: format!("error when {action} {source:?}: "), error }
    }

    /// Formats the error as one entry in a list of errors.
    fn summary(&self) -> String {
        match self {
            Error::Client(_) | Error::Verbatim(_) | Error::UnknownResource(_) => self.to_string(),
            // The server sets no reason on an unexpected error.
            Error::Server { error, .. } if error.reason == StatusReason::InternalError => {
                format!("Error from server: {self}")
            }
            Error::Server { error, .. } => {
                format!("Error from server ({:?}): {self}", error.reason)
            }
        }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Error::Client(message) | Error::Verbatim(message) => f.write_str(message),
            Error::UnknownResource(resource) => {
                write!(f, "the server doesn't have a resource type {resource:?}")
            }
            Error::Server { context, error } => write!(f, "{context}{error}"),
        }
    }
}

impl From<String> for Error {
    fn from(message: String) -> Error {
        Error::Client(message)
    }
}

impl From<Status> for Error {
    fn from(error: Status) -> Error {
        Error::Server { context: String::new(), error }
    }
}

/// Formats the errors that a command ended with, for standard error.
pub fn report(errors: &[Error]) -> String {
    match errors {
        [error @ (Error::Client(_) | Error::UnknownResource(_))] => format!("error: {error}\n"),
        [Error::Server { error, .. }] if error.reason == StatusReason::Invalid => {
            format_invalid(error)
        }
        _ => errors.iter().map(|error| error.summary() + "\n").collect(),
    }
}

fn format_invalid(error: &Status) -> String {
    let subject = match error.details.kind.as_str() {
        "" => "request".into(),
        kind => format!("{kind} {:?}", error.details.name),
    };
    match error.field_errors().as_slice() {
        [] => format!("The request is invalid: {error}\n"),
        [only] => format!("The {subject} is invalid: {only}\n"),
        several => format!("The {subject} is invalid: \n* {}\n", several.join("\n* ")),
    }
}

#[cfg(test)]
mod tests {
    use setpoint_api::{FieldError, FieldErrorType};

    use super::*;

    fn missing(kind: &str, paths: &[&str]) -> Error {
        let cause = |path: &&str| FieldError::new(*path, FieldErrorType::Required, "");
        Status::invalid(kind, "web", paths.iter().map(cause).collect()).into()
    }

    #[test]
    fn one_invalid_object_has_its_field_errors_listed() {
        assert_eq!(
            report(&[missing("Deployment.apps", &["a", "b", "a"])]),
            "The Deployment \"web\" is invalid: \n* a: Required value\n* b: Required value\n"
        );
    }

    #[test]
    fn several_errors_get_a_line_each() {
        assert_eq!(
            report(&[missing("Pod", &["a"]), Error::Client("too late".into())]),
            "Error from server (Invalid): Pod \"web\" is invalid: a: Required value\ntoo late\n"
        );
    }
}
