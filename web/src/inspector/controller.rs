//! The selected controller: the list to choose it from, and its state.

use leptos::prelude::*;
use setpoint_insight::inside::{ControllerName, ControllerView};
use setpoint_run::RunInternals;

use crate::session::Session;

/// Returns a memo of one part of the selected controller's state.
pub fn controller_memo<T>(
    session: Session,
    part: impl Fn(ControllerView) -> T + Send + Sync + 'static,
) -> Memo<T>
where
    T: Default + PartialEq + Send + Sync + 'static,
{
    Memo::new(move |_| {
        let controller = session.controller();
        session
            .engine
            .watch_run(|run| ControllerView::of(run.cluster(), &controller).map(&part))
            .unwrap_or_default()
    })
}

pub fn controller_choice(session: Session, label: &'static str) -> AnyView {
    let controllers =
        Memo::new(move |_| session.engine.watch_run(|run| ControllerName::all(run.cluster())));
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
        <select aria-label=label on:change=move |event| session.selection.choose_controller(Some(event_target_value(&event)))>
            {options}
        </select>
    }
    .into_any()
}

/// Names the selected object's controller, and leads to its cache, queue and metrics.
pub fn summary(session: Session) -> AnyView {
    view! {
        <div class="row controller-summary">
            <h3 class="controller grow">{controller_choice(session, "Controller")}</h3>
            <button class="small" title="Its cache, queue, messages and metrics" on:click=move |_| session.selection.show_reconciles()>
                "Inside the loop"
            </button>
        </div>
    }
    .into_any()
}
