//! Words that point at something on the screen.

use leptos::ev::KeyboardEvent;
use leptos::prelude::*;
use setpoint::lesson::Target;
use wasm_bindgen::JsCast;
use web_sys::{HtmlElement, ScrollIntoViewOptions, ScrollLogicalPosition};

use crate::app::Ui;
use crate::reveal::any_of;
use crate::session::Feedback;

/// Rings its target under the pointer or the focus. Pressed, it also brings that into sight.
pub fn pointer(ui: Ui, target: Target, face: AnyView) -> AnyView {
    let target = StoredValue::new(target);
    let ring = move || ui.session.ringed.set(Some(selector(ui, &target.read_value())));
    // The words may lose the focus by being removed, along with the whole simulator.
    let unring = move || _ = ui.session.ringed.try_set(None);
    let press = move |()| {
        ring();
        if let Target::Panel(name) = &*target.read_value() {
            ui.session.scope.open(name);
        }
        if find(ui, &selector(ui, &target.read_value())).is_none() {
            ui.session.tell(Feedback::Note("", "That is not on the screen at the moment.".into()));
        }
    };
    view! {
        <span
            on:mouseenter=move |_| ring()
            on:mouseleave=move |_| unring()
            on:focusin=move |_| ring()
            on:focusout=move |_| unring()
        >
            {pressable("pointer", "Show where this is", face, Callback::new(press))}
        </span>
    }
    .into_any()
}

/// A button that flows with its sentence, which a `<button>` cannot.
pub fn pressable(
    class: &'static str,
    title: &'static str,
    face: AnyView,
    press: Callback<()>,
) -> AnyView {
    let on_key = move |event: KeyboardEvent| {
        if matches!(event.key().as_str(), "Enter" | " ") {
            event.prevent_default();
            press.run(());
        }
    };
    view! {
        <span class=class role="button" tabindex="0" title=title on:click=move |_| press.run(()) on:keydown=on_key>{face}</span>
    }
    .into_any()
}

fn selector(ui: Ui, target: &Target) -> String {
    let named = |attribute, name: &String| any_of(attribute, std::slice::from_ref(name));
    match target {
        Target::Objects(objects) => any_of("data-id", &ui.session.with_run(|run| objects.ids(run))),
        Target::Panel(name) if name == "inside" => ".side".into(),
        Target::Panel(name) => named("data-part", name),
        Target::Rung(name) => named("data-ladder", name),
        Target::Control(name) => {
            let (own, offered) = (named("data-control", name), named("data-offers", name));
            format!("{own}:not(.stack), {own}.stack > button, {offered} .controls button")
        }
        Target::Part(name) => match name.as_str() {
            "fence" => "[data-fence]",
            "clients" => "[data-traffic]",
            "endpoints" => "ul:has(> [data-endpoint]), .service .verdict",
            _ => "[data-pod]",
        }
        .into(),
        Target::Web(_) | Target::Term(_) | Target::Lesson(_) => ":is()".into(),
    }
}

/// Scrolls to the first match that is drawn, and reads the matches out.
fn find(ui: Ui, selector: &str) -> Option<()> {
    let all = ui.root.get_untracked()?.query_selector_all(selector).ok()?;
    let drawn: Vec<HtmlElement> = (0..all.length())
        .filter_map(|at| all.get(at)?.dyn_into::<HtmlElement>().ok())
        .filter(|it| it.offset_width() > 0)
        .collect();
    let options = ScrollIntoViewOptions::new();
    options.set_block(ScrollLogicalPosition::Nearest);
    drawn.first()?.scroll_into_view_with_scroll_into_view_options(&options);
    let name = |it: &HtmlElement| it.get_attribute("aria-label").unwrap_or_else(|| it.inner_text());
    ui.session.announce(&drawn.iter().map(name).collect::<Vec<_>>().join(". "));
    Some(())
}
