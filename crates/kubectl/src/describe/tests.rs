//! Tests of the describers. `recorded/` holds the objects of a real 1.34 cluster, and kubectl's
//! descriptions of them.

use setpoint_api::kinds::Kinds;
use setpoint_api::{ObjectList, Request, Response, ResponseBody, Time, Verb, json, map};

use super::*;

struct RecordedCluster {
    objects: Vec<Object>,
    kinds: Kinds,
    now: Time,
}

impl RecordedCluster {
    fn at(timestamp: &str) -> RecordedCluster {
        let lines = include_str!("recorded/objects.jsonl").lines();
        let objects = lines.map(|line| Object::new(json::parse(line).unwrap())).collect();
        RecordedCluster {
            objects,
            kinds: Kinds::built_in(),
            now: Time::of(&timestamp.into()).unwrap(),
        }
    }

    fn get(&self, key: &str) -> &Object {
        self.objects.iter().find(|object| object.key().to_string() == key).unwrap()
    }
}

impl Server for RecordedCluster {
    fn now(&self) -> Time {
        self.now
    }

    fn discover(&self) -> Kinds {
        self.kinds.clone()
    }

    /// A snapshot can only be listed.
    fn send(&mut self, request: Request) -> Response {
        assert_eq!(request.verb, Verb::List);
        let is_listed = |object: &&Object| {
            request.resource.kind == object.kind()
                && (request.namespace.is_empty() || request.namespace == object.namespace())
        };
        let items = self.objects.iter().filter(is_listed).cloned().collect();
        Response::new(Ok(ResponseBody::List(ObjectList { items, ..ObjectList::default() })))
    }
}

const LATER: &str = "2026-12-25T04:13:00Z";

#[test]
fn descriptions_match_kubectls_byte_for_byte() {
    for recording in include_str!("recorded/descriptions.txt").split("@@@ ").skip(1) {
        let (heading, expected) = recording.split_once('\n').unwrap();
        let (key, timestamp) = heading.split_once(' ').unwrap();
        let mut cluster = RecordedCluster::at(timestamp);
        let actual = describe(&cluster.get(key).clone(), &mut cluster, true);
        assert!(actual == expected, "{key} should be\n{expected}\nbut is\n{actual}");
    }
}

#[test]
fn a_terminating_pod_shows_its_grace_period() {
    let mut cluster = RecordedCluster::at(LATER);
    let mut pod = cluster.get("pod/crash").to_value();
    pod["metadata"].set("deletionTimestamp", "2026-12-25T04:13:30Z");
    pod["metadata"].set("deletionGracePeriodSeconds", 30);
    let text = describe(&Object::new(pod), &mut cluster, false);
    assert!(text.contains("Terminating (lasts <invalid>)\nTermination Grace Period:  30s\n"));
    assert!(!text.contains("Events:"));
}

#[test]
fn a_repeated_event_is_counted_and_one_about_another_uid_is_left_out() {
    let mut cluster = RecordedCluster::at(LATER);
    let config = cluster.get("configmap/settings").clone();
    for (uid, reason) in [(config.uid().as_str(), "Mine"), ("earlier", "Other")] {
        cluster.objects.push(Object::new(map! {
            "kind" => "Event",
            "metadata" => map! { "namespace" => "default" },
            "involvedObject" => map! { "kind" => "ConfigMap", "name" => "settings", "uid" => uid },
            "reason" => reason,
            "count" => 3,
            "firstTimestamp" => "2026-12-25T04:10:00Z",
            "lastTimestamp" => "2026-12-25T04:12:55Z",
        }));
    }
    let text = describe(&config, &mut cluster, true);
    assert!(text.contains("Mine    5s (x3 over 3m)") && !text.contains("Other"), "{text}");
}

#[test]
fn a_node_adds_up_what_its_pods_claim() {
    let mut cluster = RecordedCluster::at(LATER);
    let mut pod = cluster.get("pod/rich").to_value();
    pod["spec"].set("nodeName", "control-plane");
    pod["status"].set("phase", "Running");
    cluster.objects.extend([Object::new(pod.clone()), Object::new(pod)]);
    let text = describe(&cluster.get("node/control-plane").clone(), &mut cluster, false);
    assert!(text.contains("cpu                500m (12%)  2 (50%)\n"), "{text}");
    assert!(text.contains("memory             128Mi (1%)  2Gi (25%)\n"), "{text}");
}
