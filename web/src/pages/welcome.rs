//! The first visit: a lesson or the sandbox, beside a cluster that is already running.

use leptos::prelude::*;
use setpoint_course::examples::{EXAMPLES, Example};

use super::catalogue::next_lesson;
use crate::course::CourseRoute;
use crate::examples;
use crate::link::link;
use crate::ui::Ui;

pub fn welcome(ui: Ui) -> AnyView {
    let scene = move |example: &'static Example| {
        let start = move |_| {
            ui.visit(CourseRoute::Sandbox);
            examples::start(ui, example);
        };
        view! { <button class="small" title=example.idea on:click=start>{example.name}</button> }
    };
    view! {
        <section class="lesson offer" aria-label="Welcome">
            <div class="lesson-body">
                <h2 tabindex="-1" node_ref=ui.course.heading()>"Watch Kubernetes keep a promise"</h2>
                <p>
                    "This is a simulated cluster, and you cannot break anything. Kill a pod and see what happens. The lessons show you why."
                </p>
                {move || next_lesson(ui)}
                {link(ui, CourseRoute::Sandbox, "way", view! {
                    <b>"Open the sandbox"</b> <small>"Every control, a terminal, and no instructions"</small>
                }.into_any())}
                <h3 class="eyebrow">"Or start from a scene"</h3>
                <div class="row scenes">{EXAMPLES.iter().map(scene).collect_view()}</div>
            </div>
        </section>
    }
    .into_any()
}
