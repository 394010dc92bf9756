//! A schema as a person reads it: what a place holds, and the fields within.

use super::{Schema, Shape};

/// What a manifest must write at one place.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    Any,
    Boolean,
    Integer,
    Text,
    Base64,
    IntOrString,
    Quantity,
    Time,
    List,
    /// Its keys are the writer's own.
    Map,
    Struct,
}

impl Schema {
    pub fn form(self) -> Form {
        match self.of.shape {
            Shape::Any | Shape::Float => Form::Any,
            Shape::Bool => Form::Boolean,
            Shape::Int32 | Shape::Int64 => Form::Integer,
            Shape::String => Form::Text,
            Shape::Bytes => Form::Base64,
            Shape::IntOrString => Form::IntOrString,
            Shape::Quantity => Form::Quantity,
            Shape::Time | Shape::MicroTime => Form::Time,
            Shape::List(_) => Form::List,
            Shape::Map(_) => Form::Map,
            Shape::Struct(_) => Form::Struct,
        }
    }

    /// As `kubectl explain` has it: `integer`, `[]Container`, `map[string]string`.
    pub fn type_name(self) -> String {
        match self.form() {
            Form::Boolean => "boolean".into(),
            Form::Integer => "integer".into(),
            Form::Text | Form::Base64 | Form::Time => "string".into(),
            Form::List => format!("[]{}", self.item().type_name()),
            Form::Map => format!("map[string]{}", self.field("").type_name()),
            Form::Any | Form::IntOrString | Form::Quantity | Form::Struct => {
                self.of.name.trim_end_matches('\'').rsplit('.').next().unwrap_or_default().into()
            }
        }
    }

    /// What a list or a map holds. Anything else is itself.
    pub fn element(self) -> Schema {
        match self.form() {
            Form::List => self.item(),
            Form::Map => self.field(""),
            _ => self,
        }
    }

    /// A struct's fields, in order of name.
    pub fn members(self) -> impl Iterator<Item = (&'static str, Schema)> {
        self.fields().iter().map(|field| (field.name, field.schema()))
    }

    pub fn member(self, name: &str) -> Option<Schema> {
        self.declared(name).map(|field| field.schema())
    }
}
