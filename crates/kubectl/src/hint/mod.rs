//! Plain advice beside Kubernetes' own refusal of a manifest, and the line that it is about.

mod fields;
mod leftovers;
pub mod words;

use std::rc::Rc;

use setpoint_api::kinds::{Kind, Kinds};
use setpoint_api::{ApiError, FieldError, Reason, Value, yaml};

use crate::spelling::{edit_distance, resembles};
pub use leftovers::Versions;

/// Each costs a search of the text, and more would bury the first.
pub const MOST: usize = 10;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Hint {
    /// In the whole input, counting from 1.
    pub line: u32,
    /// Names of fields are in `backticks`.
    pub text: String,
}

/// Advice on the field at `path` of one object.
pub struct Advice {
    path: String,
    text: String,
}

impl Advice {
    pub fn new(path: &str, text: impl Into<String>) -> Advice {
        Advice { path: path.into(), text: text.into() }
    }
}

/// Where an object is written.
#[derive(Clone)]
pub struct Place {
    pub text: Rc<str>,
    /// On which its document starts.
    pub line: u32,
    /// Its position, if the document is a List.
    pub item: Option<usize>,
}

impl Place {
    pub fn hint(&self, advice: Advice) -> Hint {
        let path = match self.item {
            Some(item) => format!("items[{item}].{}", advice.path),
            None => advice.path,
        };
        Hint { line: yaml::line_of(&self.text, self.line, &path), text: advice.text }
    }
}

pub fn on_syntax(error: &yaml::Error) -> Hint {
    let says = |words: &str| error.message.contains(words);
    let text = match &error.hint {
        Some(hint) => hint,
        None if says("mapping values") => {
            "This line may be indented further than its neighbour above, or the line above may \
             lack a colon or the space after it. A value that contains `: ` needs quotes."
        }
        None if says("expected key") || says("'-' indicator") => {
            "This line does not line up. Fields of one parent start in the same column, and so do \
             the dashes of one list."
        }
        None if says("expected ':'") => "A field needs a colon and a space: `name: value`.",
        None if says("end of stream") || says("EOF") || says("expected ','") => {
            "A quote or bracket on or above this line is never closed, or a comma is missing."
        }
        None if says("contains itself") => {
            "An alias (`*name`) cannot stand inside its own anchor (`&name`)."
        }
        None if says("cannot start any token") || says("anchor") => {
            "A value that starts with a symbol such as @, * or % needs quotes."
        }
        None if says("separator") => "`---` parts two documents, and needs a line to itself.",
        None => "Reading stopped at this line.",
    };
    Hint { line: error.line, text: text.into() }
}

/// For an object that kubectl cannot find a kind for. Nothing if it can.
pub fn on_type(object: &Value, kinds: &Kinds) -> Option<Advice> {
    let (name, version) = (object["kind"].str(), object["apiVersion"].str());
    let is_similar = |kind: &&Kind| edit_distance(&kind.name, name) <= 2;
    let meant = kinds.resolve(name).or_else(|| kinds.iter().find(is_similar));
    let misspelt = |field: &str| {
        let mut keys = object.entries().map(|(key, _)| key);
        let key = keys.find(|key| key != &field && resembles(key, field))?;
        Some(Advice::new(key, format!("`{key}` should be `{field}`.")))
    };
    Some(match meant {
        _ if name.is_empty() => misspelt("kind").unwrap_or_else(|| {
            let text = "A manifest starts with `apiVersion`, `kind` and `metadata`, at the left \
                margin and with a space after each colon. This one has no `kind`.";
            Advice::new("", text)
        }),
        _ if words::is_absent(name) => {
            Advice::new("kind", format!("{name} is real, but is not simulated."))
        }
        None if version.contains('.') && !version.contains("k8s.io/") => Advice::new(
            "kind",
            "No such kind is known yet. Its CustomResourceDefinition must be applied first: if \
             that is in this same input, apply it once more.",
        ),
        None => {
            Advice::new("kind", "No such kind is known here. `kubectl api-resources` lists them.")
        }
        Some(kind) if kind.name != name => {
            Advice::new("kind", format!("Did you mean `kind: {}`?", kind.name))
        }
        Some(kind) if kind.serves(version) => return None,
        Some(kind) => misspelt("apiVersion").unwrap_or_else(|| {
            Advice::new("apiVersion", format!("{name} needs `apiVersion: {}`.", kind.api_version()))
        }),
    })
}

