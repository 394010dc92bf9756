//! Validates a value against an OpenAPI schema, with the messages of kube-openapi's validator.

use regex_lite::Regex;

use super::{field_schema, join_path};
use crate::schema::Schema;
use crate::{FieldError, FieldErrorType, Value, base64, json, map};

/// The formats that are supported. The numeric ones place no constraint on a string.
pub const FORMATS: &[&str] =
    &["byte", "date", "date-time", "double", "float", "int32", "int64", "password"];

/// Returns the field errors of a value. Parts that are unchanged from `old` are not checked, which
/// upstream calls validation ratcheting.
pub fn validate_value(
    value: &Value,
    old: Option<&Value>,
    schema: &Value,
    path: &str,
) -> Vec<FieldError> {
    let mut validator = SchemaValidator { value, schema, path, errors: Vec::new() };
    if old != Some(value) && !(value.is_null() && schema["nullable"].is_true()) {
        validator.check(old.unwrap_or(&Value::Null));
    }
    validator.errors
}

pub fn type_of(value: &Value) -> &'static str {
    match value {
        Value::Null => "null",
        Value::Bool(_) => "boolean",
        Value::Int(_) => "integer",
        Value::Float(_) => "number",
        Value::Text(_) => "string",
        Value::List(_) => "array",
        Value::Map(_) => "object",
    }
}

pub fn number(value: &Value) -> Option<f64> {
    match value {
        Value::Float(number) => Some(*number),
        _ => value.as_int().map(|number| number as f64),
    }
}

struct SchemaValidator<'a> {
    value: &'a Value,
    schema: &'a Value,
    path: &'a str,
    errors: Vec<FieldError>,
}

