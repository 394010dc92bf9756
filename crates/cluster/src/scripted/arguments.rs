//! Makes sense of what a script passes. An error says what was expected instead.

use setpoint_api::kinds::{Kind, Kinds};
use setpoint_api::{Key, Value, json};

use super::log::shortened;
use super::session::Session;

pub fn kind_called<'a>(kinds: &'a Kinds, word: &Value) -> Result<&'a Kind, String> {
    let word = text(word, "a kind")?;
    kinds.get(word).or_else(|| kinds.resolve(word)).ok_or_else(|| {
        format!(
            "the cluster has no kind {word:?}. A custom kind needs its definition applied first"
        )
    })
}

pub fn text<'a>(value: &'a Value, role: &str) -> Result<&'a str, String> {
    value.as_str().ok_or_else(|| expected(&format!("{role}, as a string"), value))
}

pub fn number(value: &Value) -> Result<i64, String> {
    value.as_int().ok_or_else(|| expected("a whole number", value))
}

pub fn expected(what: &str, found: &Value) -> String {
    let found = if found.is_null() { "()".into() } else { shortened(&json::compact(found)) };
    format!("expected {what}, not {found}")
}

impl Session {
    /// What a request, an object, `KIND, NAME` or `KIND, NAMESPACE, NAME` means.
    pub(super) fn address(&self, arguments: &[Value]) -> Result<Key, String> {
        let (kind, namespace, name) = match arguments {
            [kind, name] => (kind, &Value::Null, name),
            [kind, namespace, name] => (kind, namespace, name),
            [object @ Value::Map(_)] => {
                let metadata = object.get("metadata").unwrap_or(object);
                (&object["kind"], &metadata["namespace"], &metadata["name"])
            }
            _ => return Err(expected("an object", arguments.first().unwrap_or(&Value::Null))),
        };
        let kind = kind_called(&self.kinds, kind)?;
        Ok(Key::new(&kind.name, self.namespace(kind, namespace), text(name, "a name")?))
    }

    /// The object, with the `apiVersion` and namespace that a script may leave out.
    pub(super) fn body(&self, object: &Value) -> Result<Value, String> {
        if !matches!(object["metadata"], Value::Map(_)) || object["kind"].is_null() {
            return Err(expected("an object with a `kind` and `metadata`", object));
        }
        let (kind, mut body) = (kind_called(&self.kinds, &object["kind"])?, object.clone());
        if body["apiVersion"].is_null() {
            body.set("apiVersion", kind.api_version());
        }
        let namespace = self.namespace(kind, &object["metadata"]["namespace"]);
        body["metadata"].set("namespace", Some(namespace).filter(|it| !it.is_empty()));
        Ok(body.with("kind", &kind.name))
    }

    /// Unless one is given, that of the object being reconciled.
    fn namespace<'a>(&'a self, kind: &Kind, given: &'a Value) -> &'a str {
        let choices = [given.str(), &self.key.namespace, "default"];
        choices.into_iter().find(|it| kind.namespaced && !it.is_empty()).unwrap_or_default()
    }
}
