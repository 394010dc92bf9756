//! Test helpers that decode, prepare and validate manifests as the API server does.

use super::{Kind, Kinds};
use crate::schema::Schema;
use crate::{Object, Patch, Time, Value, map, patch, yaml};

pub use crate::json::compact as json;

pub fn parse(text: &str) -> Value {
    yaml::parse(text).remove(0).unwrap().value
}

fn merged(base: &Value, changes: Value) -> Value {
    patch::apply(base, &Patch::Merge(changes), Schema::ANY).unwrap()
}

/// Returns a manifest for an object named `web`, created at time zero.
pub fn manifest(api_version: &str, kind: &str, rest: &str) -> Value {
    let metadata =
        map! { "name" => "web", "namespace" => "default", "creationTimestamp" => Time::ZERO };
    merged(
        &map! { "apiVersion" => api_version, "kind" => kind, "metadata" => metadata },
        parse(rest),
    )
}

/// Returns a valid workload, with `changes` merged into its spec.
pub fn workload(api_version: &str, kind: &str, changes: &str) -> Value {
    let spec = "{spec: {selector: {matchLabels: {app: web}}, template: {metadata: {labels: {app: web}}, \
        spec: {containers: [{name: web, image: 'nginx:1.27'}]}}}}";
    merged(&manifest(api_version, kind, spec), map! { "spec" => parse(changes) })
}

pub fn kind_of(object: &Value) -> Kind {
    Kinds::built_in().get(object["kind"].str()).unwrap().clone()
}

fn write(body: &Value, old: Option<&Value>) -> Result<Value, Vec<String>> {
    let kind = kind_of(body);
    let decoded = kind.decode(body, old).map_err(|error| vec![error])?;
    assert_eq!(decoded.unknown_fields, [""; 0]);
    let mut new = decoded.value;
    kind.prepare_with_default_admission(&mut new, old);
    let errors: Vec<_> = kind.validate(&new, old).iter().map(ToString::to_string).collect();
    if !errors.is_empty() {
        return Err(errors);
    }
    // Decoding trusts what is stored, so defaults must be in its form.
    assert_eq!(kind.decode(&new, None).unwrap().value, new);
    Ok(new)
}

pub fn create(body: &Value) -> Result<Value, Vec<String>> {
    write(body, None)
}

pub fn update(old: &Value, merge_patch: &str) -> Result<Value, Vec<String>> {
    write(&merged(old, parse(merge_patch)), Some(old))
}

pub fn field_errors(body: &Value) -> Vec<String> {
    create(body).err().unwrap_or_default()
}

/// Returns the object's table row one minute after time zero, with its cells joined by `|`.
pub fn row(object: &Value) -> String {
    let table = kind_of(object).table(&[Object::new(object.clone())], Time::from_millis(60_000));
    assert_eq!(table.rows[0].len(), table.columns.len());
    table.rows[0].join("|")
}
