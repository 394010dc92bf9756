//! How the API server refuses a request.

use std::fmt;

const TERMINATING: &str = "because it is being terminated";

/// `status.reason` of a refusal.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reason {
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

/// One fault that validation found.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FieldError {
    /// `spec.replicas`
    pub path: String,
    /// `Invalid value: -1: must be greater than or equal to 0`
    pub message: String,
}

impl fmt::Display for FieldError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}: {}", self.path, self.message)
    }
}

/// A refusal, in Kubernetes' words.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ApiError {
    pub reason: Reason,
    pub message: String,
    /// The faults behind an `Invalid` object, which kubectl lays out for itself.
    pub causes: Vec<FieldError>,
}

impl ApiError {
    pub fn new(reason: Reason, message: impl Into<String>) -> ApiError {
        ApiError { reason, message: message.into(), causes: Vec::new() }
    }

    /// `resource` is the plural with its group: `deployments.apps`.
    pub fn not_found(resource: &str, name: &str) -> ApiError {
        ApiError::new(Reason::NotFound, format!("{resource} \"{name}\" not found"))
    }

    pub fn conflict(resource: &str, name: &str, why: &str) -> ApiError {
        let message = format!("Operation cannot be fulfilled on {resource} \"{name}\": {why}");
        ApiError::new(Reason::Conflict, message)
    }

    pub fn forbidden(resource: &str, name: &str, why: &str) -> ApiError {
        ApiError::new(Reason::Forbidden, format!("{resource} \"{name}\" is forbidden: {why}"))
    }

    pub fn namespace_terminating(resource: &str, name: &str, namespace: &str) -> ApiError {
        let why = format!("unable to create new content in namespace {namespace} {TERMINATING}");
        ApiError::forbidden(resource, name, &why)
    }

    /// `kind` has its group: `Deployment.apps`.
    pub fn invalid(kind: &str, name: &str, causes: Vec<FieldError>) -> ApiError {
        let message = format!("{kind} {name:?} is invalid: {}", aggregate(&distinct(&causes)));
        ApiError { reason: Reason::Invalid, message, causes }
    }

    /// The causes in words, each once.
    pub fn faults(&self) -> Vec<String> {
        distinct(&self.causes)
    }

    pub fn is_namespace_terminating(&self) -> bool {
        self.reason == Reason::Forbidden && self.message.ends_with(TERMINATING)
    }

    pub fn is_not_found(&self) -> bool {
        self.reason == Reason::NotFound
    }
}

impl fmt::Display for ApiError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.message)
    }
}

/// Errors as one, as Go's `Aggregate` has them: several go in brackets.
pub fn aggregate(errors: &[String]) -> String {
    match errors {
        [] | [_] => errors.concat(),
        several => format!("[{}]", several.join(", ")),
    }
}

fn distinct(causes: &[FieldError]) -> Vec<String> {
    let mut faults = Vec::new();
    for fault in causes.iter().map(FieldError::to_string) {
        if !faults.contains(&fault) {
            faults.push(fault);
        }
    }
    faults
}
