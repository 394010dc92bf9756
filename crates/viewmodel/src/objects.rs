//! Objects of any kind: a list of all of them, and what relates to one.

use setpoint_api::kinds::{
    self, NAMESPACE, NODE, PERSISTENT_VOLUME, PERSISTENT_VOLUME_CLAIM, POD, SERVICE,
};
use setpoint_api::selector::Selector;
use setpoint_api::{Key, Object, pod, storage};
use setpoint_cluster::Cluster;
use setpoint_insight::facts::objects::{InspectTarget, user_objects_of};
use setpoint_insight::facts::relations::{pod_template, pods_of, top_owner, used_objects};
use setpoint_insight::facts::workloads::WORKLOADS;

/// The most objects that are listed in one group.
const MAX_LISTED: usize = 40;

/// Some objects under a heading.
#[derive(Clone, Debug, PartialEq)]
pub struct ObjectGroup {
    pub heading: String,
    pub objects: Vec<InspectTarget>,
    /// How many more there are than are listed.
    pub left_out: usize,
}

impl ObjectGroup {
    fn of(heading: &str, keys: &mut dyn Iterator<Item = Key>) -> Option<ObjectGroup> {
        let target = |key: Key| InspectTarget::new(&key.kind, &key.namespace, &key.name);
        let objects = Vec::from_iter(keys.take(MAX_LISTED).map(target));
        let left_out = keys.count();
        (!objects.is_empty()).then(|| ObjectGroup { heading: heading.into(), objects, left_out })
    }
}

/// The user's objects by kind, in one namespace or in all, with those that are in none.
pub fn all(cluster: &Cluster, namespace: Option<&str>) -> Vec<ObjectGroup> {
    let is_shown = |object: &&Object| {
        object.namespace().is_empty() || namespace.is_none_or(|name| name == object.namespace())
    };
    let of_scope =
        |namespaced| cluster.kinds().iter().filter(move |it| it.namespaced == namespaced);
    let groups = of_scope(true).chain(of_scope(false)).filter_map(|kind| {
        let objects = user_objects_of(cluster, &kind.name).filter(is_shown);
        ObjectGroup::of(&kind.name, &mut objects.map(key_of))
    });
    // Pods are many, and would push the other kinds out of sight.
    let (pods, others): (Vec<_>, Vec<_>) = groups.partition(|group| group.heading == POD);
    [others, pods].concat()
}

/// The objects that this one names, selects or is used by. Each heading says how they relate.
pub fn related(cluster: &Cluster, target: &InspectTarget) -> Vec<ObjectGroup> {
    let store = cluster.stored();
    let Some(object) = store.get(&target.key()) else { return Vec::new() };
    let mut groups = Vec::new();
    let mut add = |heading, keys: &mut dyn Iterator<Item = Key>| {
        groups.extend(ObjectGroup::of(heading, keys));
    };
    let neighbours = |kind| store.in_namespace(kind, object.namespace());
    let uses = |user: &Object| {
        let used = used_objects(user.key(), &pod_template(user)["spec"]);
        Vec::from_iter(used.into_iter().map(|used| used.key))
    };

    add("Owner", &mut store.controller_of(object).map(key_of).into_iter());
    add("Uses", &mut uses(object).into_iter());
    match object.kind() {
        POD => {
            add("Node", &mut pod::node(object).map(|name| Key::new(NODE, "", name)).into_iter());
            add("Selected by", &mut services_of(cluster, object));
        }
        SERVICE => add("Selects", &mut pods_of(store, object).into_iter().map(key_of)),
        PERSISTENT_VOLUME => add("Claim", &mut storage::claim_of(object).into_iter()),
        PERSISTENT_VOLUME_CLAIM | kinds::CONFIG_MAP | kinds::SECRET => {
            let mut users = Vec::new();
            for pod in neighbours(POD).filter(|pod| uses(pod).contains(object.key())) {
                let owner = key_of(top_owner(store, pod));
                if !users.contains(&owner) {
                    users.push(owner);
                }
            }
            add("Used by", &mut users.into_iter());
            add("Volume", &mut storage::volume_of(object).into_iter());
        }
        _ => {}
    }
    groups
}

/// The Services whose selectors match the pod.
fn services_of<'a>(cluster: &'a Cluster, pod: &'a Object) -> impl Iterator<Item = Key> {
    let selects = |service: &&Object| {
        Selector::of(service).is_some_and(|selector| selector.matches(pod.labels()))
    };
    cluster.stored().in_namespace(SERVICE, pod.namespace()).filter(selects).map(key_of)
}

fn key_of(object: &Object) -> Key {
    object.key().clone()
}

/// The built-in controller that looks after objects of a kind other than pods and workloads.
pub fn controller_of_kind(kind: &str) -> Option<&'static str> {
    Some(match kind {
        SERVICE => "endpointslice",
        NODE => "nodelifecycle",
        NAMESPACE => "namespace",
        PERSISTENT_VOLUME | PERSISTENT_VOLUME_CLAIM => "persistentvolume",
        kinds::HPA => "horizontalpodautoscaler",
        kinds::RESOURCE_QUOTA => "resourcequota",
        "PodDisruptionBudget" => "disruption",
        _ => return None,
    })
}

/// Whether a built-in controller reconciles objects of this kind.
pub fn has_controller(kind: &str) -> bool {
    WORKLOADS.contains(&kind) || controller_of_kind(kind).is_some()
}
