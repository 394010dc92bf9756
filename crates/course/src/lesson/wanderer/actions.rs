//! The actions that the page offers a learner during a step.

use std::fmt;

use setpoint_api::kinds::{CRON_JOB, JOB};
use setpoint_insight::command_line::namespace_flag;
use setpoint_run::{Origin, Run, RunInternals};
use setpoint_viewmodel::commands;
use setpoint_viewmodel::fault_presets::FaultPreset;
use setpoint_viewmodel::nodes::NodesView;
use setpoint_viewmodel::view::{Control, Label, View};

use crate::lesson::{LessonStep, Player, TextBlock};

const REWIND_MS: u64 = 3000;

pub enum LearnerAction {
    Click(String),
    Type(String),
    Interrupt,
    Undo,
    Rewind,
    Restart,
    ShowMe,
}

impl LearnerAction {
    pub fn perform(&self, player: &mut Player, run: &mut Run) {
        match self {
            LearnerAction::Click(command) => run.submit(command, Origin::Click),
            LearnerAction::Type(command) => run.submit(command, Origin::Typed),
            LearnerAction::Interrupt => run.interrupt(),
            LearnerAction::Undo => _ = run.undo(),
            LearnerAction::Rewind => run.seek(run.now_ms().saturating_sub(REWIND_MS)),
            LearnerAction::Restart => player.restart_step(run),
            LearnerAction::ShowMe => player.show_me(run),
        }
    }
}

impl fmt::Display for LearnerAction {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            LearnerAction::Click(command) => write!(f, "click: {command}"),
            LearnerAction::Type(command) => write!(f, "type: {command}"),
            LearnerAction::Interrupt => f.write_str("Interrupt"),
            LearnerAction::Undo => f.write_str("Undo"),
            LearnerAction::Rewind => write!(f, "rewind {REWIND_MS} ms"),
            LearnerAction::Restart => f.write_str("Restart"),
            LearnerAction::ShowMe => f.write_str("Show me"),
        }
    }
}

/// The available actions, in groups. There is at least one group, and none is empty.
pub fn offered(step: &LessonStep, run: &Run) -> Vec<Vec<LearnerAction>> {
    let view = View::without_verdicts(run, None);
    let mut groups = vec![vec![LearnerAction::Restart, LearnerAction::ShowMe]];
    let mut typed = Vec::new();
    for (control, commands) in clicks(&view, run) {
        match step.stage.controls.iter().any(|shown| shown == control) {
            true => groups.push(commands.into_iter().map(LearnerAction::Click).collect()),
            false => typed.extend(commands.into_iter().map(LearnerAction::Type)),
        }
    }
    groups.push(view.faults.iter().map(|fault| LearnerAction::Click(fault.lift.clone())).collect());
    groups.push(shown_commands(step).map(LearnerAction::Type).collect());
    if step.stage.controls.iter().any(|shown| shown == "rewind") {
        groups.push(vec![LearnerAction::Undo, LearnerAction::Rewind]);
    }
    if step.stage.panels.iter().any(|shown| shown == "terminal") {
        // The terminal can do all that the hidden controls do.
        groups.push(typed);
        let deletions = view.workloads.iter().map(|workload| {
            let namespace = namespace_flag(&workload.namespace);
            format!("kubectl delete {} {}{namespace}", workload.kind, workload.name)
        });
        let others = ["kubectl get pods", "kubectl get pods -w", "kubectl delete pods --all"];
        groups.push(deletions.chain(others.map(String::from)).map(LearnerAction::Type).collect());
        groups.extend(run.is_busy().then(|| vec![LearnerAction::Interrupt]));
    }
    groups.retain(|group| !group.is_empty());
    groups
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
        let workloads = view
            .workloads
            .iter()
            .filter(|workload| [JOB, CRON_JOB].contains(&&*workload.kind) == of_jobs);
        enabled(workloads.flat_map(|workload| &workload.panel.controls))
    };
    let nodes = NodesView::of(run.cluster());
    let on_nodes =
        nodes.cards.iter().flat_map(|card| &card.panel.controls).chain(&nodes.resize_controls);
    let presets = view
        .fault_presets()
        .into_iter()
        .chain(FaultPreset::for_controller(run.cluster(), "replicaset"));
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
        ("faults", presets.map(|preset| preset.script).collect()),
    ]
}

fn enabled<'a>(controls: impl Iterator<Item = &'a Control>) -> Vec<String> {
    controls.filter_map(|control| control.command.clone()).collect()
}

/// The commands that have a Run button in the step's text, hints or explanation.
fn shown_commands(step: &LessonStep) -> impl Iterator<Item = String> {
    let blocks = step.text.iter().chain(step.hints.iter().flatten()).chain(&step.explanation);
    blocks.filter_map(|block| match block {
        TextBlock::Commands(text) => Some(text.clone()),
        _ => None,
    })
}
