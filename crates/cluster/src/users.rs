//! The user as whom each actor sends its requests.

use std::rc::Rc;

use setpoint_api::{Text, UserInfo};

use crate::config::{ControllerConfig, Process, WatchScope};
use crate::journal::Actor;

pub fn user_of(actor: &Actor) -> UserInfo {
    match actor {
        Actor::Installer | Actor::You | Actor::Someone => UserInfo::Admin,
        Actor::Admission | Actor::ApiExtensions => UserInfo::ApiServer,
        Actor::Component(config) => user_of_component(config),
    }
}

/// The actor for a write that a node's kubelet makes outside its loop.
pub fn kubelet_actor(node: &str) -> Actor {
    let name = format!("kubelet/{node}");
    let title = format!("Kubelet on {node}");
    Actor::Component(Rc::new(ControllerConfig {
        process: Process::Kubelet,
        watch: WatchScope::Node(node.into()),
        ..ControllerConfig::new(&name, &title, &[])
    }))
}

fn user_of_component(config: &ControllerConfig) -> UserInfo {
    let system_account = |name: Text| UserInfo::ServiceAccount { namespace: "kube-system", name };
    match (config.process, &config.watch) {
        (_, WatchScope::Node(node)) => UserInfo::Node(node.clone()),
        (Process::Scheduler, _) => UserInfo::Scheduler,
        (Process::Proxy, _) => system_account("kube-proxy".into()),
        (Process::Script, _) => {
            UserInfo::ServiceAccount { namespace: "default", name: config.event_source.clone() }
        }
        // A replica of the manager watches nothing, and only holds the Lease.
        (_, WatchScope::Kinds(kinds)) if kinds.is_empty() => UserInfo::ControllerManager,
        // The token controller cannot use a ServiceAccount, since it is what gives them tokens.
        _ if config.name.ends_with("serviceaccount-token") => UserInfo::ControllerManager,
        _ => system_account(account_of(config)),
    }
}

/// Upstream gives each controller a ServiceAccount. Most are named like the source of its Events.
fn account_of(config: &ControllerConfig) -> Text {
    match config.name.strip_prefix("deposed/").unwrap_or(&config.name) {
        "daemonset" => "daemon-set-controller".into(),
        "endpointslice" => "endpointslice-controller".into(),
        "endpointslicemirroring" => "endpointslicemirroring-controller".into(),
        "garbagecollector" => "generic-garbage-collector".into(),
        "nodelifecycle" | "tainteviction" => "node-controller".into(),
        "persistentvolume" => "persistent-volume-binder".into(),
        "podgc" => "pod-garbage-collector".into(),
        "pvcprotection" => "pvc-protection-controller".into(),
        "pvprotection" => "pv-protection-controller".into(),
        "rootca" => "root-ca-cert-publisher".into(),
        "serviceaccount" => "service-account-controller".into(),
        _ => config.event_source.clone(),
    }
}
