//! Decodes JSON against a schema, with the same result as a round trip through Go's API types.

use super::{Schema, StructField, TypeShape, timestamp};
use crate::quantity::Quantity;
use crate::{ListDiff, Value, base64, json, map};

/// An object after the API server has decoded it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Decoded {
    pub value: Value,
    /// The paths of the fields that were dropped: `spec.containers[0].colour`.
    pub unknown_fields: Vec<String>,
}

impl Schema {
    /// Checks types and ranges, drops unknown fields and those that Go omits when empty, and adds
    /// those that Go always writes. Parts that equal `old` are not checked again, and stay shared.
    pub fn decode(self, body: &Value, old: &Value) -> Result<Decoded, String> {
        let mut decoder = SchemaDecoder::default();
        let value = decoder.value(self, body, old, &DecodePath::Root)?;
        decoder
            .first_error
            .map_or(Ok(Decoded { value, unknown_fields: decoder.unknown_fields }), Err)
    }

    /// Go's zero value, as JSON.
    pub fn zero(self) -> Value {
        match self.type_def.shape {
            TypeShape::Bool => false.into(),
            TypeShape::Int32 | TypeShape::Int64 | TypeShape::IntOrString => 0.into(),
            TypeShape::String => "".into(),
            TypeShape::Quantity => "0".into(),
            TypeShape::Struct(_) => self.with_always_written_fields(map! {}),
            _ => Value::Null,
        }
    }

    fn with_always_written_fields(self, mut value: Value) -> Value {
        for field in self.fields().iter().filter(|field| field.is_always_written) {
            if value.get(field.name).is_none() {
                value[field.name] =
                    if field.is_pointer { Value::Null } else { field.schema().zero() };
            }
        }
        value
    }
}

/// The path to the value being decoded. It is formatted only when a message needs it.
enum DecodePath<'a> {
    Root,
    Field { parent: &'a DecodePath<'a>, owner: Schema, name: &'a str },
    Item(&'a DecodePath<'a>, usize),
    Entry(&'a DecodePath<'a>, &'a str),
}

impl DecodePath<'_> {
    fn format(&self, with_indexes: bool) -> String {
        match self {
            DecodePath::Root => String::new(),
            DecodePath::Field { parent: DecodePath::Root, name, .. } => (*name).into(),
            DecodePath::Field { parent, name, .. } => {
                format!("{}.{name}", parent.format(with_indexes))
            }
            DecodePath::Item(parent, index) if with_indexes => {
                format!("{}[{index}]", parent.format(true))
            }
            DecodePath::Entry(parent, key) if with_indexes => {
                format!("{}.{key}", parent.format(true))
            }
            DecodePath::Item(parent, _) | DecodePath::Entry(parent, _) => parent.format(false),
        }
    }

    /// The name of the nearest struct, without its package.
    fn struct_name(&self) -> Option<&'static str> {
        match self {
            DecodePath::Root => None,
            DecodePath::Field { owner, .. } => {
                owner.type_def.name.trim_end_matches('\'').rsplit('.').next()
            }
            DecodePath::Item(parent, _) | DecodePath::Entry(parent, _) => parent.struct_name(),
        }
    }

    fn type_error(&self, value: &Value, go_type: &str) -> String {
        let found = match value {
            Value::Int(_) | Value::Float(_) if go_type.starts_with("int") => {
                format!("number {}", json::compact(value))
            }
            _ => json::type_name(value).into(),
        };
        let target = match self.struct_name() {
            Some(owner) => format!("struct field {owner}.{}", self.format(false)),
            None => "value".into(),
        };
        let go_type = go_type.trim_end_matches('\'');
        format!("json: cannot unmarshal {found} into Go {target} of type {go_type}")
    }
}

/// Go continues after a value of the wrong type, and reports the first such error at the end. An
/// error in a type that unmarshals itself, such as a quantity, stops decoding at once.
#[derive(Default)]
struct SchemaDecoder {
    unknown_fields: Vec<String>,
    first_error: Option<String>,
}

