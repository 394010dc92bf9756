//! If the engine panics, the page says so and offers the run until then.

use serde_json::json;
use setpoint_browser_tests::Page;

use crate::{opening_scene, settled_at};

/// No input is known to cause a panic. But the player reads the browser's clock while it has
/// borrowed the run, and a clock that presses Tab in the terminal makes a second borrow fail.
pub fn cause_a_panic(page: &Page) {
    page.fill("Terminal", "kubectl get");
    page.evaluate::<()>(
        "const [prompt, clock] = ['.prompt textarea', '[data-clock]'].map(it => root.querySelector(it));
        performance.now = () => {
            window.lastShownMs = +clock.dataset.clock;
            prompt.dispatchEvent(new KeyboardEvent('keydown', { key: 'Tab', bubbles: true }));
            return Performance.prototype.now.call(performance);
        };
        addEventListener('error', event => { delete performance.now; event.preventDefault() });
        root.querySelector('.is-paused .play')?.click()",
    );
    page.wait_for("root.querySelector('.stand-in[role=alert]')");
}

#[test]
fn a_panic_is_reported_and_its_run_opens_again() {
    let (page, _) = opening_scene();
    page.click("Increase replicas of web");
    settled_at(&page, 4);
    page.click("Pause");
    let before = page.screen();

    cause_a_panic(&page);
    let notice = page.text_of("[role=alert]:focus");
    assert!(notice.contains("Setpoint has stopped") && notice.contains("panicked at"), "{notice}");
    page.evaluate::<()>(
        "URL.createObjectURL = file => { window.saved = file; return '' };
        HTMLAnchorElement.prototype.click = () => {}",
    );
    page.click("Save the run so far");
    let saved: String = page.evaluate("return saved.text()");
    let last_shown_ms: u64 = page.evaluate("return lastShownMs");

    // So that the run can come from nowhere but the file.
    page.evaluate::<()>("localStorage.clear()");
    page.click("Start again");
    settled_at(&page, 3);
    page.click("Share");
    page.text_of("dialog [type=file]");
    page.evaluate::<()>(&format!(
        "const [chooser, chosen] = [root.querySelector('dialog [type=file]'), new DataTransfer()];
        chosen.items.add(new File([{}], 'setpoint-run.json'));
        chooser.files = chosen.files;
        chooser.dispatchEvent(new Event('change', {{ bubbles: true }}))",
        json!(saved)
    ));
    let after = settled_at(&page, 4);
    assert_eq!(after.clock_ms, last_shown_ms);
    assert!(before.pods.iter().all(|pod| after.pod(&pod.name) == Some(pod)));
}
