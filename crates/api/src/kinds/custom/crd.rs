//! The CustomResourceDefinition (CRD) kind: its defaults, validation, notices and columns.

use super::{structural, validation};
use crate::kinds::edit::{default, edit};
use crate::kinds::field::Field;
use crate::kinds::kind::short_names;
use crate::kinds::{CRD, Kind, applicable_notices};
use crate::table::Column::Always;
use crate::{Value, json, map, names};

const APPROVAL_ANNOTATION: &str = "api-approved.kubernetes.io";

pub fn kind() -> Kind {
    Kind {
        short_names: short_names(&["crd", "crds"]),
        namespaced: false,
        has_status: true,
        has_generation: true,
        defaults,
        rules,
        notices,
        columns: &[Always("NAME"), Always("CREATED AT")],
        cells: |crd, _| vec![crd.name().into(), crd["metadata"]["creationTimestamp"].str().into()],
        ..Kind::new("apiextensions.k8s.io/v1", CRD, "customresourcedefinitions")
    }
}

fn defaults(new: &mut Value, _: Option<&Value>) {
    edit(&mut new["spec"], "names", |names| {
        let kind = names["kind"].text();
        if !kind.is_empty() {
            default(names, "singular", kind.to_ascii_lowercase());
            default(names, "listKind", format!("{kind}List"));
        }
    });
    default(&mut new["spec"], "conversion", map! { "strategy" => "None" });
    let stored =
        new["spec"]["versions"].items().iter().find(|version| version["storage"].is_true());
    if let Some(name) = stored.map(|version| version["name"].clone())
        && !new["status"]["storedVersions"].items().contains(&name)
    {
        new["status"]["storedVersions"].items_mut().push(name);
    }
}

fn rules(new: &Field, old: Option<&Value>) {
    let metadata = new.child("metadata");
    let spec = new.child("spec");
    let group = spec.child("group");
    let names = spec.child("names");
    let scope = spec.child("scope");
    if metadata["name"].str() != format!("{}.{}", names["plural"].str(), group.str()) {
        metadata.child("name").invalid("must be spec.names.plural+\".\"+spec.group");
    }
    if group.require() && !group.str().contains('.') {
        group.invalid("should be a domain with at least one dot");
    }
    if scope.require() {
        scope.check_one_of(&["Cluster", "Namespaced"]);
    }
    validate_versions(&spec);
    validate_names(&names);
    spec.child("conversion").child("strategy").check_one_of(&["None", "Webhook"]);
    if spec["preserveUnknownFields"].is_true() {
        spec.child("preserveUnknownFields").invalid(
            "cannot set to true, set x-kubernetes-preserve-unknown-fields to true in \
             spec.versions[*].schema instead",
        );
    }
    let is_established =
        |old: &&Value| old["status"]["conditions"].find("type", "Established")["status"] == "True";
    if let Some(old) = old.filter(is_established) {
        scope.check_immutable(&old["spec"]["scope"]);
        names.child("kind").check_immutable(&old["spec"]["names"]["kind"]);
    }
    validate_stored_versions(&new.child("status").child("storedVersions"), &spec["versions"]);
    let dotted = format!(".{}", group.str());
    let is_protected = dotted.ends_with(".k8s.io") || dotted.ends_with(".kubernetes.io");
    if is_protected && metadata["annotations"][APPROVAL_ANNOTATION].is_null() {
        metadata.child("annotations").key(APPROVAL_ANNOTATION).required(&format!(
            "protected groups must have approval annotation \"{APPROVAL_ANNOTATION}\", see \
             https://github.com/kubernetes/enhancements/pull/1111"
        ));
    }
}

fn validate_names(names: &Field) {
    for name in ["plural", "singular"] {
        names.child(name).require_name(names::dns_1035_label);
    }
    for kind in [names.child("kind"), names.child("listKind")].iter().filter(|kind| kind.require())
    {
        for rule in names::dns_1035_label(&kind.str().to_ascii_lowercase()) {
            kind.invalid(&format!("may have mixed case, but should otherwise match: {rule}"));
        }
    }
    for list in ["shortNames", "categories"] {
        names.child(list).children().for_each(|name| name.check_format(names::dns_1035_label));
    }
}

fn validate_versions(spec: &Field) {
    let versions = spec.child("versions");
    let all = versions.items();
    for version in versions.children() {
        version.child("name").check_format(names::dns_1035_label);
        if version["schema"]["openAPIV3Schema"].is_null() {
            version.child("schema").child("openAPIV3Schema").required("");
        }
    }
    let report = |rule| versions.invalid_as(&format_versions(all), rule);
    if versions.children().any(|version| {
        version.preceding_items().iter().any(|other| other["name"] == version["name"])
    }) {
        report("must contain unique version names");
    }
    if all.iter().filter(|version| version["storage"].is_true()).count() != 1 {
        report("must have exactly one version marked as storage version");
    }
    // A field that is the same in all versions is checked once, and its errors are reported under
    // the top-level name that it had in the older API.
    let check = |name: &str, older_name: &str, rule: fn(&Field)| match all {
        [first, rest @ ..] if rest.iter().all(|other| other[name] == first[name]) => {
            rule(&spec.child(older_name).with_value(&first[name]));
        }
        _ => versions.children().for_each(|version| rule(&version.child(name))),
    };
    check("schema", "validation", |schema| {
        schema.child("openAPIV3Schema").if_present().inspect(structural::validate);
    });
    check("subresources", "subresources", |subresources| {
        _ = subresources.child("scale").if_present().inspect(validate_scale)
    });
    let columns = "additionalPrinterColumns";
    check(columns, columns, |list| list.children().for_each(|column| validate_column(&column)));
}

