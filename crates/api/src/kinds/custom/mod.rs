//! CustomResourceDefinitions, and the kinds that they add at run time.
//!
//! Models k8s.io/apiextensions-apiserver. What it leaves out is in `definition::notices`.

mod check;
mod columns;
pub(super) mod definition;
mod shape;
mod structural;

use std::cmp::Reverse;
use std::rc::Rc;

use super::metadata::is_unqualified_finalizer;
use super::{Decoded, Kind};
use crate::schema::Schema;
use crate::{FieldError, Object, Text, Value, json, map};

/// What a definition says of its kind.
#[derive(Debug)]
pub struct Custom {
    definition: Object,
    /// The entry of `spec.versions` that kubectl prefers. Objects are kept in it.
    version: Value,
}

/// The kind that a definition has established, if it is served.
pub fn kind_defined_by(definition: &Object) -> Option<Kind> {
    let (spec, names) = (&definition["spec"], &definition["status"]["acceptedNames"]);
    // Whatever is served, its objects must be within reach to be deleted.
    let is_served = |version: &&Value| version["served"].is_true() || definition.is_deleting();
    let versions = spec["versions"].items().iter().filter(is_served);
    let version = versions.min_by_key(|version| precedence(version["name"].str()))?.clone();
    let api_version = format!("{}/{}", spec["group"].str(), version["name"].str());
    let short_names = Vec::from_iter(names["shortNames"].items().iter().map(Value::str));
    (definition.condition("Established")["status"] == "True").then(|| Kind {
        short_names: short_names.join(",").into(),
        namespaced: spec["scope"] == "Namespaced",
        has_status: !version["subresources"]["status"].is_null(),
        has_scale: !version["subresources"]["scale"].is_null(),
        has_generation: true,
        schema: Schema::ANY,
        custom: Some(Rc::new(Custom { definition: definition.clone(), version })),
        ..Kind::new(&api_version, names["kind"].str(), names["plural"].str())
    })
}

/// A version's maturity, and its two numbers.
type Rank = (usize, u32, u32);

/// Stable before beta before alpha, the highest numbers first, and then any other name.
fn precedence(version: &str) -> (Reverse<Option<Rank>>, &str) {
    let numbers = version.strip_prefix('v').unwrap_or_default();
    let unstable = ["alpha", "beta"].iter().enumerate().find_map(|(maturity, word)| {
        let (major, minor) = numbers.split_once(word)?;
        Some((maturity, major.parse().ok()?, minor.parse().ok()?))
    });
    (Reverse(unstable.or_else(|| Some((2, numbers.parse().ok()?, 0)))), version)
}

impl Custom {
    pub fn definition(&self) -> &Object {
        &self.definition
    }

    /// Its `openAPIV3Schema`.
    pub fn schema(&self) -> &Value {
        &self.version["schema"]["openAPIV3Schema"]
    }

    /// The object as the present definition reads it, which may not be the one that it came by.
    pub fn reread(&self, object: &Value) -> Value {
        let shaped = shape::of_object(object, self.schema());
        self.converted(shaped.map_or_else(|_| object.clone(), |shaped| shaped.value))
    }

    pub(super) fn names(&self) -> &Value {
        &self.definition["status"]["acceptedNames"]
    }

    pub(super) fn served_versions(&self) -> impl Iterator<Item = &str> {
        let versions = self.definition["spec"]["versions"].items().iter();
        versions.filter(|version| version["served"].is_true()).map(|version| version["name"].str())
    }

    pub(super) fn decode(&self, body: &Value) -> Result<Decoded, String> {
        // The metadata is Go's as ever, and any kind's schema has it.
        let metadata = map! { "metadata" => &body["metadata"] };
        let metadata = Schema::named("v1.ConfigMap").decode(&metadata, &Value::Null)?;
        let rest = shape::of_object(body, self.schema_of(body))?;
        Ok(Decoded {
            value: rest.value.with("metadata", &metadata.value["metadata"]),
            unknown_fields: [metadata.unknown_fields, rest.unknown_fields].concat(),
        })
    }

