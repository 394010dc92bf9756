//! Dragging a pod across a fence, by mouse, pen or finger. The drop is a `kubectl label`.

use leptos::ev::PointerEvent;
use leptos::prelude::*;
use setpoint_viewmodel::commands;

use super::Stage;
use super::measure::pixels_per_em;
use super::shape::{Rect, em};
use crate::session::Feedback;
use crate::text::prose;

/// A press that moves less than this many em is a click.
const DRAG_THRESHOLD: f64 = 0.4;

#[derive(Clone, PartialEq)]
pub struct Drag {
    pod: String,
    start: (f64, f64),
    pointer: (f64, f64),
    has_moved: bool,
}

impl Stage {
    pub fn press_pod(self, pod: &str, event: &PointerEvent) {
        if !untrack(|| self.ui.session.visibility.offers("relabel")) {
            return;
        }
        let target = event_target::<web_sys::Element>(event);
        let is_on_action = target.closest(".actions").is_ok_and(|found| found.is_some());
        if let Some(start) = self.point_of(event).filter(|_| event.button() == 0 && !is_on_action) {
            self.drag.set(Some(Drag { pod: pod.into(), start, pointer: start, has_moved: false }));
        }
    }

    pub fn move_pointer(self, event: &PointerEvent) -> Option<()> {
        let mut drag = self.drag.get_untracked()?;
        if event.buttons() == 0 {
            // The button was released somewhere that sent the map no event.
            self.drag.set(None);
            return None;
        }
        drag.pointer = self.point_of(event)?;
        let distance =
            (drag.pointer.0 - drag.start.0).abs() + (drag.pointer.1 - drag.start.1).abs();
        if !drag.has_moved && distance > DRAG_THRESHOLD {
            drag.has_moved = true;
            // This also keeps the release from being a click on the pod's name.
            self.map.get_untracked()?.set_pointer_capture(event.pointer_id()).ok()?;
        }
        self.drag.set(Some(drag));
        Some(())
    }

    pub fn release_pointer(self) {
        let Some(drag) = self.drag.get_untracked() else { return };
        let outcome = untrack(|| self.drop_outcome());
        self.drag.set(None);
        self.hovered.update(|id| _ = id.take_if(|id| drag.has_moved && *id == drag.pod));
        let session = self.ui.session;
        match outcome {
            Some(Ok(command)) => session.click_or_report(&command),
            Some(Err(reason)) => {
                session.messages.announce(&reason);
                session.messages.feedback.set(Some(Feedback::Error(reason.replace('`', ""))));
            }
            None => {}
        }
    }

    /// How far this pod has been dragged from its place, if it is being dragged.
    pub fn drag_offset(self, pod: &str) -> Option<(f64, f64)> {
        let drag = self.drag.read();
        let drag = drag.as_ref().filter(|drag| drag.has_moved && drag.pod == pod)?;
        Some((drag.pointer.0 - drag.start.0, drag.pointer.1 - drag.start.1))
    }

    pub fn is_dragging_over(self, rect: Rect) -> bool {
        self.drag.read().as_ref().is_some_and(|drag| drag.has_moved && rect.contains(drag.pointer))
    }

    /// Returns the command that a drop here would run, or why there is none. `None` if nothing
    /// would change.
    fn drop_outcome(self) -> Option<Result<String, String>> {
        let drag = self.drag.get().filter(|drag| drag.has_moved)?;
        let view = self.ui.session.snapshot.view.read();
        let fences = self.layout.read().fences_at(drag.pointer);
        commands::move_pod(&view, view.pod(&drag.pod)?, &fences).transpose()
    }

    fn point_of(self, event: &PointerEvent) -> Option<(f64, f64)> {
        let map = self.map.get_untracked()?;
        let origin = map.get_bounding_client_rect();
        let em = pixels_per_em(&map)?;
        let (x, y) = (f64::from(event.client_x()), f64::from(event.client_y()));
        Some(((x - origin.x()) / em, (y - origin.y()) / em))
    }
}

/// Shows, above the dragged pod, what letting go would do.
#[component]
pub fn DropHint(stage: Stage) -> impl IntoView {
    let hint = move || {
        let text =
            stage.drop_outcome()?.map_or_else(|reason| reason, |command| format!("`{command}`"));
        let pod = stage.drag.get()?.pod;
        let rect = stage.layout.read().placement(&pod)?.rect;
        let (dx, dy) = stage.drag_offset(&pod)?;
        let left = (rect.x + dx).min(stage.layout.read().width - 30.0).max(0.0);
        let top = (rect.y + dy - 2.5).max(0.0);
        Some(
            view! { <p class="drop-hint" style:left=em(left) style:top=em(top)>{prose(&text)}</p> },
        )
    };
    hint.into_any()
}
