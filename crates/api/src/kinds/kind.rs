//! [`Kind`], which holds a kind's discovery information and its strategy: the functions that
//! default, validate and print its objects.

use std::rc::Rc;

use super::field::Field;
use super::{CustomKind, Decoded, metadata};
use crate::schema::Schema;
use crate::table::Column::Always;
use crate::table::{Column, Table, TableColumn};
use crate::{
    FieldError, Key, Object, Patch, Status, StatusReason, Text, Time, Value, map, names, patch,
};

/// The groups that discovery lists first, in its order.
const DISCOVERY_GROUP_ORDER: &[&str] = &[
    "apps",
    "autoscaling",
    "batch",
    "networking.k8s.io",
    "policy",
    "rbac.authorization.k8s.io",
    "storage.k8s.io",
    "apiextensions.k8s.io",
    "scheduling.k8s.io",
    "coordination.k8s.io",
    "discovery.k8s.io",
];

pub(super) type NameRule = fn(&str) -> Vec<String>;
type Conversion = fn(&mut Value);

/// A kind of object.
///
/// For a write, the API server calls [`decode`](Self::decode) and
/// [`set_defaults`](Self::set_defaults). After the mutating admission plugins, it calls
/// [`prepare_for_create`](Self::prepare_for_create) and [`validate`](Self::validate). A write to the
/// status alone is only decoded.
#[derive(Clone, Debug)]
pub struct Kind {
    /// The [unique name](Key::kind) under which its objects are stored, such as `Deployment`.
    pub name: Text,
    /// The API group, which is empty for the core group.
    pub group: Text,
    pub version: Text,
    pub plural: Text,
    /// The short names that kubectl accepts.
    pub short_names: Rc<[Text]>,
    pub namespaced: bool,
    /// Whether the kind has a status subresource.
    pub has_status: bool,
    pub has_scale: bool,
    pub has_generation: bool,
    /// Whether the kind is built in and belongs to the category that `kubectl get all` lists.
    pub in_all: bool,

    pub(super) schema: Schema,
    /// Set for a kind that a CRD defines. It then replaces the schema and the functions below.
    pub(super) custom: Option<Rc<CustomKind>>,
    /// An older version that is also served, and the function that converts it to the stored one.
    pub(super) older_version: Option<(&'static str, Conversion)>,
    pub(super) name_rule: NameRule,
    /// Whether a create request may set the status.
    pub(super) is_created_with_status: bool,
    /// Fills in defaults. `old` is the stored object on an update, and `None` on a create.
    pub(super) defaults: fn(new: &mut Value, old: Option<&Value>),
    /// Sets the status of a new object, once admission has had its say on the spec.
    pub(super) initial_status: fn(new: &mut Value),
    /// Validates everything but the standard metadata, and reports errors through `new`.
    pub(super) rules: fn(new: &Field, old: Option<&Value>),
    pub(super) is_new_generation: fn(new: &Value, old: &Value) -> bool,
    pub(super) deprecation: Option<&'static str>,
    /// Returns notices about the parts of an object that are not simulated.
    pub(super) notices: fn(&Value) -> Vec<String>,
    pub(super) columns: &'static [Column],
    /// Returns an object's table row, with a cell for each column.
    pub(super) cells: fn(&Object, now: Time) -> Vec<String>,
}

pub(super) fn short_names(names: &[&str]) -> Rc<[Text]> {
    names.iter().copied().map(Text::from).collect()
}

impl Kind {
    /// Returns a namespaced kind with no subresources, which validates only its schema and
    /// metadata.
    pub fn new(api_version: &str, name: &str, plural: &str) -> Kind {
        let (group, version) = api_version.split_once('/').unwrap_or(("", api_version));
        Kind {
            name: name.into(),
            group: group.into(),
            version: version.into(),
            plural: plural.into(),
            short_names: Rc::default(),
            namespaced: true,
            has_status: false,
            has_scale: false,
            has_generation: false,
            in_all: false,
            schema: Schema::named(&format!("{version}.{name}")),
            custom: None,
            older_version: None,
            name_rule: names::dns_subdomain,
            is_created_with_status: false,
            defaults: |_, _| {},
            initial_status: |_| {},
            rules: |_, _| {},
            is_new_generation: |new, old| new["spec"] != old["spec"],
            deprecation: None,
            notices: |_| Vec::new(),
            columns: &[Always("NAME"), Always("AGE")],
            cells: |object, now| vec![object.name().into(), metadata::age(object, now)],
        }
    }

    /// Returns the name as written in a manifest's `kind`.
    pub fn manifest_name(&self) -> &str {
        self.name.split('.').next().unwrap_or_default()
    }

