//! The "Examples" menu. Each example starts a new run that shows one idea.

use leptos::prelude::*;
use setpoint_course::examples::{EXAMPLES, Example};

use crate::menu::{item, menu};
use crate::session::Feedback;
use crate::ui::Ui;

const MENU: &str = "examples-menu";

#[component]
pub fn ExamplesMenu(ui: Ui) -> impl IntoView {
    let entry = |name, idea: &'static str, choose: Box<dyn Fn()>| {
        item(MENU, name, view! { <small>{idea}</small> }.into_any(), choose)
    };
    let example = |example: &'static Example| {
        entry(example.name, example.idea, Box::new(move || start(ui, example)))
    };
    let own = entry(
        "Your own controller",
        "A script takes the ReplicaSet controller's place",
        Box::new(move || ui.start_script_example()),
    );
    let items = view! {
        <h2 class="eyebrow">"Start a fresh run with"</h2>
        {EXAMPLES.iter().map(example).collect_view()}
        {own}
    };
    menu(MENU, "Examples", "Examples".into_any(), items.into_any())
}

pub fn start(ui: Ui, example: &Example) {
    ui.start_run(example.name, example.script);
    ui.session.selection.is_by_node.set(example.is_by_node);
    ui.session.messages.show(Feedback::Hint(example.hint));
    ui.playback.play();
}
