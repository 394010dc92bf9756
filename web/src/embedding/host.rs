//! The JavaScript around a simulator, which loads its files and hears its news.

use js_sys::{Error, Uint8Array};
use serde::Serialize;
use wasm_bindgen::prelude::*;

use crate::api::plain;
use crate::assets::Assets;
use crate::options::Report;
use crate::storage::Store;

/// A lesson with no questions has nothing to get wrong.
const FULL_MARKS: u32 = 100;

#[wasm_bindgen]
extern "C" {
    /// What a simulator needs of the page around it.
    #[derive(Clone)]
    pub type Host;

    /// The address of the folder that holds setpoint.js, if there is one.
    #[wasm_bindgen(method, getter)]
    pub fn site(this: &Host) -> Option<String>;
    /// Where the user's work is kept.
    #[wasm_bindgen(method, getter)]
    pub fn store(this: &Host) -> Store;
    #[wasm_bindgen(method)]
    fn load(this: &Host, name: &str) -> Loading;
    #[wasm_bindgen(method)]
    fn report(this: &Host, news: JsValue);

    /// A promise of bytes.
    type Loading;

    #[wasm_bindgen(method)]
    fn then(this: &Loading, on_bytes: &JsValue, on_error: &JsValue);
}

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "lowercase")]
enum News {
    Progress { lesson: String, step: usize, steps: usize, progress: String },
    Complete { lesson: String, score: u32 },
    Error { message: String },
}

impl Host {
    /// The files that this host can load.
    pub fn assets(&self) -> Assets {
        let host = self.clone();
        Assets::new(move |name, deliver| {
            let settle = Closure::once_into_js(move |outcome: JsValue| {
                deliver(match outcome.dyn_into::<Uint8Array>() {
                    Ok(bytes) => Ok(bytes.to_vec()),
                    Err(error) => Err(error.unchecked_into::<Error>().message().into()),
                });
            });
            host.load(name).then(&settle, &settle);
        })
    }

    /// Passes on those reports that concern a course site.
    pub fn tell(&self, report: Report) {
        let news = match report {
            Report::Progress { lesson, step, steps, progress } => {
                News::Progress { lesson, step, steps, progress }
            }
            Report::Completed { lesson, score } => {
                News::Complete { lesson, score: score.unwrap_or(FULL_MARKS) }
            }
            Report::Error(message) => News::Error { message },
            _ => return,
        };
        if let Ok(news) = plain(&news) {
            self.report(news);
        }
    }
}
