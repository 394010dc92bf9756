//! The namespace controller deletes the contents of a Terminating namespace, pods first, and then
//! removes its finalizer.
//!
//! Models pkg/controller/namespace. Upstream watches only namespaces, and lists the contents of a
//! stuck one every 8 s. This controller also watches the contents, so that it can stay idle until a
//! listing could differ.

use std::time::Duration;

use setpoint_api::kinds::{CRD, EVENT, Kind, NAMESPACE, POD};
use setpoint_api::store::{Change, Store};
use setpoint_api::typed::{ConditionStatus, Namespace, NamespaceCondition};
use setpoint_api::{
    DeleteOptions, DeletionPropagation, Key, Object, Request, Subresource, Time, Value, build, map,
};

use crate::conditions;
use crate::runtime::{
    ApiCall, Controller, ControllerConfig, Halt, HandlerContext, Reconcile, WatchScope,
};
use crate::words::counted;

/// This controller's entry in a namespace's `spec.finalizers`.
const NAMESPACE_FINALIZER: &str = "kubernetes";

/// This delay gives every API server time to learn that it must admit no new objects.
const DELETION_GRACE_PERIOD: Duration = Duration::from_secs(5);
const POLL_MILLIS: i64 = 8000;
/// How many times one reconcile sends a request for a resource, if it keeps failing.
const MAX_ATTEMPTS: usize = 8;

/// A condition of a Terminating namespace, as it reads when there is no problem.
struct HealthyCondition {
    condition_type: &'static str,
    reason: &'static str,
    message: &'static str,
}

const DISCOVERY_FAILURE: HealthyCondition = HealthyCondition {
    condition_type: "NamespaceDeletionDiscoveryFailure",
    reason: "ResourcesDiscovered",
    message: "All resources successfully discovered",
};
const PARSING_FAILURE: HealthyCondition = HealthyCondition {
    condition_type: "NamespaceDeletionGroupVersionParsingFailure",
    reason: "ParsedGroupVersions",
    message: "All legacy kube types successfully parsed",
};
const CONTENT_FAILURE: HealthyCondition = HealthyCondition {
    condition_type: "NamespaceDeletionContentFailure",
    reason: "ContentDeleted",
    message: "All content successfully deleted, may be waiting on finalization",
};
const CONTENT_REMAINING: HealthyCondition = HealthyCondition {
    condition_type: "NamespaceContentRemaining",
    reason: "ContentRemoved",
    message: "All content successfully removed",
};
const FINALIZERS_REMAINING: HealthyCondition = HealthyCondition {
    condition_type: "NamespaceFinalizersRemaining",
    reason: "ContentHasNoFinalizers",
    message: "All content-preserving finalizers finished",
};

#[derive(Clone)]
pub struct NamespaceController;

impl Controller for NamespaceController {
    fn config(&self) -> ControllerConfig {
        ControllerConfig {
            watch: WatchScope::Everything,
            workers: 10,
            requests_per_second: 400,
            request_burst: 3000,
            ..ControllerConfig::new("namespace", "Namespace controller", &[])
        }
    }

    fn predicate(&self, object: &Object, cache: &Store) -> bool {
        match object.kind() {
            NAMESPACE => true,
            CRD => cache.list(NAMESPACE).any(is_awaiting_clean_up),
            _ => cache.is_terminating(object.namespace()),
        }
    }

    fn on_change(&mut self, change: &Change, handler: &mut HandlerContext) {
        let object = change.object();
        let cache = handler.cache();
        let finalizers =
            |state: Option<&Object>| state.map(|version| version.metadata().finalizers().clone());
        match object.kind() {
            NAMESPACE => {
                if change.after().is_some_and(is_awaiting_clean_up) {
                    handler.enqueue_at(object.key(), handler.now() + DELETION_GRACE_PERIOD);
                }
            }
            // The objects of a kind that is no longer served leave the listing with no watch event.
            CRD => {
                cache.list(NAMESPACE).for_each(|namespace| enqueue_next_poll(namespace, handler))
            }
            _ => {
                if let Some(namespace) = cache.get(&Key::new(NAMESPACE, "", object.namespace()))
                    && namespace.is_deleting()
                    && finalizers(change.before()) != finalizers(change.after())
                {
                    enqueue_next_poll(namespace, handler);
                }
            }
        }
    }

