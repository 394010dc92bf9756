//! The side panel's selection: its tab, pane, controller, reconcile and question.

use leptos::prelude::*;
use setpoint::why::Question;
use setpoint_insight::inside::{ControllerName, ControllerView};
use setpoint_run::RunInternals;

use crate::session::Session;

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

#[derive(Clone, Copy, Default)]
pub struct SideSelection {
    controller: RwSignal<Option<String>>,
    pub(super) pane: RwSignal<InsidePane>,
    /// The number of the reconcile that the learner has browsed to.
    pub(super) reconcile: RwSignal<Option<u64>>,
    pub(super) tab: RwSignal<SideTab>,
    pub(super) question: RwSignal<Option<Question>>,
}

impl SideSelection {
    pub fn inspect_controller(self, controller: Option<String>) {
        self.choose(controller);
        self.tab.set(SideTab::Inside);
    }

    /// Opens the panel of this name, if it is one of the side panel's.
    pub fn open(self, panel: &str) {
        if let Some((tab, ..)) = super::TABS.into_iter().find(|(_, name, _)| *name == panel) {
            self.tab.set(tab);
        }
    }

    fn choose(self, controller: Option<String>) {
        self.controller.set(controller);
        self.follow_latest();
    }

    /// Goes back from the reconcile that the learner has browsed to, to following the latest.
    pub fn follow_latest(self) {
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

impl Session {
    /// Returns the selected controller, or else the one that counts the focused workload's pods.
    pub fn controller(self) -> String {
        self.selection.controller.get().unwrap_or_else(|| {
            let view = self.view.read();
            let counter = self.focused_workload(&view).and_then(|workload| workload.loops.first());
            counter.map_or("replicaset".into(), |control_loop| {
                control_loop.controller.to_ascii_lowercase()
            })
        })
    }

    /// Returns a memo of one part of the selected controller's state.
    pub(super) fn inside<T>(
        self,
        part: impl Fn(ControllerView) -> T + Send + Sync + 'static,
    ) -> Memo<T>
    where
        T: Default + PartialEq + Send + Sync + 'static,
    {
        Memo::new(move |_| {
            self.watch_run(|run| ControllerView::of(run.cluster(), &self.controller()).map(&part))
                .unwrap_or_default()
        })
    }
}

pub fn controller_choice(session: Session, label: &'static str) -> AnyView {
    let controllers =
        Memo::new(move |_| session.watch_run(|run| ControllerName::all(run.cluster())));
    let chosen = Memo::new(move |_| session.controller());
    let options = move || {
        let options = controllers.get().into_iter().map(|controller| {
            let name = controller.name.clone();
            view! {
                <option value=controller.name prop:selected=move || *chosen.read() == name>{controller.title}</option>
            }
        });
        options.collect_view()
    };
    view! {
        <select aria-label=label on:change=move |event| session.selection.choose(Some(event_target_value(&event)))>
            {options}
        </select>
    }
    .into_any()
}