    /// Returns the key of the object that a manifest of this kind describes.
    pub fn key_of(&self, manifest: &Value) -> Key {
        Key { kind: self.name.clone(), ..Key::of(manifest) }
    }

    /// Wraps an object of this kind.
    pub fn object(&self, value: Value) -> Object {
        Object::with_key(self.key_of(&value), value)
    }

    /// Returns the group and version, such as `apps/v1`.
    pub fn api_version(&self) -> Text {
        match self.group.as_str() {
            "" => self.version.clone(),
            group => format!("{group}/{}", self.version).into(),
        }
    }

    /// Each `apiVersion` that is served.
    pub fn api_versions(&self) -> impl Iterator<Item = String> {
        let others = self.other_versions().map(|version| format!("{}/{version}", self.group));
        others.chain([self.api_version().into()])
    }

    /// Whether a manifest of this kind may have this `apiVersion`.
    pub fn serves(&self, api_version: &str) -> bool {
        let (group, version) = api_version.split_once('/').unwrap_or(("", api_version));
        self.group == group && self.has_version(version)
    }

    /// Returns the plural with its group, such as `deployments.apps`.
    pub fn resource(&self) -> String {
        self.with_group(&self.plural)
    }

    /// Returns the singular with its group, such as `deployment.apps`.
    pub fn singular_resource(&self) -> String {
        self.with_group(&self.manifest_name().to_ascii_lowercase())
    }

    /// Returns the kind's name with its group, such as `Deployment.apps`.
    pub fn group_kind(&self) -> String {
        self.with_group(self.manifest_name())
    }

    /// Returns the details from the kind's CRD, or `None` for a built-in kind.
    pub fn custom(&self) -> Option<&CustomKind> {
        self.custom.as_deref()
    }

    /// Whether `kubectl get CATEGORY` lists this kind.
    pub fn is_in_category(&self, category: &str) -> bool {
        let own = self.custom().map(|custom| custom.names()["categories"].items());
        (self.in_all && category == "all") || own.unwrap_or_default().contains(&category.into())
    }

    /// Returns the path to the replica count that the scale subresource sets.
    pub fn path_to_replicas(&self) -> Vec<&str> {
        let path =
            self.custom().map_or(".spec.replicas", |custom| custom.scale_path("specReplicasPath"));
        path.split('.').skip(1).collect()
    }

    /// Wraps the result of a three-way merge in the patch type that this kind accepts. Custom kinds
    /// do not support strategic merge patches.
    pub fn patch_of(&self, change: Value) -> Patch {
        if self.custom.is_some() { Patch::Merge(change) } else { Patch::Strategic(change) }
    }

    pub fn patched(&self, old: &Value, patch: &Patch) -> Result<Value, Status> {
        match patch {
            Patch::Strategic(change) if self.custom.is_some() => {
                // A patch of only the metadata is allowed, for the garbage collector. Upstream's
                // falls back on a merge patch, which has the same effect.
                if *change != (map! { "metadata" => &change["metadata"] }) {
                    return Err(Kind::strategic_patch_error());
                }
                patch::apply(old, patch, Schema::named("v1.ConfigMap"))
            }
            _ => patch::apply(old, patch, self.schema),
        }
    }

    pub fn strategic_patch_error() -> Status {
        let message = "the body of the request was in an unknown format - accepted media types \
            include: application/json-patch+json, application/merge-patch+json, \
            application/apply-patch+yaml";
        Status::new(StatusReason::UnsupportedMediaType, message)
    }

    pub fn schema(&self) -> Schema {
        self.schema
    }

    /// Decodes a request's body into the stored version, or returns Go's error. See
    /// [`Schema::decode`].
    pub fn decode(&self, body: &Value, old: Option<&Value>) -> Result<Decoded, String> {
        if let Some(custom) = self.custom() {
            return custom.decode(body);
        }
        let old = old.filter(|_| self.older_version_of(body).is_none());
        let decoded = self.schema_of(body).decode(body, old.unwrap_or(&Value::Null))?;
        Ok(Decoded { value: self.converted(&decoded.value), ..decoded })
    }

    /// Converts a manifest to the version that is stored.
    pub fn converted(&self, manifest: &Value) -> Value {
        let mut manifest = manifest.clone();
        if let Some((_, convert)) = self.older_version_of(&manifest) {
            convert(&mut manifest);
        }
        match self.custom() {
            Some(custom) if !manifest.is_null() => custom.converted(manifest),
            _ => manifest,
        }
    }

    /// Fills in the defaults of the API types, and discards any status that came with the object.
    /// The API server itself assigns names, UIDs, generations and addresses.
    pub fn set_defaults(&self, new: &mut Value, old: Option<&Value>) {
        match old {
            _ if !self.has_status => {}
            Some(old) => new.set("status", &old["status"]),
            None if self.is_created_with_status => {}
            None => new.set("status", self.schema.field("status").zero()),
        }
        (self.defaults)(new, old);
    }