    /// Without a webhook, versions differ in nothing but name.
    pub(super) fn converted(&self, object: Value) -> Value {
        let group = self.definition["spec"]["group"].str();
        object.with("apiVersion", format!("{group}/{}", self.version["name"].str()))
    }

    pub(super) fn validate(&self, new: &Value, old: Option<&Value>) -> Vec<FieldError> {
        let old = old.map(|old| self.reread(old).with("metadata", &new["metadata"]));
        let mut faults = check::value(new, old.as_ref(), self.schema_of(new), "");
        if old.as_ref() != Some(new) {
            faults.extend(self.check_count(new, "specReplicasPath"));
        }
        faults
    }

    /// For a write through the status subresource.
    pub fn validate_status(&self, new: &Value, old: &Value) -> Vec<FieldError> {
        let schema = &self.schema()["properties"]["status"];
        let check = |status| check::value(status, old.get("status"), schema, "");
        let mut faults = new.get("status").map(check).unwrap_or_default();
        for fault in &mut faults {
            fault.path = join("status", &fault.path);
        }
        faults.extend(self.check_count(new, "statusReplicasPath"));
        faults
    }

    /// On new finalizers that a built-in kind would refuse.
    pub fn warnings(new: &Value, old: &Value) -> Vec<String> {
        let [new, old] = [new, old].map(|object| object["metadata"]["finalizers"].items());
        let added = new.iter().filter(|name| !old.contains(name)).map(Value::str);
        let warning = |name| {
            format!(
                "metadata.finalizers: {name:?}: prefer a domain-qualified finalizer name to avoid \
                 accidental conflicts with other finalizer writers"
            )
        };
        added.filter(|name| is_unqualified_finalizer(name)).map(warning).collect()
    }

    /// Anything but the metadata counts, and so does a status that is not a subresource.
    pub(super) fn is_new_generation(&self, new: &Value, old: &Value) -> bool {
        self.reread(old).with("metadata", &new["metadata"]) != self.reread(new)
    }

    pub(super) fn notices(&self) -> Vec<String> {
        definition::on_objects(&self.definition)
    }

    /// Where the scale subresource finds a count: `.spec.size`.
    pub(super) fn scale_path(&self, which: &str) -> &str {
        self.version["subresources"]["scale"][which].str()
    }

    fn check_count(&self, object: &Value, which: &str) -> Option<FieldError> {
        let path = self.scale_path(which);
        let message = match path.split('.').skip(1).fold(object, |value, name| &value[name]) {
            _ if path.is_empty() => return None,
            Value::Null | Value::Int(0..) => return None,
            Value::Int(count) => {
                format!("Invalid value: {count}: should be a non-negative integer")
            }
            other => format!(
                "Invalid value: 0: {path} accessor error: {} is of the type {}, expected int64",
                json::go_style(other),
                check::type_of(other)
            ),
        };
        Some(FieldError { path: path.into(), message })
    }

    /// That of the version in which the object is written.
    fn schema_of(&self, object: &Value) -> &Value {
        let name = object["apiVersion"].str().rsplit('/').next().unwrap_or_default();
        let version = self.definition["spec"]["versions"].find("name", name);
        version["schema"].get("openAPIV3Schema").unwrap_or(self.schema())
    }
}

/// The schema of an object's field, if it has one.
fn field_schema<'a>(schema: &'a Value, name: &Text) -> Option<&'a Value> {
    let others = schema.get("additionalProperties").filter(|it| **it != Value::Bool(false));
    schema["properties"].get(name).or(others)
}

fn join(path: &str, name: &str) -> String {
    let dot = if path.is_empty() || name.is_empty() { "" } else { "." };
    format!("{path}{dot}{name}")
}

#[cfg(test)]
mod tests {
    #[test]
    fn versions_are_preferred_in_the_order_that_kubernetes_documents() {
        let order = "v10 v2 v1 v11beta2 v10beta3 v3beta1 v12alpha1 v11alpha2 foo1 foo10";
        assert!(order.split(' ').is_sorted_by_key(super::precedence));
    }
}
