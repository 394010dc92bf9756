//! Scale, kill, unready and relabel, each followed through pods, endpoints and traffic.

use std::collections::BTreeSet;

use serde_json::Value;
use wasm_bindgen_test::wasm_bindgen_test;

use crate::javascript::Cluster;

/// The opening scene's request rate.
const REQUESTS_PER_SECOND: u64 = 5;
/// Long enough to replace every request sample that the view keeps.
const WATCHED_SECONDS: u64 = 10;

fn opening_scene() -> (Cluster, [String; 3]) {
    let cluster = Cluster::new(1);
    act(&cluster, setpoint::OPENING_SCENE);
    let pods = Vec::from_iter(ready_pods(&cluster)).try_into().unwrap();
    (cluster, pods)
}

/// Runs a script that must succeed, and lets the cluster settle.
fn act(cluster: &Cluster, script: &str) {
    for outcome in items(&cluster.run(script).unwrap()) {
        assert_eq!(outcome["status"], 0, "{outcome}");
    }
    cluster.advance(5000).unwrap();
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().unwrap().iter()
}

fn texts<'a>(objects: impl Iterator<Item = &'a Value>, field: &str) -> BTreeSet<String> {
    objects.map(|object| object[field].as_str().unwrap().to_owned()).collect()
}

fn pods(cluster: &Cluster) -> BTreeSet<String> {
    texts(items(&cluster.state()["pods"]), "name")
}

fn ready_pods(cluster: &Cluster) -> BTreeSet<String> {
    texts(items(&cluster.state()["pods"]).filter(|pod| pod["state"] == "Ready"), "name")
}

fn pod(cluster: &Cluster, name: &str) -> Value {
    items(&cluster.state()["pods"]).find(|pod| pod["name"] == name).unwrap().clone()
}

fn service(cluster: &Cluster) -> Value {
    cluster.state()["services"][0].take()
}

/// Asserts that the ready endpoints are these pods at their own addresses, requests reach every one
/// of them and no other, and none fails.
fn assert_served_by(cluster: &Cluster, pods: impl IntoIterator<Item = String>) {
    let expected = BTreeSet::from_iter(pods);
    let before = service(cluster);
    let ready = || items(&before["endpoints"]).filter(|endpoint| endpoint["state"] == "ready");
    assert_eq!(texts(ready(), "podName"), expected);
    for endpoint in ready() {
        assert_eq!(endpoint["ip"], pod(cluster, endpoint["podName"].as_str().unwrap())["ip"]);
    }

    cluster.advance(WATCHED_SECONDS * 1000).unwrap();
    let traffic = &service(cluster)["traffic"];
    let growth =
        |count| traffic[count].as_u64().unwrap() - before["traffic"][count].as_u64().unwrap();
    assert_eq!((growth("ok"), growth("failed")), (WATCHED_SECONDS * REQUESTS_PER_SECOND, 0));
    assert_eq!(texts(items(&traffic["samples"]), "podName"), expected);
}

#[wasm_bindgen_test]
fn scaling_changes_pods_endpoints_and_traffic_together() {
    let (cluster, first) = opening_scene();
    assert_served_by(&cluster, first.clone());

    act(&cluster, "kubectl scale rs web --replicas=4");
    let grown = pods(&cluster);
    assert!(grown.len() == 4 && first.iter().all(|pod| grown.contains(pod)), "{grown:?}");
    assert_served_by(&cluster, grown.clone());

    act(&cluster, "kubectl scale rs web --replicas=1");
    let shrunk = pods(&cluster);
    assert!(shrunk.len() == 1 && shrunk.is_subset(&grown), "{shrunk:?}");
    assert_served_by(&cluster, shrunk);
}

#[wasm_bindgen_test]
fn with_no_pods_every_request_fails() {
    let (cluster, _) = opening_scene();
    act(&cluster, "kubectl scale rs web --replicas=0");
    let before = service(&cluster);
    assert_eq!(items(&before["endpoints"]).count(), 0);

    cluster.advance(1000).unwrap();
    let traffic = &service(&cluster)["traffic"];
    assert_eq!(traffic["ok"], before["traffic"]["ok"]);
    assert_eq!(
        traffic["failed"],
        before["traffic"]["failed"].as_u64().unwrap() + REQUESTS_PER_SECOND
    );
}

#[wasm_bindgen_test]
fn a_killed_pod_is_replaced_by_one_with_a_new_name_and_address() {
    let (cluster, [victim, b, c]) = opening_scene();
    let old_address = pod(&cluster, &victim)["ip"].take();

    act(&cluster, &format!("kubectl delete pod {victim} --wait=false"));
    let now = pods(&cluster);
    assert!(now.len() == 3 && now.contains(&b) && now.contains(&c) && !now.contains(&victim));
    assert!(now.iter().all(|name| pod(&cluster, name)["ip"] != old_address));
    assert_served_by(&cluster, now);
}

#[wasm_bindgen_test]
fn an_unready_pod_is_kept_but_gets_no_traffic_until_it_is_ready_again() {
    let (cluster, all) = opening_scene();
    let [unready, b, c] = all.clone();

    act(&cluster, &format!("sim ready {unready} false"));
    assert_eq!(pods(&cluster), all.clone().into());
    assert_eq!(pod(&cluster, &unready)["state"], "Not ready");
    assert_eq!(texts(items(&service(&cluster)["endpoints"]), "podName"), all.clone().into());
    assert_served_by(&cluster, [b, c]);

    act(&cluster, &format!("sim ready {unready} true"));
    assert_served_by(&cluster, all);
}

#[wasm_bindgen_test]
fn a_relabelled_pod_runs_on_without_owner_or_traffic_and_is_replaced() {
    let (cluster, [stray, ..]) = opening_scene();
    assert_eq!(pod(&cluster, &stray)["ownerName"], "web");

    act(&cluster, &format!("kubectl label pod {stray} app=debug --overwrite"));
    let mut ready = ready_pods(&cluster);
    assert!(ready.len() == 4 && ready.remove(&stray), "{ready:?}");
    assert_eq!(pod(&cluster, &stray)["ownerName"], Value::Null);
    assert_served_by(&cluster, ready);
}
