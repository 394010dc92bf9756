//! The playground's examples: ordinary scripts that each set up a cluster to show one idea.

/// A script with which to start a new run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Example {
    /// The title, such as `Careless rollout`.
    pub name: &'static str,
    /// The idea that the example shows, in a few words.
    pub idea: &'static str,
    /// What to do or look for once it has run.
    pub hint: &'static str,
    /// The lines that set it up in an empty cluster.
    pub script: &'static str,
    /// Whether the example is best viewed with pods grouped by node.
    pub is_by_node: bool,
}

/// The playground's examples.
///
/// ```
/// use setpoint_viewmodel::view::View;
///
/// let mut run = setpoint::Run::new(1);
/// run.execute(setpoint_course::examples::EXAMPLES[0].script);
/// assert_eq!(View::of(&run).workloads[0].kind, "Deployment");
/// ```
pub const EXAMPLES: &[Example] = &[
    Example {
        name: "Careless rollout",
        idea: "Requests fail while pods are replaced",
        hint: "Press New version. New pods count as ready before they can answer, so requests fail.",
        script: include_str!("careless-rollout.sh"),
        is_by_node: false,
    },
    Example {
        name: "Careful rollout",
        idea: "A readiness probe and a preStop sleep lose none",
        hint: "Press New version. No request fails. Then try Bad version, and Roll back.",
        script: include_str!("careful-rollout.sh"),
        is_by_node: false,
    },
    Example {
        name: "StatefulSet",
        idea: "Numbered pods, each with its own disk",
        hint: "The slots fill in order. Then scale down and up again: each pod gets its old claim back.",
        script: include_str!("statefulset.sh"),
        is_by_node: false,
    },
    Example {
        name: "DaemonSet",
        idea: "One pod on each node",
        hint: "Press Add node. Nobody sets a count: it follows the nodes.",
        script: include_str!("daemonset.sh"),
        is_by_node: false,
    },
    Example {
        name: "Job",
        idea: "Pods that are meant to finish",
        hint: "It runs two pods at a time until six have succeeded. Kill a running one, and it backs off before it retries.",
        script: include_str!("job.sh"),
        is_by_node: false,
    },
    Example {
        name: "CronJob",
        idea: "A Job every minute",
        hint: "When the countdown ends it makes a Job, and the Job makes a pod. Speed time up, or press Run now.",
        script: include_str!("cronjob.sh"),
        is_by_node: false,
    },
    Example {
        name: "Autoscaler",
        idea: "The desired count follows the traffic",
        hint: "Select the Service, raise its clients to 20 or 100 a second, and speed time up. It scales up within a minute, and down after five.",
        script: include_str!("autoscaler.sh"),
        is_by_node: false,
    },
    Example {
        name: "Quota",
        idea: "A count that is accepted, and never reached",
        hint: "Scale up to five. The Deployment takes the number, but its ReplicaSet is refused the fifth pod.",
        script: include_str!("quota.sh"),
        is_by_node: false,
    },
    Example {
        name: "Stuck namespace",
        idea: "One finalizer keeps it Terminating",
        hint: "Select the namespace's card, and press Delete namespace. Its pods go first, and then all else but the Deployment. Why? gives the cure.",
        script: include_str!("stuck-namespace.sh"),
        is_by_node: false,
    },
    Example {
        name: "Node failure",
        idea: "Minutes pass before pods are replaced",
        hint: "Select a node, power it off, and speed time up. It is missed after about 50 seconds, and its pods are replaced 5 minutes later.",
        script: include_str!("node-failure.sh"),
        is_by_node: true,
    },
];
