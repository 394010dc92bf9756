//! Tells a mistyped field from one that is only absent, by the schema.

use super::{Path, Step};
use crate::schema::{Form, Schema};

/// A field that a path names and no object can have.
pub struct Stray<'a> {
    pub field: &'a str,
    /// What stands where the field was looked for.
    pub parent: Schema,
}

impl Path {
    /// The first such field, as far as the path's course can be known without an object.
    pub fn stray(&self, schema: Schema) -> Option<Stray<'_>> {
        follow(&self.0, schema).err()
    }
}

fn follow(steps: &[Step], mut at: Schema) -> Result<(), Stray<'_>> {
    for step in steps {
        at = match (step, at.form()) {
            (Step::Field(field), _) if field.is_empty() => at,
            (Step::Field(_) | Step::Wildcard, Form::Map) => at.element(),
            (Step::Field(field), form) if form != Form::Any => {
                at.member(field).ok_or(Stray { field, parent: at })?
            }
            (Step::Wildcard | Step::Index(_) | Step::Slice { .. }, Form::List) => at.item(),
            (Step::Exists(tested), Form::List) => follow(tested, at.item()).map(|()| at.item())?,
            (Step::Compare { left, right, .. }, Form::List) => {
                follow(left, at.item()).and(follow(right, at.item())).map(|()| at.item())?
            }
            _ => break,
        };
    }
    Ok(())
}
