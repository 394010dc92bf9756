//! A person's connection to the API server. Its requests take effect at once, unless the server is
//! down.

use setpoint_api::autoscaler::POD_METRICS;
use setpoint_api::kinds::{Kinds, POD};
use setpoint_api::{ApiError, ContainerLog, ContainerStreams, ExecOutput, Key, StatusReason, pod};
use setpoint_api::{Object, ObjectChange, Request, Response, Server, Time, WriteOptions};

use super::Cluster;
use crate::election::Connectivity;
use crate::journal::EntryRef;
use crate::manager::ControllerManager;
use crate::metrics;
use crate::node;

pub struct ApiConnection<'a> {
    pub cluster: &'a mut Cluster,
    pub cause: EntryRef,
}

impl Server for ApiConnection<'_> {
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
        let mut list = match namespace
            .filter(|_| self.kinds().get(kind).is_some_and(|kind| kind.namespaced))
        {
            Some(namespace) => stored.in_namespace(kind, namespace).map(renewed).collect(),
            None => stored.list(kind).map(renewed).collect(),
        };
        self.add_mirrors(kind, namespace, &mut list);
        list
    }

    fn revision(&self) -> u64 {
        self.cluster.world.server.revision().unsigned_abs()
    }

    fn writes_since(&self, revision: u64) -> Option<Vec<ObjectChange>> {
        // Events use up revisions too but are not in the journal, so the number of writes cannot be
        // computed from the revisions.
        let mut writes = Vec::new();
        for change in self.cluster.journal().recent().filter_map(EntryRef::change) {
            if change
                .object()
                .resource_version()
                .parse()
                .is_ok_and(|version: u64| version <= revision)
            {
                writes.reverse();
                return Some(writes);
            }
            writes.push((change.before().cloned(), change.after().cloned()));
        }
        writes.is_empty().then_some(writes)
    }

    fn is_down(&self) -> bool {
        self.cluster.is_server_down()
    }

    fn keep_watching(&mut self, covers: &dyn Fn(&Object) -> bool) {
        if self.cluster.stored().get(&ControllerManager::lease()).is_some_and(covers) {
            self.cluster.manager.election.watch_next_renewal(self.cluster.world.now);
            self.cluster.reschedule_elections();
        }
    }

    fn containers(&mut self) -> Option<&mut dyn ContainerStreams> {
        Some(self)
    }

    fn send(&mut self, request: Request, options: WriteOptions) -> Response {
        if self.is_down() {
            let reply =
                Err(ApiError::new(StatusReason::InternalError, Connectivity::Refused.error()));
            return Response { reply, warnings: Vec::new(), notices: Vec::new() };
        }
        if let Some(response) = self.handle_mirror_request(&request, options) {
            return response;
        }
        let key = request.key();
        let before = self.cluster.stored().get(&key).cloned();
        let mut response =
            self.cluster.world.request(&self.cause.actor, &self.cause, None, request, options);
        self.cluster.dispatch_watch_events();
        response.reply =
            response.reply.map(|object| self.cluster.world.heartbeats.renewed(&object, self.now()));
        if let Err(error) = &response.reply {
            let world = &mut self.cluster.world;
            world.journal.record_error(&key, world.now, error);
        }
        if let Ok(object) = &response.reply
            && before.as_ref() != Some(object)
            && let Some(kind) = self.kinds().get(object.kind())
        {
            let notices =
                |object: &Object| [kind.not_simulated(object), node::notices(object)].concat();
            let earlier_notices = before.as_ref().map(notices).unwrap_or_default();
            response.notices = notices(object);
            response.notices.retain(|notice| !earlier_notices.contains(notice));
        }
        response
    }
}

impl ApiConnection<'_> {
    fn check_node_is_reachable(&self, pod: &Key) -> Result<(), String> {
        let node = self.cluster.stored().get(pod).and_then(pod::node);
        match node.filter(|node| self.cluster.has_outage(node)) {
            Some(node) => Err(format!("error dialing backend: dial tcp {node}:10250: i/o timeout")),
            None => Ok(()),
        }
    }
}

impl ContainerStreams for ApiConnection<'_> {
    fn logs(&self, pod: &Object, container: &str, previous: bool) -> Result<ContainerLog, String> {
        if let Some(index) = self.cluster.manager.replica_index_of(pod.key()) {
            return self.cluster.manager.replicas[index].logs(previous);
        }
        self.check_node_is_reachable(pod.key())?;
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
        if self.cluster.manager.replica_index_of(pod).is_some() {
            return Err(
                "running a command in the controller manager's pod is not simulated by Setpoint"
                    .into(),
            );
        }
        self.check_node_is_reachable(pod)?;
        self.cluster.calls_made += 1;
        let number = self.cluster.calls_made;
        self.cluster.with_kubelet_of(pod, &self.cause, |kubelet, pod, handler| {
            kubelet.exec(pod, container, argv, stdin, number)?;
            kubelet.sync(pod.uid(), handler);
            Ok(number)
        })
    }

    fn read_exec(&mut self, pod: &Key, number: u64) -> Result<ExecOutput, String> {
        self.cluster.with_kubelet_of(pod, &self.cause, |kubelet, pod, _| {
            kubelet.read_exec(pod, number).ok_or_else(|| "the container is gone".into())
        })
    }
}
