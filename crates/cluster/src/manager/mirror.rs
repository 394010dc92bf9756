//! The manager's pods. They are static pods, so what the API shows is only their reflection.
//!
//! kubectl can list, watch and delete them, but they are kept out of the store, where every
//! controller and picture would take them for the learner's.

use std::rc::Rc;

use setpoint_api::kinds::POD;
use setpoint_api::{Key, Object, Value, duration, list, map, pod};

use super::replica::{Exit, Replica};
use super::{NAMESPACE, PROGRAM};
use crate::conditions;
use crate::journal::{Actor, Cause, What};
use crate::node::{KUBERNETES_VERSION, Machine};
use crate::runtime::Profile;
use crate::store::Change;
use crate::world::World;

const NODE: &str = Machine::CONTROL_PLANE;

impl Replica {
    pub fn pod(&self) -> Option<&Object> {
        self.pod.as_ref()
    }

    /// Its kubelet brings the pod up to date, or makes it.
    pub(super) fn report(&mut self, cause: &Cause, world: &mut World) {
        let status = self.status();
        let (change, because) = match self.pod.clone() {
            Some(old) if old["status"] == status => return,
            Some(old) => {
                let new = world.server.stamp(Object::new(old.to_value().with("status", status)));
                (Change::Modified { old, new }, None)
            }
            None => {
                let new =
                    world.server.stamp(Object::new(self.manifest(world).with("status", status)));
                (
                    Change::Added(new),
                    Some("it only mirrors a static pod, which a file on the node defines"),
                )
            }
        };
        self.pod = change.after().cloned();
        let actor = match cause.what {
            What::Startup => Actor::Installer,
            _ => {
                let (name, title) = (format!("kubelet/{NODE}"), format!("Kubelet on {NODE}"));
                Actor::Component(Rc::new(Profile::new(&name, &title, &[])))
            }
        };
        world.note(&actor, Some(cause), What::Write { change, because: because.map(Into::into) });
    }

    /// A person deletes the pod. The process never hears of it, and its kubelet makes another.
    pub(super) fn delete_pod(&mut self, cause: &Cause, world: &mut World) {
        let Some(pod) = self.pod.take() else { return };
        let change = Change::Deleted(world.server.stamp(pod));
        let removal = world.note(&cause.actor, Some(cause), What::Write { change, because: None });
        self.report(&removal, world);
    }

    fn manifest(&self, world: &World) -> Value {
        let draw = world.draw.key(&Key::new(POD, NAMESPACE, &self.name));
        let hash = draw.uid().replace('-', "");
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
                "uid" => draw.number(world.server.revision().unsigned_abs()).uid(),
                "creationTimestamp" => world.now,
                "labels" => map! { "component" => PROGRAM, "tier" => "control-plane" },
                "annotations" => map! { pod::MIRROR => hash, "kubernetes.io/config.source" => "file" },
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
        let ended = |Exit { code, started, at }| {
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
                let (wait, name) = (duration::print(at - exited), &self.name);
                let message = format!(
                    "back-off {wait} restarting failed container={PROGRAM} pod={name}_{NAMESPACE}"
                );
                let waiting = map! { "reason" => "CrashLoopBackOff", "message" => message };
                (map! { "waiting" => waiting }, last, exited)
            }
            _ => (last, map! {}, exited),
        };
        let (readiness, address) =
            (conditions::status(self.is_running()), Machine::numbered(0).address());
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
