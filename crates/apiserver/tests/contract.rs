//! What every client can rely on, tested on the API server alone.
#![cfg(test)]

use std::rc::Rc;
use std::time::Duration;

use setpoint_api::kinds::{CONFIG_MAP, EVENT, Kind, POD, SECRET};
use setpoint_api::rng::KeyedRng;
use setpoint_api::store::revision_of;
use setpoint_api::{
    DeleteOptions, Denial, FieldErrorType, Key, Object, Patch, Request, Response, Subresource,
    Time, Value, WatchBatch, WatchEventType, map, yaml,
};
use setpoint_apiserver::{AlwaysAllow, ApiServer, MAX_LOGGED_WRITES, MetricsProvider, admission};

use WatchEventType::{Added, Deleted, Modified};

/// Reports that each pod is its own metrics.
struct EchoMetrics;

impl MetricsProvider for EchoMetrics {
    fn pod_metrics(&self, pods: &[Object], _: Time) -> Vec<Object> {
        pods.to_vec()
    }
}

struct TestServer(ApiServer);

fn parse(text: &str) -> Value {
    yaml::parse_value(text).unwrap()
}

fn object(kind: &str, name: &str, labels: Value) -> Value {
    let metadata = map! { "name" => name, "namespace" => "default", "labels" => labels };
    map! { "apiVersion" => "v1", "kind" => kind, "metadata" => metadata }
}

fn definition(group: &str, kind: &str) -> Value {
    let plural = format!("{}s", kind.to_lowercase());
    parse(&format!(
        "{{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, \
          metadata: {{name: {plural}.{group}}}, \
          spec: {{group: {group}, scope: Namespaced, names: {{kind: {kind}, plural: {plural}}}, \
            versions: [{{name: v1, served: true, storage: true, subresources: {{status: {{}}}}, \
              schema: {{openAPIV3Schema: {{type: object, \
                x-kubernetes-preserve-unknown-fields: true}}}}}}]}}}}"
    ))
}

/// The smallest valid object of a kind.
fn sample(kind: &Kind) -> Value {
    const POD_SPEC: &str = "containers: [{name: a, image: nginx}]";
    let template = format!("template: {{metadata: {{labels: {{a: b}}}}, spec: {{{POD_SPEC}}}}}");
    let job = format!("template: {{spec: {{restartPolicy: Never, {POD_SPEC}}}}}");
    let fields = match kind.name.as_str() {
        "CustomResourceDefinition" => return definition("sample.example.com", "Sample"),
        "Pod" => format!("spec: {{{POD_SPEC}}}"),
        "DaemonSet" | "Deployment" | "ReplicaSet" | "StatefulSet" => {
            format!("spec: {{selector: {{matchLabels: {{a: b}}}}, {template}}}")
        }
        "ReplicationController" => format!("spec: {{{template}}}"),
        "Job" => format!("spec: {{{job}}}"),
        "CronJob" => format!("spec: {{schedule: '@daily', jobTemplate: {{spec: {{{job}}}}}}}"),
        "ControllerRevision" => "revision: 1, data: {}".into(),
        "EndpointSlice" => "addressType: IPv4".into(),
        "HorizontalPodAutoscaler" => "spec: {maxReplicas: 2, \
            scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: a}}"
            .into(),
        "PersistentVolume" => "spec: {accessModes: [ReadWriteOnce], capacity: {storage: 1Gi}, \
            hostPath: {path: /a}}"
            .into(),
        "PersistentVolumeClaim" => {
            "spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}".into()
        }
        "Service" => "spec: {ports: [{port: 80}]}".into(),
        "StorageClass" => "provisioner: example.com/disk".into(),
        _ => String::new(),
    };
    let metadata =
        map! { "name" => "sample" }.with("namespace", kind.namespaced.then_some("default"));
    parse(&format!("{{{fields}}}"))
        .with("apiVersion", kind.api_version())
        .with("kind", kind.manifest_name())
        .with("metadata", metadata)
}

fn changed_status(kind: &Kind, old: &Value) -> Value {
    match kind.name.as_str() {
        "CronJob" => old.clone().with("lastScheduleTime", Time::ZERO),
        "Ingress" | "Service" => parse("{loadBalancer: {ingress: [{ip: 203.0.113.1}]}}"),
        "PersistentVolume" => old.clone().with("message", "changed"),
        "ResourceQuota" => parse("{hard: {pods: '9'}, used: {pods: '0'}}"),
        _ => old.clone().with("conditions", parse("[{type: Changed, status: 'True'}]")),
    }
}

