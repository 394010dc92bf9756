//! Pruning and defaults: an object takes the shape of its schema.

use super::{Decoded, field_schema, join};
use crate::Value;

/// Defaults within defaults multiply, so a short schema could otherwise fill the memory.
const MOST_VALUES: u32 = 200_000;

/// Every object has these, whatever its schema says.
const STANDARD_FIELDS: [&str; 3] = ["apiVersion", "kind", "metadata"];

#[derive(Default)]
struct Shaper {
    unknown_fields: Vec<String>,
    values_seen: u32,
}

pub fn of_object(object: &Value, schema: &Value) -> Result<Decoded, String> {
    of_value(object, &schema.clone().with("x-kubernetes-embedded-resource", true))
}

pub fn of_value(value: &Value, schema: &Value) -> Result<Decoded, String> {
    let mut shaper = Shaper::default();
    let value = shaper.value(value, schema, "")?;
    Ok(Decoded { value, unknown_fields: shaper.unknown_fields })
}

impl Shaper {
    fn value(&mut self, value: &Value, schema: &Value, path: &str) -> Result<Value, String> {
        self.values_seen += 1;
        if self.values_seen > MOST_VALUES {
            return Err(format!("Setpoint holds at most {MOST_VALUES} values in an object"));
        }
        match value {
            Value::Map(_) => self.fields(value, schema, path),
            Value::List(items) if !schema["items"].is_null() => {
                let schema = &schema["items"];
                let shape = |(at, item)| {
                    self.value(or_default(item, schema), schema, &format!("{path}[{at}]"))
                };
                items.iter().enumerate().map(shape).collect()
            }
            _ => Ok(value.clone()),
        }
    }

    fn fields(&mut self, object: &Value, schema: &Value, path: &str) -> Result<Value, String> {
        let mut shaped = object.clone();
        for (name, field) in schema["properties"].entries() {
            if object.get(name).is_none() {
                shaped.set(name, &field["default"]);
            }
        }
        let is_resource = schema["x-kubernetes-embedded-resource"].is_true();
        for (name, value) in shaped.clone().entries() {
            match field_schema(schema, name) {
                _ if is_resource && STANDARD_FIELDS.contains(&name.as_str()) => {}
                Some(field) => {
                    match self.value(or_default(value, field), field, &join(path, name))? {
                        Value::Null if !field["nullable"].is_true() => _ = shaped.remove(name),
                        new if new != *value => shaped[name.as_str()] = new,
                        _ => {}
                    }
                }
                None if schema["x-kubernetes-preserve-unknown-fields"].is_true() => {}
                None => {
                    self.unknown_fields.push(join(path, name));
                    shaped.remove(name);
                }
            }
        }
        Ok(shaped)
    }
}

/// A null counts as absent, unless the schema allows one.
fn or_default<'a>(value: &'a Value, schema: &'a Value) -> &'a Value {
    if value.is_null() && !schema["nullable"].is_true() { &schema["default"] } else { value }
}