impl SchemaDecoder {
    fn value(
        &mut self,
        schema: Schema,
        value: &Value,
        old: &Value,
        path: &DecodePath,
    ) -> Result<Value, String> {
        let shape = &schema.type_def.shape;
        let decoded = match (shape, value) {
            (_, Value::Null) => Some(schema.zero()),
            _ if value == old => Some(old.clone()),
            (TypeShape::Any, _)
            | (TypeShape::Float, Value::Int(_) | Value::Float(_))
            | (TypeShape::Bool, Value::Bool(_))
            | (TypeShape::String | TypeShape::IntOrString, Value::Text(_)) => Some(value.clone()),
            (TypeShape::Int32, _) => int32(value),
            (TypeShape::Int64, _) => integer(value).map(Value::from),
            (TypeShape::IntOrString, _) => {
                Some(int32(value).ok_or_else(|| path.type_error(value, "int32"))?)
            }
            (TypeShape::Quantity, _) => Some(quantity(value)?),
            (TypeShape::Time | TypeShape::MicroTime, _) => {
                let text = value.as_str().ok_or_else(|| path.type_error(value, "string"))?;
                Some(timestamp::canonical(text, matches!(shape, TypeShape::MicroTime))?)
            }
            (TypeShape::Bytes, Value::Text(text)) => Some(self.bytes(text)),
            (TypeShape::List(_), Value::List(_)) => Some(self.list(schema, value, old, path)?),
            (TypeShape::Map(_), Value::Map(_)) => Some(self.map(schema, value, old, path)?),
            (TypeShape::Struct(_), Value::Map(_)) => Some(self.fields(schema, value, old, path)?),
            _ => None,
        };
        if decoded.is_none() {
            self.first_error.get_or_insert_with(|| path.type_error(value, schema.type_def.name));
        }
        Ok(decoded.unwrap_or_default())
    }

    fn bytes(&mut self, text: &str) -> Value {
        let bytes = base64::decode(text).unwrap_or_else(|error| {
            self.first_error.get_or_insert(error);
            Vec::new()
        });
        base64::encode(&bytes).into()
    }

    fn list(
        &mut self,
        schema: Schema,
        list: &Value,
        old: &Value,
        path: &DecodePath,
    ) -> Result<Value, String> {
        // Storage does not distinguish an empty list or map from an absent one.
        let mut decoded = if list.items().is_empty() { Value::Null } else { list.clone() };
        for index in ListDiff::between(old, list).added {
            let item = &list[index];
            let new =
                self.value(schema.item(), item, &old[index], &DecodePath::Item(path, index))?;
            if new != *item {
                decoded.items_mut()[index] = new;
            }
        }
        Ok(decoded)
    }

    fn map(
        &mut self,
        schema: Schema,
        map: &Value,
        old: &Value,
        path: &DecodePath,
    ) -> Result<Value, String> {
        let mut decoded = if map.entries().is_empty() { Value::Null } else { map.clone() };
        for (key, value) in map.entries() {
            let entry = DecodePath::Entry(path, key);
            let new = self.value(schema.field(key), value, &old[key.as_str()], &entry)?;
            if new != *value {
                decoded[key.as_str()] = new;
            }
        }
        Ok(decoded)
    }

    fn fields(
        &mut self,
        owner: Schema,
        map: &Value,
        old: &Value,
        parent: &DecodePath,
    ) -> Result<Value, String> {
        let mut decoded = map.clone();
        // The entries and the fields are both sorted, so each search goes on from the last.
        let mut later_fields = owner.fields();
        let mut lacks_field = false;
        for (name, value) in map.entries() {
            let path = DecodePath::Field { parent, owner, name };
            let Some(index) = later_fields.iter().position(|field| field.name == name.as_str())
            else {
                self.unknown_fields.push(path.format(true));
                decoded.remove(name);
                continue;
            };
            lacks_field |= has_always_written(&later_fields[..index]);
            let field = &later_fields[index];
            later_fields = &later_fields[index + 1..];
            let new = match value {
                Value::Null if field.is_pointer => Value::Null,
                // Most fields are strings, which decode to themselves.
                Value::Text(text) if !text.is_empty() && field.is_string() => continue,
                _ => self.value(field.schema(), value, &old[field.name], &path)?,
            };
            if is_omitted(field, &new) {
                decoded.remove(name);
            } else if new != *value {
                decoded[field.name] = new;
            }
        }
        if lacks_field || has_always_written(later_fields) {
            decoded = owner.with_always_written_fields(decoded);
        }
        Ok(decoded)
    }
}

fn has_always_written(fields: &[StructField]) -> bool {
    fields.iter().any(|field| field.is_always_written)
}

fn is_omitted(field: &StructField, value: &Value) -> bool {
    match value {
        _ if field.is_always_written => false,
        Value::Null => true,
        Value::Bool(false) | Value::Int(0) => !field.is_pointer,
        Value::Text(text) => text.is_empty() && !field.is_pointer,
        _ => false,
    }
}

