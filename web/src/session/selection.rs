//! What the learner has selected on the stage and in the side panel.

use leptos::prelude::*;
use setpoint::why::Question;
use setpoint_viewmodel::view::{View, Workload};

#[derive(Clone, Copy, Default, PartialEq)]
pub enum InsidePane {
    #[default]
    Reconcile,
    Cache,
    Queue,
    Sequence,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum SideTab {
    #[default]
    Inside,
    Why,
    Owners,
    ControlPlane,
    Metrics,
}

impl SideTab {
    /// Each tab, with its panel name and its label.
    pub const ALL: [(SideTab, &str, &str); 5] = [
        (SideTab::Inside, "inside", "Inside the loop"),
        (SideTab::Why, "why", "Why?"),
        (SideTab::Owners, "owners", "Owners"),
        (SideTab::ControlPlane, "control-plane", "Control plane"),
        (SideTab::Metrics, "metrics", "Metrics"),
    ];
}

#[derive(Clone, Copy, Default)]
pub struct Selection {
    workload: RwSignal<Option<String>>,
    /// Whether the stage is arranged by node, and not by owner.
    pub is_by_node: RwSignal<bool>,
    /// The only namespace that the stage is to show.
    pub namespace: RwSignal<Option<String>>,
    /// The id of something that the stage should scroll into sight.
    pub scroll_target: RwSignal<Option<String>>,
    /// A selector for what a lesson is pointing at.
    pub highlighted: RwSignal<Option<String>>,
    pub tab: RwSignal<SideTab>,
    pub(super) controller: RwSignal<Option<String>>,
    pub pane: RwSignal<InsidePane>,
    /// The number of the reconcile that the learner has browsed to.
    pub reconcile: RwSignal<Option<u64>>,
    pub question: RwSignal<Option<Question>>,
}

impl Selection {
    /// Forgets the choices that belong to one run.
    pub(super) fn reset(self) {
        self.workload.set(None);
        self.is_by_node.set(false);
        self.namespace.set(None);
        self.inspect_controller(None);
    }

    /// Makes a workload the subject of the ladder and the side panel.
    pub fn focus(self, workload: Option<String>) {
        if workload.is_some() && workload != *self.workload.read_untracked() {
            self.workload.set(workload);
            self.follow_latest();
        }
    }

    pub fn focused_workload(self, view: &View) -> Option<&Workload> {
        let chosen = self.workload.get();
        chosen.and_then(|id| view.workload(&id)).or(view.workloads.first())
    }

    pub fn inspect_controller(self, controller: Option<String>) {
        self.choose_controller(controller);
        self.tab.set(SideTab::Inside);
    }

    /// Opens the panel of this name, if it is one of the side panel's.
    pub fn open(self, panel: &str) {
        if let Some((tab, ..)) = SideTab::ALL.into_iter().find(|(_, name, _)| *name == panel) {
            self.tab.set(tab);
        }
    }

    pub fn choose_controller(self, controller: Option<String>) {
        self.controller.set(controller);
        self.follow_latest();
    }

    /// Goes back from the reconcile that the learner has browsed to, to following the latest.
    fn follow_latest(self) {
        self.reconcile.set(None);
    }

    pub fn ask(self, question: Question) {
        self.question.set(Some(question));
        self.tab.set(SideTab::Why);
    }

    pub fn is_asking(self) -> bool {
        self.question.read().is_some()
    }

    pub fn show_reconciles(self) {
        self.pane.set(InsidePane::Reconcile);
    }
}