impl TestServer {
    fn new() -> TestServer {
        let mut server = TestServer(ApiServer::new(KeyedRng::seeded(1), Rc::new(AlwaysAllow)));
        server.write(Request::create(object("Namespace", "default", map! {})));
        server
    }

    fn send(&mut self, request: Request) -> Response {
        self.0.handle(request, Time::ZERO, &EchoMetrics, &mut |_| {})
    }

    #[track_caller]
    fn write(&mut self, request: Request) -> Object {
        self.send(request).into_reply().unwrap()
    }

    #[track_caller]
    fn watch(&mut self, request: Request) -> WatchBatch {
        self.send(request).into_watch().unwrap()
    }

    #[track_caller]
    fn code(&mut self, request: Request) -> u16 {
        self.send(request).body.unwrap_err().code()
    }

    /// Sends a write, and checks that a watch on the kind's URL gets it once, under a new version.
    /// Returns the object's latest state, or `None` if it is gone.
    #[track_caller]
    fn expect_watched(&mut self, kind: &Kind, write: Request) -> Option<Object> {
        let resource =
            self.0.kinds().resource_at(&kind.group, &kind.version, &kind.plural).unwrap();
        let before = self.0.revision();
        let label = format!("{:?} {:?} of {}", write.verb, write.subresource, kind.name);
        let written = self.send(write).into_reply().expect(&label);
        let batch = self.watch(Request { resource, ..Request::watch("", None).after(before) });

        let versions = batch.events.iter().map(|(_, object)| revision_of(object));
        assert!([before].into_iter().chain(versions).is_sorted_by(|a, b| a < b), "{label}");
        let (event_type, first) = batch.events.first().expect(&label);
        assert_eq!(*first, written, "{label}");
        let stored = self.0.store().get(written.key()).cloned();
        let (last_type, last) = batch.events.last().unwrap();
        assert_eq!(stored.as_ref(), (*last_type != Deleted).then_some(last), "{label}");
        assert_eq!(*event_type == Added, label.starts_with("Create"), "{label}");
        stored
    }
}

#[test]
fn every_write_to_every_kind_reaches_a_watch_under_a_new_resource_version() {
    let mut server = TestServer::new();
    for (group, kind) in [("a.io", "Widget"), ("b.io", "Widget"), ("a.io", "Service")] {
        server.write(Request::create(definition(group, kind)));
    }
    let kinds = server.0.kinds().clone();
    assert_eq!(kinds.iter().filter(|kind| kind.custom().is_some()).count(), 3);
    for kind in kinds.iter() {
        let mut object = server.expect_watched(kind, Request::create(sample(kind))).unwrap();
        let key = object.key().clone();
        assert_eq!(key.kind, kind.name);

        let mut labelled = object.to_value();
        labelled["metadata"]["labels"].set("updated", "yes");
        server.expect_watched(kind, Request::update(labelled));
        let patch = Patch::Merge(parse("{metadata: {annotations: {patched: 'yes'}}}"));
        object = server.expect_watched(kind, Request::patch(key.clone(), patch)).unwrap();
        if kind.has_status {
            let reported =
                object.to_value().with("status", changed_status(kind, &object["status"]));
            server.expect_watched(kind, Request::update_status(reported));
        }
        if kind.has_scale {
            server.expect_watched(kind, Request::scale(key.clone(), 3));
        }

        let deletion = Request::delete(key.clone(), DeleteOptions::default());
        if let Some(terminating) = server.expect_watched(kind, deletion) {
            let mut released = terminating.to_value();
            released["metadata"].remove("finalizers");
            let release = match kind.name.as_str() {
                "Namespace" => Request::update(released.with("spec", map! {}))
                    .subresource(Subresource::Finalize),
                _ => Request::update(released),
            };
            assert_eq!(server.expect_watched(kind, release), None, "{}", kind.name);
        }
    }
}

#[test]
fn an_object_created_without_an_api_version_gets_that_of_its_resource() {
    let mut server = TestServer::new();
    let mut secret = object(SECRET, "a", map! {});
    secret.remove("apiVersion");
    assert_eq!(server.write(Request::create(secret))["apiVersion"], "v1");
}

