//! `kubectl explain` for a custom kind, whose schema brings its own descriptions.

use setpoint_api::{Value, json, map};

use super::{note, paragraph};
use crate::error::{Result, bail};

/// Returns the schema with the fields that every object has added to it.
pub fn with_common_fields(schema: &Value) -> Value {
    let mut schema = schema.clone();
    for (name, field_type) in
        [("apiVersion", "string"), ("kind", "string"), ("metadata", "ObjectMeta")]
    {
        let description = note(&format!("*.{name}"));
        schema["properties"][name] = map! { "type" => field_type, "description" => description };
    }
    schema
}

pub fn explain(root: &Value, steps: &[&str], is_recursive: bool) -> Result<String> {
    let mut schema = root;
    let mut text = String::new();
    for name in steps {
        let Some(field) = fields(schema).get(name) else { bail!("field {name:?} does not exist") };
        let choices = match choices(field).as_slice() {
            [] => "\n".into(),
            some => format!("ENUM:\n    {}\n", some.join("\n    ")),
        };
        schema = field;
        text = format!("FIELD: {name} <{}>\n{choices}\n", type_name(field));
    }
    text += "DESCRIPTION:\n";
    text += &match schema["description"].as_str() {
        Some(description) => paragraph(description) + "\n",
        None => paragraph("<empty>"),
    };
    if !fields(schema).is_null() {
        text += "FIELDS:\n";
        list_fields(&mut text, schema, is_recursive.then_some(1));
    }
    Ok(text)
}

/// Returns the fields of an object, or of the elements of a list or a map.
pub fn fields(schema: &Value) -> &Value {
    &element(schema)["properties"]
}

fn element(schema: &Value) -> &Value {
    schema.get("items").or(schema.get("additionalProperties")).map_or(schema, element)
}

fn list_fields(text: &mut String, owner: &Value, depth: Option<usize>) {
    let indent = "  ".repeat(depth.unwrap_or(1));
    for (name, field) in fields(owner).entries() {
        let is_required = element(owner)["required"].items().contains(&name.into());
        let mark = if is_required { " -required-" } else { "" };
        *text += &format!("{indent}{name}\t<{}>{mark}\n", type_name(field));
        if !field["enum"].is_null() {
            *text += &format!("{indent}enum: {}\n", choices(field).join(", "));
        }
        match (depth, field["description"].as_str()) {
            (Some(depth), _) => list_fields(text, field, Some(depth + 1)),
            (None, words) => *text += &(paragraph(words.unwrap_or("<no description>")) + "\n"),
        }
    }
}

fn choices(schema: &Value) -> Vec<String> {
    schema["enum"].items().iter().map(json::go_style).collect()
}

fn type_name(schema: &Value) -> String {
    match (schema["type"].str(), schema.get("additionalProperties")) {
        ("array", _) => format!("[]{}", type_name(&schema["items"])),
        (_, Some(values @ Value::Map(_))) => format!("map[string]{}", type_name(values)),
        ("object" | "", _) => "Object".into(),
        (scalar, _) => scalar.into(),
    }
}
