//! What the learner has selected on the stage and in the inspector.

use leptos::prelude::*;
use setpoint::why::Question;
use setpoint_insight::facts::objects::InspectTarget;
use setpoint_viewmodel::objects::controller_of_kind;
use setpoint_viewmodel::view::{View, Workload};

use crate::signals::set_if_changed;

/// What the stage shows.
#[derive(Clone, Copy, PartialEq)]
pub enum StageView {
    Map,
    Workload,
    Nodes,
    ControlPlane,
}

#[derive(Clone, Copy, PartialEq)]
pub enum InspectorTab {
    Why,
    Controller,
    Summary,
    Yaml,
    Describe,
    Events,
    Logs,
    Reconcile,
    Cache,
    Queue,
    Sequence,
    Metrics,
    Objects,
    Owners,
    ControlPlane,
}

/// What a tab is about.
#[derive(Clone, Copy, PartialEq)]
pub enum TabSubject {
    Object,
    Cluster,
    Controller,
}

impl InspectorTab {
    pub fn subject(self) -> TabSubject {
        use InspectorTab::*;
        match self {
            Why | Controller | Summary | Yaml | Describe | Events | Logs => TabSubject::Object,
            Reconcile | Cache | Queue | Sequence | Metrics => TabSubject::Controller,
            Objects | Owners | ControlPlane => TabSubject::Cluster,
        }
    }
}

#[derive(Clone, Copy, Default)]
pub struct Selection {
    workload: RwSignal<Option<String>>,
    /// The object that the learner selected last. It need not exist any longer.
    pub(super) object: RwSignal<Option<InspectTarget>>,
    /// The view that was chosen. Until one is, the stage follows what the cluster holds.
    pub view: RwSignal<Option<StageView>>,
    /// The only namespace that the stage is to show.
    pub namespace: RwSignal<Option<String>>,
    /// The id of something that the stage should scroll into sight.
    pub scroll_target: RwSignal<Option<String>>,
    /// A selector for what a lesson is pointing at.
    pub highlighted: RwSignal<Option<String>>,
    /// The tab that was chosen. The inspector shows another while this one does not apply.
    pub tab: RwSignal<Option<InspectorTab>>,
    pub(super) controller: RwSignal<Option<String>>,
    /// The number of the reconcile that the learner has browsed to.
    pub reconcile: RwSignal<Option<u64>>,
    /// What a "Why?" button last asked.
    pub question: RwSignal<Option<Question>>,
    /// Notified when the learner asks to see the inspector, which may be out of sight.
    pub inspector_wanted: Trigger,
}

impl Selection {
    /// Forgets the choices that belong to one run.
    pub(super) fn reset(self) {
        self.workload.set(None);
        self.arrange(false);
        self.namespace.set(None);
        self.choose_controller(None);
        self.tab.set(None);
        self.question.set(None);
    }

    /// Shows the nodes, or else the stage's usual view, with no object selected.
    pub fn arrange(self, is_by_node: bool) {
        self.view.set(is_by_node.then_some(StageView::Nodes));
        self.object.set(None);
    }

    /// Makes a workload the subject of the ladder and the timeline.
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

    /// Makes an object the subject of the inspector. The tab stays, if it is one about objects.
    pub fn select(self, target: InspectTarget) {
        let controller = controller_of_kind(&target.kind);
        let before = self.object.get_untracked().and_then(|old| controller_of_kind(&old.kind));
        if controller != before {
            self.choose_controller(controller.map(Into::into));
        }
        match self.tab.get_untracked().map(InspectorTab::subject) {
            Some(TabSubject::Controller) => self.tab.set(Some(InspectorTab::Controller)),
            Some(TabSubject::Cluster) => self.tab.set(None),
            Some(TabSubject::Object) | None => {}
        }
        set_if_changed(self.question, None);
        set_if_changed(self.object, Some(target));
    }

    pub fn inspect_controller(self, controller: Option<String>) {
        self.choose_controller(controller);
        // A tab such as Cache stays open.
        let is_inside = |tab: &InspectorTab| {
            tab.subject() == TabSubject::Controller && *tab != InspectorTab::Metrics
        };
        self.tab.set(self.tab.get_untracked().filter(is_inside).or(Some(InspectorTab::Reconcile)));
    }

    /// Opens the panel of this name, if it is a view of the stage or a tab of the inspector.
    pub fn open(self, panel: &str) {
        match panel {
            "map" => self.view.set(Some(StageView::Map)),
            "inside" => self.inspect_controller(self.controller.get_untracked()),
            "why" => self.tab.set(Some(InspectorTab::Why)),
            "owners" => self.tab.set(Some(InspectorTab::Owners)),
            "metrics" => self.tab.set(Some(InspectorTab::Metrics)),
            "control-plane" => {
                self.view.set(Some(StageView::ControlPlane));
                self.tab.set(Some(InspectorTab::ControlPlane));
            }
            _ => {}
        }
    }

    pub fn choose_controller(self, controller: Option<String>) {
        if controller != *self.controller.read_untracked() {
            self.controller.set(controller);
        }
        self.follow_latest();
    }

    /// Goes back from the reconcile that the learner has browsed to, to following the latest.
    fn follow_latest(self) {
        self.reconcile.set(None);
    }

    pub fn ask(self, question: Question) {
        match &question {
            Question::Object { kind, namespace, name } => {
                self.select(InspectTarget::new(kind, namespace, name));
            }
            Question::FailedRequest { namespace, service } => {
                self.select(InspectTarget::new("Service", namespace, service));
            }
            _ => {}
        }
        self.question.set(Some(question));
        self.tab.set(Some(InspectorTab::Why));
    }

    pub fn is_asking(self) -> bool {
        self.question.read().is_some()
    }

    pub fn show_reconciles(self) {
        self.tab.set(Some(InspectorTab::Reconcile));
    }
}
