//! Fake kubelets for the four nodes of a new Setpoint cluster. They maintain each node's status,
//! Lease and pods.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::time::{Duration, SystemTime};

use anyhow::{Context, Result};
use serde_json::{Value, json};

use super::pod::FakePod;
use crate::api::{ApiClient, text, timestamp};

const NODE_NAMES: [&str; 4] = ["control-plane", "node-1", "node-2", "node-3"];
const CONTROL_PLANE_ROLE: &str = "node-role.kubernetes.io/control-plane";
const LEASES: &str = "/apis/coordination.k8s.io/v1/namespaces/kube-node-lease/leases";
const LEASE_RENEW_INTERVAL: Duration = Duration::from_secs(10);

pub struct FakeNodes(Vec<FakeNode>);

struct FakeNode {
    name: &'static str,
    number: usize,
    is_on: bool,
    renews_at: SystemTime,
    /// Every pod that has ever been bound to the node, by UID.
    pods: BTreeMap<String, FakePod>,
}

impl FakeNodes {
    pub fn register(api: &ApiClient) -> Result<FakeNodes> {
        let register = |(number, name)| {
            let renews_at = SystemTime::now();
            let node = FakeNode { name, number, is_on: true, renews_at, pods: BTreeMap::new() };
            node.register(api).map(|()| node)
        };
        Ok(FakeNodes(NODE_NAMES.into_iter().enumerate().map(register).collect::<Result<_>>()?))
    }

    pub fn sync(&mut self, api: &ApiClient) -> Result<()> {
        let pods = api.list("/api/v1/pods")?;
        self.0.iter_mut().filter(|node| node.is_on).try_for_each(|node| node.sync(api, &pods))
    }

    pub fn set_power(&mut self, api: &ApiClient, name: &str, is_on: bool) -> Result<()> {
        let node = self.0.iter_mut().find(|node| node.name == name).context("no such node")?;
        node.is_on = is_on;
        if is_on { node.report_status(api) } else { Ok(()) }
    }

    /// Finds a pod in the default namespace, by `NAME` or `pod/NAME`.
    pub fn pod(&mut self, api: &ApiClient, name: &str) -> Result<&mut FakePod> {
        let name = name.strip_prefix("pod/").unwrap_or(name);
        let stored = api.get(&format!("/api/v1/namespaces/default/pods/{name}"))?;
        let uid = text(&stored["metadata"]["uid"]);
        let found = self.0.iter_mut().find_map(|node| node.pods.get_mut(uid));
        found.context("no node runs such a pod")
    }
}

impl FakeNode {
    fn register(&self, api: &ApiClient) -> Result<()> {
        let labels = json!({ "kubernetes.io/hostname": self.name, "kubernetes.io/os": "linux" });
        let mut node = json!({ "metadata": { "name": self.name, "labels": labels } });
        if self.name == "control-plane" {
            node["metadata"]["labels"][CONTROL_PLANE_ROLE] = "".into();
            node["spec"]["taints"] = json!([{ "key": CONTROL_PLANE_ROLE, "effect": "NoSchedule" }]);
        }
        api.send("POST", "/api/v1/nodes", &node)?;
        api.send("POST", LEASES, &self.lease())?;
        self.report_status(api)
    }

    fn report_status(&self, api: &ApiClient) -> Result<()> {
        let now = timestamp(SystemTime::now());
        let condition = |condition_type: &str, status: &str, reason: Option<&str>| {
            json!({
                "type": condition_type, "status": status, "reason": reason,
                "lastHeartbeatTime": now, "lastTransitionTime": now,
            })
        };
        let capacity = json!({ "cpu": "4", "memory": "8Gi", "pods": "110" });
        let status = json!({
            "addresses": [{ "type": "InternalIP", "address": self.address() }],
            "allocatable": capacity,
            "capacity": capacity,
            "conditions": [
                condition("MemoryPressure", "False", None),
                condition("DiskPressure", "False", None),
                condition("PIDPressure", "False", None),
                condition("Ready", "True", Some("KubeletReady")),
            ],
            "nodeInfo": { "kubeletVersion": "v1.34.3" },
        });
        let path = format!("/api/v1/nodes/{}/status", self.name);
        api.send("PATCH", &path, &json!({ "status": status })).map(drop)
    }

    fn sync(&mut self, api: &ApiClient, pods: &[Value]) -> Result<()> {
        let now = SystemTime::now();
        let address = self.address();
        if now >= self.renews_at {
            api.send("PATCH", &format!("{LEASES}/{}", self.name), &self.lease())?;
            self.renews_at = now + LEASE_RENEW_INTERVAL;
        }
        for stored in pods.iter().filter(|pod| pod["spec"]["nodeName"] == self.name) {
            let host = 2 + self.pods.len() % 250;
            let pod = match self.pods.entry(text(&stored["metadata"]["uid"]).into()) {
                Entry::Occupied(known) => known.into_mut(),
                Entry::Vacant(new) => {
                    let ip = format!("10.244.{}.{host}", self.number);
                    new.insert(FakePod::new(&stored["spec"], ip, address.clone(), now)?)
                }
            };
            pod.sync(api, stored, now)?;
        }
        Ok(())
    }

    fn lease(&self) -> Value {
        let now = humantime::format_rfc3339_micros(SystemTime::now()).to_string();
        json!({
            "metadata": { "name": self.name },
            "spec": { "holderIdentity": self.name, "leaseDurationSeconds": 40, "renewTime": now },
        })
    }

    fn address(&self) -> String {
        format!("172.18.0.{}", self.number + 2)
    }
}
