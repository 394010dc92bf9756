//! A person's connection to the API server. No fault touches it, and its requests take effect at once.

use setpoint_api::autoscaler::POD_METRICS;
use setpoint_api::kinds::{Kinds, POD};
use setpoint_api::{ContainerLog, Containers, ExecOutput, Key, pod};
use setpoint_api::{Object, Request, Response, Server, Time, WriteOptions, Written};

use super::Cluster;
use crate::journal::{Actor, Cause, What};
use crate::metrics;
use crate::node;

pub struct Connection<'a> {
    pub cluster: &'a mut Cluster,
    pub cause: Cause,
}

impl Server for Connection<'_> {
    fn now(&self) -> Time {
        self.cluster.now()
    }

    fn kinds(&self) -> &Kinds {
        self.cluster.kinds()
    }

    fn list(&self, kind: &str, namespace: Option<&str>) -> Vec<Object> {
        if kind == POD_METRICS {
            return metrics::of_pods(self.cluster, &mut self.list(POD, namespace).iter());
        }
        let stored = self.cluster.stored();
        let renewed = |object| self.cluster.world.heartbeats.renewed(object, self.now());
        match namespace.filter(|_| self.kinds().get(kind).is_some_and(|kind| kind.namespaced)) {
            Some(namespace) => stored.in_namespace(kind, namespace).map(renewed).collect(),
            None => stored.list(kind).map(renewed).collect(),
        }
    }

    fn revision(&self) -> u64 {
        self.cluster.world.server.revision().unsigned_abs()
    }

    fn writes_since(&self, revision: u64) -> Option<Vec<Written>> {
        let count = usize::try_from(self.revision().checked_sub(revision)?).ok()?;
        let writes = self.cluster.journal().recent().filter_map(|entry| match &entry.what {
            What::Write { change, .. } => Some((change.before().cloned(), change.after().cloned())),
            _ => None,
        });
        let mut writes: Vec<Written> = writes.take(count).collect();
        writes.reverse();
        (writes.len() == count).then_some(writes)
    }

    fn containers(&mut self) -> Option<&mut dyn Containers> {
        Some(self)
    }

    fn send(&mut self, request: Request, options: WriteOptions) -> Response {
        let key = request.key();
        let before = self.cluster.stored().get(&key).cloned();
        let mut response =
            self.cluster.world.request(&Actor::You, &self.cause, None, request, options);
        self.cluster.announce_writes();
        response.reply =
            response.reply.map(|object| self.cluster.world.heartbeats.renewed(&object, self.now()));
        if let Err(error) = &response.reply {
            let world = &mut self.cluster.world;
            world.journal.note_refusal(&key, world.now, error);
        }
        if let Ok(object) = &response.reply
            && before.as_ref() != Some(object)
            && let Some(kind) = self.kinds().get(object.kind())
        {
            let notices =
                |object: &Object| [kind.not_simulated(object), node::notices(object)].concat();
            let already_told = before.as_ref().map(notices).unwrap_or_default();
            response.notices = notices(object);
            response.notices.retain(|notice| !already_told.contains(notice));
        }
        response
    }
}

impl Connection<'_> {
    fn reach_node_of(&self, pod: &Key) -> Result<(), String> {
        let node = self.cluster.stored().get(pod).and_then(pod::node);
        match node.filter(|node| self.cluster.outages.contains_key(*node)) {
            Some(node) => Err(format!("error dialing backend: dial tcp {node}:10250: i/o timeout")),
            None => Ok(()),
        }
    }
}

impl Containers for Connection<'_> {
    fn logs(&self, pod: &Object, container: &str, previous: bool) -> Result<ContainerLog, String> {
        self.reach_node_of(pod.key())?;
        match self.cluster.sandbox(pod) {
            Some(sandbox) => sandbox.logs(container, previous),
            None if pod["spec"]["nodeName"].is_null() => Ok(ContainerLog::default()),
            None => Err(format!(
                "container {container:?} in pod {:?} is waiting to start: ContainerCreating",
                pod.name()
            )),
        }
    }

    fn exec(
        &mut self,
        pod: &Key,
        container: &str,
        argv: &[String],
        stdin: &str,
    ) -> Result<u64, String> {
        self.reach_node_of(pod)?;
        self.cluster.calls_made += 1;
        let number = self.cluster.calls_made;
        self.cluster.on_node_of(pod, &self.cause, |kubelet, pod, handler| {
            kubelet.exec(pod, container, argv, stdin, number)?;
            kubelet.sync(pod.uid(), handler);
            Ok(number)
        })
    }

    fn read_exec(&mut self, pod: &Key, number: u64) -> Result<ExecOutput, String> {
        self.cluster.on_node_of(pod, &self.cause, |kubelet, pod, _| {
            kubelet.read_exec(pod, number).ok_or_else(|| "the container is gone".into())
        })
    }
}
