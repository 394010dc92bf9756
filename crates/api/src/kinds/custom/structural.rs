//! The rules for a schema itself. It must be *structural*: it says the type of every field.

use regex_lite::Regex;

use super::{check, shape};
use crate::kinds::field::Field;
use crate::{Value, json};

const TYPES: &str = "array boolean integer number object string";

pub fn validate(root: &Field) {
    match root["type"].str() {
        "object" | "" => {}
        _ => root.at("type").invalid("must be object at the root"),
    }
    let is_own = |name: &str| name == "name" || name == "generateName";
    let metadata = &root["properties"]["metadata"];
    if !metadata["properties"].entries().all(|(name, _)| is_own(name)) {
        root.at("properties").key("metadata").forbidden(
            "must not specify anything other than name and generateName, but metadata is \
             implicitly specified",
        );
    }
    node(root, "at the root");
}

fn node(schema: &Field, place: &str) {
    let is_untyped = ["x-kubernetes-int-or-string", "x-kubernetes-preserve-unknown-fields"];
    let of = schema.at("type");
    if !of.is_blank() {
        of.one_of(TYPES);
    } else if !is_untyped.iter().any(|mark| schema[*mark].is_true()) {
        of.required(&format!("must not be empty {place}"));
    }
    for keyword in ["$ref", "$schema", "id", "definitions", "dependencies", "patternProperties"] {
        if let Some(given) = schema.at(keyword).given() {
            given.forbidden(&format!("{keyword} is not supported"));
        }
    }
    if schema["uniqueItems"].is_true() {
        schema.at("uniqueItems").forbidden(
            "uniqueItems cannot be set to true since the runtime complexity becomes quadratic",
        );
    }
    pattern(&schema.at("pattern"));
    list(schema);
    let (properties, others) = (schema.at("properties"), schema.at("additionalProperties"));
    if !properties.is_null() && !others.is_null() && !others.is_true() {
        others.forbidden("additionalProperties and properties are mutual exclusive");
    } else if matches!(others.value, Value::Map(_)) {
        node(&others, "for specified object fields");
    }
    for (name, _) in properties.entries() {
        node(&properties.key(name), "for specified object fields");
    }
    schema.at("default").given().inspect(|given| default(given, schema));
}

fn list(schema: &Field) {
    let items = schema.at("items");
    match items.value {
        Value::Null if schema["type"] == "array" => items.required("must be specified"),
        Value::Null => {}
        Value::Map(_) => node(&items, "for specified array items"),
        _ => items.forbidden("items must be a schema object and not an array"),
    }
    let (of, keys) = (schema.at("x-kubernetes-list-type"), schema.at("x-kubernetes-list-map-keys"));
    of.one_of("atomic set map");
    if *of == "map" && keys.is_null() {
        keys.required("must not be empty if x-kubernetes-list-type is map");
    }
}

fn pattern(pattern: &Field) {
    let text = pattern.str();
    // Go has Unicode classes and this engine lacks them, as the definition's notices say.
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

fn default(default: &Field, schema: &Value) {
    match shape::of_value(default, schema) {
        Err(why) => default.forbidden(&why),
        Ok(shaped) if !shaped.unknown_fields.is_empty() => {
            default.invalid_as(&json::compact(default), "must not have unknown fields");
        }
        Ok(shaped) => {
            for fault in check::value(&shaped.value, None, schema, "") {
                match fault.path.as_str() {
                    "" => default.report(&fault.message, ""),
                    path => default.at(path).report(&fault.message, ""),
                }
            }
        }
    }
}
