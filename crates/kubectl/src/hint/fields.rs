//! Finds the fields that a schema does not allow, and guesses what was meant.

use setpoint_api::schema::{FieldType, Schema};
use setpoint_api::{Value, json};

use super::{FieldHint, MAX_HINTS};
use crate::spelling::{distance, resembles};

/// How many levels are searched for the right parent of a misplaced field. Four reach from `spec`
/// to a container's ports.
const SEARCH_DEPTH: usize = 4;

pub fn check(object: &Value, schema: Schema) -> Vec<FieldHint> {
    let mut walker = SchemaWalker { ancestors: Vec::new(), advice: Vec::new() };
    walker.value(object, schema, "");
    walker.advice
}

struct SchemaWalker {
    /// The structs that enclose the current value, outermost first, with their paths.
    ancestors: Vec<(String, Schema)>,
    advice: Vec<FieldHint>,
}

impl SchemaWalker {
    fn value(&mut self, value: &Value, schema: Schema, path: &str) {
        match (schema.field_type(), value) {
            _ if self.advice.len() >= MAX_HINTS => {}
            (FieldType::List, Value::List(items)) => {
                for (index, item) in items.iter().enumerate() {
                    self.value(item, schema.item(), &format!("{path}[{index}]"));
                }
            }
            (FieldType::Map, Value::Map(_)) => {
                for (key, entry) in value.entries() {
                    let own_path = format!("{path}[{key}]");
                    let is_nested = matches!(entry, Value::Map(_) | Value::List(_));
                    if is_nested && (key == "matchLabels" || key == "matchExpressions") {
                        let name = path.rsplit('.').next().unwrap_or(path);
                        let text = format!(
                            "Here `{name}` is a plain map of labels, without `{key}`. Put lines such as `app: web` directly under it."
                        );
                        self.advice.push(FieldHint::new(&own_path, text));
                    } else {
                        self.value(entry, schema.element(), &own_path);
                    }
                }
            }
            (FieldType::Struct, Value::Map(_)) => self.fields(value, schema, path),
            _ if schema.decode(value, &Value::Null).is_ok() => {}
            (form, _) => {
                let name = path.rsplit('.').next().unwrap_or(path);
                self.advice.push(FieldHint::new(
                    path,
                    format!("`{name}` {}", expected_type_text(form, value)),
                ));
            }
        }
    }

    fn fields(&mut self, value: &Value, schema: Schema, path: &str) {
        self.ancestors.push((path.into(), schema));
        for (name, field) in value.entries() {
            let own_path = join(path, name);
            match schema.member(name) {
                Some(schema) => self.value(field, schema, &own_path),
                None if self.advice.len() >= MAX_HINTS => break,
                None => {
                    self.advice.push(FieldHint::new(&own_path, self.unknown(name, schema, path)))
                }
            }
        }
        self.ancestors.pop();
    }

    fn unknown(&self, name: &str, schema: Schema, path: &str) -> String {
        let similar =
            schema.members().map(|(known, _)| known).filter(|known| resembles(name, known));
        let similar = similar.min_by_key(|known| distance(name, known));
        let parent_path = self
            .nearest_parent_of(name)
            .filter(|_| similar.is_none_or(|known| distance(name, known) > 1));
        match (parent_path.as_deref(), similar) {
            (Some(""), _) => format!("`{name}` belongs at the left margin. Check its indentation."),
            (Some(parent_path), _) => {
                format!("`{name}` belongs under `{parent_path}`. Check its indentation.")
            }
            (None, Some(suggestion)) => {
                format!("There is no field `{name}`. Did you mean `{suggestion}`?")
            }
            (None, None) => {
                let kind = self.ancestors[0].1.type_name().to_ascii_lowercase();
                let parent = without_indexes(path);
                let topic = if path.is_empty() { kind } else { join(&kind, &parent) };
                format!("There is no field `{name}` here. `kubectl explain {topic}` lists them.")
            }
        }
    }

    /// Returns the path of the struct that has a field of this name and is the fewest levels of
    /// indentation away.
    fn nearest_parent_of(&self, name: &str) -> Option<String> {
        let mut outwards = self.ancestors.iter().rev();
        let mut below = Vec::from_iter(outwards.next().cloned());
        let mut beside = Vec::new();
        for _ in 0..SEARCH_DEPTH {
            below = children(&below);
            let above = outwards.next();
            let mut level = above.into_iter().chain(&below).chain(&beside);
            if let Some((path, _)) = level.find(|(_, schema)| schema.member(name).is_some()) {
                return Some(path.clone());
            }
            beside = children(&Vec::from_iter(above.cloned()));
        }
        None
    }
}

/// Returns the structs one level down. It skips `status`, which users do not write.
fn children(parents: &[(String, Schema)]) -> Vec<(String, Schema)> {
    let mut children = Vec::new();
    for (path, schema) in parents {
        for (name, field) in schema.members().filter(|(name, _)| *name != "status") {
            if field.element().field_type() == FieldType::Struct {
                children.push((join(path, name), field.element()));
            }
        }
    }
    children
}

fn join(path: &str, name: &str) -> String {
    if path.is_empty() { name.into() } else { format!("{path}.{name}") }
}

fn without_indexes(path: &str) -> String {
    path.split('[').map(|part| part.split_once(']').map_or(part, |(_, rest)| rest)).collect()
}

/// Describes the expected type, as the text that follows the name of a field with a wrong value.
fn expected_type_text(form: FieldType, found: &Value) -> String {
    let text = match (form, found) {
        (FieldType::Text, Value::Bool(_)) => {
            "must be text, so put it in quotes. Bare true, false, yes, no, on, off, y and n are \
             all booleans."
        }
        (FieldType::Text, Value::Int(_) | Value::Float(_)) => {
            return format!("must be text, so put it in quotes: `\"{}\"`.", json::compact(found));
        }
        (FieldType::Text, Value::Map(_)) => "must be text. If it contains `: `, put it in quotes.",
        (FieldType::Text | FieldType::Any, _) => "must be one piece of text.",
        (FieldType::Integer, Value::Int(_)) => "is too large.",
        (FieldType::Integer, _) => "must be a whole number, without quotes or a unit.",
        (FieldType::Boolean, _) => "must be `true` or `false`, without quotes.",
        (FieldType::Base64, _) => "must be base64. For plain text, a Secret has `stringData`.",
        (FieldType::IntOrString, _) => "must be a whole number, or text.",
        (FieldType::Quantity, _) => "must be an amount such as `250m`, `2` or `128Mi`.",
        (FieldType::Time, _) => "must be a time such as `2026-01-01T00:00:00Z`.",
        (FieldType::List, _) => "must be a list: start each of its items with `- `.",
        (FieldType::Map | FieldType::Struct, Value::List(_)) => {
            "is not a list: remove the `- ` under it."
        }
        (FieldType::Map | FieldType::Struct, _) => {
            "must hold `name: value` lines, with a space after the colon."
        }
    };
    text.into()
}
