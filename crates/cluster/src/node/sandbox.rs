//! One pod as it really is on its node.

use std::time::Duration;

use setpoint_api::{Object, Text, Time};

use super::container::{Container, News, State};
use super::program;

#[derive(Clone)]
pub struct Sandbox {
    /// The pod as the kubelet last heard of it.
    pub(super) pod: Object,
    pub(super) ip: Text,
    pub(super) admitted: Time,
    pub(super) containers: Vec<Container>,
    /// The reason and message, if the kubelet would not run the pod.
    pub(super) rejection: Option<(Text, Text)>,
    pub(super) is_held_unready: bool,
    /// Its object is gone. The processes may outlive that.
    pub(super) is_forgotten: bool,
    /// When the network will be up, until it is.
    network_at: Option<Time>,
    stop_asked: Option<Time>,
}

impl Sandbox {
    pub fn is_held_unready(&self) -> bool {
        self.is_held_unready
    }

    pub fn is_running(&self) -> bool {
        self.containers.iter().any(|container| container.process().is_some())
    }

    pub(crate) fn pod(&self) -> &Object {
        &self.pod
    }

    pub(crate) fn is_serving(&self) -> bool {
        self.containers.iter().any(Container::is_serving)
    }

    pub(crate) fn accepts(&self, port: i64) -> bool {
        self.containers
            .iter()
            .any(|container| container.is_serving() && program::listens_on(&container.spec, port))
    }

    pub(super) fn new(pod: &Object, ip: Text, now: Time, network_at: Time) -> Sandbox {
        Sandbox {
            pod: pod.clone(),
            ip,
            admitted: now,
            containers: pod["spec"]["containers"]
                .items()
                .iter()
                .map(|spec| Container::new(spec, network_at))
                .collect(),
            rejection: None,
            is_held_unready: false,
            is_forgotten: false,
            network_at: Some(network_at),
            stop_asked: None,
        }
    }

    pub(super) fn reject(&mut self, reason: &str, message: &str) {
        self.rejection = Some((reason.into(), format!("Pod was rejected: {message}").into()));
        self.containers.clear();
    }

    pub(super) fn has_network(&self) -> bool {
        self.network_at.is_none()
    }

    pub(super) fn is_finished(&self) -> bool {
        self.containers.iter().all(Container::is_finished)
    }

    pub(super) fn is_stopping(&self) -> bool {
        self.stop_asked.is_some()
    }

    pub(super) fn is_ready(&self, container: &Container) -> bool {
        !self.is_held_unready && container.process().is_some_and(|process| process.is_ready)
    }

    pub(super) fn phase(&self) -> &'static str {
        let has_succeeded = |each: &Container| matches!(each.state, State::Finished { exit: Some(exit) } if exit.code == 0);
        if !self.is_finished() {
            if self.containers.iter().all(|container| container.starts > 0) {
                "Running"
            } else {
                "Pending"
            }
        } else if self.rejection.is_none() && self.containers.iter().all(has_succeeded) {
            "Succeeded"
        } else {
            "Failed"
        }
    }

    /// Takes in a new version of the pod. Gives the containers whose image changed.
    pub(super) fn update(&mut self, pod: &Object, now: Time) -> Vec<Text> {
        self.pod = pod.clone();
        let grace = self.grace();
        if pod.is_deleting() || self.is_forgotten {
            let asked_at = *self.stop_asked.get_or_insert(now);
            self.containers.iter_mut().for_each(|container| container.stop(asked_at, grace));
            self.containers.iter_mut().for_each(Container::give_up);
            return Vec::new();
        }
        let mut replaced = Vec::new();
        for (container, spec) in self.containers.iter_mut().zip(pod["spec"]["containers"].items()) {
            if container.spec["image"] != spec["image"] {
                replaced.extend(container.process().map(|_| spec["name"].text()));
                container.replace(spec, now, grace);
            }
        }
        replaced
    }

    pub(super) fn next_change_at(&self) -> Option<Time> {
        let containers = self.containers.iter().filter_map(Container::next_change_at);
        containers.chain(self.network_at.filter(|_| !self.is_finished())).min()
    }

    /// Does all that is due, and tells what became of which container.
    pub(super) fn advance(&mut self, now: Time) -> Vec<(usize, News)> {
        self.network_at.take_if(|at| *at <= now);
        let policy =
            if self.is_stopping() { "Never" } else { self.pod["spec"]["restartPolicy"].str() };
        let mut news = Vec::new();
        for (index, container) in self.containers.iter_mut().enumerate() {
            news.extend(std::iter::from_fn(|| Some((index, container.advance(now, policy)?))));
        }
        news
    }

    fn grace(&self) -> Duration {
        let granted = self.pod["metadata"]["deletionGracePeriodSeconds"].as_int();
        let seconds = granted.unwrap_or(self.pod["spec"]["terminationGracePeriodSeconds"].int());
        Duration::from_secs(seconds.unsigned_abs())
    }
}
