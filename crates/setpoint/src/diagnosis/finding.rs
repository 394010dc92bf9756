//! A cause or a remark, and how the rules build one.

use serde::Serialize;
use setpoint_api::Key;

use super::remedy::{Command, Remedy};
use crate::why::Question;

/// A cause or a remark.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Finding {
    /// What sort it is: `image-pull`. The wording may change between releases; this does not.
    pub code: String,
    /// What is the matter.
    pub text: String,
    /// A command that shows it, and changes nothing.
    pub reveal: Option<String>,
    /// The object to change, as kubectl takes it, if the cure lies in an object.
    pub change: Option<String>,
    /// The field of that object, if the cure lies in one: `spec.template.spec.containers[0].image`.
    pub field: Option<String>,
    /// What to do, in words. Commands that were seen to work are in [`Diagnosis::fix`](super::Diagnosis::fix).
    pub advice: Option<String>,
    /// The object of `change`, in full.
    #[serde(skip)]
    pub(crate) culprit: Option<Question>,
    /// What to try, with the one that keeps the most first.
    #[serde(skip)]
    pub(super) remedies: Vec<Remedy>,
}

impl Finding {
    pub(super) fn new(code: &str, text: String) -> Finding {
        Finding {
            code: code.into(),
            text: setpoint_cluster::words::capitalised(&text),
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

    /// The cure lies in no object.
    pub(super) fn change_nothing(self) -> Finding {
        Finding { change: None, field: None, culprit: None, ..self }
    }

    /// Names the field to change, within the one named so far.
    pub(super) fn at(self, path: &str) -> Finding {
        let field = self.field.map_or(path.into(), |outer| format!("{outer}.{path}"));
        Finding { field: Some(field), ..self }
    }

    /// Adds commands to try if those added before do not work.
    pub(super) fn remedy(mut self, commands: impl IntoIterator<Item = Command>) -> Finding {
        let remedy = Remedy::from_iter(commands);
        if !remedy.is_empty() {
            self.remedies.push(remedy);
        }
        self
    }
}
