//! A script's reads from its cache, and the lines that they add to the reconcile's record.

use std::slice;

use setpoint_api::selector::Selector;
use setpoint_api::{Object, Text, Value};

use super::arguments::{expected, resolve_kind};
use super::session::{ScriptEffect, ScriptSession};
use crate::words::named;

impl ScriptSession {
    pub(super) fn get(&mut self, arguments: &[Value]) -> Result<Value, String> {
        let key = self.parse_key(arguments)?;
        self.cached_kind(&Value::from(&key.kind))?;
        let found = self.cache.get(&key).map(Object::to_value);
        if found.is_none() {
            self.effects.push(ScriptEffect::Observe(format!("Its cache has no {}", named(&key))));
        }
        Ok(found.into())
    }

    /// Lists objects in the namespace of the object being reconciled. If either kind is
    /// cluster-scoped, the namespace is ignored.
    pub(super) fn list(&mut self, kind: &Value, labels: Option<&Value>) -> Result<Value, String> {
        let kind = self.cached_kind(kind)?;
        let selector = match labels {
            None => Selector::default(),
            Some(Value::Text(text)) => Selector::parse(text)?,
            Some(selector)
                if selector.get("matchLabels").or(selector.get("matchExpressions")).is_some() =>
            {
                Selector::from_label_selector(selector)
            }
            Some(labels @ Value::Map(_)) => Selector::from_map(labels),
            Some(other) => return Err(expected("labels or a selector", other)),
        };
        let namespace = self.key.namespace.as_str();
        let is_in_scope =
            |object: &Object| namespace.is_empty() || ["", namespace].contains(&object.namespace());
        let found = self
            .cache
            .list(&kind)
            .filter(|object| is_in_scope(object) && selector.matches(object.labels()));
        let found = found.cloned().collect();
        let qualifier =
            if selector.is_empty() { String::new() } else { format!(" matching `{selector}`") };
        Ok(self.report(&kind, &qualifier, found))
    }

    pub(super) fn owned(&mut self, owner: &Value, kind: &Value) -> Result<Value, String> {
        let key = self.parse_key(slice::from_ref(owner))?;
        let kind = self.cached_kind(kind)?;
        let uid = owner["metadata"]["uid"].as_str();
        let uid = uid.ok_or_else(|| expected("an object that `get` gave", owner))?;
        let is_controlled =
            |object: &&Object| object.controller().is_some_and(|reference| reference.uid() == uid);
        let found = self.cache.dependents(&kind, uid).filter(is_controlled).cloned().collect();
        Ok(self.report(&kind, &format!(" owned by {}", named(&key)), found))
    }

    fn report(&mut self, kind: &str, qualifier: &str, found: Vec<Object>) -> Value {
        let noun = match self.kinds.get(kind) {
            Some(known) if found.len() != 1 => known.plural.to_string(),
            _ => kind.to_ascii_lowercase(),
        };
        let terminating = match found.iter().filter(|object| object.is_deleting()).count() {
            0 => String::new(),
            count => format!(", {count} of them being deleted"),
        };
        let fact = format!("Its cache has {} {noun}{qualifier}{terminating}", found.len());
        self.effects.push(ScriptEffect::Observe(fact));
        found.iter().map(Object::to_value).collect()
    }

    fn cached_kind(&self, name: &Value) -> Result<Text, String> {
        let kind = &resolve_kind(&self.kinds, name)?.name;
        self.program.kinds().find(|cached| *cached == kind).cloned().ok_or_else(|| {
            format!("its cache holds no {kind}: add `owns({kind:?});` or `watches({kind:?});`")
        })
    }
}
