//! The words of the first screen. web/site/index.html repeats them, to show before the page starts.

pub const HEADING: &str = "Try to break it. Watch it heal.";
pub const INTRODUCTION: &str =
    "This is a Kubernetes cluster, simulated in your tab. Four things to try:";

/// One of the four actions.
#[derive(Clone, Copy)]
pub struct Task {
    pub action: &'static str,
    /// What to look out for. The loops give the answer.
    pub question: &'static str,
    /// How the command behind the action's control begins.
    command: &'static str,
}

pub const TASKS: [Task; 4] = [
    Task {
        action: "Ask for another pod",
        question: "Press +. Who makes it?",
        command: "kubectl scale ",
    },
    Task { action: "Kill a pod", question: "Who notices?", command: "kubectl delete pod " },
    Task { action: "Make a pod unready", question: "Will it be replaced?", command: "sim ready " },
    Task {
        action: "Relabel a pod",
        question: "Or drag it out of the dashed box. Does it still count?",
        command: "kubectl label pod ",
    },
];

impl Task {
    pub fn is_done_by(self, command: &str) -> bool {
        command.starts_with(self.command)
    }
}
