//! Empties a namespace that is being deleted, pods first, and then lets it go.
//!
//! Models pkg/controller/namespace. The real one watches only namespaces, and lists a stuck one
//! every 8 s. This one hears of what is in it too, so as to rest until a listing could differ.

use std::time::Duration;

use setpoint_api::kinds::{NAMESPACE, POD};
use setpoint_api::{DeleteOptions, Key, Object, Propagation, Request, Time, Value, map};

use crate::apiserver::is_terminating;
use crate::conditions;
use crate::runtime::{Call, Controller, Halt, Handler, Profile, Reconcile, Watch};
use crate::store::{Change, Store};
use crate::words::counted;

/// In a namespace's `spec.finalizers`, it stands for this controller.
const NAMESPACE_FINALIZER: &str = "kubernetes";

/// Gives every API server time to learn that it must admit nothing more.
const FIRST_WAIT: Duration = Duration::from_secs(5);
const POLL_MILLIS: i64 = 8000;

/// The type of each condition, and its reason and message while all is well.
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
    fn profile(&self) -> Profile {
        Profile {
            watch: Watch::Everything,
            workers: 10,
            requests_per_second: 400,
            request_burst: 3000,
            ..Profile::new("namespace", "Namespace controller", &[])
        }
    }

    fn heeds(&self, object: &Object, cache: &Store) -> bool {
        object.kind() == NAMESPACE || is_terminating(cache, object.namespace())
    }

    fn on_change(&mut self, change: &Change, handler: &mut Handler) {
        let (object, now) = (change.object(), handler.now());
        if object.kind() == NAMESPACE {
            if change.after().is_some_and(is_awaiting_clean_up) {
                handler.enqueue_at(object.key(), now + FIRST_WAIT);
            }
            return;
        }
        let key = Key::new(NAMESPACE, "", object.namespace());
        let namespace = handler.cache().get(&key).filter(|it| is_awaiting_clean_up(it));
        let holds = |state: Option<&Object>| state.map(|it| it["metadata"]["finalizers"].clone());
        if let Some(marked) =
            namespace.and_then(|it| Time::of(&it["metadata"]["deletionTimestamp"]))
            && holds(change.before()) != holds(change.after())
        {
            let first = (marked + FIRST_WAIT).millis();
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
        let mut left = contents(run, namespace)?;
        left = sweep(run, namespace, left, &|object| object.kind() == POD)?;
        let pods = left.iter().filter(|object| object.kind() == POD).count();
        if pods > 0 {
            run.compare(format_args!("It still holds {}", counted(pods, "pod")));
            run.decide("Leave all else until the pods are gone, as they may need it to shut down");
            // Kubernetes 1.34 does not name the pods: its conditions say that nothing remains.
            return report(run, namespace, &[]);
        }
        left = sweep(run, namespace, left, &|_| true)?;
        run.compare(format_args!("It holds {}", counted(left.len(), "object")));
        report(run, namespace, &left)?;
        if !left.is_empty() {
            run.decide("Wait for others to lift their finalizers");
            return Ok(());
        }
        let mut emptied = namespace.to_value();
        emptied["spec"]["finalizers"].items_mut().retain(|name| name != NAMESPACE_FINALIZER);
        run.require_unless_gone([Call::from(Request::Finalize(emptied)).because("it is empty")])
    }
}

pub fn is_awaiting_clean_up(namespace: &Object) -> bool {
    namespace.is_deleting()
        && namespace["spec"]["finalizers"].items().iter().any(|name| name == NAMESPACE_FINALIZER)
}

fn contents(run: &mut Reconcile, namespace: &Object) -> Result<Vec<Object>, Halt> {
    let list = run.require(Request::Contents(namespace.key().clone()))?;
    Ok(list["items"].items().iter().cloned().map(Object::new).collect())
}

/// Deletes those of the objects that are due, and gives what the namespace holds after that.
fn sweep(
    run: &mut Reconcile,
    namespace: &Object,
    objects: Vec<Object>,
    is_due: &dyn Fn(&Object) -> bool,
) -> Result<Vec<Object>, Halt> {
    let options =
        DeleteOptions { propagation: Some(Propagation::Background), ..Default::default() };
    let deletion = |object: &Object| {
        Call::from(Request::Delete(object.key().clone(), options.clone()))
            .because("its namespace is being deleted")
    };
    let calls =
        Vec::from_iter(objects.iter().filter(|it| is_due(it) && !it.is_deleting()).map(deletion));
    if calls.is_empty() {
        return Ok(objects);
    }
    run.require_unless_gone(calls)?;
    contents(run, namespace)
}

fn report(run: &mut Reconcile, namespace: &Object, left: &[Object]) -> Result<(), Halt> {
    let (mut kinds, mut finalizers) = (map! {}, map! {});
    let count = |tally: &mut Value, name: &str| tally.set(name, tally[name].int() + 1);
    for object in left {
        if let Some(kind) = run.kinds().get(object.kind()) {
            count(&mut kinds, &format!("{}.{}", kind.plural, kind.group));
        }
        object.finalizers().iter().for_each(|name| count(&mut finalizers, name.str()));
    }
    let trouble = |reason, lead: &str, tally: &Value, verb: &str| {
        let line = |(name, count): (&_, &Value)| {
            format!("{name} {verb} {} resource instances", count.int())
        };
        let lines = Vec::from_iter(tally.entries().map(line));
        (!lines.is_empty()).then(|| ("True", reason, format!("{lead}: {}", lines.join(", "))))
    };
    let troubles = [
        None,
        None,
        None,
        trouble("SomeResourcesRemain", "Some resources are remaining", &kinds, "has"),
        trouble(
            "SomeFinalizersRemain",
            "Some content in the namespace has finalizers remaining",
            &finalizers,
            "in",
        ),
    ];
    let conditions = CONDITIONS.into_iter().zip(troubles).map(|([sort, reason, message], trouble)| {
        let (status, reason, message) = trouble.unwrap_or(("False", reason, message.into()));
        let since = conditions::since(namespace.condition(sort), status, run.now());
        map! { "type" => sort, "status" => status, "reason" => reason, "message" => message, "lastTransitionTime" => since }
    });
    let mut new = namespace.to_value();
    new["status"]["conditions"] = conditions.collect();
    run.require_unless_gone((new != **namespace).then(|| Request::UpdateStatus(new).into()))
}
