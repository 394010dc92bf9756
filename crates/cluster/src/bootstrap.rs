//! The initial objects of a new cluster, and the loops that run in it.

use std::rc::Rc;

use setpoint_api::kinds::{NAMESPACE, SERVICE, STORAGE_CLASS};
use setpoint_api::{Request, Value, list, map, storage};

use crate::controllers::{self, NamespaceDefault};
use crate::dataplane::DataPlane;
use crate::journal::{Actor, EntryRef};
use crate::proxy::Proxy;
use crate::runtime::ControlLoop;
use crate::scheduler::Scheduler;
use crate::world::World;

pub const NAMESPACES: [&str; 4] = ["default", "kube-node-lease", "kube-public", "kube-system"];

/// Creates the initial objects, and returns the loops, not yet started. Kubelets are added later,
/// with their machines.
pub fn install(world: &mut World, startup: &EntryRef) -> Vec<ControlLoop<DataPlane>> {
    let objects = (NAMESPACES.map(|name| object("v1", NAMESPACE, name)).into_iter())
        .chain(NAMESPACES.map(|name| NamespaceDefault::SERVICE_ACCOUNT.manifest(name)))
        .chain(NAMESPACES.map(|name| NamespaceDefault::ROOT_CERTIFICATE.manifest(name)))
        .chain([api_service(), storage_class()]);
    for object in objects {
        let response = world.request(&Actor::Installer, startup, None, Request::create(object));
        debug_assert_eq!(response.body.err(), None);
    }
    world.pending_watch_events.clear();

    let mut all = controllers::built_in();
    all.push(Rc::new(Scheduler::default()));
    all.push(Rc::new(Proxy::default()));

    all.into_iter().map(ControlLoop::new).collect()
}

fn object(api_version: &str, kind: &str, name: &str) -> Value {
    map! { "apiVersion" => api_version, "kind" => kind, "metadata" => map! { "name" => name } }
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
        .with("provisioner", storage::PROVISIONER)
        .with("reclaimPolicy", "Delete")
        .with("volumeBindingMode", "Immediate")
}
