//! CustomResourceDefinition.

use super::{check, structural};
use crate::kinds::edit::{default, edit};
use crate::kinds::field::Field;
use crate::kinds::{DEFINITION, Kind, applicable};
use crate::{Value, json, map, names};

const APPROVAL: &str = "api-approved.kubernetes.io";

pub fn kind() -> Kind {
    Kind {
        short_names: "crd,crds".into(),
        namespaced: false,
        has_status: true,
        has_generation: true,
        defaults,
        rules,
        notices,
        columns: "NAME,CREATED AT",
        cells: |it, _| vec![it.name().into(), it["metadata"]["creationTimestamp"].str().into()],
        ..Kind::new("apiextensions.k8s.io/v1", DEFINITION, "customresourcedefinitions")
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
    let stored = new["spec"]["versions"].items().iter().find(|it| it["storage"].is_true());
    if let Some(name) = stored.map(|version| version["name"].clone())
        && !new["status"]["storedVersions"].items().contains(&name)
    {
        new["status"]["storedVersions"].items_mut().push(name);
    }
}

fn rules(new: &Field, old: Option<&Value>) {
    let (metadata, spec) = (new.at("metadata"), new.at("spec"));
    let (group, names, scope) = (spec.at("group"), spec.at("names"), spec.at("scope"));
    if metadata["name"].str() != format!("{}.{}", names["plural"].str(), group.str()) {
        metadata.at("name").invalid("must be spec.names.plural+\".\"+spec.group");
    }
    if group.require() && !group.str().contains('.') {
        group.invalid("should be a domain with at least one dot");
    }
    if scope.require() {
        scope.one_of("Cluster Namespaced");
    }
    validate_versions(&spec);
    validate_names(&names);
    spec.at("conversion").at("strategy").one_of("None Webhook");
    if spec["preserveUnknownFields"].is_true() {
        spec.at("preserveUnknownFields").invalid(
            "cannot set to true, set x-kubernetes-preserve-unknown-fields to true in \
             spec.versions[*].schema instead",
        );
    }
    let is_established =
        |old: &&Value| old["status"]["conditions"].find("type", "Established")["status"] == "True";
    if let Some(old) = old.filter(is_established) {
        scope.unchanged(&old["spec"]["scope"]);
        names.at("kind").unchanged(&old["spec"]["names"]["kind"]);
    }
    validate_stored_versions(&new.at("status").at("storedVersions"), &spec["versions"]);
    let dotted = format!(".{}", group.str());
    let is_protected = dotted.ends_with(".k8s.io") || dotted.ends_with(".kubernetes.io");
    if is_protected && metadata["annotations"][APPROVAL].is_null() {
        metadata.at("annotations").key(APPROVAL).required(&format!(
            "protected groups must have approval annotation \"{APPROVAL}\", see \
             https://github.com/kubernetes/enhancements/pull/1111"
        ));
    }
}

fn validate_names(names: &Field) {
    for name in ["plural", "singular"] {
        names.at(name).require_name(names::dns_1035_label);
    }
    for kind in [names.at("kind"), names.at("listKind")].iter().filter(|kind| kind.require()) {
        for rule in names::dns_1035_label(&kind.str().to_ascii_lowercase()) {
            kind.invalid(&format!("may have mixed case, but should otherwise match: {rule}"));
        }
    }
    for list in ["shortNames", "categories"] {
        names.at(list).each().for_each(|name| name.follows(names::dns_1035_label));
    }
}

fn validate_versions(spec: &Field) {
    let versions = spec.at("versions");
    let all = versions.items();
    for version in versions.each() {
        version.at("name").follows(names::dns_1035_label);
        if version["schema"]["openAPIV3Schema"].is_null() {
            version.at("schema").at("openAPIV3Schema").required("");
        }
    }
    let complain = |rule| versions.invalid_as(&as_go_shows(all), rule);
    if versions.each().any(|it| it.earlier().iter().any(|other| other["name"] == it["name"])) {
        complain("must contain unique version names");
    }
    if all.iter().filter(|version| version["storage"].is_true()).count() != 1 {
        complain("must have exactly one version marked as storage version");
    }
    // What all versions agree on is checked once, under its name in an older API.
    let check = |name: &str, older_name: &str, rule: fn(&Field)| match all {
        [first, rest @ ..] if rest.iter().all(|other| other[name] == first[name]) => {
            rule(&spec.at(older_name).showing(&first[name]));
        }
        _ => versions.each().for_each(|version| rule(&version.at(name))),
    };
    check("schema", "validation", |it| {
        it.at("openAPIV3Schema").given().inspect(structural::validate);
    });
    check("subresources", "subresources", |it| _ = it.at("scale").given().inspect(validate_scale));
    let columns = "additionalPrinterColumns";
    check(columns, columns, |it| it.each().for_each(|column| validate_column(&column)));
}

/// Without their schemas, which Go would print whole where they differ.
fn as_go_shows(versions: &[Value]) -> String {
    let shown = versions.iter().map(|it| {
        let [served, storage, deprecated] =
            ["served", "storage", "deprecated"].map(|flag| it[flag].is_true());
        format!(
            "{{\"Name\":{},\"Served\":{served},\"Storage\":{storage},\"Deprecated\":{deprecated},\
             \"DeprecationWarning\":null,\"Schema\":null,\"Subresources\":null,\
             \"AdditionalPrinterColumns\":null,\"SelectableFields\":null}}",
            json::compact(&it["name"])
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
    for name in stored.each().filter(|name| versions.find("name", name.str()).is_null()) {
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
        let path = scale.at(name);
        if path.require() && !path.str().starts_with(&format!("{part}.")) {
            path.invalid(&format!("should be a json path under {part}"));
        }
    }
}

fn validate_column(column: &Field) {
    const TYPES: &str = "boolean,date,integer,number,string";
    column.at("name").require();
    let (of, rule) = (column.at("type"), format!("must be one of {TYPES}"));
    if of.is_blank() {
        of.required(&rule);
    } else if !TYPES.split(',').any(|known| *of == known) {
        of.invalid(&rule);
    }
    let path = column.at("JSONPath").showing(&column["jsonPath"]);
    if path.require() && !path.str().starts_with('.') {
        path.invalid("must be a simple json path starting with .");
    }
}

fn notices(definition: &Value) -> Vec<String> {
    let versions = definition["spec"]["versions"].items();
    let any = |name: &str| versions.iter().any(|version| !version[name].is_null());
    let own = applicable(&[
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
            mentions(&definition["spec"], &|it| !it["scale"]["labelSelectorPath"].is_null()),
            "Autoscaling a custom object is not simulated: only `kubectl scale` uses its scale.",
        ),
        (any("deprecated"), "The warning for a deprecated version is not simulated."),
        (
            any("selectableFields"),
            "`selectableFields` is not simulated: `--field-selector` refuses them.",
        ),
    ]);
    [own, on_objects(definition)].concat()
}

/// On the checks that a real cluster would make of this definition's objects.
pub fn on_objects(definition: &Value) -> Vec<String> {
    let versions = &definition["spec"]["versions"];
    let is_unchecked = |format: &str| !check::FORMATS.split(' ').any(|known| known == format);
    applicable(&[
        (
            mentions(versions, &|it| !it["x-kubernetes-validations"].is_null()),
            "CEL rules are not simulated: nothing in `x-kubernetes-validations` is checked.",
        ),
        (
            mentions(versions, &|it| {
                it["type"] == "string" && it["format"].as_str().is_some_and(is_unchecked)
            }),
            "Of a string's formats, only `byte`, `date` and `date-time` are checked. The others are not simulated.",
        ),
        (
            mentions(versions, &|it| structural::has_unicode_class(it["pattern"].str())),
            "A `pattern` with a Unicode class (`\\p`) is not simulated: any string passes.",
        ),
        (
            mentions(versions, &|it| it["x-kubernetes-embedded-resource"].is_true()),
            "Checking the kind and metadata of an embedded resource is not simulated.",
        ),
    ])
}

fn mentions(value: &Value, is_it: &dyn Fn(&Value) -> bool) -> bool {
    is_it(value) || json::children(value).any(|child| mentions(child, is_it))
}
