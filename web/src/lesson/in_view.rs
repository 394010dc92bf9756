//! Scrolls what a step is about into view, when the step begins and when it moves on.

use std::sync::Arc;

use gloo_timers::callback::Timeout;
use leptos::prelude::*;
use setpoint::lesson::{Lesson, Phase};
use web_sys::Element;

use super::pointer::visible_targets;
use super::step::StepMemos;
use crate::browser::scrolling_ancestor;
use crate::ui::Ui;

/// Once when the cards have been measured, and again when they have glided to their places.
const DELAYS_MS: [u32; 2] = [40, 520];
const MARGIN_PX: f64 = 6.0;

pub fn keep_subjects_in_view(ui: Ui, lesson: Arc<Lesson>, live: StepMemos) {
    let resized = Trigger::new();
    let listener = window_event_listener_untyped("resize", move |_| resized.notify());
    on_cleanup(move || listener.remove());
    let timers = StoredValue::new_local(None);
    Effect::new(move || {
        resized.track();
        let Some(step) = lesson.steps.get(live.step.get()) else { return };
        let subjects = step.subjects(live.phase.get() == Phase::Asking, live.is_explained.get());
        let scroll_after = |delay_ms| {
            let subjects = subjects.clone();
            Timeout::new(delay_ms, move || {
                scroll_to(&Vec::from_iter(
                    subjects.iter().flat_map(|target| visible_targets(ui, target)),
                ));
            })
        };
        timers.set_value(Some(DELAYS_MS.map(scroll_after)));
    });
}

/// Scrolls each pane as little as it can, to show as many of the elements as fit, the first ones
/// first. `scrollIntoView` would also move the page that the lesson is embedded in.
fn scroll_to(elements: &[Element]) {
    let mut spans: Vec<(Element, f64, f64)> = Vec::new();
    for element in elements {
        // To scroll a pane that holds the lesson would take its text away.
        let holds_lesson =
            |pane: &Element| pane.query_selector(".lesson").is_ok_and(|found| found.is_some());
        let Some(pane) = scrolling_ancestor(element).filter(|pane| !holds_lesson(pane)) else {
            continue;
        };
        let origin = pane.get_bounding_client_rect().top() - f64::from(pane.scroll_top());
        let rect = element.get_bounding_client_rect();
        let top = rect.top() - origin - MARGIN_PX;
        let bottom = rect.bottom() - origin + MARGIN_PX;
        match spans.iter_mut().find(|(known, ..)| *known == pane) {
            None => spans.push((pane, top, bottom)),
            Some((_, from, to))
                if to.max(bottom) - from.min(top) <= f64::from(pane.client_height()) =>
            {
                *from = from.min(top);
                *to = to.max(bottom);
            }
            Some(_) => {}
        }
    }
    for (pane, from, to) in spans {
        let shows_end = f64::from(pane.scroll_top()).max(to - f64::from(pane.client_height()));
        pane.set_scroll_top(shows_end.min(from) as i32);
    }
}
