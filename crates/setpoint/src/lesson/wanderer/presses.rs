//! All that the page offers a learner during a step.

use std::fmt;

use crate::lesson::{Block, Player, Step};
use crate::view::{Control, Label, View, commands};
use crate::{Origin, Run};

const REWIND_MS: u64 = 3000;

pub enum Press {
    Click(String),
    Type(String),
    Interrupt,
    Undo,
    Rewind,
    Restart,
    ShowMe,
}

impl Press {
    pub fn make(&self, player: &mut Player, run: &mut Run) {
        match self {
            Press::Click(command) => run.submit(command, Origin::Click),
            Press::Type(command) => run.submit(command, Origin::Typed),
            Press::Interrupt => run.interrupt(),
            Press::Undo => _ = run.undo(),
            Press::Rewind => run.seek(run.now_ms().saturating_sub(REWIND_MS)),
            Press::Restart => player.restart_step(run),
            Press::ShowMe => player.show_me(run),
        }
    }
}

impl fmt::Display for Press {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Press::Click(command) => write!(f, "click: {command}"),
            Press::Type(command) => write!(f, "type: {command}"),
            Press::Interrupt => f.write_str("Interrupt"),
            Press::Undo => f.write_str("Undo"),
            Press::Rewind => write!(f, "rewind {REWIND_MS} ms"),
            Press::Restart => f.write_str("Restart"),
            Press::ShowMe => f.write_str("Show me"),
        }
    }
}

/// The presses of each sort. There is one sort at least, and none is empty.
pub fn offered(step: &Step, run: &Run) -> Vec<Vec<Press>> {
    let view = run.view_without_verdicts(None);
    let mut sorts = vec![vec![Press::Restart, Press::ShowMe]];
    let mut typed = Vec::new();
    for (control, commands) in clicks(&view, run) {
        match step.stage.controls.iter().any(|shown| shown == control) {
            true => sorts.push(commands.into_iter().map(Press::Click).collect()),
            false => typed.extend(commands.into_iter().map(Press::Type)),
        }
    }
    sorts.push(view.faults.iter().map(|fault| Press::Click(fault.lift.clone())).collect());
    sorts.push(shown_commands(step).map(Press::Type).collect());
    if step.stage.controls.iter().any(|shown| shown == "rewind") {
        sorts.push(vec![Press::Undo, Press::Rewind]);
    }
    if step.stage.panels.iter().any(|shown| shown == "terminal") {
        // The terminal can do all that the hidden controls do.
        sorts.push(typed);
        let deletions = view.workloads.iter().map(|workload| {
            let namespace = commands::within(&workload.namespace);
            format!("kubectl delete {} {}{namespace}", workload.kind, workload.name)
        });
        let others = ["kubectl get pods", "kubectl get pods -w", "kubectl delete pods --all"];
        sorts.push(deletions.chain(others.map(String::from)).map(Press::Type).collect());
        sorts.extend(run.is_busy().then(|| vec![Press::Interrupt]));
    }
    sorts.retain(|sort| !sort.is_empty());
    sorts
}

/// The commands that each control stands for.
fn clicks(view: &View, run: &Run) -> Vec<(&'static str, Vec<String>)> {
    let label = |value: &str| [Label { key: "app".into(), value: value.into() }];
    let labels = [label("debug"), label("web")];
    let scalable = view.workloads.iter().filter(|workload| workload.is_scalable);
    let scale = scalable.flat_map(|workload| {
        let counts =
            [0, workload.desired.saturating_sub(1), workload.desired + 1, workload.desired + 2];
        counts.map(|count| commands::scale(workload, count))
    });
    let relabel = view.pods.iter().flat_map(|pod| {
        labels.iter().filter_map(move |labels| commands::relabel(pod, labels).ok())
    });
    let selector = view.services.iter().flat_map(|service| {
        labels.iter().filter_map(move |labels| commands::set_selector(service, labels).ok())
    });
    let traffic = view.services.iter().flat_map(|service| {
        [0, 5, 50].map(|per_second| commands::set_traffic(service, per_second))
    });
    let on_cards = |of_jobs: bool| {
        let workloads =
            view.workloads.iter().filter(|workload| workload.kind.ends_with("Job") == of_jobs);
        enabled(workloads.flat_map(|workload| &workload.panel.controls))
    };
    let nodes = run.nodes();
    let on_nodes = nodes.cards.iter().flat_map(|card| &card.panel.controls).chain(&nodes.steps);
    let breakages = view.breakages().into_iter().chain(run.breakages_of("replicaset"));
    vec![
        ("scale", scale.collect()),
        ("kill", view.pods.iter().map(commands::kill).collect()),
        ("ready", view.pods.iter().map(commands::flip_readiness).collect()),
        ("relabel", relabel.collect()),
        ("selector", selector.collect()),
        ("traffic", traffic.collect()),
        ("add-pod", vec![commands::add_bare_pod(view)]),
        ("rollout", on_cards(false)),
        ("suspend", on_cards(true)),
        ("nodes", enabled(on_nodes)),
        ("faults", breakages.map(|breakage| breakage.script).collect()),
    ]
}

fn enabled<'a>(controls: impl Iterator<Item = &'a Control>) -> Vec<String> {
    controls.filter_map(|control| control.command.clone()).collect()
}

/// Those that have a Run button in the step's text, hints or explanation.
fn shown_commands(step: &Step) -> impl Iterator<Item = String> {
    let blocks = step.text.iter().chain(step.hints.iter().flatten()).chain(&step.explanation);
    blocks.filter_map(|block| match block {
        Block::Commands(text) => Some(text.clone()),
        _ => None,
    })
}
