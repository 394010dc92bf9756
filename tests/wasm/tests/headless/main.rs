//! The simulator as WebAssembly in a browser, driven only through its JavaScript class.

#![cfg(target_arch = "wasm32")]
#![expect(clippy::unwrap_used, reason = "clippy does not know wasm-bindgen's tests for tests")]

mod actions;
mod api;
mod javascript;
mod limits;
mod same_as_native;

wasm_bindgen_test::wasm_bindgen_test_configure!(run_in_browser);
