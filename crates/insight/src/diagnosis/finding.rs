//! [`Finding`], and the methods with which rules build one.

use serde::Serialize;
use setpoint_api::Key;

use super::remedy::{Remedy, RemedyCommand};
use crate::question::Question;

/// A cause of a problem, or a remark about an object.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Finding {
    /// The type of finding, such as `image-pull`. Codes stay the same between releases, though the
    /// wording may change.
    pub code: String,
    /// A description of the problem.
    pub text: String,
    /// A read-only command that shows the problem.
    pub reveal: Option<String>,
    /// The object to change, written as kubectl takes it, if the fix is to change an object.
    pub change: Option<String>,
    /// The field of that object to change, if known: `spec.template.spec.containers[0].image`.
    pub field: Option<String>,
    /// What to do, in words. Commands that were seen to work are in
    /// [`Diagnosis::fix`](super::Diagnosis::fix).
    pub advice: Option<String>,
    /// The object named by `change`, with its kind and namespace.
    #[serde(skip)]
    pub(crate) culprit: Option<Question>,
    /// The remedies to try, least destructive first.
    #[serde(skip)]
    pub(super) remedies: Vec<Remedy>,
}

impl Finding {
    pub(super) fn new(code: &str, text: String) -> Finding {
        Finding {
            code: code.into(),
            text: setpoint_cluster::words::capitalized(&text),
            reveal: None,
            change: None,
            field: None,
            advice: None,
            culprit: None,
            remedies: Vec::new(),
        }
    }

    pub(super) fn revealed_by(self, command: String) -> Finding {
        Finding { reveal: Some(command), ..self }
    }

    pub(super) fn advise(self, advice: impl Into<String>) -> Finding {
        Finding { advice: Some(advice.into()), ..self }
    }

    pub(super) fn change(self, object: &Key, advice: impl Into<String>) -> Finding {
        Finding {
            change: Some(object.to_string()),
            field: None,
            culprit: Some(Question::object(&object.kind, &object.namespace, &object.name)),
            ..self.advise(advice)
        }
    }

    /// Clears the object and field to change, for a problem that no edit can fix.
    pub(super) fn without_change(self) -> Finding {
        Finding { change: None, field: None, culprit: None, ..self }
    }

    /// Names the field to change. The path is relative to any field that was named before.
    pub(super) fn at_field(self, path: &str) -> Finding {
        let field = self.field.map_or(path.into(), |outer| format!("{outer}.{path}"));
        Finding { field: Some(field), ..self }
    }

    /// Adds commands to try if those added before do not work.
    pub(super) fn remedy(mut self, commands: impl IntoIterator<Item = RemedyCommand>) -> Finding {
        let remedy = Remedy::from_iter(commands);
        if !remedy.is_empty() {
            self.remedies.push(remedy);
        }
        self
    }
}
