//! Hides the panels and controls that are not to be shown, and outlines what a lesson points at.
//!
//! Both are rules in a style sheet, so they also reach cards that are drawn later. A panel takes
//! part by carrying `data-part`, and a control by carrying `data-control`.

use leptos::html::Div;
use leptos::prelude::*;
use wasm_bindgen::JsCast;
use web_sys::{CssStyleSheet, ShadowRoot};

use crate::session::{Selection, Visibility};

const HIDDEN: &str = "{ display: none !important; }";
const HIGHLIGHTED: &str = "{ outline: 3px solid var(--point) !important; outline-offset: -1px; }";

/// Keeps the sheet up to date, in the shadow root that holds `root`.
pub fn sync_visibility_styles(visibility: Visibility, selection: Selection, root: NodeRef<Div>) {
    let Ok(sheet) = CssStyleSheet::new() else { return };
    let adopted = sheet.clone();
    Effect::new(move || {
        let shadow = root.get().and_then(|root| root.get_root_node().dyn_into::<ShadowRoot>().ok());
        if let Some(shadow) = shadow {
            let sheets = shadow.adopted_style_sheets().concat(&js_sys::Array::of1(&adopted));
            shadow.set_adopted_style_sheets(&sheets);
        }
    });
    Effect::new(move || {
        let hidden = hiding_rules(
            visibility.panels.read().as_deref(),
            visibility.controls.read().as_deref(),
        );
        let highlighted = selection.highlighted.get();
        _ = sheet.replace_sync(
            &(hidden + &highlighted.map_or(String::new(), |selector| selector + HIGHLIGHTED)),
        );
    });
}

fn hiding_rules(panels: Option<&[String]>, controls: Option<&[String]>) -> String {
    let mut rules = String::new();
    if let Some(panels) = panels {
        let shown = any_of("data-part", panels);
        rules += &format!("[data-part]:not({shown}){HIDDEN}");
    }
    if let Some(controls) = controls {
        let shown = any_of("data-control", controls);
        let offered = any_of("data-offers", controls);
        rules +=
            &format!("[data-control]:not({shown}), [data-offers]:not({offered}) .controls{HIDDEN}");
    }
    rules
}

/// Returns a selector for elements whose `attribute` is one of `names`. The names come from lessons
/// and hosts, so they are sanitised to prevent CSS injection.
pub fn any_of(attribute: &str, names: &[String]) -> String {
    let sanitize = |name: &str| {
        name.replace(|letter: char| !letter.is_alphanumeric() && !" -_./:".contains(letter), "")
    };
    let selectors = names.iter().map(|name| format!("[{attribute}='{}']", sanitize(name)));
    format!(":is({})", selectors.collect::<Vec<_>>().join(","))
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_name_cannot_leave_its_selector() {
        let names = ["x'] {} *{color:red}\\\n".into(), "stage".into()];
        assert_eq!(super::any_of("a", &names), ":is([a='x  color:red'],[a='stage'])");
    }
}
