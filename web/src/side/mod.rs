//! The side panel: the inside of one control loop, and what has just happened.

mod happenings;
mod reconcile;

use leptos::prelude::*;

use crate::session::Session;
use crate::text::truth;
use happenings::Happenings;
use reconcile::LastReconcile;

#[component]
pub fn SidePanel(session: Session) -> impl IntoView {
    let loops = Memo::new(move |_| {
        let view = session.view.read();
        session.focused_workload(&view).map(|workload| workload.loops.clone()).unwrap_or_default()
    });
    let controllers = Memo::new(move |_| {
        loops.read().iter().map(|each| each.controller.clone()).collect::<Vec<_>>()
    });
    let chosen = RwSignal::new(String::new());
    let shown = Memo::new(move |_| {
        let loops = loops.read();
        loops.iter().find(|each| each.controller == *chosen.read()).or(loops.first()).cloned()
    });
    let shown_controller = move || shown.read().as_ref().map(|shown| shown.controller.clone());

    let choice = move |controller: String| {
        let name = StoredValue::new(controller.clone());
        view! {
            <button
                class="small"
                aria-pressed=move || truth(shown_controller() == Some(name.get_value()))
                on:click=move |_| chosen.set(name.get_value())
            >
                {controller}
            </button>
        }
    };

    view! {
        <aside class="side" aria-label="Inside the loop" tabindex="0">
            <div>
                <p class="eyebrow">"Inside the loop"</p>
                <h2>{move || format!("{} controller", shown_controller().as_deref().unwrap_or("No"))}</h2>
            </div>
            <div class="row loop-choice" role="group" aria-label="Controller" hidden=move || { controllers.read().len() < 2 }>
                {move || controllers.get().into_iter().map(choice).collect_view()}
            </div>
            <LastReconcile shown />
            <Happenings session />
        </aside>
    }
    .into_any()
}
