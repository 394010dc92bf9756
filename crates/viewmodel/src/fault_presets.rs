//! Ready-made faults for the page's menu.

use std::time::Duration;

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

/// A fault that can be injected into one controller, by `sim VERB CONTROLLER ARGUMENTS`.
struct ControllerFault {
    /// Only its variant matters.
    fault: Fault,
    label: &'static str,
    verb: &'static str,
    arguments: &'static str,
    hint: &'static str,
    panel: &'static str,
}

const CONTROLLER_FAULTS: [ControllerFault; 8] = [
    ControllerFault {
        fault: Fault::Lag { delay: Duration::ZERO, one_by_one: false },
        label: "Lag its watch",
        verb: "lag",
        arguments: "5s",
        hint: "Change something, then open Cache: it acts on a world that is 5 seconds old.",
        panel: "inside",
    },
    ControllerFault {
        fault: Fault::Pause,
        label: "Pause it",
        verb: "pause",
        arguments: "",
        hint: "Change a few things, then open Queue: the events merge, and cost one reconcile.",
        panel: "inside",
    },
    ControllerFault {
        fault: Fault::Slow { delay: Duration::ZERO },
        label: "Slow it down",
        verb: "slow",
        arguments: "5s",
        hint: "Give it more objects to look after than it has workers, and watch its queue grow in the metrics.",
        panel: "metrics",
    },
    ControllerFault {
        fault: Fault::Restart { after_writes: 0 },
        label: "Restart it now",
        verb: "restart",
        arguments: "",
        hint: "It forgets everything, and needs none of it: it lists what there is and goes on.",
        panel: "inside",
    },
    ControllerFault {
        fault: Fault::Restart { after_writes: 1 },
        label: "Restart it between two requests",
        verb: "restart",
        arguments: "--after 1",
        hint: "Give it several things to do at once. It dies after the first, and later finds the rest undone.",
        panel: "inside",
    },
    ControllerFault {
        fault: Fault::FailRequests { percent: 0 },
        label: "Fail most of its requests",
        verb: "fail",
        arguments: "80",
        hint: "Give it something to do, then open Queue: it backs off, and tries again.",
        panel: "inside",
    },
    ControllerFault {
        fault: Fault::LoseReplies { percent: 0 },
        label: "Lose half the replies to it",
        verb: "lose",
        arguments: "50",
        hint: "Give it a lot to do. Told that a request failed, it may do the same thing twice.",
        panel: "inside",
    },
    ControllerFault {
        fault: Fault::NoExpectations,
        label: "Switch its expectations off",
        verb: "expectations",
        arguments: "off",
        hint: "Lag its watch too, then add several replicas: it creates some of them twice.",
        panel: "inside",
    },
];

impl FaultPreset {
    /// The presets for every fault that can be injected into this controller.
    pub fn for_controller(cluster: &Cluster, controller: &str) -> Vec<FaultPreset> {
        let Some(found) = cluster.controller(controller) else { return Vec::new() };
        let preset = |row: &ControllerFault| {
            let command = format!("sim {} {controller} {}", row.verb, row.arguments);
            FaultPreset {
                panel: row.panel,
                ..fault_preset(row.label, command.trim_end(), row.hint, controller)
            }
        };
        let is_possible =
            |row: &&ControllerFault| found.config().why_unaffected_by(row.fault).is_none();
        CONTROLLER_FAULTS.iter().filter(is_possible).map(preset).collect()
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
            control_plane_preset(
                "Stop the controller manager",
                "sim manager stop",
                "Kill a pod. The others run on, but nothing replaces it.",
            ),
            control_plane_preset(
                "Kill the leading controller manager",
                "sim manager kill",
                "Kill a pod. It is replaced only once the standby has seen the Lease run out.",
            ),
            control_plane_preset(
                "Take the API server down",
                "sim apiserver down",
                "Nothing can be changed, or even looked up. Pods run on, and requests reach them.",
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
    FaultPreset {
        label,
        script: command.into(),
        summary: command.into(),
        is_scenario: false,
        hint,
        controller: controller.into(),
        panel: "inside",
    }
}

fn control_plane_preset(label: &'static str, command: &str, hint: &'static str) -> FaultPreset {
    FaultPreset { panel: "control-plane", ..fault_preset(label, command, hint, "replicaset") }
}
