//! Downloads text as a file, and reads a file that the learner has chosen.

use gloo_timers::callback::Timeout;
use js_sys::{Array, Uint8Array};
use leptos::prelude::document;
use leptos::task::spawn_local;
use setpoint_api::encoding::decode_prefix;
use wasm_bindgen::{JsCast, JsValue};
use wasm_bindgen_futures::JsFuture;
use web_sys::{Blob, File, HtmlElement, HtmlInputElement, Url};

use crate::features::lazy;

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
    if let Some(file) = file {
        spawn_local(async move { done(read_within_limit(&file).await) });
    }
}

pub type Decode = fn(&[u8]) -> Result<String, String>;

/// The decoder is a feature of its own, since its library brings tables for every encoding.
pub async fn decoder() -> Result<Decode, String> {
    lazy!(decoder, setpoint::decode as Decode).load().await
}

async fn read_within_limit(file: &File) -> Result<String, String> {
    let name = file.name();
    if file.size() > f64::from(MAX_FILE_MIB << 20) {
        let decode_prefix = lazy!(decoder, decode_prefix as fn(&[u8]) -> String).load().await?;
        let beginning =
            file.slice_with_i32_and_i32(0, MAX_FILE_MIB << 20).map_err(|_| unreadable(file))?;
        let beginning = decode_prefix(&read_bytes(&beginning).await.map_err(|_| unreadable(file))?);
        if !setpoint_run::saved::is_file(&beginning) {
            return Err(format!("{name} is larger than the limit of {MAX_FILE_MIB} MiB."));
        }
    }
    read_text(file).await
}

pub async fn read_text(file: &File) -> Result<String, String> {
    let name = file.name();
    let bytes = read_bytes(file).await.map_err(|_| unreadable(file))?;
    decoder().await?(&bytes).map_err(|reason| format!("{name}: {reason}."))
}

fn unreadable(file: &File) -> String {
    format!("{}: cannot be read; is it a folder?", file.name())
}

async fn read_bytes(blob: &Blob) -> Result<Vec<u8>, JsValue> {
    let buffer = JsFuture::from(blob.array_buffer()).await?;
    Ok(Uint8Array::new(&buffer).to_vec())
}
