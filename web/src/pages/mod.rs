//! The pages of the course other than a lesson and the sandbox.

mod catalogue;
mod lesson_editor;
mod welcome;

use leptos::prelude::*;

use crate::course::CourseRoute;
use crate::features::lazy;
use crate::ui::Ui;

/// Renders what the current route shows besides the stage and a lesson.
pub fn page(ui: Ui) -> Option<AnyView> {
    let route = ui.course.route.get();
    untrack(|| match route {
        CourseRoute::Welcome => Some(welcome::welcome(ui)),
        CourseRoute::Catalogue => Some(catalogue::catalogue(ui)),
        CourseRoute::LessonEditor => {
            Some(lazy!(authoring, lesson_editor::lesson_editor as fn(Ui) -> AnyView).view(
                move |editor| editor(ui),
                |status| view! { <section class="lesson-editor">{status}</section> }.into_any(),
            ))
        }
        CourseRoute::Sandbox | CourseRoute::Lesson(_) => None,
    })
}
