//! Hints for an `apply` that is rejected because of a field that is not in the manifest.
//!
//! Apply removes only the fields that an earlier apply set. A field that was set in another way
//! stays in the live object, and conflicts with the manifest's alternative to it.

use setpoint_api::{FieldError, Value};

use super::FieldHint;

/// Groups of mutually exclusive fields.
const ALTERNATIVES: [&[&str]; 2] =
    [&["value", "valueFrom"], &["exec", "httpGet", "tcpSocket", "grpc", "sleep"]];

/// The three versions of an object that apply merges, or of a part of it.
#[derive(Clone, Copy)]
pub struct MergeInputs<'a> {
    pub desired: &'a Value,
    pub last_applied: &'a Value,
    pub live: &'a Value,
}

/// A field of the live object that conflicts with a field of the manifest.
pub struct LeftoverField {
    /// The path of the manifest's field.
    path: String,
    manifest_field: &'static str,
    live_field: &'static str,
}

impl LeftoverField {
    /// Whether this leftover explains the field error. The server's list indexes refer to the
    /// merged object, so only the field's name is compared.
    pub fn explains(&self, error: &FieldError) -> bool {
        error
            .path
            .rsplit('.')
            .next()
            .is_some_and(|field| [self.manifest_field, self.live_field].contains(&field))
    }

    pub fn advice(&self) -> FieldHint {
        let LeftoverField { path, manifest_field, live_field } = self;
        let text = format!(
            "The live object has `{live_field}` here, which cannot stand beside `{manifest_field}`. No earlier \
             apply set it, so this one does not remove it. Add `{live_field}: null` beside `{manifest_field}`."
        );
        FieldHint::new(path, text)
    }
}

pub fn find(versions: MergeInputs) -> Vec<LeftoverField> {
    let mut found = Vec::new();
    collect(versions, "", &mut found);
    found
}

fn collect(
    MergeInputs { desired, last_applied, live }: MergeInputs,
    path: &str,
    found: &mut Vec<LeftoverField>,
) {
    if live.is_null() {
        return;
    }
    let path_of = |key: &str| if path.is_empty() { key.into() } else { format!("{path}.{key}") };
    let is_left = |key: &&&str| {
        !live[**key].is_null() && desired.get(key).is_none() && last_applied.get(key).is_none()
    };
    for group in ALTERNATIVES {
        let chosen = group.iter().find(|key| !desired[**key].is_null());
        if let Some((&chosen, &left)) = chosen.zip(group.iter().find(is_left)) {
            found.push(LeftoverField {
                path: path_of(chosen),
                manifest_field: chosen,
                live_field: left,
            });
        }
    }
    for (key, desired) in desired.entries() {
        let key = key.as_str();
        let field = MergeInputs { desired, last_applied: &last_applied[key], live: &live[key] };
        collect(field, &path_of(key), found);
    }
    // Containers and variables are merged by name.
    for (index, desired) in desired.items().iter().enumerate() {
        let Some(name) = desired["name"].as_str() else { continue };
        let last_applied = last_applied.find("name", name);
        let item = MergeInputs { desired, last_applied, live: live.find("name", name) };
        collect(item, &format!("{path}[{index}]"), found);
    }
}
