//! What a kubelet reports of one pod, and its part in the pod's deletion.

use std::time::SystemTime;

use anyhow::{Result, ensure};
use serde_json::{Value, json};

use super::container::Container;
use crate::api::{Api, items, path_of, seconds, text, timestamp};

pub struct Pod {
    pub is_held_unready: bool,
    containers: Vec<Container>,
    ip: String,
    host_ip: String,
    arrived_at: SystemTime,
    stopping_since: Option<SystemTime>,
}

impl Pod {
    pub fn new(spec: &Value, ip: String, host_ip: String, now: SystemTime) -> Result<Pod> {
        ensure!(spec["initContainers"].is_null(), "the stand-in kubelet has no init containers");
        let policy = text(&spec["restartPolicy"]);
        let containers =
            items(&spec["containers"]).iter().map(|it| Container::new(it, policy, now));
        Ok(Pod {
            is_held_unready: false,
            containers: containers.collect(),
            ip,
            host_ip,
            arrived_at: now,
            stopping_since: None,
        })
    }

    pub fn crash(&mut self) {
        if let Some(first) = self.containers.first_mut() {
            first.exit(1, SystemTime::now());
        }
    }

    pub fn tend(&mut self, api: &Api, stored: &Value, now: SystemTime) -> Result<()> {
        let (metadata, path) = (&stored["metadata"], path_of("pods", stored));
        let grace = seconds(&metadata["deletionGracePeriodSeconds"]);
        if !metadata["deletionTimestamp"].is_null() {
            let since = *self.stopping_since.get_or_insert(now);
            self.containers.iter_mut().for_each(|container| container.stop(since, grace, now));
        }
        self.containers.iter_mut().for_each(|container| container.advance(now));

        let old = &stored["status"];
        if !matches!(text(&old["phase"]), "Succeeded" | "Failed") {
            let new = self.status(old, now);
            if ["phase", "conditions", "containerStatuses"].iter().any(|it| new[it] != old[it]) {
                // With the version, so that a condition which another has just added is not lost.
                let version = json!({ "resourceVersion": metadata["resourceVersion"] });
                api.send(
                    "PATCH",
                    &(path + "/status"),
                    &json!({ "metadata": version, "status": new }),
                )?;
            }
        } else if !grace.is_zero() {
            let options =
                json!({ "gracePeriodSeconds": 0, "preconditions": { "uid": metadata["uid"] } });
            api.send("DELETE", &path, &options)?;
        }
        Ok(())
    }

    fn status(&self, old: &Value, now: SystemTime) -> Value {
        let is_ready = |container: &Container| container.is_ready(now) && !self.is_held_unready;
        let are_ready = self.containers.iter().all(is_ready);
        let own = [
            ("PodReadyToStartContainers", true),
            ("Initialized", true),
            ("Ready", are_ready),
            ("ContainersReady", are_ready),
            ("PodScheduled", true),
        ];
        let before = items(&old["conditions"]);
        let condition = |(of, holds): (&str, bool)| {
            let status = if holds { "True" } else { "False" };
            let same = before.iter().find(|it| it["type"] == of && it["status"] == status);
            let new =
                || json!({ "type": of, "status": status, "lastTransitionTime": timestamp(now) });
            same.cloned().unwrap_or_else(new)
        };
        let others = before.iter().filter(|it| own.iter().all(|(of, _)| it["type"] != *of));
        json!({
            "phase": self.phase(),
            "conditions": Vec::from_iter(others.cloned().chain(own.map(condition))),
            "containerStatuses": Vec::from_iter(self.containers.iter().map(|it| it.status(is_ready(it)))),
            "hostIP": self.host_ip,
            "podIP": self.ip,
            "podIPs": [{ "ip": self.ip }],
            "startTime": timestamp(self.arrived_at),
        })
    }

    fn phase(&self) -> &'static str {
        match self.containers.iter().map(Container::final_code).collect::<Option<Vec<u8>>>() {
            Some(codes) if codes.iter().all(|code| *code == 0) => "Succeeded",
            Some(_) => "Failed",
            None if self.containers.iter().all(Container::has_run) => "Running",
            None => "Pending",
        }
    }
}
