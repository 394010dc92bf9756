//! Validates a CRD's schema. It must be *structural*: it has to give the type of every field.

use regex_lite::Regex;

use super::{prune, validation};
use crate::kinds::field::Field;
use crate::{Value, json};

const TYPES: &[&str] = &["array", "boolean", "integer", "number", "object", "string"];

pub fn validate(root: &Field) {
    match root["type"].str() {
        "object" | "" => {}
        _ => root.child("type").invalid("must be object at the root"),
    }
    let is_allowed = |name: &str| name == "name" || name == "generateName";
    let metadata = &root["properties"]["metadata"];
    if !metadata["properties"].entries().all(|(name, _)| is_allowed(name)) {
        root.child("properties").key("metadata").forbidden(
            "must not specify anything other than name and generateName, but metadata is \
             implicitly specified",
        );
    }
    validate_node(root, "at the root");
}

fn validate_node(schema: &Field, location: &str) {
    let untyped_extensions = ["x-kubernetes-int-or-string", "x-kubernetes-preserve-unknown-fields"];
    let schema_type = schema.child("type");
    if !schema_type.is_blank() {
        schema_type.check_one_of(TYPES);
    } else if !untyped_extensions.iter().any(|extension| schema[*extension].is_true()) {
        schema_type.required(&format!("must not be empty {location}"));
    }
    for keyword in ["$ref", "$schema", "id", "definitions", "dependencies", "patternProperties"] {
        if let Some(given) = schema.child(keyword).if_present() {
            given.forbidden(&format!("{keyword} is not supported"));
        }
    }
    if schema["uniqueItems"].is_true() {
        schema.child("uniqueItems").forbidden(
            "uniqueItems cannot be set to true since the runtime complexity becomes quadratic",
        );
    }
    validate_pattern(&schema.child("pattern"));
    validate_list(schema);
    let properties = schema.child("properties");
    let others = schema.child("additionalProperties");
    if !properties.is_null() && !others.is_null() && !others.is_true() {
        others.forbidden("additionalProperties and properties are mutual exclusive");
    } else if matches!(others.value, Value::Map(_)) {
        validate_node(&others, "for specified object fields");
    }
    for (name, _) in properties.entries() {
        validate_node(&properties.key(name), "for specified object fields");
    }
    schema.child("default").if_present().inspect(|given| validate_default(given, schema));
}

fn validate_list(schema: &Field) {
    let items = schema.child("items");
    match items.value {
        Value::Null if schema["type"] == "array" => items.required("must be specified"),
        Value::Null => {}
        Value::Map(_) => validate_node(&items, "for specified array items"),
        _ => items.forbidden("items must be a schema object and not an array"),
    }
    let list_type = schema.child("x-kubernetes-list-type");
    let keys = schema.child("x-kubernetes-list-map-keys");
    list_type.check_one_of(&["atomic", "set", "map"]);
    if *list_type == "map" && keys.is_null() {
        keys.required("must not be empty if x-kubernetes-list-type is map");
    }
}

fn validate_pattern(pattern: &Field) {
    let text = pattern.str();
    // Go supports Unicode classes and this regex engine does not, as the CRD's notices say.
    if let Some(error) = Regex::new(text).err().filter(|_| !has_unicode_class(text)) {
        let error = match error.to_string() {
            error if error.contains("open group without closing") => "missing closing )".into(),
            error => error,
        };
        pattern.invalid(&format!(
            "must be a valid regular expression, but isn't: error parsing regexp: {error}: `{text}`"
        ));
    }
}

pub fn has_unicode_class(pattern: &str) -> bool {
    pattern.contains("\\p") || pattern.contains("\\P")
}

fn validate_default(default: &Field, schema: &Value) {
    match prune::prune_and_default(default, schema) {
        Err(error) => default.forbidden(&error),
        Ok(pruned) if !pruned.unknown_fields.is_empty() => {
            default.invalid_as(&json::compact(default), "must not have unknown fields");
        }
        Ok(pruned) => {
            for error in validation::validate_value(&pruned.value, None, schema, "") {
                match error.path.as_str() {
                    "" => default.report(error.error_type, &error.detail),
                    path => default.child(path).report(error.error_type, &error.detail),
                }
            }
        }
    }
}