    /// Sets what a new object derives from its admitted spec, such as a pod's QoS class.
    pub fn prepare_for_create(&self, new: &mut Value) {
        (self.initial_status)(new);
    }

    /// Makes all of the API server's changes to a decoded object that depend on no other object.
    pub fn prepare_with_default_admission(&self, new: &mut Value, old: Option<&Value>) {
        self.set_defaults(new, old);
        match (self.name.as_str(), old) {
            (super::POD, _) => {
                if old.is_none() {
                    super::pod::use_service_account(new, &Value::Null);
                }
                super::pod::set_priority(new, old);
                super::pod::add_default_tolerations(new, old);
            }
            (super::NODE, None) => super::node::taint_unless_ready(new),
            (super::PERSISTENT_VOLUME | super::PERSISTENT_VOLUME_CLAIM, None) => {
                crate::storage::add_protection_finalizer(new)
            }
            _ => {}
        }
        if old.is_none() {
            self.prepare_for_create(new);
        }
    }

    /// Returns the field errors of an object, with Kubernetes' messages and in its order. The
    /// object must be prepared and have its name.
    pub fn validate(&self, new: &Value, old: Option<&Value>) -> Vec<FieldError> {
        let mut errors = Field::collect_errors(new, |new| {
            metadata::validate(&new.child("metadata"), old.map(|old| &old["metadata"]), self);
            (self.rules)(new, old);
        });
        errors.extend(self.custom().into_iter().flat_map(|custom| custom.validate(new, old)));
        errors
    }

    /// Whether this update raises `metadata.generation`.
    pub fn changes_generation(&self, new: &Value, old: &Value) -> bool {
        match self.custom() {
            Some(custom) => custom.is_new_generation(new, old),
            None => self.has_generation && (self.is_new_generation)(new, old),
        }
    }

    /// Returns the warning that the API server sends with every request for this kind.
    pub fn warning(&self) -> Option<&str> {
        self.deprecation
    }

    /// Returns notices about fields of this object that are only stored, though a real cluster
    /// would act on them.
    pub fn not_simulated(&self, object: &Value) -> Vec<String> {
        self.custom().map_or_else(|| (self.notices)(object), CustomKind::notices)
    }

    pub fn table(&self, objects: &[Object], now: Time) -> Table {
        if let Some(custom) = self.custom() {
            return custom.table(objects, now);
        }

        Table {
            columns: self.columns.iter().copied().map(TableColumn::from).collect(),
            rows: objects.iter().map(|object| (self.cells)(object, now)).collect(),
        }
    }

    pub(super) fn has_name(&self, name: &str) -> bool {
        self.manifest_name().eq_ignore_ascii_case(name)
            || self.custom().is_some_and(|custom| custom.names()["singular"] == name)
            || self.plural.eq_ignore_ascii_case(name)
            || self.short_names.iter().any(|short| short == name)
    }

    /// Whether the kind matches `qualifier`, which is a prefix of a group's name, or
    /// `version.group`.
    pub(super) fn matches_qualifier(&self, qualifier: &str) -> bool {
        let is_exact = |(version, group)| self.has_version(version) && self.group == group;
        self.group.starts_with(qualifier) || qualifier.split_once('.').is_some_and(is_exact)
    }

    pub(super) fn group_rank(&self) -> (usize, &str) {
        let earlier = [""]
            .into_iter()
            .chain(DISCOVERY_GROUP_ORDER.iter().copied())
            .take_while(|group| self.group != *group);
        (earlier.count(), &self.group)
    }

    /// Returns the schema of the version in which the object is written.
    pub fn schema_of(&self, object: &Value) -> Schema {
        let older = self.older_version_of(object);
        older.map_or(self.schema, |(older, _)| Schema::named(&format!("{older}.{}", self.name)))
    }

    fn older_version_of(&self, object: &Value) -> Option<(&'static str, Conversion)> {
        let (_, version) = object["apiVersion"].str().split_once('/')?;
        self.older_version.filter(|(older, _)| version == *older)
    }

    fn has_version(&self, version: &str) -> bool {
        self.version == version || self.other_versions().any(|other| other == version)
    }

    fn other_versions(&self) -> impl Iterator<Item = &str> {
        let served = self.custom().into_iter().flat_map(CustomKind::served_versions);
        let older = self.older_version.map(|(older, _)| older);
        served.filter(|version| self.version != *version).chain(older)
    }

    fn with_group(&self, name: &str) -> String {
        if self.group.is_empty() { name.into() } else { format!("{name}.{}", self.group) }
    }
}
