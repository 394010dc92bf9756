//! Hides the panels and controls that are not to be shown, and rings what a lesson points at.
//!
//! Both are rules in a style sheet, so they also reach cards that are drawn later. A panel takes
//! part by carrying `data-part`, and a control by carrying `data-control`.

use leptos::html::Div;
use leptos::prelude::*;
use wasm_bindgen::JsCast;
use web_sys::{CssStyleSheet, ShadowRoot};

use crate::session::Session;

const HIDDEN: &str = "{ display: none !important; }";
const RINGED: &str = "{ outline: 3px solid var(--point) !important; outline-offset: -1px; }";

/// Keeps the sheet up to date, in the shadow root that holds `root`.
pub fn keep_revealed(session: Session, root: NodeRef<Div>) {
    let Ok(sheet) = CssStyleSheet::new() else { return };
    let adopted = sheet.clone();
    Effect::new(move || {
        let shadow = root.get().and_then(|it| it.get_root_node().dyn_into::<ShadowRoot>().ok());
        if let Some(shadow) = shadow {
            let sheets = shadow.adopted_style_sheets().concat(&js_sys::Array::of1(&adopted));
            shadow.set_adopted_style_sheets(&sheets);
        }
    });
    Effect::new(move || {
        let hidden = hiding(session.panels.read().as_deref(), session.controls.read().as_deref());
        let ringed = session.ringed.get();
        _ = sheet.replace_sync(&(hidden + &ringed.map_or(String::new(), |it| it + RINGED)));
    });
}

fn hiding(panels: Option<&[String]>, controls: Option<&[String]>) -> String {
    let mut rules = String::new();
    if let Some(panels) = panels {
        let shown = any_of("data-part", panels);
        rules += &format!("[data-part]:not({shown}), .side:not(:has(.side-tabs {shown})){HIDDEN}");
    }
    if let Some(controls) = controls {
        let (shown, offered) = (any_of("data-control", controls), any_of("data-offers", controls));
        rules +=
            &format!("[data-control]:not({shown}), [data-offers]:not({offered}) .controls{HIDDEN}");
    }
    rules
}

/// A selector. Names come from lessons and hosts, and must not be able to write rules of their own.
pub fn any_of(attribute: &str, names: &[String]) -> String {
    let plain =
        |name: &str| name.replace(|it: char| !it.is_alphanumeric() && !" -_./:".contains(it), "");
    let each = names.iter().map(|name| format!("[{attribute}='{}']", plain(name)));
    format!(":is({})", each.collect::<Vec<_>>().join(","))
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_name_cannot_leave_its_selector() {
        let names = ["x'] {} *{color:red}\\\n".into(), "stage".into()];
        assert_eq!(super::any_of("a", &names), ":is([a='x  color:red'],[a='stage'])");
    }
}