    fn reconcile(&self, key: &Key, reconcile: &mut Reconcile) -> Result<(), Halt> {
        let live =
            reconcile.get_unless_gone(key)?.filter(|namespace| is_awaiting_clean_up(namespace));
        let Some(namespace) = live.map(Namespace::of) else {
            reconcile.observe("The namespace is gone, or needs no cleaning up");
            return Ok(());
        };
        reconcile.observe("The namespace is Terminating, so nothing new can be made in it");
        let mut remaining = list_contents(reconcile, namespace)?;
        remaining =
            delete_contents(reconcile, namespace, remaining, &|object| object.kind() == POD)?;
        let pods = remaining.iter().filter(|object| object.kind() == POD).count();
        if pods > 0 {
            reconcile.compare(format_args!("It still holds {}", counted(pods, "pod")));
            reconcile
                .decide("Leave all else until the pods are gone, as they may need it to shut down");
            // Kubernetes 1.34 does not name the pods: its conditions say that nothing remains.
            return update_conditions(reconcile, namespace, &[]);
        }
        remaining = delete_contents(reconcile, namespace, remaining, &|_| true)?;
        reconcile.compare(format_args!("It holds {}", counted(remaining.len(), "object")));
        update_conditions(reconcile, namespace, &remaining)?;
        if !remaining.is_empty() {
            reconcile.decide("Wait for others to lift their finalizers");
            return Ok(());
        }
        let mut emptied = namespace.to_manifest();
        emptied.spec_mut().finalizers_mut().retain(|name| name != NAMESPACE_FINALIZER);
        reconcile.require_unless_gone([ApiCall::from(
            Request::update(emptied.into()).subresource(Subresource::Finalize),
        )
        .because("it is empty")])
    }
}

pub fn is_awaiting_clean_up(namespace: &Object) -> bool {
    namespace.is_deleting()
        && Namespace::of(namespace).spec().finalizers().contains(NAMESPACE_FINALIZER)
}

/// Enqueues a Terminating namespace for the time at which upstream would next list its contents.
fn enqueue_next_poll(namespace: &Object, handler: &mut HandlerContext) {
    if is_awaiting_clean_up(namespace)
        && let Some(deleted_at) = namespace.metadata().deletion_timestamp()
    {
        let first = (deleted_at + DELETION_GRACE_PERIOD).millis();
        let polls = (handler.now().millis() - first).div_euclid(POLL_MILLIS) + 1;
        handler.enqueue_at(namespace.key(), Time::from_millis(first + polls.max(1) * POLL_MILLIS));
    }
}

/// Lists every resource in the namespace but Events, which the API server deletes itself.
fn list_contents(reconcile: &mut Reconcile, namespace: &Object) -> Result<Vec<Object>, Halt> {
    let served = reconcile.kinds().clone();
    let kinds = Vec::from_iter(served.iter().filter(|kind| kind.namespaced && kind.name != EVENT));
    let list = |kind: &Kind| Request::list(&kind.name, Some(namespace.name())).into();
    let mut contents = Vec::new();
    for (kind, list) in send_for_each(reconcile, kinds, &list)? {
        contents.extend(list["items"].items().iter().map(|item| kind.object(item.clone())));
    }
    Ok(contents)
}

