//! The errors that the API server returns. Models apimachinery's `StatusError` and `field.Error`.

use std::fmt;

const NAMESPACE_TERMINATING_SUFFIX: &str = "because it is being terminated";

/// The `reason` of a failure `Status`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StatusReason {
    AlreadyExists,
    BadRequest,
    Conflict,
    Forbidden,
    InternalError,
    Invalid,
    MethodNotAllowed,
    NotFound,
    Timeout,
    TooManyRequests,
}

/// One error that validation found in a field.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FieldError {
    /// The field's path, such as `spec.replicas`.
    pub path: String,
    /// The error's type and detail, such as `Invalid value: -1: must be greater than or equal to
    /// 0`.
    pub message: String,
}

impl fmt::Display for FieldError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}: {}", self.path, self.message)
    }
}

/// An error from the API server, with the message that Kubernetes gives.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ApiError {
    pub reason: StatusReason,
    pub message: String,
    /// The field errors of an `Invalid` object, which kubectl formats itself.
    pub causes: Vec<FieldError>,
}

impl ApiError {
    pub fn new(reason: StatusReason, message: impl Into<String>) -> ApiError {
        ApiError { reason, message: message.into(), causes: Vec::new() }
    }

    /// `resource` is the plural with its group: `deployments.apps`.
    pub fn not_found(resource: &str, name: &str) -> ApiError {
        ApiError::new(StatusReason::NotFound, format!("{resource} \"{name}\" not found"))
    }

    pub fn conflict(resource: &str, name: &str, why: &str) -> ApiError {
        let message = format!("Operation cannot be fulfilled on {resource} \"{name}\": {why}");
        ApiError::new(StatusReason::Conflict, message)
    }

    pub fn forbidden(resource: &str, name: &str, why: &str) -> ApiError {
        ApiError::new(StatusReason::Forbidden, format!("{resource} \"{name}\" is forbidden: {why}"))
    }

    pub fn namespace_terminating(resource: &str, name: &str, namespace: &str) -> ApiError {
        let why = format!(
            "unable to create new content in namespace {namespace} {NAMESPACE_TERMINATING_SUFFIX}"
        );
        ApiError::forbidden(resource, name, &why)
    }

    /// `kind` includes its group, as in `Deployment.apps`.
    pub fn invalid(kind: &str, name: &str, causes: Vec<FieldError>) -> ApiError {
        let message =
            format!("{kind} {name:?} is invalid: {}", aggregate(&distinct_messages(&causes)));
        ApiError { reason: StatusReason::Invalid, message, causes }
    }

    /// Returns the messages of the field errors, without duplicates.
    pub fn field_errors(&self) -> Vec<String> {
        distinct_messages(&self.causes)
    }

    pub fn is_namespace_terminating(&self) -> bool {
        self.reason == StatusReason::Forbidden
            && self.message.ends_with(NAMESPACE_TERMINATING_SUFFIX)
    }

    pub fn is_not_found(&self) -> bool {
        self.reason == StatusReason::NotFound
    }
}

impl fmt::Display for ApiError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.message)
    }
}

/// Joins errors into one message as apimachinery's `Aggregate` does: several go in brackets.
pub fn aggregate(errors: &[String]) -> String {
    match errors {
        [] | [_] => errors.concat(),
        several => format!("[{}]", several.join(", ")),
    }
}

fn distinct_messages(causes: &[FieldError]) -> Vec<String> {
    let mut messages = Vec::new();
    for message in causes.iter().map(FieldError::to_string) {
        if !messages.contains(&message) {
            messages.push(message);
        }
    }
    messages
}
