//! What a new cluster holds, and which loops run in it.

use std::rc::Rc;

use setpoint_api::kinds::{NAMESPACE, NODE, SERVICE, STORAGE_CLASS};
use setpoint_api::{Request, Value, WriteOptions, list, map};

use crate::controllers::{self, NamespaceDefault};
use crate::journal::{Actor, Cause};
use crate::network::Proxy;
use crate::node::Kubelet;
use crate::runtime::{ControlLoop, Controller};
use crate::scheduler::Scheduler;
use crate::world::World;

const NAMESPACES: [&str; 4] = ["default", "kube-node-lease", "kube-public", "kube-system"];
const NODES: [&str; 4] = ["control-plane", "node-1", "node-2", "node-3"];
const CONTROL_PLANE_ROLE: &str = "node-role.kubernetes.io/control-plane";

/// Stores the first objects, and gives the loops, not yet started.
pub fn install(world: &mut World, startup: &Cause) -> Vec<ControlLoop> {
    let kubelets: Vec<Kubelet> =
        NODES.into_iter().zip(0..).map(|(name, number)| Kubelet::new(name, number)).collect();
    let objects = (NAMESPACES.map(|name| object("v1", NAMESPACE, name)).into_iter())
        .chain(NAMESPACES.map(|name| NamespaceDefault::SERVICE_ACCOUNT.manifest(name)))
        .chain(NAMESPACES.map(|name| NamespaceDefault::ROOT_CERTIFICATE.manifest(name)))
        .chain(kubelets.iter().map(node))
        .chain([api_service(), storage_class()]);
    for object in objects {
        let response = world.request(
            &Actor::Installer,
            startup,
            None,
            Request::Create(object),
            WriteOptions::default(),
        );
        debug_assert_eq!(response.reply.err(), None);
    }
    world.unannounced.clear();

    let mut all = controllers::built_in();
    all.push(Rc::new(Scheduler::default()));
    all.push(Rc::new(Proxy::default()));
    all.extend(kubelets.into_iter().map(|kubelet| Rc::new(kubelet) as Rc<dyn Controller>));
    all.into_iter().map(ControlLoop::new).collect()
}

fn object(api_version: &str, kind: &str, name: &str) -> Value {
    map! { "apiVersion" => api_version, "kind" => kind, "metadata" => map! { "name" => name } }
}

fn node(kubelet: &Kubelet) -> Value {
    let mut node = object("v1", NODE, kubelet.node()).with("status", kubelet.node_status());
    node["metadata"]["labels"] = map! {
        "kubernetes.io/arch" => "amd64",
        "kubernetes.io/hostname" => kubelet.node(),
        "kubernetes.io/os" => "linux",
    };
    node["spec"] =
        map! { "podCIDR" => kubelet.pod_network(), "podCIDRs" => list![kubelet.pod_network()] };
    if kubelet.node() == NODES[0] {
        node["metadata"]["labels"][CONTROL_PLANE_ROLE] = "".into();
        node["spec"]["taints"] =
            list![map! { "key" => CONTROL_PLANE_ROLE, "effect" => "NoSchedule" }];
    }
    node
}

fn api_service() -> Value {
    let mut service = object("v1", SERVICE, "kubernetes");
    service["metadata"]["labels"] = map! { "component" => "apiserver", "provider" => "kubernetes" };
    let port = map! { "name" => "https", "port" => 443, "targetPort" => 6443 };
    service.with("spec", map! { "clusterIP" => "10.96.0.1", "ports" => list![port] })
}

fn storage_class() -> Value {
    let mut class = object("storage.k8s.io/v1", STORAGE_CLASS, "standard");
    class["metadata"]["annotations"] =
        map! { "storageclass.kubernetes.io/is-default-class" => "true" };
    class
        .with("provisioner", "setpoint.local/disk")
        .with("reclaimPolicy", "Delete")
        .with("volumeBindingMode", "Immediate")
}
