//! The map of the cluster. It reads left to right: who wants, what exists, who is served.

mod drag;
mod field;
mod layout;
mod measure;
mod namespaces;
mod nodes;
mod panel;
mod pod;
mod requests;
mod scenery;
mod service;
mod shape;
#[cfg(test)]
mod tests;
mod wires;
mod workload;

use gloo_timers::callback::Timeout;
use leptos::html::Div;
use leptos::prelude::*;
use wasm_bindgen::JsCast;
use web_sys::{
    FocusOptions, HtmlElement, ScrollIntoViewOptions, ScrollLogicalPosition, ShadowRoot,
};

use crate::app::Ui;
use crate::signals::{follow, set_if_changed};
use drag::{Drag, DropHint};
use layout::{Layout, Place};
use measure::Measurer;
use nodes::NodeCards;
pub use nodes::arrangement_switch;
pub use pod::PodActions;
use pod::Pods;
use requests::Requests;
use scenery::{Fences, Remarks};
use service::ServiceCard;
use shape::em;
use wires::Wires;
use workload::WorkloadCard;

/// Long enough to cross the gap between two cards without the map closing ranks.
const HOLD_MS: u32 = 600;

/// What the parts of the map share.
#[derive(Clone, Copy)]
struct Stage {
    ui: Ui,
    map: NodeRef<Div>,
    measurer: Measurer,
    layout: RwSignal<Layout>,
    drag: RwSignal<Option<Drag>>,
    pointed_at: RwSignal<Option<String>>,
    release: StoredValue<Option<Timeout>, LocalStorage>,
}

#[component]
pub fn Map(ui: Ui) -> impl IntoView {
    let map = NodeRef::new();
    let stage = Stage {
        ui,
        map,
        measurer: Measurer::new(map),
        layout: RwSignal::default(),
        drag: RwSignal::default(),
        pointed_at: RwSignal::default(),
        release: StoredValue::new_local(None),
    };
    Effect::new(move || stage.lay_out());
    Effect::new(move || {
        if let Some(id) = ui.session.revealed.get() {
            // By the next frame it is in the page.
            request_animation_frame(move || _ = stage.scroll_to(&id));
        }
    });

    let (view, is_by_node) = (ui.session.view, ui.session.is_by_node);
    let is_placed = move |id: &String| stage.layout.read().place(id).is_some();
    let workloads = Memo::new(move |_| {
        view.read()
            .workloads
            .iter()
            .map(|each| each.id.clone())
            .filter(is_placed)
            .collect::<Vec<_>>()
    });
    let services = Memo::new(move |_| {
        view.read()
            .services
            .iter()
            .map(|each| each.id.clone())
            .filter(is_placed)
            .collect::<Vec<_>>()
    });

    view! {
        {move || is_by_node.get().then(|| view! { <NodeCards ui /> })}
        <div class="viewport" data-part="stage" hidden=move || is_by_node.get()>
            {namespaces::namespace_cards(ui)}
            <div
                class="map"
                role="group"
                aria-label="The cluster"
                tabindex="-1"
                node_ref=map
                style:height=move || em(stage.layout.read().height.max(0.0))
                on:pointermove=move |event| _ = stage.move_pointer(&event)
                on:pointerup=move |_| stage.release_pointer()
                on:pointercancel=move |_| stage.drag.set(None)
                on:keydown=move |event| {
                    if event.key() == "Escape" {
                        stage.drag.set(None);
                    }
                }
            >
                <Fences stage />
                <Wires stage />
                <For each=move || workloads.get() key=String::clone let:id>
                    <WorkloadCard stage id />
                </For>
                <Pods stage />
                <For each=move || services.get() key=String::clone let:id>
                    <ServiceCard stage id />
                </For>
                <Requests stage />
                <DropHint stage />
            </div>
            <Remarks ui />
        </div>
    }
    .into_any()
}

impl Stage {
    fn lay_out(self) {
        let (view, measures) = (self.ui.session.view.read(), self.measurer.measures.read());
        if measures.width > 0.0 {
            let pointed_at = self.pointed_at.read();
            let layout =
                Layout::new(&view, &measures, &self.layout.read_untracked(), pointed_at.as_deref());
            self.rescue_focus(&layout);
            set_if_changed(self.layout, layout);
        }
    }

    fn place(self, id: String) -> Memo<Place> {
        follow(move || self.layout.read().place(&id).cloned())
    }

    fn scroll_to(self, id: &str) -> Option<()> {
        let map = self.map.try_get_untracked()??;
        let options = ScrollIntoViewOptions::new();
        options.set_block(ScrollLogicalPosition::Nearest);
        let element = map.query_selector(&format!("[data-id='{id}']")).ok()??;
        element.scroll_into_view_with_scroll_into_view_options(&options);
        Some(())
    }

    fn enter(self, id: &str) {
        self.release.set_value(None);
        set_if_changed(self.pointed_at, Some(id.to_owned()));
    }

    fn leave(self) {
        let release = move || {
            if self.drag.read_untracked().is_none() {
                self.pointed_at.set(None);
            }
        };
        self.release.set_value(Some(Timeout::new(HOLD_MS, release)));
    }

    /// If the focused control is about to go, moves the focus to the nearest pod's name.
    /// Never to its Kill button: a second press of Enter must not take a second pod.
    fn rescue_focus(self, next: &Layout) -> Option<()> {
        let map = self.map.get_untracked()?;
        let focused = map.get_root_node().dyn_into::<ShadowRoot>().ok()?.active_element()?;
        let id = focused.closest("[data-id]").ok()??.get_attribute("data-id")?;
        let current = self.layout.read_untracked();
        let old = current.place(&id)?;
        if next.place(&id).is_some_and(|new| new.shape.is_full() || !old.shape.is_full()) {
            return None;
        }
        let distance = |place: &&Place| {
            ((place.rect.y - old.rect.y).abs() + (place.rect.x - old.rect.x).abs()) as u32
        };
        let staying = current
            .places
            .iter()
            .filter(|place| !place.group.is_empty() && next.place(&place.id).is_some());
        let name = staying.min_by_key(distance).and_then(|nearest| {
            map.query_selector(&format!("[data-id='{}'] .name", nearest.id)).ok().flatten()
        });
        let options = FocusOptions::new();
        options.set_prevent_scroll(true);
        name.map_or(map.into(), JsCast::unchecked_into::<HtmlElement>)
            .focus_with_options(&options)
            .ok()
    }
}
