//! The controller manager's mirror pods, which represent its static pods in the API.
//!
//! kubectl can list, watch and delete them, but they are kept out of the store, where controllers
//! and views would mistake them for the learner's pods.

use std::rc::Rc;

use setpoint_api::kinds::POD;
use setpoint_api::{Key, Object, Value, duration, list, map, pod};

use super::replica::{ControllerManagerReplica, ReplicaExit};
use super::{NAMESPACE, PROGRAM};
use crate::conditions;
use crate::journal::{Actor, EntryKind, EntryRef};
use crate::node::{KUBERNETES_VERSION, Machine};
use crate::runtime::ControllerConfig;
use crate::store::Change;
use crate::world::World;

const NODE: &str = Machine::CONTROL_PLANE;

impl ControllerManagerReplica {
    pub fn pod(&self) -> Option<&Object> {
        self.pod.as_ref()
    }

    /// Creates or updates the mirror pod, as the kubelet would.
    pub(super) fn sync_mirror_pod(&mut self, cause: &EntryRef, world: &mut World) {
        let status = self.status();
        let (change, because) = match self.pod.clone() {
            Some(old) if old["status"] == status => return,
            Some(old) => {
                let new = world
                    .server
                    .assign_resource_version(Object::new(old.to_value().with("status", status)));
                (Change::Modified { old, new }, None)
            }
            None => {
                let new = world.server.assign_resource_version(Object::new(
                    self.manifest(world).with("status", status),
                ));
                (
                    Change::Added(new),
                    Some("it only mirrors a static pod, which a file on the node defines"),
                )
            }
        };
        self.pod = change.after().cloned();
        let actor = match cause.kind {
            EntryKind::Startup => Actor::Installer,
            _ => {
                let name = format!("kubelet/{NODE}");
                let title = format!("Kubelet on {NODE}");
                Actor::Component(Rc::new(ControllerConfig::new(&name, &title, &[])))
            }
        };
        world.record(
            &actor,
            Some(cause),
            EntryKind::Write { change, because: because.map(Into::into) },
        );
    }

    /// Deletes the mirror pod for a person. The process is unaffected, and the kubelet creates
    /// another mirror pod.
    pub(super) fn delete_pod(&mut self, cause: &EntryRef, world: &mut World) {
        let Some(pod) = self.pod.take() else { return };
        let change = Change::Deleted(world.server.assign_resource_version(pod));
        let removal =
            world.record(&cause.actor, Some(cause), EntryKind::Write { change, because: None });
        self.sync_mirror_pod(&removal, world);
    }

    fn manifest(&self, world: &World) -> Value {
        let rng = world.rng.key(&Key::new(POD, NAMESPACE, &self.name));
        let hash = rng.uid().replace('-', "");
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
                "uid" => rng.number(world.server.revision().unsigned_abs()).uid(),
                "creationTimestamp" => world.now,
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
