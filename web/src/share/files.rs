//! Downloads text as a file, and reads a file that the learner has chosen.

use gloo_timers::callback::Timeout;
use js_sys::Array;
use leptos::prelude::document;
use wasm_bindgen::closure::Closure;
use wasm_bindgen::{JsCast, JsValue};
use web_sys::{Blob, FileReader, HtmlElement, HtmlInputElement, Url};

/// Enough for the engine to see that a larger file is too large, without reading it all. Only a
/// saved run, which may have any size, is read further.
const MAX_BYTES_READ: i32 = 17 << 20;
const DOWNLOAD_TIME_MS: u32 = 60_000;

pub fn download(name: &str, text: &str) -> Result<(), String> {
    let offer = || {
        let blob = Blob::new_with_str_sequence(&Array::of1(&text.into()))?;
        let url = Url::create_object_url_with_blob(&blob)?;
        let anchor = document().create_element("a")?;
        anchor.set_attribute("href", &url)?;
        anchor.set_attribute("download", name)?;
        anchor.unchecked_ref::<HtmlElement>().click();
        Timeout::new(DOWNLOAD_TIME_MS, move || _ = Url::revoke_object_url(&url)).forget();
        Ok(())
    };
    offer().map_err(|_: JsValue| "This browser would not save the file.".into())
}

pub fn read_chosen(input: &HtmlInputElement, done: Box<dyn FnOnce(Result<String, String>)>) {
    let file = input.files().and_then(|files| files.get(0));
    // Clearing the input makes choosing the same file again count as a change.
    input.set_value("");
    let Some(file) = file else { return };
    let Ok(beginning) = file.slice_with_i32_and_i32(0, MAX_BYTES_READ) else { return };
    let name = file.name();
    let read_rest = move |text: Result<String, String>| match text {
        Ok(text)
            if file.size() > f64::from(MAX_BYTES_READ) && setpoint_run::saved::is_file(&text) =>
        {
            read(&file, file.name(), done);
        }
        text => done(text),
    };
    read(&beginning, name, Box::new(read_rest));
}

fn read(blob: &Blob, name: String, done: Box<dyn FnOnce(Result<String, String>)>) {
    let Ok(reader) = FileReader::new() else { return };
    let finished = reader.clone();
    let finish = Closure::once_into_js(move || {
        let text = finished.result().ok().and_then(|text| text.as_string());
        done(text.ok_or(format!("{name} could not be read.")));
    });
    reader.set_onloadend(Some(finish.unchecked_ref()));
    _ = reader.read_as_text(blob);
}
