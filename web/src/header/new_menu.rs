//! The sandbox's New menu: what can be added to the cluster, and the ways to start another run.

use leptos::prelude::*;
use setpoint_course::examples::{EXAMPLES, Example};
use setpoint_viewmodel::commands;

use crate::dialogs::Dialog;
use crate::menu::{item, menu};
use crate::session::Feedback;
use crate::ui::Ui;
use crate::{examples, guide};

const MENU: &str = "new-menu";

pub fn new_menu(ui: Ui, switch_theme: Box<dyn Fn()>) -> AnyView {
    let session = ui.session;
    let entry = |name, detail: &'static str, choose: Box<dyn Fn()>| {
        item(MENU, name, view! { <small>{detail}</small> }.into_any(), choose)
    };
    let example = |example: &'static Example| {
        entry(example.name, example.idea, Box::new(move || examples::start(ui, example)))
    };
    let empty = move || {
        let script = commands::empty_cluster(&session.snapshot.view.read_untracked());
        match script {
            Some(script) => session.click_or_report(&script),
            None => session.messages.show(Feedback::Note("", "It is already empty.".into())),
        }
    };
    let items = view! {
        <div>
            <h2 class="eyebrow">"Add to this cluster"</h2>
            {entry("Apply YAML", "Type, paste or open manifests", Box::new(move || ui.files.open_editor()))}
            {entry("Add a bare pod", "A pod that no controller owns", Box::new(move || guide::add_bare_pod(session)))}
            {entry("Write a controller", "A control loop of your own, as a script", Box::new(move || ui.open_script_editor()))}
            <h2 class="eyebrow">"Start again"</h2>
            {entry("Reset", "Go back to the opening scene", Box::new(move || ui.reset_run()))}
            {entry("Empty the cluster", "Delete all that was put into it", Box::new(empty))}
            <h2 class="eyebrow">"In this browser"</h2>
            {entry("Your work", "Kept runs, and a file of it all", Box::new(move || ui.dialogs.open(Dialog::Work)))}
            <div class="stack" data-theme-switch="">{entry("Switch light and dark", "The colours of the page", switch_theme)}</div>
        </div>
        <div>
            <h2 class="eyebrow">"Start from an example"</h2>
            {EXAMPLES.iter().map(example).collect_view()}
            {entry("Your own controller", "A script takes the ReplicaSet controller's place", Box::new(move || ui.start_script_example()))}
        </div>
    };
    menu(MENU, "New", "New".into_any(), items.into_any())
}
