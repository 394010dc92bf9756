//! Plays the welcome and the first lesson on a site whose module has probes, and writes down which
//! functions ran. `cargo xtask dist` puts those in the page's first half.
//!
//! It presses all that web/js/page/first-path.js lets through, and draws every event, since a
//! learner who reaches anything else has to wait for the rest.

use std::{env, fs, io};

use serde_json::json;
use setpoint_browser_tests::{Key, Page, Site};

const KEEP_MEMORY: &str = "
    const instantiate = WebAssembly.instantiate;
    WebAssembly.instantiate = async (...args) => {
      const instance = await instantiate(...args);
      globalThis.memory = instance.exports.memory;
      return instance;
    };";
/// One byte for each function, and there are far fewer than this.
const READ_MARKS: &str = "return [...new Uint8Array(memory.buffer, 0, 65536)]";
const STEP: &str = ".player [title^='Go to the next']";
const PLAY: &str = ".play.primary";
const CAN_GO_ON: &str = ".lesson-foot .primary[aria-disabled=false]";

fn main() -> io::Result<()> {
    let [site, marks] = [1, 2].map(|at| env::args_os().nth(at));
    let (site, marks) = site.zip(marks).ok_or(io::Error::other("name the site and a file"))?;
    let server = || Site::default().folder("", site.clone().into()).serve();

    let mut ran = vec![0; 65536];
    for rehearse in [with_care, in_haste_on_a_phone] {
        let page = Page::blank(vec![server()]);
        page.devtools("Page.addScriptToEvaluateOnNewDocument", json!({ "source": KEEP_MEMORY }));
        rehearse(&page);
        page.evaluate::<()>(
            "for (const type of ['visibilitychange', 'beforeunload', 'pagehide', 'hashchange'])
               dispatchEvent(new Event(type))",
        );
        let marks: Vec<u8> = page.evaluate(READ_MARKS);
        ran.iter_mut().zip(marks).for_each(|(ran, mark)| *ran |= mark);
    }
    fs::write(marks, ran)
}

/// One event at a time, with every hint.
fn with_care(page: &Page) {
    page.visit("");
    let opening = page.wait_until("requests flow", |screen| !screen.requests_to.is_empty());
    for control in ["kill", "scale"] {
        page.click_on(&format!("[data-control={control}]:not([aria-disabled=true])"));
        step_through(page, 25);
    }
    page.click("Increase replicas of web");
    page.wait_until("the autosave has come", |screen| screen.clock_ms > opening.clock_ms + 11_000);
    page.click_on("[data-theme-switch]");
    page.click_on(".way.primary");
    each_step(page, STEP, |step| {
        answer(page, step);
        press_all(page, ".lesson-foot .small:first-child");
        if step == 0 {
            page.click("Increase replicas of web");
            page.click("Increase replicas of web");
        } else if step == 1 {
            page.click_on("[data-control=kill]");
        }
    });
    press_all(page, ".steps button:first-child");
    page.text_of("[data-step='0']");
}

/// By keyboard and shortcuts, without motion, and overshooting the goals.
fn in_haste_on_a_phone(page: &Page) {
    let size = json!({ "width": 360, "height": 740, "deviceScaleFactor": 1, "mobile": true });
    let calm = json!({ "features": [{ "name": "prefers-reduced-motion", "value": "reduce" }] });
    page.devtools("Emulation.setDeviceMetricsOverride", size);
    page.devtools("Emulation.setEmulatedMedia", calm);
    page.visit("");
    page.text_of(".way.primary");
    page.evaluate::<()>("location.hash = root.querySelector('.way.primary').hash");
    page.text_of("[data-lesson]");
    page.choose("Speed", "20×");
    for key in [Key::Tab; 30].into_iter().chain([Key::Escape, Key::Down]) {
        page.press(key);
    }
    for (control, times) in [("Decrease", 1), ("Increase", 12), ("Decrease", 8)] {
        for _ in 0..times {
            press_all(page, &format!("[aria-label^={control}]"));
            press_all(page, ".player [title^=Skip]");
        }
    }
    each_step(page, PLAY, |step| {
        answer(page, step + 1);
        press_all(page, ".fold");
        press_all(page, ".fold, .lesson-foot .small:nth-child(3)");
        press_all(page, ".lesson-foot .small:nth-child(2)");
        press_all(page, PLAY);
        press_all(page, ".task button");
    });
}

/// `work` does what each step asks, and `mover` is the button that is then pressed until it ends.
fn each_step(page: &Page, mover: &str, work: impl Fn(usize)) {
    page.text_of("[data-lesson]");
    let steps: usize = page.evaluate("return root.querySelectorAll('.steps button').length");
    for step in 0..steps {
        page.text_of(&format!("[data-step='{step}']"));
        work(step);
        let (mover, goal) = (json!(mover), json!(CAN_GO_ON));
        page.wait_for(&format!(
            "root.querySelector({goal}) ?? root.querySelector({mover})?.click()"
        ));
        page.evaluate::<()>(
            "for (const word of root.querySelectorAll('.lesson [role=button]')) {
               for (const type of ['mouseenter', 'mouseleave']) word.parentNode.dispatchEvent(new Event(type));
               word.focus();
               word.click();
               word.dispatchEvent(new KeyboardEvent('keydown', { key: 'Enter' }));
               word.click();
             }",
        );
        hover_everything(page);
        // The last step's button leads to the next lesson.
        if step + 1 < steps {
            press_all(page, CAN_GO_ON);
        }
    }
}

fn answer(page: &Page, choice: usize) {
    press_all(page, &format!(".choice:nth-of-type({})", choice % 3 + 1));
}

/// Stops time, draws one event after another, and starts it again.
fn step_through(page: &Page, events: u32) {
    for _ in 0..events {
        press_all(page, STEP);
    }
    press_all(page, PLAY);
}

/// Presses whatever matches, if anything does, and lets the page draw the result.
fn press_all(page: &Page, selector: &str) {
    page.eventually::<()>(&format!(
        "for (const it of root.querySelectorAll({})) if (it.checkVisibility()) it.click();
         for (const _ of [1, 2]) await new Promise(requestAnimationFrame)",
        json!(selector)
    ));
}

/// These events are never held.
fn hover_everything(page: &Page) {
    page.eventually::<()>(
        "const types = ['over', 'enter', 'down', 'move', 'up', 'cancel', 'leave', 'out'].flatMap((it) => [`pointer${it}`, `mouse${it}`]);
         for (const type of [...types, 'focusin', 'focusout', 'scroll']) {
           for (const it of root.querySelectorAll('*')) {
             if (it.checkVisibility()) it.dispatchEvent(new PointerEvent(type, { bubbles: /over|move|out|focus/.test(type) }));
           }
           await new Promise(requestAnimationFrame);
         }",
    );
}
