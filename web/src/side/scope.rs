//! What the side panel is pointed at.

use leptos::prelude::*;
use setpoint::view::inside::Inside;
use setpoint::why::Question;

use crate::session::Session;

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Pane {
    #[default]
    Reconcile,
    Cache,
    Queue,
    Sequence,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Tab {
    #[default]
    Inside,
    Why,
    Owners,
    ControlPlane,
    Metrics,
}

#[derive(Clone, Copy, Default)]
pub struct Scope {
    controller: RwSignal<Option<String>>,
    pub(super) pane: RwSignal<Pane>,
    /// The number of the reconcile that the learner has browsed to.
    pub(super) reconcile: RwSignal<Option<u64>>,
    pub(super) tab: RwSignal<Tab>,
    pub(super) question: RwSignal<Option<Question>>,
}

impl Scope {
    pub fn look_into(self, controller: Option<String>) {
        self.choose(controller);
        self.tab.set(Tab::Inside);
    }

    /// Opens the panel of this name, if it is one of the side panel's.
    pub fn open(self, panel: &str) {
        if let Some((tab, ..)) = super::TABS.into_iter().find(|(_, name, _)| *name == panel) {
            self.tab.set(tab);
        }
    }

    fn choose(self, controller: Option<String>) {
        self.controller.set(controller);
        self.follow();
    }

    /// Leaves the reconcile that the learner has browsed to.
    pub fn follow(self) {
        self.reconcile.set(None);
    }

    pub fn ask(self, question: Question) {
        self.question.set(Some(question));
        self.tab.set(Tab::Why);
    }

    pub fn is_asking(self) -> bool {
        self.question.read().is_some()
    }

    pub fn show_reconciles(self) {
        self.pane.set(Pane::Reconcile);
    }
}

impl Session {
    /// The one that was chosen, or else the one that counts the focused workload's pods.
    pub fn controller(self) -> String {
        self.scope.controller.get().unwrap_or_else(|| {
            let view = self.view.read();
            let counter = self.focused_workload(&view).and_then(|workload| workload.loops.first());
            counter.map_or("replicaset".into(), |it| it.controller.to_ascii_lowercase())
        })
    }

    /// Follows a part of that controller's inside, for as long as the caller is on the screen.
    pub(super) fn inside<T>(self, part: impl Fn(Inside) -> T + Send + Sync + 'static) -> Memo<T>
    where
        T: Default + PartialEq + Send + Sync + 'static,
    {
        Memo::new(move |_| {
            self.look(|run| run.inside(&self.controller()).map(&part)).unwrap_or_default()
        })
    }
}

pub fn controller_choice(session: Session, label: &'static str) -> AnyView {
    let controllers = Memo::new(move |_| session.look(|run| run.controllers()));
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
        <select aria-label=label on:change=move |event| session.scope.choose(Some(event_target_value(&event)))>
            {options}
        </select>
    }
    .into_any()
}
