//! The controller manager's mirror pods, which represent its static pods in the API.
//!
//! The kubelet's loop ignores them, as it does upstream, because no container is run from them.

use setpoint_api::kinds::POD;
use setpoint_api::{DeleteOptions, Request, Value, duration, list, map, pod};

use super::replica::{ControllerManagerReplica, ReplicaExit};
use super::{NAMESPACE, PROGRAM};
use crate::conditions;
use crate::journal::{Actor, EntryKind, EntryRef};
use crate::node::{KUBERNETES_VERSION, Machine};
use crate::users::kubelet_actor;
use crate::world::World;

const NODE: &str = Machine::CONTROL_PLANE;

impl ControllerManagerReplica {
    /// Creates, replaces or updates the mirror pod, as the kubelet would.
    pub(super) fn sync_mirror_pod(&self, cause: &EntryRef, world: &mut World) {
        let actor = match cause.kind {
            EntryKind::Startup => Actor::Installer,
            _ => kubelet_actor(NODE),
        };
        let stored = |world: &mut World| world.get(&actor, cause, &self.pod);
        if stored(world).is_some_and(|pod| pod.is_deleting()) {
            let at_once = DeleteOptions { grace_seconds: Some(0), ..DeleteOptions::default() };
            world.request(&actor, cause, None, Request::delete(self.pod.clone(), at_once));
        }
        if stored(world).is_none() {
            let because = "it only mirrors a static pod, which a file on the node defines";
            let creation = Request::create(self.manifest(world));
            world.request(&actor, cause, Some(because.into()), creation);
        }
        if let Some(pod) = stored(world) {
            let report = Request::update_status(pod.to_value().with("status", self.status()));
            world.request(&actor, cause, None, report);
        }
    }

    fn manifest(&self, world: &World) -> Value {
        let hash = world.rng.key(&self.pod).uid().replace('-', "");
        let container = map! {
            "name" => PROGRAM,
            "image" => image(),
            "imagePullPolicy" => "IfNotPresent",
            "command" => list![PROGRAM, "--kubeconfig=/etc/kubernetes/controller-manager.conf", "--leader-elect=true"],
        };
        map! {
            "apiVersion" => "v1",
            "kind" => POD,
            "metadata" => map! {
                "name" => &self.name,
                "namespace" => NAMESPACE,

                "labels" => map! { "component" => PROGRAM, "tier" => "control-plane" },
                "annotations" => map! { pod::MIRROR_ANNOTATION => hash, "kubernetes.io/config.source" => "file" },
            },
            "spec" => map! {
                "containers" => list![container],
                "hostNetwork" => true,
                "nodeName" => NODE,
                "priority" => 2_000_001_000,
                "priorityClassName" => "system-node-critical",
                "restartPolicy" => "Always",
                "tolerations" => list![map! { "operator" => "Exists", "effect" => "NoExecute" }],
            },
        }
    }

    fn status(&self) -> Value {
        let ended = |ReplicaExit { code, started, at }| {
            let end = map! { "exitCode" => code, "reason" => "Error", "startedAt" => started, "finishedAt" => at };
            map! { "terminated" => end }
        };
        let last = self.last_exit.map_or(map! {}, ended);
        let exited = self.last_exit.map_or(self.started, |exit| exit.at);
        let (state, last_state, since) = match self.restarts_at() {
            _ if self.is_running() => {
                (map! { "running" => map! { "startedAt" => self.started } }, last, self.started)
            }
            Some(at) if self.is_backing_off() => {
                let wait = duration::print(at - exited);
                let name = &self.name;
                let message = format!(
                    "back-off {wait} restarting failed container={PROGRAM} pod={name}_{NAMESPACE}"
                );
                let waiting = map! { "reason" => "CrashLoopBackOff", "message" => message };
                (map! { "waiting" => waiting }, last, exited)
            }
            _ => (last, map! {}, exited),
        };
        let readiness = conditions::status(self.is_running());
        let address = Machine::numbered(0).address();
        let condition = |name: &str| map! { "type" => name, "status" => readiness, "lastTransitionTime" => since };
        let container = map! {
            "name" => PROGRAM,
            "image" => image(),
            "ready" => self.is_running(),
            "started" => self.is_running(),
            "restartCount" => i64::from(self.runs) - 1,
            "state" => state,
            "lastState" => last_state,
        };
        map! {
            "phase" => "Running",
            "qosClass" => "BestEffort",
            "hostIP" => address.as_str(),
            "podIP" => address.as_str(),
            "conditions" => list![condition("Ready"), condition("ContainersReady")],
            "containerStatuses" => list![container],
        }
    }
}

fn image() -> String {
    format!("registry.k8s.io/{PROGRAM}:{KUBERNETES_VERSION}")
}
