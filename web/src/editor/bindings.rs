//! The JavaScript editor, as `js/editor/types.d.ts` declares it.

use js_sys::{Object, Reflect};
use serde::Serialize;
use setpoint_run::manifest_completion::Suggestion;
use wasm_bindgen::prelude::*;
use web_sys::HtmlElement;

use super::Language;

#[wasm_bindgen]
extern "C" {
    #[derive(Clone)]
    pub type EditorLibrary;

    #[wasm_bindgen(method)]
    fn create(
        this: &EditorLibrary,
        parent: &HtmlElement,
        settings: &JsValue,
        listener: &Object,
    ) -> CodeEditor;

    #[derive(Clone)]
    pub type CodeEditor;

    #[wasm_bindgen(method, js_name = setText)]
    pub fn set_text(this: &CodeEditor, text: &str);
    #[wasm_bindgen(method)]
    pub fn mark(this: &CodeEditor, lines: &[u32]);
    #[wasm_bindgen(method, js_name = setVimKeys)]
    pub fn set_vim_keys(this: &CodeEditor, is_on: bool);
    #[wasm_bindgen(method, js_name = goToLine)]
    pub fn go_to_line(this: &CodeEditor, line: u32);
    #[wasm_bindgen(method)]
    pub fn focus(this: &CodeEditor);
    #[wasm_bindgen(method)]
    pub fn destroy(this: &CodeEditor);
}

#[derive(Serialize)]
struct Completion {
    label: String,
    detail: String,
    apply: String,
}

impl EditorLibrary {
    pub fn mount(
        &self,
        parent: &HtmlElement,
        language: Language,
        edit: impl Fn(String, u32) + 'static,
        act: impl Fn(String) + 'static,
        suggest: impl Fn(String, String) -> Vec<Suggestion> + 'static,
    ) -> CodeEditor {
        let suggest = move |before: String, after: String| {
            let completion =
                |Suggestion { label, detail, text }| Completion { label, detail, apply: text };
            to_js(&Vec::from_iter(suggest(before, after).into_iter().map(completion)))
        };
        let listener = Object::new();
        for (name, function) in [
            ("edit", Closure::<dyn Fn(String, u32)>::new(edit).into_js_value()),
            ("act", Closure::<dyn Fn(String)>::new(act).into_js_value()),
            ("suggest", Closure::<dyn Fn(String, String) -> JsValue>::new(suggest).into_js_value()),
        ] {
            _ = Reflect::set(&listener, &name.into(), &function);
        }
        self.create(parent, &to_js(&language), &listener)
    }
}

fn to_js(value: &impl Serialize) -> JsValue {
    serde_wasm_bindgen::to_value(value).unwrap_or_default()
}
