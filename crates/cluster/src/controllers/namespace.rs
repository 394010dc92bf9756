//! The namespace controller deletes the contents of a Terminating namespace, pods first, and then
//! removes its finalizer.
//!
//! Models pkg/controller/namespace. Upstream watches only namespaces, and lists the contents of a
//! stuck one every 8 s. This controller also watches the contents, so that it can stay idle until a
//! listing could differ.

use std::time::Duration;

use setpoint_api::kinds::{NAMESPACE, POD};
use setpoint_api::{DeleteOptions, DeletionPropagation, Key, Object, Request, Time, Value, map};

use crate::apiserver::is_terminating;
use crate::conditions;
use crate::runtime::{
    ApiCall, Controller, ControllerConfig, Halt, HandlerContext, Reconcile, WatchScope,
};
use crate::store::{Change, Store};
use crate::words::counted;

/// This controller's entry in a namespace's `spec.finalizers`.
const NAMESPACE_FINALIZER: &str = "kubernetes";

/// This delay gives every API server time to learn that it must admit no new objects.
const DELETION_GRACE_PERIOD: Duration = Duration::from_secs(5);
const POLL_MILLIS: i64 = 8000;

/// The type of each condition, with its reason and message when it is False.
const CONDITIONS: [[&str; 3]; 5] = [
    [
        "NamespaceDeletionDiscoveryFailure",
        "ResourcesDiscovered",
        "All resources successfully discovered",
    ],
    [
        "NamespaceDeletionGroupVersionParsingFailure",
        "ParsedGroupVersions",
        "All legacy kube types successfully parsed",
    ],
    [
        "NamespaceDeletionContentFailure",
        "ContentDeleted",
        "All content successfully deleted, may be waiting on finalization",
    ],
    ["NamespaceContentRemaining", "ContentRemoved", "All content successfully removed"],
    [
        "NamespaceFinalizersRemaining",
        "ContentHasNoFinalizers",
        "All content-preserving finalizers finished",
    ],
];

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
        object.kind() == NAMESPACE || is_terminating(cache, object.namespace())
    }

    fn on_change(&mut self, change: &Change, handler: &mut HandlerContext) {
        let object = change.object();
        let now = handler.now();
        if object.kind() == NAMESPACE {
            if change.after().is_some_and(is_awaiting_clean_up) {
                handler.enqueue_at(object.key(), now + DELETION_GRACE_PERIOD);
            }
            return;
        }
        let key = Key::new(NAMESPACE, "", object.namespace());
        let namespace =
            handler.cache().get(&key).filter(|namespace| is_awaiting_clean_up(namespace));
        let finalizers =
            |state: Option<&Object>| state.map(|version| version["metadata"]["finalizers"].clone());
        if let Some(deleted_at) =
            namespace.and_then(|namespace| Time::of(&namespace["metadata"]["deletionTimestamp"]))
            && finalizers(change.before()) != finalizers(change.after())
        {
            let first = (deleted_at + DELETION_GRACE_PERIOD).millis();
            let polls = (now.millis() - first).div_euclid(POLL_MILLIS) + 1;
            handler.enqueue_at(&key, Time::from_millis(first + polls.max(1) * POLL_MILLIS));
        }
    }

    fn reconcile(&self, key: &Key, run: &mut Reconcile) -> Result<(), Halt> {
        let namespace = match run.send(Request::Get(key.clone()))? {
            Ok(namespace) if is_awaiting_clean_up(namespace) => namespace,
            Err(error) if !error.is_not_found() => return Err(error.clone().into()),
            _ => {
                run.observe("The namespace is gone, or needs no cleaning up");
                return Ok(());
            }
        };
        run.observe("The namespace is Terminating, so nothing new can be made in it");
        let mut remaining = list_contents(run, namespace)?;
        remaining = delete_contents(run, namespace, remaining, &|object| object.kind() == POD)?;
        let pods = remaining.iter().filter(|object| object.kind() == POD).count();
        if pods > 0 {
            run.compare(format_args!("It still holds {}", counted(pods, "pod")));
            run.decide("Leave all else until the pods are gone, as they may need it to shut down");
            // Kubernetes 1.34 does not name the pods: its conditions say that nothing remains.
            return update_conditions(run, namespace, &[]);
        }
        remaining = delete_contents(run, namespace, remaining, &|_| true)?;
        run.compare(format_args!("It holds {}", counted(remaining.len(), "object")));
        update_conditions(run, namespace, &remaining)?;
        if !remaining.is_empty() {
            run.decide("Wait for others to lift their finalizers");
            return Ok(());
        }
        let mut emptied = namespace.to_value();
        emptied["spec"]["finalizers"].items_mut().retain(|name| name != NAMESPACE_FINALIZER);
        run.require_unless_gone([ApiCall::from(Request::Finalize(emptied)).because("it is empty")])
    }
}

