//! The edge of a pane, which resizes and collapses it by pointer or keyboard.

use leptos::ev::{KeyboardEvent, PointerEvent};
use leptos::html::Div;
use leptos::prelude::*;
use web_sys::Element;

use crate::panes::Pane;
use crate::signals::set_if_changed;

const KEY_STEP_PX: f64 = 24.0;
/// A pointer that has moved less than this has clicked, and not dragged.
const DRAG_PX: f64 = 3.0;
/// The most of the simulator's width or height that a pane may take.
const MAX_FRACTION: f64 = 0.7;

/// The edge of its pane that a splitter lies on.
#[derive(Clone, Copy, PartialEq)]
pub enum Edge {
    Top,
    Left,
}

#[derive(Clone, Copy)]
pub struct Splitter {
    pub name: &'static str,
    pub pane: Pane,
    pub edge: Edge,
    /// A selector for the pane's element.
    pub target: &'static str,
    /// The least size in pixels. A drag to less than half of it collapses the pane.
    pub min_size: f64,
    /// Called just before the learner's size takes effect.
    pub on_resize: Option<Callback<()>>,
}

/// The pointer's position and the pane's size when a drag began.
#[derive(Clone, Copy)]
struct Drag {
    position: f64,
    size: f64,
    chosen_size: Option<u32>,
}

impl Splitter {
    pub fn render(self) -> AnyView {
        let pane = self.pane;
        let element = NodeRef::<Div>::new();
        let drag = StoredValue::new(None::<Drag>);
        let percent = RwSignal::new(0);
        let measure = move || self.measure(&element.try_get_untracked()??.into());
        let update_percent = move || {
            if let Some((size, room)) = measure() {
                set_if_changed(percent, (100.0 * size / room.max(1.0)).round() as u32);
            }
        };
        Effect::new(move || {
            pane.size.track();
            pane.is_collapsed.track();
            request_animation_frame(update_percent);
        });

        let position = move |event: &PointerEvent| match self.edge {
            Edge::Top => f64::from(event.client_y()),
            Edge::Left => f64::from(event.client_x()),
        };
        let start = move |event: PointerEvent| {
            if let Some((size, _)) = measure().filter(|_| event.button() == 0) {
                _ = event_target::<Element>(&event).set_pointer_capture(event.pointer_id());
                let chosen_size = pane.size.get_untracked();
                drag.set_value(Some(Drag { position: position(&event), size, chosen_size }));
            }
        };
        let proceed = move |event: PointerEvent| {
            let Some(drag) = drag.get_value() else { return };
            let growth = drag.position - position(&event);
            if let Some((_, room)) = measure().filter(|_| growth.abs() >= DRAG_PX) {
                let size = drag.size + growth;
                if size < self.min_size / 2.0 {
                    pane.size.set(drag.chosen_size);
                    set_if_changed(pane.is_collapsed, true);
                } else {
                    self.resize(size, room);
                }
            }
        };
        let finish = move |event: PointerEvent| {
            if let Some(drag) = drag.write_value().take() {
                if (drag.position - position(&event)).abs() < DRAG_PX {
                    set_if_changed(pane.is_collapsed, false);
                }
                pane.remember();
            }
        };
        let on_key = move |event: KeyboardEvent| {
            let Some((size, room)) = measure() else { return };
            match (event.key().as_str(), self.edge) {
                ("ArrowUp", Edge::Top) | ("ArrowLeft", Edge::Left) => {
                    self.resize(size + KEY_STEP_PX, room)
                }
                ("ArrowDown", Edge::Top) | ("ArrowRight", Edge::Left) => {
                    self.resize(size - KEY_STEP_PX, room)
                }
                ("Home", _) => self.resize(0.0, room),
                ("End", _) => self.resize(room, room),
                ("Enter", _) => pane.is_collapsed.update(|is_collapsed| *is_collapsed ^= true),
                _ => return,
            }
            event.prevent_default();
            pane.remember();
        };
        let reset = move |_| {
            self.on_resize.inspect(|callback| callback.run(()));
            pane.size.set(None);
            pane.remember();
        };

        view! {
            <div
                class="splitter"
                class:is-collapsed=move || pane.is_collapsed.get()
                role="separator"
                tabindex="0"
                title="Drag to resize. Double-click to reset"
                aria-label=self.name
                aria-orientation=if self.edge == Edge::Top { "horizontal" } else { "vertical" }
                aria-valuenow=move || percent.get().to_string()
                node_ref=element
                on:focus=move |_| update_percent()
                on:pointerdown=start
                on:pointermove=proceed
                on:pointerup=finish
                on:pointercancel=finish
                on:keydown=on_key
                on:dblclick=reset
            ></div>
        }
        .into_any()
    }

    /// Returns the pane's size on the screen, and the simulator's.
    fn measure(self, splitter: &web_sys::HtmlElement) -> Option<(f64, f64)> {
        let extent = |element: &Element| match self.edge {
            Edge::Top => element.get_bounding_client_rect().height(),
            Edge::Left => element.get_bounding_client_rect().width(),
        };
        let app = splitter.closest(".app").ok()??;
        let pane = app.query_selector(self.target).ok()?;
        Some((pane.as_ref().map_or(0.0, extent), extent(&app)))
    }

    fn resize(self, size: f64, room: f64) {
        self.on_resize.inspect(|callback| callback.run(()));
        let size = size.min(room * MAX_FRACTION).max(self.min_size);
        self.pane.size.set(Some(size.round() as u32));
        set_if_changed(self.pane.is_collapsed, false);
    }
}
