//! Whether a value meets an OpenAPI schema, in the words of kube-openapi's validator.

use regex_lite::Regex;

use super::{field_schema, join};
use crate::schema::Schema;
use crate::{FieldError, Value, base64, json, map};

/// The formats that are checked. The numeric ones ask nothing of a string.
pub const FORMATS: &str = "byte date date-time double float int32 int64 password";

/// The faults of a value. A part that is as it was in `old` has none: upstream calls that ratcheting.
pub fn value(value: &Value, old: Option<&Value>, schema: &Value, path: &str) -> Vec<FieldError> {
    let mut place = Place { value, schema, path, faults: Vec::new() };
    if old != Some(value) && !(value.is_null() && schema["nullable"].is_true()) {
        place.check(old.unwrap_or(&Value::Null));
    }
    place.faults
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

struct Place<'a> {
    value: &'a Value,
    schema: &'a Value,
    path: &'a str,
    faults: Vec<FieldError>,
}

impl Place<'_> {
    fn check(&mut self, old: &Value) {
        let (schema, found) = (self.schema, type_of(self.value));
        let is_either = schema["x-kubernetes-int-or-string"].is_true();
        let wanted = if is_either { "integer,string" } else { schema["type"].str() };
        if !(wanted.is_empty()
            || wanted.contains(found)
            || (wanted, found) == ("number", "integer"))
        {
            self.mistyped(wanted, found);
        }
        self.alternatives();
        match self.value {
            Value::Text(text) => self.text(text),
            Value::Int(_) | Value::Float(_) => self.bounds(),
            Value::List(items) => self.items(items, old),
            Value::Map(_) => self.fields(old),
            Value::Null | Value::Bool(_) => {}
        }
        let choices = schema["enum"].items();
        if !choices.is_empty() && !choices.contains(self.value) {
            let choices = Vec::from_iter(choices.iter().map(|it| json::quote(&json::go_style(it))));
            let (shown, choices) = (json::compact(self.value), choices.join(", "));
            self.report(
                self.path,
                format!("Unsupported value: {shown}: supported values: {choices}"),
            );
        }
    }

    fn text(&mut self, text: &str) {
        let (schema, length) = (self.schema, text.chars().count() as i64);
        let pattern = schema["pattern"].str();
        if let Some(most) = schema["maxLength"].as_int().filter(|most| length > *most) {
            let unit = if most == 1 { "byte" } else { "bytes" };
            self.report(self.path, format!("Too long: may not be more than {most} {unit}"));
        } else if length < schema["minLength"].int() {
            let rule = format!("should be at least {} chars long", schema["minLength"].int());
            self.invalid(self.value, &rule);
        } else if !pattern.is_empty() && Regex::new(pattern).is_ok_and(|it| !it.is_match(text)) {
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
            self.mistyped(schema["format"].str(), text);
        }
    }

    fn bounds(&mut self) {
        let (schema, value) = (self.schema, self.value);
        let amount = number(value).unwrap_or_default();
        // Upstream holds an integer against the bound without its fraction.
        let bound = |name: &str| {
            number(&schema[name]).map(|it| if value.as_int().is_some() { it.trunc() } else { it })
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
            let (margin, is_exclusive) = ((amount - bound) * sign, schema[exclusive].is_true());
            if margin < 0.0 || (margin == 0.0 && is_exclusive) {
                let or_equal = if is_exclusive { "" } else { " or equal to" };
                self.invalid(value, &format!("should be {side} than{or_equal} {}", shown(bound)));
            }
        }
    }

    fn items(&mut self, items: &[Value], old: &Value) {
        let schema = self.schema;
        let (list_type, keys) =
            (schema["x-kubernetes-list-type"].str(), schema["x-kubernetes-list-map-keys"].items());
        let identity = |item: &Value| match list_type {
            "map" => keys.iter().fold(map! {}, |all, key| all.with(key.str(), &item[key.str()])),
            _ => item.clone(),
        };
        let identities = Vec::from_iter(items.iter().map(identity));
        for (at, item) in items.iter().enumerate() {
            let path = format!("{}[{at}]", self.path);
            let is_same = |old: &&Value| keys.iter().all(|key| old[key.str()] == item[key.str()]);
            let old = (list_type == "map").then(|| old.items().iter().find(is_same)).flatten();
            self.faults.extend(value(item, old, &schema["items"], &path));
            if matches!(list_type, "map" | "set") && identities[..at].contains(&identities[at]) {
                self.report(&path, format!("Duplicate value: {}", json::compact(&identities[at])));
            }
        }
        self.count(items.len(), ["minItems", "maxItems"], "items");
    }

    fn fields(&mut self, old: &Value) {
        let (schema, entries) = (self.schema, self.value.entries());
        self.count(entries.len(), ["minProperties", "maxProperties"], "properties");
        for (name, field) in entries {
            if let Some(schema) = field_schema(schema, name) {
                self.faults.extend(value(field, old.get(name), schema, &join(self.path, name)));
            }
        }
        for name in schema["required"].items().iter().map(Value::str) {
            if self.value.get(name).is_none() {
                self.report(&join(self.path, name), "Required value".into());
            }
        }
    }

    fn count(&mut self, count: usize, [least, most]: [&str; 2], noun: &str) {
        let (count, least) = (count as i64, self.schema[least].int());
        if count < least {
            self.invalid(&count.into(), &format!("should have at least {least} {noun}"));
        }
        if let Some(most) = self.schema[most].as_int().filter(|most| count > *most) {
            let unit = if most == 1 { "item" } else { "items" };
            self.report(self.path, format!("Too many: {count}: must have at most {most} {unit}"));
        }
    }

    fn alternatives(&mut self) {
        let (subject, schema, path) = (self.value, self.schema, self.path);
        for keyword in ["anyOf", "oneOf", "allOf", "not"] {
            let Some(given) = schema.get(keyword) else { continue };
            let schemas =
                if keyword == "not" { std::slice::from_ref(given) } else { given.items() };
            let results = Vec::from_iter(schemas.iter().map(|it| value(subject, None, it, path)));
            let valid = results.iter().filter(|faults| faults.is_empty()).count();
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
            self.report("<nil>", format!("Invalid value: \"\": {path:?} {rule}"));
            let shown = if keyword == "allOf" { results.len() } else { usize::from(valid == 0) };
            self.faults.extend(results.into_iter().take(shown).flatten());
        }
    }

    fn mistyped(&mut self, wanted: &str, found: &str) {
        self.invalid(&found.into(), &format!("must be of type {wanted}: {}", json::quote(found)));
    }

    fn invalid(&mut self, shown: &Value, rule: &str) {
        let (shown, path) = (json::compact(shown), self.path);
        self.report(path, format!("Invalid value: {shown}: {path} in body {rule}"));
    }

    fn report(&mut self, path: &str, message: String) {
        self.faults.push(FieldError { path: path.into(), message });
    }
}