#[test]
fn a_recorded_event_its_repeat_and_its_expiry_reach_a_watch() {
    let mut server = TestServer::new();
    let start = server.0.revision();
    let after = |seconds| Time::ZERO + Duration::from_secs(seconds);
    let creation = Request::create(object(EVENT, "a", map! {}).with("count", 1));
    let repeat = Request::patch(creation.key(), Patch::Strategic(map! { "count" => 2 }));
    for (seconds, report) in [(0, creation), (60, repeat)] {
        let response = server.0.handle(report, after(seconds), &EchoMetrics, &mut |_| {});
        assert_eq!(response.into_reply().unwrap()["count"].int(), 1 + i64::from(seconds > 0));
    }
    server.0.expire_events(after(3659));
    assert_eq!(server.0.store().count(EVENT), 1);
    server.0.expire_events(after(3660));

    let events = server.watch(Request::watch(EVENT, None).after(start)).events;
    let seen = events.iter().map(|(event_type, event)| (*event_type, revision_of(event) - start));
    assert_eq!(Vec::from_iter(seen), [(Added, 1), (Modified, 2), (Deleted, 3)]);
}

#[test]
fn a_watch_is_gone_only_when_the_log_has_dropped_a_write_of_its_kind() {
    let mut server = TestServer::new();
    let start = server.0.revision();
    let create = |number| Request::create(object(CONFIG_MAP, &format!("c{number}"), map! {}));
    (0..MAX_LOGGED_WRITES).for_each(|number| _ = server.write(create(number)));
    let watch = || Request::watch(CONFIG_MAP, None);
    assert_eq!(server.watch(watch().after(start)).events.len(), MAX_LOGGED_WRITES);

    server.write(Request::create(object(SECRET, "quiet", map! {})));
    assert_eq!(server.watch(watch().after(start)).events.len(), MAX_LOGGED_WRITES);
    server.0.trim_watch_log();
    let error = server.send(watch().after(start)).body.unwrap_err();
    assert_eq!((error.code(), error.message.as_str()), (410, "too old resource version: 1 (2)"));
    assert_eq!(server.watch(Request::watch(SECRET, None).after(start)).events.len(), 1);

    let list = server.send(Request::list(CONFIG_MAP, None)).into_list().unwrap();
    assert_eq!(server.watch(watch().after(list.resource_version)).events, []);
}

#[test]
fn an_object_that_enters_or_leaves_a_selection_is_added_or_deleted() {
    let mut server = TestServer::new();
    let start = server.0.revision();
    server.write(Request::create(object(SECRET, "a", map! { "app" => "db" })));
    for app in ["web", "db"] {
        server.write(Request::update(object(SECRET, "a", map! { "app" => app })));
    }
    let watch = Request::watch(SECRET, Some("default")).label_selector("app=web").after(start);
    let events = server.watch(watch).events;
    let seen = events.iter().map(|(event_type, object)| (*event_type, revision_of(object) - start));
    assert_eq!(Vec::from_iter(seen), [(Added, 2), (Deleted, 3)]);
}

#[test]
fn the_server_selects_prints_and_deletes_collections() {
    let mut server = TestServer::new();
    for (name, app) in [("a", "web"), ("b", "web"), ("c", "db")] {
        server.write(Request::create(object(CONFIG_MAP, name, map! { "app" => app })));
    }
    let mut list = Request::list(CONFIG_MAP, None).label_selector("app=web");
    list.options.as_table = true;
    let table = server.send(list.field_selector("metadata.name!=a")).table.unwrap();
    assert_eq!(table.rows, [["b", "0", "0s"]]);

    let all = Request::delete_collection(CONFIG_MAP, Some("default"), DeleteOptions::default());
    server.write(all.label_selector("app=web"));
    assert_eq!(Vec::from_iter(server.0.store().list(CONFIG_MAP).map(Object::name)), ["c"]);
}

