//! `setpoint-rhai` as a module that needs no generated JavaScript.
//!
//! Strings are passed as UTF-8 in the exported `memory`. To pass one in, call `inbox(length)` and
//! write it at the address returned. Pass in a job and call `run()`. For each question the module
//! calls the import `host.ask(address, length)`, which passes in the answer before it returns. At
//! the end it calls `host.finish(address, length)` with the result.

#![cfg(target_arch = "wasm32")]

use std::cell::RefCell;

thread_local! {
    static INBOX: RefCell<Vec<u8>> = const { RefCell::new(Vec::new()) };
}

#[link(wasm_import_module = "host")]
unsafe extern "C" {
    safe fn ask(address: *const u8, length: usize);
    safe fn finish(address: *const u8, length: usize);
}

/// Resizes the input buffer to `length` bytes, and returns its address.
#[unsafe(no_mangle)]
pub extern "C" fn inbox(length: usize) -> *mut u8 {
    INBOX.with_borrow_mut(|bytes| {
        bytes.resize(length, 0);
        bytes.as_mut_ptr()
    })
}

/// Runs the job that is in the input buffer.
#[unsafe(no_mangle)]
pub extern "C" fn run() {
    let host = |question: &str| {
        ask(question.as_ptr(), question.len());
        received()
    };
    let result = setpoint_rhai::run(&received(), Box::new(host));
    finish(result.as_ptr(), result.len());
}

fn received() -> String {
    String::from_utf8(INBOX.take()).unwrap_or_default()
}
