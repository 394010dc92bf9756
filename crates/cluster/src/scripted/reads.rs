//! A script's reads of its cache. Each leaves a line in the reconcile's record.

use std::slice;

use setpoint_api::selector::Selector;
use setpoint_api::{Object, Text, Value};

use super::arguments::{expected, kind_called};
use super::session::{Effect, Session};
use crate::words::named;

impl Session {
    pub(super) fn get(&mut self, address: &[Value]) -> Result<Value, String> {
        let key = self.address(address)?;
        self.cached_kind(&Value::from(&key.kind))?;
        let found = self.cache.get(&key).map(Object::to_value);
        if found.is_none() {
            self.effects.push(Effect::Observe(format!("Its cache has no {}", named(&key))));
        }
        Ok(found.into())
    }

    /// In the namespace of the object being reconciled, or in all if either has none.
    pub(super) fn list(&mut self, kind: &Value, labels: Option<&Value>) -> Result<Value, String> {
        let kind = self.cached_kind(kind)?;
        let selector = match labels {
            None => Selector::default(),
            Some(Value::Text(text)) => Selector::parse(text)?,
            Some(it) if it.get("matchLabels").or(it.get("matchExpressions")).is_some() => {
                Selector::from_label_selector(it)
            }
            Some(labels @ Value::Map(_)) => Selector::from_map(labels),
            Some(other) => return Err(expected("labels or a selector", other)),
        };
        let namespace = self.key.namespace.as_str();
        let is_near =
            |it: &Object| namespace.is_empty() || ["", namespace].contains(&it.namespace());
        let found =
            self.cache.list(&kind).filter(|it| is_near(it) && selector.matches(it.labels()));
        let found = found.cloned().collect();
        let which =
            if selector.is_empty() { String::new() } else { format!(" matching `{selector}`") };
        Ok(self.report(&kind, &which, found))
    }

    pub(super) fn owned(&mut self, owner: &Value, kind: &Value) -> Result<Value, String> {
        let (key, kind) = (self.address(slice::from_ref(owner))?, self.cached_kind(kind)?);
        let uid = owner["metadata"]["uid"].as_str();
        let uid = uid.ok_or_else(|| expected("an object that `get` gave", owner))?;
        let is_controlled = |it: &&Object| it.controller().is_some_and(|it| it.uid() == uid);
        let found = self.cache.dependents(&kind, uid).filter(is_controlled).cloned().collect();
        Ok(self.report(&kind, &format!(" owned by {}", named(&key)), found))
    }

    fn report(&mut self, kind: &str, which: &str, found: Vec<Object>) -> Value {
        let noun = match self.kinds.get(kind) {
            Some(known) if found.len() != 1 => known.plural.to_string(),
            _ => kind.to_ascii_lowercase(),
        };
        let leaving = match found.iter().filter(|it| it.is_deleting()).count() {
            0 => String::new(),
            count => format!(", {count} of them being deleted"),
        };
        let fact = format!("Its cache has {} {noun}{which}{leaving}", found.len());
        self.effects.push(Effect::Observe(fact));
        found.iter().map(Object::to_value).collect()
    }

    fn cached_kind(&self, word: &Value) -> Result<Text, String> {
        let kind = &kind_called(&self.kinds, word)?.name;
        self.program.kinds().find(|cached| *cached == kind).cloned().ok_or_else(|| {
            format!("its cache holds no {kind}: add `owns({kind:?});` or `watches({kind:?});`")
        })
    }
}
