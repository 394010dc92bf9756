//! Ready-made ways to break the cluster, for a menu.

use setpoint_api::kinds::{DEPLOYMENT, REPLICA_SET, REPLICATION_CONTROLLER};
use setpoint_cluster::Fault;

use super::{View, Workload, commands};
use crate::Run;

/// One way to break something.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Breakage {
    /// `Pause it`
    pub label: &'static str,
    /// The lines that do it.
    pub script: String,
    /// The same in one line, shortened if need be.
    pub summary: String,
    /// It does more than set a fault, and needs the clock to run.
    pub is_story: bool,
    /// What to do or look for next.
    pub hint: &'static str,
    /// The name of the controller to look into meanwhile.
    pub controller: String,
    /// The panel that shows it best: `inside`, `control-plane` or `metrics`.
    pub panel: &'static str,
}

/// A fault of the right sort, its label, its command on both sides of the name, and its hint.
const OF_ANY_CONTROLLER: [(Fault, &str, [&str; 2], &str); 8] = [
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

#[doc(hidden)]
impl Run {
    /// Every fault that this controller can suffer.
    pub fn breakages_of(&self, controller: &str) -> Vec<Breakage> {
        let Some(inside) = self.cluster().controller(controller) else { return Vec::new() };
        let possible =
            OF_ANY_CONTROLLER.iter().filter(|it| inside.profile().immunity_to(it.0).is_none());
        possible
            .map(|&(_, label, [verb, rest], hint)| {
                breakage(label, &format!("sim {verb} {controller}{rest}"), hint, controller)
            })
            .collect()
    }
}

impl View {
    /// Faults of more than one controller's concern.
    pub fn breakages(&self) -> Vec<Breakage> {
        let node = self.pods.iter().find_map(|pod| pod.node.as_deref()).unwrap_or("node-1");
        let kubelet = format!("kubelet/{node}");
        vec![
            breakage(
                "Lag the proxy",
                "sim lag proxy 5s",
                "Kill a pod. For 5 seconds the proxy goes on sending it requests.",
                "proxy",
            ),
            breakage(
                "Stop the controller manager",
                "sim manager stop",
                "Kill a pod. The others run on, but nothing replaces it.",
                "replicaset",
            ),
            breakage(
                "Kill the leading controller manager",
                "sim manager kill",
                "Kill a pod. It is replaced only once the standby has seen the Lease run out.",
                "replicaset",
            ),
            breakage(
                "Take the API server down",
                "sim apiserver down",
                "Nothing can be changed, or even looked up. Pods run on, and requests reach them.",
                "replicaset",
            ),
            breakage(
                "Take the cloud down",
                "sim cloud down",
                "Create a Service of type LoadBalancer. Its external address stays pending.",
                "loadbalancer",
            ),
            breakage(
                "Cut a node off from the API server",
                &format!("sim node {node} down"),
                "Its pods run on, unheard. Speed time up: it is minutes before they are replaced.",
                &kubelet,
            ),
            breakage(
                "Power a node off",
                &format!("sim node {node} off"),
                "Its pods are dead, but still reported ready. Speed time up: requests fail until the node is missed.",
                &kubelet,
            ),
        ]
    }

    /// Takes a workload from 0 replicas to 2 while its controller's cache lags: with expectations
    /// off, and with them on. If the one given does not suit, it finds or makes another.
    pub fn stale_cache_stories(&self, workload: Option<&Workload>) -> Vec<Breakage> {
        let suits =
            |it: &&Workload| [DEPLOYMENT, REPLICA_SET, REPLICATION_CONTROLLER].contains(&&*it.kind);
        let workload = workload.into_iter().chain(&self.workloads).find(suits);
        let counts_for_itself = workload.is_some_and(|it| it.kind == REPLICATION_CONTROLLER);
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
        let story = |label, expectations, hint| {
            let crux = format!("sim expectations {controller} {expectations}");
            let lag = format!("sim lag {controller} 2s --one-by-one");
            let script = format!("{heal}{empty}\nsleep 3\n{lag}\n{crux}\n{fill}");
            Breakage {
                script,
                is_story: true,
                ..breakage(label, &format!("sim lag …; {crux}"), hint, &controller)
            }
        };
        vec![
            story(
                "Stale cache, expectations off",
                "off",
                "It asks for 2 pods, then hears of them slowly and counts 0, 1, 1, 2. \
                 Each time that it counts 1, it creates another.",
            ),
            story(
                "Stale cache, expectations on",
                "on",
                "It asks for 2 pods, then hears of them slowly and counts 0, 1, 1, 2. \
                 It remembers what it asked for, so at 1 it waits.",
            ),
        ]
    }
}

fn breakage(label: &'static str, command: &str, hint: &'static str, controller: &str) -> Breakage {
    let (script, summary, controller) = (command.into(), command.into(), controller.into());
    let panel = match command.split(' ').nth(1) {
        Some("manager" | "apiserver") => "control-plane",
        Some("slow") => "metrics",
        _ => "inside",
    };
    Breakage { label, script, summary, is_story: false, hint, controller, panel }
}
