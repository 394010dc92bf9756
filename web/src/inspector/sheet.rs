//! The inspector in a dialog, for lessons and labs that have none beside the stage.

use leptos::prelude::*;
use setpoint_insight::facts::objects::InspectTarget;

use super::{actions, printout, tabs};
use crate::session::InspectorTab::{Describe, Events, Logs, Summary, Yaml};
use crate::ui::Ui;

pub fn sheet(ui: Ui, subject: InspectTarget) -> AnyView {
    let is_pod = subject.kind == "Pod";
    let all = [Summary, Describe, Yaml, Events, Logs];
    let offered = if is_pod { all.to_vec() } else { all[1..4].to_vec() };
    let shown = RwSignal::new(offered.first().copied());
    let choose = Callback::new(move |tab| shown.set(Some(tab)));
    let title = format!("{} {}", subject.kind, subject.name);
    // A pod may be drawn too small to have its buttons.
    let actions = is_pod.then(|| actions::of_pod(ui, subject.clone()));
    let page =
        move || shown.get().map(|tab| untrack(|| printout::of_object(ui, subject.clone(), tab)));
    view! {
        <div class="sheet is-wide inspector">
            <h2 id="dialog-title">{title}</h2>
            {tabs::row(Memo::new(move |_| offered.clone()), shown.into(), choose)}
            {page}
            <div class="row buttons">
                {actions}
                <button data-first="" on:click=move |_| ui.dialogs.close()>"Close"</button>
            </div>
        </div>
    }
    .into_any()
}
