//! Parses the arguments that a script passes. Each error says what was expected instead.

use setpoint_api::kinds::{Kind, Kinds};
use setpoint_api::{Key, Value, json};

use super::session::ScriptSession;
use crate::runtime::truncated;

pub fn resolve_kind<'a>(kinds: &'a Kinds, name: &Value) -> Result<&'a Kind, String> {
    let name = text(name, "a kind")?;
    kinds.get(name).or_else(|| kinds.resolve(name)).ok_or_else(|| {
        format!(
            "the cluster has no kind {name:?}. A custom kind needs its definition applied first"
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
    let found = if found.is_null() { "()".into() } else { truncated(&json::compact(found)) };
    format!("expected {what}, not {found}")
}

impl ScriptSession {
    /// Parses an object's key from a request, an object, `KIND, NAME` or `KIND, NAMESPACE, NAME`.
    pub(super) fn parse_key(&self, arguments: &[Value]) -> Result<Key, String> {
        let (kind, namespace, name) = match arguments {
            [kind, name] => (resolve_kind(&self.kinds, kind)?, &Value::Null, name),
            [kind, namespace, name] => (resolve_kind(&self.kinds, kind)?, namespace, name),
            [object @ Value::Map(_)] => {
                let metadata = object.get("metadata").unwrap_or(object);
                (self.kind_of(object)?, &metadata["namespace"], &metadata["name"])
            }
            _ => return Err(expected("an object", arguments.first().unwrap_or(&Value::Null))),
        };

        Ok(Key::new(&kind.name, self.namespace(kind, namespace), text(name, "a name")?))
    }

    /// Returns the object with its `apiVersion` and namespace filled in, as a script may omit them.
    pub(super) fn body(&self, object: &Value) -> Result<Value, String> {
        if !matches!(object["metadata"], Value::Map(_)) || object["kind"].is_null() {
            return Err(expected("an object with a `kind` and `metadata`", object));
        }
        let kind = self.kind_of(object)?;
        let mut body = object.clone();
        if !kind.serves(object["apiVersion"].str()) {
            body.set("apiVersion", kind.api_version());
        }
        let namespace = self.namespace(kind, &object["metadata"]["namespace"]);
        body["metadata"]
            .set("namespace", Some(namespace).filter(|namespace| !namespace.is_empty()));
        Ok(body.with("kind", kind.manifest_name()))
    }

    /// Two kinds may have one name, in which case the object's `apiVersion` tells them apart.
    fn kind_of(&self, object: &Value) -> Result<&Kind, String> {
        let exact = self.kinds.for_manifest(object);
        exact.map_or_else(|| resolve_kind(&self.kinds, &object["kind"]), Ok)
    }

    /// The given namespace, or else that of the object being reconciled, or else `default`. It is
    /// empty for a cluster-scoped kind.
    fn namespace<'a>(&'a self, kind: &Kind, given: &'a Value) -> &'a str {
        let choices = [given.str(), &self.key.namespace, "default"];
        choices
            .into_iter()
            .find(|namespace| kind.namespaced && !namespace.is_empty())
            .unwrap_or_default()
    }
}
