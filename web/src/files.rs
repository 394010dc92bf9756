//! Downloads text as a file, and reads a file that the learner has chosen.

use gloo_timers::callback::Timeout;
use js_sys::{Array, Uint8Array};
use leptos::prelude::document;
use wasm_bindgen::closure::Closure;
use wasm_bindgen::{JsCast, JsValue};
use web_sys::{Blob, File, FileReader, HtmlElement, HtmlInputElement, Url};

/// A larger file is read only if its beginning shows a saved run, which may have any size.
const MAX_FILE_MIB: i32 = 17;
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

/// Reads the chosen file as text, in any encoding that [`setpoint::decode`] knows.
pub fn read_chosen(input: &HtmlInputElement, done: Box<dyn FnOnce(Result<String, String>)>) {
    let file = input.files().and_then(|files| files.get(0));
    // Clearing the input makes choosing the same file again count as a change.
    input.set_value("");
    let Some(file) = file else { return };
    if file.size() <= f64::from(MAX_FILE_MIB << 20) {
        return read_text(&file, done);
    }
    let Ok(beginning) = file.slice_with_i32_and_i32(0, MAX_FILE_MIB << 20) else { return };
    let read_if_run = move |bytes: Option<Vec<u8>>| {
        let text = setpoint_api::encoding::decode_prefix(&bytes.unwrap_or_default());
        if setpoint_run::saved::is_file(&text) {
            read_text(&file, done);
        } else {
            done(Err(format!("{} is larger than the limit of {MAX_FILE_MIB} MiB.", file.name())));
        }
    };
    read_bytes(&beginning, Box::new(read_if_run));
}

fn read_text(file: &File, done: Box<dyn FnOnce(Result<String, String>)>) {
    let name = file.name();
    let decode = move |bytes: Option<Vec<u8>>| {
        done(match bytes {
            Some(bytes) => setpoint::decode(&bytes).map_err(|reason| format!("{name}: {reason}.")),
            None => Err(format!("{name} could not be read.")),
        });
    };
    read_bytes(file, Box::new(decode));
}

fn read_bytes(blob: &Blob, done: Box<dyn FnOnce(Option<Vec<u8>>)>) {
    let Ok(reader) = FileReader::new() else { return };
    let finished = reader.clone();
    let finish = Closure::once_into_js(move || {
        let buffer = finished.result().ok().filter(|buffer| !buffer.is_null());
        done(buffer.map(|buffer| Uint8Array::new(&buffer).to_vec()));
    });
    reader.set_onloadend(Some(finish.unchecked_ref()));
    _ = reader.read_as_array_buffer(blob);
}