fn integer(value: &Value) -> Option<i64> {
    match value {
        // kubectl sends `2.0` as `2`.
        Value::Float(_) => json::compact(value).parse().ok(),
        _ => value.as_int(),
    }
}

fn int32(value: &Value) -> Option<Value> {
    i32::try_from(integer(value)?).ok().map(Value::from)
}

fn quantity(value: &Value) -> Result<Value, String> {
    let quantity = match value {
        Value::Text(text) => Quantity::parse(text.trim())?,
        _ => Quantity::parse(&json::compact(value))?,
    };
    Ok(quantity.to_string().into())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn decode(go_type: &str, text: &str) -> Result<Decoded, String> {
        Schema::named(go_type).decode(&json::parse(text).unwrap(), &Value::Null)
    }

    #[track_caller]
    fn check(go_type: &str, text: &str, expected: &str) {
        let result = decode(go_type, text).map(|decoded| json::compact(&decoded.value));
        assert_eq!(result.unwrap_or_else(|error| error), expected);
    }

    #[test]
    fn a_zero_stays_only_in_a_pointer_or_a_field_that_is_always_written() {
        check("v1.ReplicationControllerSpec", r#"{"replicas":0}"#, r#"{"replicas":0}"#);
        check("v1.ReplicaSetStatus", r#"{"readyReplicas":0,"replicas":0}"#, r#"{"replicas":0}"#);
        check("v1.EndpointConditions", r#"{"ready":false,"serving":null}"#, r#"{"ready":false}"#);
        check("v1.EndpointPort'", r#"{"name":""}"#, r#"{"name":""}"#);
        check("v1.EndpointPort", r#"{"name":""}"#, r#"{"port":0}"#);
        check("v1.ObjectMeta", r#"{"creationTimestamp":null,"finalizers":[],"labels":{}}"#, "{}");
    }

    #[test]
    fn what_go_always_writes_is_added() {
        check("v1.Container", "{}", r#"{"name":"","resources":{}}"#);
        let slice = r#"{"addressType":"","endpoints":null,"metadata":{},"ports":null}"#;
        check("v1.EndpointSlice", r#"{"ports":[]}"#, slice);
    }

    #[test]
    fn numbers_take_their_canonical_form() {
        check("v1.ResourceList", r#"{"cpu":0.5,"a":"1024Mi"}"#, r#"{"a":"1Gi","cpu":"500m"}"#);
        check("v1.ReplicaSetStatus", r#"{"replicas":2.0}"#, r#"{"replicas":2}"#);
    }

    #[test]
    fn a_value_of_the_wrong_type_is_refused_in_the_words_of_go() {
        for (spec, found, field, go_type) in [
            (r#"{"priority":"2"}"#, "string", "PodSpec.spec.priority", "int32"),
            (r#"{"priority":2.5}"#, "number 2.5", "PodSpec.spec.priority", "int32"),
            (r#"{"priority":2147483648}"#, "number 2147483648", "PodSpec.spec.priority", "int32"),
            (r#"{"containers":{}}"#, "object", "PodSpec.spec.containers", "[]v1.Container"),
            (r#"{"nodeSelector":{"a":true}}"#, "bool", "PodSpec.spec.nodeSelector", "string"),
            (r#"{"volumes":[{"name":1}]}"#, "number", "Volume.spec.volumes.name", "string"),
        ] {
            let error = format!("{found} into Go struct field {field} of type {go_type}");
            let pod = format!(r#"{{"spec":{spec}}}"#);
            check("v1.Pod", &pod, &format!("json: cannot unmarshal {error}"));
        }
    }

    #[test]
    fn unknown_fields_are_dropped_and_named() {
        let pod = decode("v1.Pod", r#"{"Kind":1,"spec":{"containers":[{"colour":2}]}}"#).unwrap();
        assert_eq!(pod.unknown_fields, ["Kind", "spec.containers[0].colour"]);
        assert_eq!(pod.value["spec"]["containers"][0].get("colour"), None);
    }

    #[test]
    fn a_decoded_value_decodes_to_itself_and_stays_shared() {
        let text = r#"{"spec":{"containers":[{"resources":{"limits":{"cpu":1}}}]}}"#;
        let once = decode("v1.Pod", text).unwrap().value;
        let twice = Schema::named("v1.Pod").decode(&once, &Value::Null).unwrap().value;
        assert!(once.is_shared_with(&twice));
    }
}