/// Deletes the collection of each object that `should_delete` selects, and returns what remains in
/// the namespace.
fn delete_contents(
    reconcile: &mut Reconcile,
    namespace: &Object,
    objects: Vec<Object>,
    should_delete: &dyn Fn(&Object) -> bool,
) -> Result<Vec<Object>, Halt> {
    let served = reconcile.kinds().clone();
    let selected = objects.iter().filter(|object| should_delete(object) && !object.is_deleting());
    let kinds =
        served.iter().filter(|kind| selected.clone().any(|object| kind.name == object.kind()));
    let kinds = Vec::from_iter(kinds);
    if kinds.is_empty() {
        return Ok(objects);
    }
    let options =
        DeleteOptions { propagation: Some(DeletionPropagation::Background), ..Default::default() };
    send_for_each(reconcile, kinds, &|kind| {
        let request =
            Request::delete_collection(&kind.name, Some(namespace.name()), options.clone());
        ApiCall::from(request).because("its namespace is being deleted")
    })?;
    list_contents(reconcile, namespace)
}

/// Sends a request for each kind in one round, and returns the replies of the kinds that still
/// exist. Upstream starts all over after a failure. Here only the requests that failed are sent
/// again, or a round of thirty would almost never succeed under `sim fail`.
fn send_for_each<'a, 'k>(
    reconcile: &mut Reconcile<'a>,
    mut kinds: Vec<&'k Kind>,
    call: &dyn Fn(&Kind) -> ApiCall,
) -> Result<Vec<(&'k Kind, &'a Object)>, Halt> {
    let mut answered = Vec::new();
    let mut attempts = 0;
    while !kinds.is_empty() {
        attempts += 1;
        let replies = reconcile.send_all(kinds.iter().map(|kind| call(kind)))?;
        for (kind, reply) in std::mem::take(&mut kinds).into_iter().zip(replies) {
            match reply {
                Ok(list) => answered.push((kind, list)),
                Err(error) if error.is_not_found() => {}
                Err(_) if attempts < MAX_ATTEMPTS => kinds.push(kind),
                Err(error) => return Err(error.clone().into()),
            }
        }
    }
    Ok(answered)
}

fn update_conditions(
    reconcile: &mut Reconcile,
    namespace: &Namespace,
    remaining: &[Object],
) -> Result<(), Halt> {
    let mut kinds = map! {};
    let mut finalizers = map! {};
    let count = |counts: &mut Value, name: &str| counts.set(name, counts[name].int() + 1);
    for object in remaining {
        if let Some(kind) = reconcile.kinds().get(object.kind()) {
            count(&mut kinds, &format!("{}.{}", kind.plural, kind.group));
        }
        object.finalizers().iter().for_each(|name| count(&mut finalizers, name.str()));
    }
    let problem = |reason, prefix: &str, counts: &Value, verb: &str| {
        let line = |(name, count): (&_, &Value)| {
            format!("{name} {verb} {} resource instances", count.int())
        };
        let lines = Vec::from_iter(counts.entries().map(line));
        (!lines.is_empty()).then(|| (reason, format!("{prefix}: {}", lines.join(", "))))
    };
    let content = problem("SomeResourcesRemain", "Some resources are remaining", &kinds, "has");
    let finalizers = problem(
        "SomeFinalizersRemain",
        "Some content in the namespace has finalizers remaining",
        &finalizers,
        "in",
    );
    let condition = |healthy: HealthyCondition, problem: Option<(&str, String)>| {
        let status = ConditionStatus::from(problem.is_some());
        let (reason, message) = problem.unwrap_or((healthy.reason, healthy.message.into()));
        let condition =
            build!(NamespaceCondition { type_: healthy.condition_type, status, reason, message });
        conditions::stamped(
            condition,
            namespace.status().condition(healthy.condition_type),
            reconcile.now(),
        )
    };
    let mut status = namespace.status().clone();
    status.set_conditions([
        condition(DISCOVERY_FAILURE, None),
        condition(PARSING_FAILURE, None),
        condition(CONTENT_FAILURE, None),
        condition(CONTENT_REMAINING, content),
        condition(FINALIZERS_REMAINING, finalizers),
    ]);
    if status == *namespace.status() {
        return Ok(());
    }
    reconcile
        .require_unless_gone([Request::update_status(namespace.with_status(status).into()).into()])
}
