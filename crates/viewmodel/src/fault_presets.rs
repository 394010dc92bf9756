//! Ready-made faults for the page's menu.

use setpoint_api::kinds::{DEPLOYMENT, REPLICA_SET, REPLICATION_CONTROLLER};
use setpoint_cluster::{Cluster, Fault};

use crate::commands;
use crate::view::{View, Workload};

/// One item of the fault menu.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FaultPreset {
    /// The menu's text, such as `Pause it`.
    pub label: &'static str,
    /// The commands that inject the fault.
    pub script: String,
    /// The script in one line, shortened if need be.
    pub summary: String,
    /// Whether the script does more than inject a fault, and needs the clock to run.
    pub is_scenario: bool,
    /// What to do or look for next.
    pub hint: &'static str,
    /// The name of the controller to show meanwhile.
    pub controller: String,
    /// The panel that shows the effect best: `inside`, `control-plane` or `metrics`.
    pub panel: &'static str,
}

/// Each row has a fault (only its variant matters), its label, the words of the `sim` command
/// before and after the controller's name, and its hint.
const CONTROLLER_FAULTS: [(Fault, &str, [&str; 2], &str); 8] = [
    (
        Fault::Lag { delay: std::time::Duration::ZERO, one_by_one: false },
        "Lag its watch",
        ["lag", " 5s"],
        "Change something, then open Cache: it acts on a world that is 5 seconds old.",
    ),
    (
        Fault::Pause,
        "Pause it",
        ["pause", ""],
        "Change a few things, then open Queue: the events merge, and cost one reconcile.",
    ),
    (
        Fault::Slow { delay: std::time::Duration::ZERO },
        "Slow it down",
        ["slow", " 5s"],
        "Give it more objects to look after than it has workers, and watch its queue grow in the metrics.",
    ),
    (
        Fault::Restart { after_writes: 0 },
        "Restart it now",
        ["restart", ""],
        "It forgets everything, and needs none of it: it lists what there is and goes on.",
    ),
    (
        Fault::Restart { after_writes: 1 },
        "Restart it between two requests",
        ["restart", " --after 1"],
        "Give it several things to do at once. It dies after the first, and later finds the rest undone.",
    ),
    (
        Fault::FailRequests { percent: 0 },
        "Fail most of its requests",
        ["fail", " 80"],
        "Give it something to do, then open Queue: it backs off, and tries again.",
    ),
    (
        Fault::LoseReplies { percent: 0 },
        "Lose half the replies to it",
        ["lose", " 50"],
        "Give it a lot to do. Told that a request failed, it may do the same thing twice.",
    ),
    (
        Fault::NoExpectations,
        "Switch its expectations off",
        ["expectations", " off"],
        "Lag its watch too, then add several replicas: it creates some of them twice.",
    ),
];

impl FaultPreset {
    /// The presets for every fault that can be injected into this controller.
    pub fn for_controller(cluster: &Cluster, controller: &str) -> Vec<FaultPreset> {
        let Some(found) = cluster.controller(controller) else { return Vec::new() };
        let possible = CONTROLLER_FAULTS
            .iter()
            .filter(|row| found.config().why_unaffected_by(row.0).is_none());
        possible
            .map(|&(_, label, [verb, rest], hint)| {
                fault_preset(label, &format!("sim {verb} {controller}{rest}"), hint, controller)
            })
            .collect()
    }
}

impl View {
    /// The presets that affect more than one controller.
    pub fn fault_presets(&self) -> Vec<FaultPreset> {
        let node = self.pods.iter().find_map(|pod| pod.node.as_deref()).unwrap_or("node-1");
        let kubelet = format!("kubelet/{node}");
        vec![
            fault_preset(
                "Lag the proxy",
                "sim lag proxy 5s",
                "Kill a pod. For 5 seconds the proxy goes on sending it requests.",
                "proxy",
            ),
            fault_preset(
                "Stop the controller manager",
                "sim manager stop",
                "Kill a pod. The others run on, but nothing replaces it.",
                "replicaset",
            ),
            fault_preset(
                "Kill the leading controller manager",
                "sim manager kill",
                "Kill a pod. It is replaced only once the standby has seen the Lease run out.",
                "replicaset",
            ),
            fault_preset(
                "Take the API server down",
                "sim apiserver down",
                "Nothing can be changed, or even looked up. Pods run on, and requests reach them.",
                "replicaset",
            ),
            fault_preset(
                "Take the cloud down",
                "sim cloud down",
                "Create a Service of type LoadBalancer. Its external address stays pending.",
                "loadbalancer",
            ),
            fault_preset(
                "Cut a node off from the API server",
                &format!("sim node {node} down"),
                "Its pods run on, unheard. Speed time up: it is minutes before they are replaced.",
                &kubelet,
            ),
            fault_preset(
                "Power a node off",
                &format!("sim node {node} off"),
                "Its pods are dead, but still reported ready. Speed time up: requests fail until the node is missed.",
                &kubelet,
            ),
        ]
    }

    /// Two scenarios that scale a workload from 0 replicas to 2 while its controller's cache lags:
    /// one with expectations off, and one with them on. If the given workload is of an unsuitable
    /// kind, another is found or created.
    pub fn stale_cache_scenarios(&self, workload: Option<&Workload>) -> Vec<FaultPreset> {
        let is_suitable = |candidate: &&Workload| {
            [DEPLOYMENT, REPLICA_SET, REPLICATION_CONTROLLER].contains(&&*candidate.kind)
        };
        let workload = workload.into_iter().chain(&self.workloads).find(is_suitable);
        let counts_for_itself =
            workload.is_some_and(|candidate| candidate.kind == REPLICATION_CONTROLLER);
        let controller = if counts_for_itself { REPLICATION_CONTROLLER } else { REPLICA_SET };
        let controller = controller.to_ascii_lowercase();
        let (empty, fill) = match workload {
            Some(workload) => (commands::scale(workload, 0), commands::scale(workload, 2)),
            None => (
                "kubectl create deployment web --image=nginx:1.27 --replicas=0".into(),
                "kubectl scale deployment web --replicas=2".into(),
            ),
        };
        let heal = if self.faults.is_empty() { "" } else { "sim heal\n" };
        let scenario = |label, expectations, hint| {
            let set_expectations = format!("sim expectations {controller} {expectations}");
            let lag = format!("sim lag {controller} 2s --one-by-one");
            let script = format!("{heal}{empty}\nsleep 3\n{lag}\n{set_expectations}\n{fill}");
            FaultPreset {
                script,
                is_scenario: true,
                ..fault_preset(label, &format!("sim lag …; {set_expectations}"), hint, &controller)
            }
        };
        vec![
            scenario(
                "Stale cache, expectations off",
                "off",
                "It asks for 2 pods, then hears of them slowly and counts 0, 1, 1, 2. \
                 Each time that it counts 1, it creates another.",
            ),
            scenario(
                "Stale cache, expectations on",
                "on",
                "It asks for 2 pods, then hears of them slowly and counts 0, 1, 1, 2. \
                 It remembers what it asked for, so at 1 it waits.",
            ),
        ]
    }
}

fn fault_preset(
    label: &'static str,
    command: &str,
    hint: &'static str,
    controller: &str,
) -> FaultPreset {
    let script = command.into();
    let summary = command.into();
    let controller = controller.into();
    let panel = match command.split(' ').nth(1) {
        Some("manager" | "apiserver") => "control-plane",
        Some("slow") => "metrics",
        _ => "inside",
    };
    FaultPreset { label, script, summary, is_scenario: false, hint, controller, panel }
}
