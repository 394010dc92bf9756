//! Prunes unknown fields from a custom object, and applies its schema's defaults.

use super::{Decoded, field_schema, join_path};
use crate::Value;

/// Bounds the size of the result. Nested defaults multiply, so a short schema could otherwise
/// exhaust memory.
const MAX_VALUES: u32 = 200_000;

/// Every object has these, whatever its schema says.
const STANDARD_FIELDS: [&str; 3] = ["apiVersion", "kind", "metadata"];

#[derive(Default)]
struct Pruner {
    unknown_fields: Vec<String>,
    values_seen: u32,
}

pub fn prune_and_default_object(object: &Value, schema: &Value) -> Result<Decoded, String> {
    prune_and_default(object, &schema.clone().with("x-kubernetes-embedded-resource", true))
}

pub fn prune_and_default(value: &Value, schema: &Value) -> Result<Decoded, String> {
    let mut pruner = Pruner::default();
    let value = pruner.value(value, schema, "")?;
    Ok(Decoded { value, unknown_fields: pruner.unknown_fields })
}

impl Pruner {
    fn value(&mut self, value: &Value, schema: &Value, path: &str) -> Result<Value, String> {
        self.values_seen += 1;
        if self.values_seen > MAX_VALUES {
            return Err(format!("Setpoint holds at most {MAX_VALUES} values in an object"));
        }
        match value {
            Value::Map(_) => self.fields(value, schema, path),
            Value::List(items) if !schema["items"].is_null() => {
                let schema = &schema["items"];
                let prune_item = |(index, item)| {
                    self.value(or_default(item, schema), schema, &format!("{path}[{index}]"))
                };
                items.iter().enumerate().map(prune_item).collect()
            }
            _ => Ok(value.clone()),
        }
    }

    fn fields(&mut self, object: &Value, schema: &Value, path: &str) -> Result<Value, String> {
        let mut pruned = object.clone();
        for (name, field) in schema["properties"].entries() {
            if object.get(name).is_none() {
                pruned.set(name, &field["default"]);
            }
        }
        let is_resource = schema["x-kubernetes-embedded-resource"].is_true();
        for (name, value) in pruned.clone().entries() {
            match field_schema(schema, name) {
                _ if is_resource && STANDARD_FIELDS.contains(&name.as_str()) => {}
                Some(field) => {
                    match self.value(or_default(value, field), field, &join_path(path, name))? {
                        Value::Null if !field["nullable"].is_true() => _ = pruned.remove(name),
                        new if new != *value => pruned[name.as_str()] = new,
                        _ => {}
                    }
                }
                None if schema["x-kubernetes-preserve-unknown-fields"].is_true() => {}
                None => {
                    self.unknown_fields.push(join_path(path, name));
                    pruned.remove(name);
                }
            }
        }
        Ok(pruned)
    }
}

/// A null counts as absent, unless the schema allows one.
fn or_default<'a>(value: &'a Value, schema: &'a Value) -> &'a Value {
    if value.is_null() && !schema["nullable"].is_true() { &schema["default"] } else { value }
}
