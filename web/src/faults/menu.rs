//! "Break something": the menu of faults.

use leptos::prelude::*;
use setpoint_run::RunInternals;
use setpoint_viewmodel::fault_presets::FaultPreset;

use crate::inspector::controller_choice;
use crate::menu::{item, menu};
use crate::session::Feedback;
use crate::ui::Ui;

const MENU: &str = "break-menu";

#[component]
pub fn BreakMenu(ui: Ui) -> impl IntoView {
    let session = ui.session;
    let stories = Memo::new(move |_| {
        let view = session.snapshot.view.read();
        view.stale_cache_scenarios(session.selection.focused_workload(&view))
    });
    let general = Memo::new(move |_| session.snapshot.view.read().fault_presets());
    let of_controller = Memo::new(move |_| {
        session
            .engine
            .watch_run(|run| FaultPreset::for_controller(run.cluster(), &session.controller()))
    });
    let items = view! {
        <div>
            <h2 class="eyebrow">"Watch a story: from 0 replicas to 2"</h2>
            {items(ui, stories)}
            <h2 class="eyebrow">"Break the cluster"</h2>
            {items(ui, general)}
        </div>
        <div>
            <h2 class="row"><span class="eyebrow">"Break the"</span> {controller_choice(session, "Controller to break")}</h2>
            {items(ui, of_controller)}
        </div>
    };
    menu(MENU, "Break something", "Break".into_any(), items.into_any())
}

fn items(ui: Ui, breakages: Memo<Vec<FaultPreset>>) -> AnyView {
    let entry = move |breakage: FaultPreset| {
        let detail = view! { <code>{breakage.summary.clone()}</code> }.into_any();
        let script = breakage.script.clone();
        let entry = item(MENU, breakage.label, detail, Box::new(move || inject(ui, &breakage)));
        entry.attr("title", script)
    };
    (move || breakages.get().into_iter().map(entry).collect_view()).into_any()
}

fn inject(Ui { session, playback, .. }: Ui, breakage: &FaultPreset) {
    if breakage.is_scenario {
        playback.play();
        session.selection.show_reconciles();
    }
    session.selection.inspect_controller(Some(breakage.controller.clone()));
    session.selection.open(breakage.panel);
    match session.click(&breakage.script) {
        Ok(()) => session.messages.show(Feedback::Hint(breakage.hint)),
        Err(error) => session.messages.feedback.set(Some(Feedback::Error(error))),
    }
}
