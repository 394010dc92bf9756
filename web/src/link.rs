//! Links between the pages of the course.

use leptos::ev::MouseEvent;
use leptos::prelude::*;

use crate::course::CourseRoute;
use crate::ui::Ui;

/// A link to a route. It is a real `<a>`, so that it can be copied or opened in a new tab.
pub fn link(ui: Ui, route: CourseRoute, class: &'static str, content: AnyView) -> AnyView {
    let href = route.fragment();
    let here = route.clone();
    let follow = move |event: MouseEvent| {
        if !(event.ctrl_key() || event.meta_key() || event.shift_key()) {
            event.prevent_default();
            ui.visit(route.clone());
        }
    };
    let current = move || (*ui.course.route.read() == here).then_some("page");
    view! { <a class=class href=href aria-current=current on:click=follow>{content}</a> }.into_any()
}