impl SchemaValidator<'_> {
    fn check(&mut self, old: &Value) {
        let schema = self.schema;
        let found = type_of(self.value);
        let is_int_or_string = schema["x-kubernetes-int-or-string"].is_true();
        let wanted = if is_int_or_string { "integer,string" } else { schema["type"].str() };
        if !(wanted.is_empty()
            || wanted == found
            || (is_int_or_string && matches!(found, "integer" | "string"))
            || (wanted, found) == ("number", "integer"))
        {
            self.report_wrong_type(wanted, found);
        }
        self.check_combinators();
        match self.value {
            Value::Text(text) => self.check_string(text),
            Value::Int(_) | Value::Float(_) => self.check_number(),
            Value::List(items) => self.check_items(items, old),
            Value::Map(_) => self.check_properties(old),
            Value::Null | Value::Bool(_) => {}
        }
        let choices = schema["enum"].items();
        if !choices.is_empty() && !choices.contains(self.value) {
            let choices =
                Vec::from_iter(choices.iter().map(|choice| json::quote(&json::go_style(choice))));
            let shown = json::compact(self.value);
            let choices = choices.join(", ");
            self.report(
                self.path,
                FieldErrorType::NotSupported,
                format!("{shown}: supported values: {choices}"),
            );
        }
    }

    fn check_string(&mut self, text: &str) {
        let schema = self.schema;
        let length = text.chars().count() as i64;
        let pattern = schema["pattern"].str();
        if let Some(max) = schema["maxLength"].as_int().filter(|max| length > *max) {
            let unit = if max == 1 { "byte" } else { "bytes" };
            self.report(
                self.path,
                FieldErrorType::TooLong,
                format!("may not be more than {max} {unit}"),
            );
        } else if length < schema["minLength"].int() {
            let rule = format!("should be at least {} chars long", schema["minLength"].int());
            self.invalid(self.value, &rule);
        } else if !pattern.is_empty()
            && Regex::new(pattern).is_ok_and(|regex| !regex.is_match(text))
        {
            self.invalid(self.value, &format!("should match '{pattern}'"));
        }
        let is_time =
            |text: &str| Schema::named("v1.Time").decode(&text.into(), &Value::Null).is_ok();
        let has_format = match schema["format"].str() {
            "byte" => base64::decode(text).is_ok(),
            "date" => is_time(&format!("{text}T00:00:00Z")),
            "date-time" => is_time(text),
            _ => true,
        };
        if !has_format {
            self.report_wrong_type(schema["format"].str(), text);
        }
    }

    fn check_number(&mut self) {
        let schema = self.schema;
        let value = self.value;
        let amount = number(value).unwrap_or_default();
        // Upstream truncates the bound before comparing an integer with it.
        let bound = |name: &str| {
            number(&schema[name])
                .map(|limit| if value.as_int().is_some() { limit.trunc() } else { limit })
        };
        let shown = |bound: f64| json::compact(&json::number(bound).unwrap_or_default());
        if let Some(step) = bound("multipleOf").filter(|step| *step > 0.0)
            && (amount / step - (amount / step).round()).abs() > 1e-9
        {
            self.invalid(value, &format!("should be a multiple of {}", shown(step)));
        }
        for (name, exclusive, side, sign) in [
            ("minimum", "exclusiveMinimum", "greater", 1.0),
            ("maximum", "exclusiveMaximum", "less", -1.0),
        ] {
            let Some(bound) = bound(name) else { continue };
            let margin = (amount - bound) * sign;
            let is_exclusive = schema[exclusive].is_true();
            if margin < 0.0 || (margin == 0.0 && is_exclusive) {
                let or_equal = if is_exclusive { "" } else { " or equal to" };
                self.invalid(value, &format!("should be {side} than{or_equal} {}", shown(bound)));
            }
        }
    }

    fn check_items(&mut self, items: &[Value], old: &Value) {
        let schema = self.schema;
        let list_type = schema["x-kubernetes-list-type"].str();
        let keys = schema["x-kubernetes-list-map-keys"].items();
        let identity = |item: &Value| match list_type {
            "map" => keys.iter().fold(map! {}, |all, key| all.with(key.str(), &item[key.str()])),
            _ => item.clone(),
        };
        let identities = Vec::from_iter(items.iter().map(identity));
        for (index, item) in items.iter().enumerate() {
            let path = format!("{}[{index}]", self.path);
            let is_same = |old: &&Value| keys.iter().all(|key| old[key.str()] == item[key.str()]);
            let old = (list_type == "map").then(|| old.items().iter().find(is_same)).flatten();
            self.errors.extend(validate_value(item, old, &schema["items"], &path));
            if matches!(list_type, "map" | "set")
                && identities[..index].contains(&identities[index])
            {
                self.report(&path, FieldErrorType::Duplicate, json::compact(&identities[index]));
            }
        }
        self.check_count(items.len(), ["minItems", "maxItems"], "items");
    }

    fn check_properties(&mut self, old: &Value) {
        let schema = self.schema;
        let entries = self.value.entries();
        self.check_count(entries.len(), ["minProperties", "maxProperties"], "properties");
        for (name, field) in entries {
            if let Some(schema) = field_schema(schema, name) {
                self.errors.extend(validate_value(
                    field,
                    old.get(name),
                    schema,
                    &join_path(self.path, name),
                ));
            }
        }
        for name in schema["required"].items().iter().map(Value::str) {
            if self.value.get(name).is_none() {
                self.report(&join_path(self.path, name), FieldErrorType::Required, String::new());
            }
        }
    }

    fn check_count(&mut self, count: usize, [min, max]: [&str; 2], noun: &str) {
        let count = count as i64;
        let min = self.schema[min].int();
        if count < min {
            self.invalid(&count.into(), &format!("should have at least {min} {noun}"));
        }
        if let Some(max) = self.schema[max].as_int().filter(|max| count > *max) {
            let unit = if max == 1 { "item" } else { "items" };
            self.report(
                self.path,
                FieldErrorType::TooMany,
                format!("{count}: must have at most {max} {unit}"),
            );
        }
    }

    fn check_combinators(&mut self) {
        let subject = self.value;
        let schema = self.schema;
        let path = self.path;
        for keyword in ["anyOf", "oneOf", "allOf", "not"] {
            let Some(given) = schema.get(keyword) else { continue };
            let schemas =
                if keyword == "not" { std::slice::from_ref(given) } else { given.items() };
            let results = Vec::from_iter(
                schemas.iter().map(|option| validate_value(subject, None, option, path)),
            );
            let valid = results.iter().filter(|errors| errors.is_empty()).count();
            let one = "must validate one and only one schema (oneOf). Found";
            let all = "must validate all the schemas (allOf)";
            let rule = match (keyword, valid) {
                _ if results.is_empty() => continue,
                ("anyOf", 0) => "must validate at least one schema (anyOf)".into(),
                ("oneOf", 0) => format!("{one} none valid"),
                ("oneOf", 2..) => format!("{one} {valid} valid alternatives"),
                ("allOf", 0) => format!("{all}. None validated"),
                ("allOf", _) if valid < results.len() => all.into(),
                ("not", 1) => "must not validate the schema (not)".into(),
                _ => continue,
            };
            self.report("<nil>", FieldErrorType::Invalid, format!("\"\": {path:?} {rule}"));
            let shown = if keyword == "allOf" { results.len() } else { usize::from(valid == 0) };
            self.errors.extend(results.into_iter().take(shown).flatten());
        }
    }

    fn report_wrong_type(&mut self, wanted: &str, found: &str) {
        self.invalid(&found.into(), &format!("must be of type {wanted}: {}", json::quote(found)));
    }

    fn invalid(&mut self, shown: &Value, rule: &str) {
        let shown = json::compact(shown);
        let path = self.path;
        self.report(path, FieldErrorType::Invalid, format!("{shown}: {path} in body {rule}"));
    }

    fn report(&mut self, path: &str, error_type: FieldErrorType, detail: String) {
        self.errors.push(FieldError::new(path, error_type, detail));
    }
}
