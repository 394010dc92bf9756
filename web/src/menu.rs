//! A button and its menu. The menu is a popover, so the browser opens and closes it.

use leptos::prelude::*;
use web_sys::{Element, KeyboardEvent, MouseEvent};

use crate::icon::{self, icon};

pub fn menu(id: &'static str, name: &'static str, label: AnyView, items: AnyView) -> AnyView {
    // Inside a shadow root, the browser does not give the focus back when a popover closes.
    let opener = NodeRef::<leptos::html::Button>::new();
    let return_focus = move || _ = opener.get_untracked().map(|opener| opener.focus());
    let on_click = move |event: MouseEvent| {
        if event_target::<Element>(&event).closest("button").is_ok_and(|button| button.is_some()) {
            return_focus();
        }
    };
    let on_key = move |event: KeyboardEvent| {
        if event.key() == "Escape" {
            return_focus();
        }
    };
    view! {
        <button node_ref=opener popovertarget=id aria-label=name>{label} {icon(icon::DOWN)}</button>
        <div class="menu" id=id popover="auto" on:click=on_click on:keydown=on_key>
            <div class="menu-items">{items}</div>
            <p class="menu-more" aria-hidden="true">{icon(icon::DOWN)}</p>
            <div class="menu-end"></div>
        </div>
    }
    .into_any()
}

/// An item of the menu `id`. `detail` is not part of its accessible name, but is clickable too.
pub fn item(
    id: &'static str,
    name: &'static str,
    detail: AnyView,
    choose: Box<dyn Fn()>,
) -> AnyView {
    view! {
        <div class="item">
            <button class="bare" popovertarget=id popovertargetaction="hide" on:click=move |_| choose()>{name}</button>
            {detail}
        </div>
    }
    .into_any()
}