/// Formats versions as Go's error messages show them, but without their schemas, which Go would
/// print in full where they differ.
fn format_versions(versions: &[Value]) -> String {
    let shown = versions.iter().map(|version| {
        let [served, storage, deprecated] =
            ["served", "storage", "deprecated"].map(|flag| version[flag].is_true());
        format!(
            "{{\"Name\":{},\"Served\":{served},\"Storage\":{storage},\"Deprecated\":{deprecated},\
             \"DeprecationWarning\":null,\"Schema\":null,\"Subresources\":null,\
             \"AdditionalPrinterColumns\":null,\"SelectableFields\":null}}",
            json::compact(&version["name"])
        )
    });
    format!("[{}]", Vec::from_iter(shown).join(","))
}

fn validate_stored_versions(stored: &Field, versions: &Value) {
    if stored.is_null() {
        return stored.invalid_as("null", "must have at least one stored version");
    }
    for version in versions.items().iter().filter(|version| version["storage"].is_true()).skip(1) {
        stored.invalid(&format!("must have the storage version {}", version["name"].str()));
    }
    for name in stored.children().filter(|name| versions.find("name", name.str()).is_null()) {
        name.invalid(&format!(
            "missing from spec.versions; {0} was previously a storage version, and must remain in \
             spec.versions until a storage migration ensures no data remains persisted in {0} and \
             removes {0} from status.storedVersions",
            name.str()
        ));
    }
}

fn validate_scale(scale: &Field) {
    for (name, part) in [("specReplicasPath", ".spec"), ("statusReplicasPath", ".status")] {
        let path = scale.child(name);
        if path.require() && !path.str().starts_with(&format!("{part}.")) {
            path.invalid(&format!("should be a json path under {part}"));
        }
    }
}

fn validate_column(column: &Field) {
    const TYPES: &[&str] = &["boolean", "date", "integer", "number", "string"];
    column.child("name").require();
    let column_type = column.child("type");
    let rule = format!("must be one of {}", TYPES.join(","));
    if column_type.is_blank() {
        column_type.required(&rule);
    } else if !TYPES.contains(&column_type.str()) {
        column_type.invalid(&rule);
    }
    let path = column.child("JSONPath").with_value(&column["jsonPath"]);
    if path.require() && !path.str().starts_with('.') {
        path.invalid("must be a simple json path starting with .");
    }
}

fn notices(definition: &Value) -> Vec<String> {
    let versions = definition["spec"]["versions"].items();
    let any = |name: &str| versions.iter().any(|version| !version[name].is_null());
    let own = applicable_notices(&[
        (
            versions.iter().filter(|version| version["served"].is_true()).count() > 1,
            "Reading one object in several versions is not simulated: each served version is \
             accepted, but objects are kept and shown in the one that kubectl prefers.",
        ),
        (
            definition["spec"]["conversion"]["strategy"] == "Webhook",
            "Conversion webhooks are not simulated: a change of version changes only `apiVersion`.",
        ),
        (
            any_nested(&definition["spec"], &|value| {
                !value["scale"]["labelSelectorPath"].is_null()
            }),
            "Autoscaling a custom object is not simulated: only `kubectl scale` uses its scale.",
        ),
        (any("deprecated"), "The warning for a deprecated version is not simulated."),
        (
            any("selectableFields"),
            "`selectableFields` is not simulated: `--field-selector` refuses them.",
        ),
    ]);
    [own, object_notices(definition)].concat()
}

/// Returns notices about the checks that a real cluster would make on this CRD's objects.
pub fn object_notices(definition: &Value) -> Vec<String> {
    let versions = &definition["spec"]["versions"];
    let is_unchecked = |format: &str| !validation::FORMATS.contains(&format);
    applicable_notices(&[
        (
            any_nested(versions, &|schema| !schema["x-kubernetes-validations"].is_null()),
            "CEL rules are not simulated: nothing in `x-kubernetes-validations` is checked.",
        ),
        (
            any_nested(versions, &|schema| {
                schema["type"] == "string" && schema["format"].as_str().is_some_and(is_unchecked)
            }),
            "Of a string's formats, only `byte`, `date` and `date-time` are checked. The others are not simulated.",
        ),
        (
            any_nested(versions, &|schema| structural::has_unicode_class(schema["pattern"].str())),
            "A `pattern` with a Unicode class (`\\p`) is not simulated: any string passes.",
        ),
        (
            any_nested(versions, &|schema| schema["x-kubernetes-embedded-resource"].is_true()),
            "Checking the kind and metadata of an embedded resource is not simulated.",
        ),
    ])
}

/// Whether `value` or any value nested in it satisfies the predicate.
fn any_nested(value: &Value, predicate: &dyn Fn(&Value) -> bool) -> bool {
    predicate(value) || json::children(value).any(|child| any_nested(child, predicate))
}
