//! The stand-alone page: one simulator that fills the window.

mod page;

use leptos::prelude::document;

fn main() {
    let Some(host) = document().get_element_by_id("setpoint") else { return };
    std::panic::set_hook(Box::new(|panic| report(&panic.to_string())));
    match setpoint_web::mount(&host, page::options()) {
        Ok(simulator) => page::adopt(simulator),
        // The loader catches this, and says that the page could not start.
        Err(error) => wasm_bindgen::throw_val(error),
    }
}

/// A panic ends the module, so say so rather than leave a frozen picture.
fn report(cause: &str) {
    web_sys::console::error_1(&cause.into());
    let host = document().get_element_by_id("setpoint");
    if let Some(shadow) = host.and_then(|host| host.shadow_root()) {
        shadow.set_text_content(Some(&format!(
            "Setpoint stopped because of a fault of its own. Reload the page to start again. ({cause})"
        )));
    }
}