pub fn is_awaiting_clean_up(namespace: &Object) -> bool {
    namespace.is_deleting()
        && namespace["spec"]["finalizers"].items().iter().any(|name| name == NAMESPACE_FINALIZER)
}

fn list_contents(run: &mut Reconcile, namespace: &Object) -> Result<Vec<Object>, Halt> {
    let list = run.require(Request::Contents(namespace.key().clone()))?;
    Ok(list["items"].items().iter().cloned().map(Object::new).collect())
}

/// Deletes the objects that `should_delete` selects, and returns what remains in the namespace.
fn delete_contents(
    run: &mut Reconcile,
    namespace: &Object,
    objects: Vec<Object>,
    should_delete: &dyn Fn(&Object) -> bool,
) -> Result<Vec<Object>, Halt> {
    let options =
        DeleteOptions { propagation: Some(DeletionPropagation::Background), ..Default::default() };
    let deletion = |object: &Object| {
        ApiCall::from(Request::Delete(object.key().clone(), options.clone()))
            .because("its namespace is being deleted")
    };
    let calls = Vec::from_iter(
        objects
            .iter()
            .filter(|object| should_delete(object) && !object.is_deleting())
            .map(deletion),
    );
    if calls.is_empty() {
        return Ok(objects);
    }
    run.require_unless_gone(calls)?;
    list_contents(run, namespace)
}

fn update_conditions(
    run: &mut Reconcile,
    namespace: &Object,
    remaining: &[Object],
) -> Result<(), Halt> {
    let mut kinds = map! {};
    let mut finalizers = map! {};
    let count = |counts: &mut Value, name: &str| counts.set(name, counts[name].int() + 1);
    for object in remaining {
        if let Some(kind) = run.kinds().get(object.kind()) {
            count(&mut kinds, &format!("{}.{}", kind.plural, kind.group));
        }
        object.finalizers().iter().for_each(|name| count(&mut finalizers, name.str()));
    }
    let problem = |reason, prefix: &str, counts: &Value, verb: &str| {
        let line = |(name, count): (&_, &Value)| {
            format!("{name} {verb} {} resource instances", count.int())
        };
        let lines = Vec::from_iter(counts.entries().map(line));
        (!lines.is_empty()).then(|| ("True", reason, format!("{prefix}: {}", lines.join(", "))))
    };
    let problems = [
        None,
        None,
        None,
        problem("SomeResourcesRemain", "Some resources are remaining", &kinds, "has"),
        problem(
            "SomeFinalizersRemain",
            "Some content in the namespace has finalizers remaining",
            &finalizers,
            "in",
        ),
    ];
    let conditions = CONDITIONS.into_iter().zip(problems).map(|([condition_type, reason, message], problem)| {
        let (status, reason, message) = problem.unwrap_or(("False", reason, message.into()));
        let since = conditions::transition_time(namespace.condition(condition_type), status, run.now());
        map! { "type" => condition_type, "status" => status, "reason" => reason, "message" => message, "lastTransitionTime" => since }
    });
    let mut new = namespace.to_value();
    new["status"]["conditions"] = conditions.collect();
    run.require_unless_gone((new != **namespace).then(|| Request::UpdateStatus(new).into()))
}