/// On fields that are unknown or of the wrong type.
pub fn on_fields(object: &Value, kind: &Kind) -> Vec<Advice> {
    fields::check(object, kind.schema_of(object))
}

pub fn on_refusal(object: &Value, kind: &Kind, refusal: &ApiError) -> Vec<Advice> {
    let says = |words: &str| refusal.message.contains(words);
    let one = |path, text: &str| vec![Advice::new(path, text)];
    match refusal.reason {
        _ if says("strict decoding") && kind.custom().is_some() => {
            let paths = refusal.message.split("unknown field \"").skip(1);
            let text = "The schema in this kind's CustomResourceDefinition has no such field.";
            paths.filter_map(|rest| Some(Advice::new(rest.split_once('"')?.0, text))).collect()
        }
        _ if says("strict decoding") || refusal.reason == Reason::BadRequest => {
            on_fields(object, kind)
        }
        Reason::Invalid if refusal.causes.iter().any(|cause| cause.path != "patch") => {
            refusal.causes.iter().take(MOST).map(on_fault).collect()
        }
        Reason::NotFound if says("namespaces") => {
            let name = object["metadata"]["namespace"].str();
            let text = format!("Make the namespace first: `kubectl create namespace {name}`.");
            one("metadata.namespace", &text)
        }
        Reason::AlreadyExists => {
            one("metadata.name", "This name is taken. `kubectl apply` changes an existing object.")
        }
        Reason::Conflict => one(
            "metadata.resourceVersion",
            "The object has changed since this copy was made. Remove `resourceVersion` and `uid`.",
        ),
        _ => on_fields(object, kind),
    }
}

/// As [`on_refusal`], for a manifest that `apply` has merged into a live object.
pub fn on_refused_merge(versions: Versions, kind: &Kind, refusal: &ApiError) -> Vec<Advice> {
    let mut leftovers = leftovers::find(versions);
    leftovers.retain(|leftover| refusal.causes.iter().any(|fault| leftover.explains(fault)));
    if leftovers.is_empty() {
        return on_refusal(versions.wanted, kind, refusal);
    }
    let is_explained = |fault| leftovers.iter().any(|leftover| leftover.explains(fault));
    let others = refusal.causes.iter().filter(|fault| !is_explained(*fault)).map(on_fault);
    leftovers.iter().map(|leftover| leftover.advice()).chain(others).take(MOST).collect()
}

/// Words of a validation message, and what to do about it. The first that fits is given.
const FAULTS: &[(&str, &str)] = &[
    (
        "pod updates may not",
        "Little but a pod's image can change once it exists. Delete the pod and make it anew, or \
         let a Deployment do that for you.",
    ),
    ("immutable", IS_FIXED),
    ("may not change", IS_FIXED),
    (
        "does not match template",
        "The pods' labels must include every label in `spec.selector`. Otherwise their controller \
         could not find them.",
    ),
    ("Required value", "FIELD is missing or empty, and is needed here."),
    ("Duplicate value", "FIELD repeats an earlier entry's. Each needs its own."),
    (
        "Unsupported value",
        "FIELD must be one of the values that the error lists, capitals and all.",
    ),
    ("Not found", "FIELD refers to something that this manifest does not define."),
    (
        "lower case",
        "FIELD takes lower-case letters, digits and dashes, with no dash at either end.",
    ),
    ("already allocated", "Another Service has this. Pick another, or leave FIELD out."),
    ("range of valid ports", "A node port lies between 30000 and 32767. Leave it out to get one."),
    ("Forbidden", "FIELD is not allowed together with the rest of this object."),
];
const IS_FIXED: &str = "FIELD is fixed once the object exists. Put the old value back, or delete \
    the object and make it anew.";

fn on_fault(fault: &FieldError) -> Advice {
    let field = format!("`{}`", fault.path.rsplit('.').next().unwrap_or_default());
    let text = match FAULTS.iter().find(|(words, _)| fault.message.contains(words)) {
        Some((_, advice)) => advice.replace("FIELD", &field),
        None => {
            let rule = fault.message.split(" (e.g.").next().and_then(|it| it.rsplit(": ").next());
            format!("The value of {field} is refused: {}.", rule.unwrap_or_default())
        }
    };
    Advice::new(&fault.path, text)
}
