//! Puts a simulator inside an element, sealed off from the page around it.

use std::any::Any;

use js_sys::Array;
use leptos::prelude::*;
use wasm_bindgen::{JsCast, JsValue};
use web_sys::{CssStyleSheet, Element, ShadowRootInit, ShadowRootMode};

use crate::app::App;

const STYLES: &str = concat!(
    include_str!("../styles/base.css"),
    include_str!("../styles/app.css"),
    include_str!("../styles/header.css"),
    include_str!("../styles/ladder.css"),
    include_str!("../styles/stage.css"),
    include_str!("../styles/cards.css"),
    include_str!("../styles/pod.css"),
    include_str!("../styles/guide.css"),
    include_str!("../styles/side.css"),
    include_str!("../styles/inside.css"),
    include_str!("../styles/faults.css"),
    include_str!("../styles/why.css"),
    include_str!("../styles/terminal.css"),
    include_str!("../styles/dialog.css"),
);

/// A mounted simulator. Dropping it removes it, and stops all that it started.
pub struct Simulator {
    _view: Box<dyn Any>,
}

/// Shows the opening scene in an open shadow root of `host`, which decides its height.
pub fn mount(host: &Element) -> Result<Simulator, JsValue> {
    // An adopted sheet passes a Content Security Policy that would block a `<style>` element.
    let sheet = CssStyleSheet::new()?;
    sheet.replace_sync(STYLES)?;
    let shadow = match host.shadow_root() {
        Some(shadow) => shadow,
        None => host.attach_shadow(&ShadowRootInit::new(ShadowRootMode::Open))?,
    };
    shadow.set_adopted_style_sheets(&Array::of1(&sheet));
    Ok(Simulator { _view: Box::new(mount_to(shadow.unchecked_into(), App)) })
}
