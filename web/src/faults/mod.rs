//! Fault injection: the menu, and the bar of active faults.

mod menu;

use leptos::prelude::*;
use setpoint_insight::facts::faults::FaultView;

use crate::session::Session;
pub use menu::BreakMenu;

/// The bar of active faults. It is below the stage, so that nothing on the stage moves when it
/// appears.
#[component]
pub fn ActiveFaults(session: Session) -> impl IntoView {
    let faults = Memo::new(move |_| session.snapshot.view.read().faults.clone());
    let bar = NodeRef::<leptos::html::Section>::new();
    let lift = move |command: &str| {
        // The button is about to be removed, and the focus would be lost with it.
        _ = bar.get_untracked().map(|bar| bar.focus());
        session.click_or_report(command);
    };
    let fault = move |FaultView { victim, text, lift: command, .. }: FaultView| {
        view! {
            <li class="row bad" data-fault=command.clone()>
                <span class="mark"></span>
                <p><b>{victim.clone()}</b> ": " {text.clone()}</p>
                <button
                    class="small"
                    aria-label=format!("Lift fault of {victim}: {text}")
                    title=command.clone()
                    on:click={
                        let command = command.clone();
                        move |_| lift(&command)
                    }
                >
                    "Lift"
                </button>
            </li>
        }
        .into_any()
    };
    view! {
        <section class="row faults" role="group" aria-label="Faults in force" tabindex="-1" node_ref=bar>
            <ul class="grow">
                <For each=move || faults.get() key=|fault| format!("{} {} {}", fault.victim, fault.lift, fault.text) children=fault />
            </ul>
            <button class="small" hidden=move || { faults.read().len() < 2 } on:click=move |_| lift("sim heal")>
                "Lift all"
            </button>
        </section>
    }
    .into_any()
}
