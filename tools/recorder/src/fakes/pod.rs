//! The fake kubelet's work for one pod: it reports the status, and completes the deletion.

use std::time::SystemTime;

use anyhow::{Result, ensure};
use serde_json::{Value, json};

use super::container::FakeContainer;
use crate::api::{ApiClient, items, path_of, seconds, text, timestamp};

pub struct FakePod {
    pub is_held_unready: bool,
    containers: Vec<FakeContainer>,
    ip: String,
    host_ip: String,
    start_time: SystemTime,
    stopping_since: Option<SystemTime>,
}

impl FakePod {
    pub fn new(spec: &Value, ip: String, host_ip: String, now: SystemTime) -> Result<FakePod> {
        ensure!(spec["initContainers"].is_null(), "the stand-in kubelet has no init containers");
        let policy = text(&spec["restartPolicy"]);
        let containers = items(&spec["containers"])
            .iter()
            .map(|container| FakeContainer::new(container, policy, now));
        Ok(FakePod {
            is_held_unready: false,
            containers: containers.collect(),
            ip,
            host_ip,
            start_time: now,
            stopping_since: None,
        })
    }

    pub fn crash(&mut self) {
        if let Some(first) = self.containers.first_mut() {
            first.exit(1, SystemTime::now());
        }
    }

    pub fn sync(&mut self, api: &ApiClient, stored: &Value, now: SystemTime) -> Result<()> {
        let metadata = &stored["metadata"];
        let path = path_of("pods", stored);
        let grace = seconds(&metadata["deletionGracePeriodSeconds"]);
        if !metadata["deletionTimestamp"].is_null() {
            let since = *self.stopping_since.get_or_insert(now);
            self.containers.iter_mut().for_each(|container| container.stop(since, grace, now));
        }
        self.containers.iter_mut().for_each(|container| container.advance(now));

        let old = &stored["status"];
        if !matches!(text(&old["phase"]), "Succeeded" | "Failed") {
            let new = self.status(old, now);
            if ["phase", "conditions", "containerStatuses"]
                .iter()
                .any(|field| new[field] != old[field])
            {
                // The resourceVersion makes the patch conflict instead of dropping a condition that
                // another client has just added.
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
        let is_ready = |container: &FakeContainer| container.is_ready(now) && !self.is_held_unready;
        let are_ready = self.containers.iter().all(is_ready);
        let kubelet_conditions = [
            ("PodReadyToStartContainers", true),
            ("Initialized", true),
            ("Ready", are_ready),
            ("ContainersReady", are_ready),
            ("PodScheduled", true),
        ];
        let old_conditions = items(&old["conditions"]);
        let condition = |(condition_type, is_true): (&str, bool)| {
            let status = if is_true { "True" } else { "False" };
            let unchanged = old_conditions.iter().find(|condition| {
                condition["type"] == condition_type && condition["status"] == status
            });
            let new = || json!({ "type": condition_type, "status": status, "lastTransitionTime": timestamp(now) });
            unchanged.cloned().unwrap_or_else(new)
        };
        let others = old_conditions.iter().filter(|condition| {
            kubelet_conditions
                .iter()
                .all(|(condition_type, _)| condition["type"] != *condition_type)
        });
        json!({
            "phase": self.phase(),
            "conditions": Vec::from_iter(others.cloned().chain(kubelet_conditions.map(condition))),
            "containerStatuses": Vec::from_iter(self.containers.iter().map(|container| container.status(is_ready(container)))),
            "hostIP": self.host_ip,
            "podIP": self.ip,
            "podIPs": [{ "ip": self.ip }],
            "startTime": timestamp(self.start_time),
        })
    }

    fn phase(&self) -> &'static str {
        match self.containers.iter().map(FakeContainer::exit_code).collect::<Option<Vec<u8>>>() {
            Some(codes) if codes.iter().all(|code| *code == 0) => "Succeeded",
            Some(_) => "Failed",
            None if self.containers.iter().all(FakeContainer::has_run) => "Running",
            None => "Pending",
        }
    }
}
