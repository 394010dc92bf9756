//! Watches the sizes that only the browser knows: the map's width and the height of each card.

use gloo_timers::callback::Timeout;
use leptos::html::Div;
use leptos::prelude::*;
use wasm_bindgen::JsCast;
use wasm_bindgen::closure::Closure;
use web_sys::{Element, HtmlElement, ResizeObserver};

use super::layout::Measurements;
use crate::signals::set_if_changed;

struct Observer {
    observer: ResizeObserver,
    _callback: Closure<dyn FnMut()>,
}

impl Drop for Observer {
    fn drop(&mut self) {
        self.observer.disconnect();
    }
}

#[derive(Clone, Copy)]
pub struct Measurer {
    observer: StoredValue<Option<Observer>, LocalStorage>,
    pub measures: RwSignal<Measurements>,
}

impl Measurer {
    pub fn new(map: NodeRef<Div>) -> Measurer {
        let measures = RwSignal::default();
        let update = move || {
            if let Some(new) = map.get_untracked().and_then(|map| measure(&map)) {
                set_if_changed(measures, new);
            }
        };
        // The update is deferred, because resizing from within the observer's callback is an error.
        let mut pending = None;
        let callback =
            Closure::<dyn FnMut()>::new(move || _ = pending.replace(Timeout::new(0, update)));
        let observer = ResizeObserver::new(callback.as_ref().unchecked_ref()).ok();
        let observer = observer.map(|observer| Observer { observer, _callback: callback });
        let measurer = Measurer { observer: StoredValue::new_local(observer), measures };
        measurer.watch(map);
        measurer
    }

    /// Measures again whenever this element is resized.
    pub fn watch(self, element: NodeRef<Div>) {
        Effect::new(move || {
            if let (Some(element), Some(watcher)) = (element.get(), &*self.observer.read_value()) {
                watcher.observer.observe(&element);
            }
        });
    }
}

fn measure(map: &HtmlElement) -> Option<Measurements> {
    let em = pixels_per_em(map)?;
    let cards = map.query_selector_all("[data-card]").ok()?;
    let height = |index| {
        let card: HtmlElement = cards.get(index)?.unchecked_into();
        Some((card.get_attribute("data-card")?, f64::from(card.offset_height()) / em))
    };
    let card_heights = (0..cards.length()).filter_map(height).collect();
    Some(Measurements { width: f64::from(map.offset_width()) / em, card_heights })
}

pub fn pixels_per_em(element: &Element) -> Option<f64> {
    let size = window().get_computed_style(element).ok()??.get_property_value("font-size").ok()?;
    Some(js_sys::parse_float(&size)).filter(|pixels| *pixels > 0.0)
}
