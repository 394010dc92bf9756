//! Checks a path against a schema, to tell a misspelt field from one that is only absent.

use super::{JsonPath, JsonPathStep};
use crate::schema::{FieldType, Schema};

/// A field that a path names but the schema does not have.
pub struct UnknownField<'a> {
    pub field: &'a str,
    /// The schema in which the field was looked up.
    pub parent: Schema,
}

impl JsonPath {
    /// Returns the first field in the path that the schema lacks. The check stops at any step whose
    /// result cannot be known without an object.
    pub fn unknown_field(&self, schema: Schema) -> Option<UnknownField<'_>> {
        check_steps(&self.0, schema).err()
    }
}

fn check_steps(steps: &[JsonPathStep], mut schema: Schema) -> Result<(), UnknownField<'_>> {
    for step in steps {
        schema = match (step, schema.field_type()) {
            (JsonPathStep::Field(field), _) if field.is_empty() => schema,
            (JsonPathStep::Field(_) | JsonPathStep::Wildcard, FieldType::Map) => schema.element(),
            (JsonPathStep::Field(field), form) if form != FieldType::Any => {
                schema.member(field).ok_or(UnknownField { field, parent: schema })?
            }
            (
                JsonPathStep::Wildcard | JsonPathStep::Index(_) | JsonPathStep::Slice { .. },
                FieldType::List,
            ) => schema.item(),
            (JsonPathStep::Exists(tested), FieldType::List) => {
                check_steps(tested, schema.item()).map(|()| schema.item())?
            }
            (JsonPathStep::Compare { left, right, .. }, FieldType::List) => {
                check_steps(left, schema.item())
                    .and(check_steps(right, schema.item()))
                    .map(|()| schema.item())?
            }
            _ => break,
        };
    }
    Ok(())
}