#[test]
fn the_pages_of_a_list_show_one_instant_until_the_log_has_dropped_it() {
    let mut server = TestServer::new();
    let create = |name: &str| Request::create(object(CONFIG_MAP, name, map! {}));
    let stored = ["a", "b", "c", "d"].map(|name| server.write(create(name)));
    let page = |token| Request::list(CONFIG_MAP, None).page(2, token);
    let first = server.send(page(None)).into_list().unwrap();
    assert_eq!(first.items, stored[..2]);

    server.write(create("bb"));
    server.write(Request::update(object(CONFIG_MAP, "c", map! { "new" => "yes" })));
    server.write(Request::delete(stored[3].key().clone(), DeleteOptions::default()));
    let second = server.send(page(first.continue_token.clone())).into_list().unwrap();
    assert_eq!(Vec::from_iter(second.items.iter().map(Object::name)), ["c", "d"]);
    assert_eq!(second.items[0], stored[2]);
    assert_eq!((second.resource_version, second.continue_token), (first.resource_version, None));

    assert_eq!(server.code(page(Some("nonsense".into()))), 400);
    (0..MAX_LOGGED_WRITES).for_each(|number| _ = server.write(create(&format!("e{number}"))));
    server.0.trim_watch_log();
    assert_eq!(server.code(page(first.continue_token)), 410);
}

#[test]
fn admission_sees_a_pod_with_its_defaults_and_its_class_follows_admission() {
    let mut server = TestServer::new();
    let range = "{limits: [{type: Container, default: {cpu: 1, memory: 1Gi}}]}";
    server.write(Request::create(object("LimitRange", "a", map! {}).with("spec", parse(range))));
    let spec = "{containers: [{name: a, image: nginx, resources: {limits: {cpu: 2}}}]}";
    let pod = server.write(Request::create(object(POD, "a", map! {}).with("spec", parse(spec))));
    let requests = &pod["spec"]["containers"][0]["resources"]["requests"];
    assert_eq!(*requests, parse("{cpu: '2', memory: 1Gi}"));
    assert_eq!(pod["status"]["qosClass"], "Guaranteed");
}

#[test]
fn no_quota_limits_events() {
    let mut server = TestServer::new();
    let quota =
        object("ResourceQuota", "a", map! {}).with("spec", parse("{hard: {count/events: 0}}"));
    let status = parse("{hard: {count/events: 0}, used: {count/events: 0}}");
    let quota = server.write(Request::create(quota)).to_value().with("status", status);
    let quota = server.write(Request::update_status(quota));
    server.write(Request::create(object(EVENT, "a", map! {})));
    assert_eq!(server.0.store().get(quota.key()), Some(&quota));
}

#[test]
fn metrics_come_from_the_provider_for_the_pods_that_are_selected() {
    let mut server = TestServer::new();
    let pod = server.0.kinds().get(POD).map(sample).unwrap();
    let pod = server.write(Request::create(pod));
    let list = || Request::list("PodMetrics", Some("default"));
    assert_eq!(server.send(list()).into_list().unwrap().items, [pod]);
    assert_eq!(server.send(list().label_selector("a=b")).into_list().unwrap().items, []);
}

#[test]
fn each_error_has_its_code_and_details() {
    let mut server = TestServer::new();
    server.write(Request::create(definition("a.io", "Widget")));
    let widget = server.0.kinds().get("Widget").map(sample).unwrap();
    let key = server.write(Request::create(widget.clone())).key().clone();

    assert_eq!(server.code(Request::list(POD, None).label_selector("a=b=c")), 400);
    assert_eq!(server.code(Request::get(key.sibling(POD, "none"))), 404);
    assert_eq!(server.code(Request::evict(key.clone(), DeleteOptions::default())), 405);
    assert_eq!(server.code(Request::create(widget)), 409);
    assert_eq!(server.code(Request::patch(key, Patch::Strategic(parse("{spec: {}}")))), 415);

    let invalid = server.send(Request::create(object(POD, "empty", map! {}))).body.unwrap_err();
    assert_eq!(
        (invalid.code(), &*invalid.details.kind, &*invalid.details.name),
        (422, POD, "empty")
    );
    assert_eq!(invalid.details.causes[0].error_type, FieldErrorType::Required);

    let deletion = Request::delete(Key::new("Namespace", "", "default"), DeleteOptions::default());
    let denied = server.send(deletion).body.unwrap_err();
    assert_eq!((denied.code(), denied.details.denial), (403, Some(Denial::NamespaceImmortal)));
}

#[test]
fn admission_starts_with_the_namespace_and_charges_a_quota_after_all_of_upstreams_other_plugins() {
    let names = Vec::from_iter(admission::PLUGINS.iter().map(|plugin| plugin.name()));
    assert_eq!(names[..3], ["NamespaceLifecycle", "LimitRanger", "ServiceAccount"]);
    assert_eq!(names[names.len() - 2..], ["ResourceQuota", "SimulationLimits"]);
}
