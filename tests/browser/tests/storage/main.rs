//! Tests that work is saved in every host, and of what happens when it cannot be.

// Clippy exempts tests, but not the functions that they share.
#![allow(clippy::unwrap_used)]

mod element;
mod failures;
mod hosts;
mod identity;
mod leaving;
mod replacing;
mod scorm;
mod upgrade;
mod work;

use serde_json::json;
use setpoint_browser_tests::Page;

/// The lesson that these tests use. It has a question, then a script, and no pods to wait for.
const LESSON: &str = "clean-up-with-a-finalizer";

/// Presses the button, and returns the text of the file that it offers.
#[track_caller]
fn download(page: &Page, button: &str) -> String {
    page.evaluate::<()>(
        "URL.createObjectURL = file => { root.host.saved = file; return '' };
        HTMLAnchorElement.prototype.click = () => {}",
    );
    page.click(button);
    page.evaluate("return root.host.saved.text()")
}

/// Chooses a file in the dialog that is open, or else in the dock.
#[track_caller]
fn upload(page: &Page, name: &str, text: &str) {
    page.text_of("dialog [type=file], .root:not(:has(dialog[open])) .dock [type=file]");
    page.evaluate::<()>(&format!(
        "const chooser = root.querySelector('dialog [type=file]') ?? root.querySelector('.dock [type=file]');
        const chosen = new DataTransfer();
        chosen.items.add(new File([{}], {}));
        chooser.files = chosen.files;
        chooser.dispatchEvent(new Event('change', {{ bubbles: true }}))",
        json!(text),
        json!(name)
    ));
}

/// Returns Setpoint's keys in `localStorage`.
fn stored_keys(page: &Page) -> Vec<String> {
    page.evaluate(
        "return Object.keys(localStorage).filter(key => key.startsWith('setpoint')).sort()",
    )
}

/// Runs a script before any of each page's own.
fn before_each_page(page: &Page, script: &str) {
    page.devtools("Page.addScriptToEvaluateOnNewDocument", json!({ "source": script }));
}

/// Clears the console errors from downloads that were made to fail, and asserts that there are no
/// others.
#[track_caller]
fn ignore_failed_downloads(page: &Page) {
    let errors = page.errors();
    assert!(errors.iter().all(|error| error.contains("503")), "{errors:#?}");
}
