//! Describes a schema for help and error messages: a value's type, and a struct's fields.

use super::{Schema, TypeShape};

/// The type of value that a manifest must give for a field.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FieldType {
    Any,
    Boolean,
    Integer,
    Text,
    Base64,
    IntOrString,
    Quantity,
    Time,
    List,
    /// A map, whose keys the user chooses.
    Map,
    Struct,
}

impl Schema {
    pub fn field_type(self) -> FieldType {
        match self.type_def.shape {
            TypeShape::Any | TypeShape::Float => FieldType::Any,
            TypeShape::Bool => FieldType::Boolean,
            TypeShape::Int32 | TypeShape::Int64 => FieldType::Integer,
            TypeShape::String => FieldType::Text,
            TypeShape::Bytes => FieldType::Base64,
            TypeShape::IntOrString => FieldType::IntOrString,
            TypeShape::Quantity => FieldType::Quantity,
            TypeShape::Time | TypeShape::MicroTime => FieldType::Time,
            TypeShape::List(_) => FieldType::List,
            TypeShape::Map(_) => FieldType::Map,
            TypeShape::Struct(_) => FieldType::Struct,
        }
    }

    /// Returns the type's name as `kubectl explain` shows it: `integer`, `[]Container`,
    /// `map[string]string`.
    pub fn type_name(self) -> String {
        match self.field_type() {
            FieldType::Boolean => "boolean".into(),
            FieldType::Integer => "integer".into(),
            FieldType::Text | FieldType::Base64 | FieldType::Time => "string".into(),
            FieldType::List => format!("[]{}", self.item().type_name()),
            FieldType::Map => format!("map[string]{}", self.field("").type_name()),
            FieldType::Any | FieldType::IntOrString | FieldType::Quantity | FieldType::Struct => {
                self.type_def
                    .name
                    .trim_end_matches('\'')
                    .rsplit('.')
                    .next()
                    .unwrap_or_default()
                    .into()
            }
        }
    }

    /// Returns the schema of a list's items or a map's values. Any other schema returns itself.
    pub fn element(self) -> Schema {
        match self.field_type() {
            FieldType::List => self.item(),
            FieldType::Map => self.field(""),
            _ => self,
        }
    }

    /// Iterates over a struct's fields, sorted by name.
    pub fn members(self) -> impl Iterator<Item = (&'static str, Schema)> {
        self.fields().iter().map(|field| (field.name, field.schema()))
    }

    pub fn member(self, name: &str) -> Option<Schema> {
        self.declared_field(name).map(|field| field.schema())
    }
}
