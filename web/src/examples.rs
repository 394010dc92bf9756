//! "Examples": each starts a fresh run with one idea on the stage.

use leptos::prelude::*;
use setpoint::{EXAMPLES, Example};

use crate::app::Ui;
use crate::menu::menu;
use crate::session::Feedback;

const MENU: &str = "examples-menu";

#[component]
pub fn ExamplesMenu(ui: Ui) -> impl IntoView {
    let item = move |example: &'static Example| {
        view! {
            <button aria-label=example.name popovertarget=MENU popovertargetaction="hide" on:click=move |_| start(ui, example)>
                {example.name} <small>{example.idea}</small>
            </button>
        }
    };
    let items = view! {
        <h2 class="eyebrow">"Start a fresh run with"</h2>
        {EXAMPLES.iter().map(item).collect_view()}
        <button aria-label="Your own controller" popovertarget=MENU popovertargetaction="hide" on:click=move |_| ui.start_script_example()>
            "Your own controller" <small>"A script takes the ReplicaSet controller's place"</small>
        </button>
    };
    menu(MENU, "Examples", "Examples".into_any(), items.into_any())
}

pub fn start(ui: Ui, example: &Example) {
    ui.runs.start(example.script);
    ui.session.is_by_node.set(example.is_by_node);
    ui.session.tell(Feedback::Hint(example.hint));
    ui.player.play();
}
