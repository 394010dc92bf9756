//! Advice for an `apply` that is refused over a field which is not in the manifest at all.
//!
//! Apply removes only what an earlier apply has set. So a field that came some other way stays in
//! the live object, and clashes with the one that the manifest has in its place.

use setpoint_api::{FieldError, Value};

use super::Advice;

/// Within each group, an object may have only one field.
const ALTERNATIVES: [&[&str]; 2] =
    [&["value", "valueFrom"], &["exec", "httpGet", "tcpSocket", "grpc", "sleep"]];

/// The three versions of an object that apply merges, or of a part of it.
#[derive(Clone, Copy)]
pub struct Versions<'a> {
    pub wanted: &'a Value,
    pub last_applied: &'a Value,
    pub live: &'a Value,
}

/// A field of the live object that stands in the way of one of the manifest.
pub struct Leftover {
    /// Of the manifest's field.
    path: String,
    wanted: &'static str,
    left: &'static str,
}

impl Leftover {
    /// The server counts list items in the merged object, so only the field's name is compared.
    pub fn explains(&self, fault: &FieldError) -> bool {
        fault.path.rsplit('.').next().is_some_and(|field| [self.wanted, self.left].contains(&field))
    }

    pub fn advice(&self) -> Advice {
        let Leftover { path, wanted, left } = self;
        let text = format!(
            "The live object has `{left}` here, which cannot stand beside `{wanted}`. No earlier \
             apply set it, so this one does not remove it. Add `{left}: null` beside `{wanted}`."
        );
        Advice::new(path, text)
    }
}

pub fn find(versions: Versions) -> Vec<Leftover> {
    let mut found = Vec::new();
    collect(versions, "", &mut found);
    found
}

fn collect(
    Versions { wanted, last_applied, live }: Versions,
    path: &str,
    found: &mut Vec<Leftover>,
) {
    if live.is_null() {
        return;
    }
    let path_of = |key: &str| if path.is_empty() { key.into() } else { format!("{path}.{key}") };
    let is_left = |key: &&&str| {
        !live[**key].is_null() && wanted.get(key).is_none() && last_applied.get(key).is_none()
    };
    for group in ALTERNATIVES {
        let chosen = group.iter().find(|key| !wanted[**key].is_null());
        if let Some((&chosen, &left)) = chosen.zip(group.iter().find(is_left)) {
            found.push(Leftover { path: path_of(chosen), wanted: chosen, left });
        }
    }
    for (key, wanted) in wanted.entries() {
        let key = key.as_str();
        let field = Versions { wanted, last_applied: &last_applied[key], live: &live[key] };
        collect(field, &path_of(key), found);
    }
    // Containers and variables are merged by name.
    for (index, wanted) in wanted.items().iter().enumerate() {
        let Some(name) = wanted["name"].as_str() else { continue };
        let last_applied = last_applied.find("name", name);
        let item = Versions { wanted, last_applied, live: live.find("name", name) };
        collect(item, &format!("{path}[{index}]"), found);
    }
}
