//! Plays the welcome and the first lesson on a site whose module has probes, and writes down which
//! functions ran. `cargo xtask dist` puts those in the page's first half.
//!
//! It presses all that web/js/page/first-path.js lets through, in order and then at random, since
//! a learner who reaches any other code has to wait for the rest.

use std::{env, fs, io};

use serde_json::json;
use setpoint_browser_tests::{Key, Page, Site};

/// The size of the probe table. It has one byte for each function, and there are far fewer
/// functions than this.
const MARKS: usize = 65536;
const KEEP_MEMORY: &str = "
    const instantiate = WebAssembly.instantiate;
    WebAssembly.instantiate = async (...args) => {
      const instance = await instantiate(...args);
      globalThis.memory = instance.exports.memory;
      return instance;
    };";

const START: &str = ".way.primary";
const STEP: &str = ".player [title^='Go to the next']";
const SKIP: &str = ".player [title^=Skip]";
const PLAY: &str = ".play.primary";
const KILL: &str = "[data-control=kill]";
const FEWER: &str = "[aria-label^=Decrease]";
const MORE: &str = "[aria-label^=Increase]";
const HINT: &str = ".lesson-foot .small:nth-child(1)";
const SHOW_ME: &str = ".lesson-foot .small:nth-child(2)";
const RESTART: &str = ".lesson-foot .small:nth-child(3)";
const SET_RIGHT: &str = "[data-mismatch] button";
const NEXT: &str = ".lesson-foot .primary[aria-disabled=false]";

fn main() -> io::Result<()> {
    let [site, marks] = [1, 2].map(|index| env::args_os().nth(index));
    let (site, marks) = site.zip(marks).ok_or(io::Error::other("name the site and a file"))?;

    let mut ran = vec![0; MARKS];
    let mut rehearse = |play: &dyn Fn(&Page)| {
        let page = Page::blank(vec![Site::default().folder("", site.clone().into()).serve()]);
        page.devtools("Page.addScriptToEvaluateOnNewDocument", json!({ "source": KEEP_MEMORY }));
        play(&page);
        page.evaluate::<()>(
            "for (const type of ['pageshow', 'visibilitychange', 'beforeunload', 'pagehide', 'hashchange'])
               dispatchEvent(new Event(type))",
        );
        let read = format!("return [...new Uint8Array(memory.buffer, 0, {MARKS})]");
        ran.iter_mut().zip(page.evaluate::<Vec<u8>>(&read)).for_each(|(ran, mark)| *ran |= mark);
        page.evaluate::<String>("return location.hash")
    };
    let lesson = rehearse(&play_carefully);
    rehearse(&|page| play_quickly_on_phone(page, &lesson));
    rehearse(&play_randomly);
    rehearse(&|page| play_with_mistakes(page, &lesson));
    fs::write(marks, ran)
}

/// Plays the lesson one event at a time, with every hint.
fn play_carefully(page: &Page) {
    page.visit("");
    let opening = page.wait_until("requests flow", |screen| !screen.requests_to.is_empty());
    for control in [KILL, FEWER, MORE] {
        press(page, control);
        let pressed = page.screen().clock_ms;
        page.wait_until("it has had its effect", |screen| screen.clock_ms > pressed + 2500);
    }
    page.wait_until("the autosave has come", |screen| screen.clock_ms > opening.clock_ms + 11_000);
    hover_everything(page);
    page.click_on("[data-theme-switch]");
    page.click_on(START);
    each_step(page, STEP, |step| {
        answer(page, step);
        press(page, HINT);
        match step {
            0 => (0..2).for_each(|_| press(page, MORE)),
            1 => press(page, KILL),
            _ => {}
        }
    });
    press(page, ".steps button");
    page.text_of("[data-step='0']");
}

/// Plays on a phone, straight from the lesson's URL, with reduced motion, the keyboard and every
/// shortcut.
fn play_quickly_on_phone(page: &Page, lesson: &str) {
    let size = json!({ "width": 360, "height": 740, "deviceScaleFactor": 1, "mobile": true });
    let reduced_motion =
        json!({ "features": [{ "name": "prefers-reduced-motion", "value": "reduce" }] });
    page.devtools("Emulation.setDeviceMetricsOverride", size);
    page.devtools("Emulation.setEmulatedMedia", reduced_motion);
    // Pretend to be Safari, whose users get a warning that storage will not last.
    let be_safari = "Object.defineProperty(navigator, 'vendor', { value: 'Apple Computer, Inc.' })";
    page.devtools("Page.addScriptToEvaluateOnNewDocument", json!({ "source": be_safari }));
    page.visit(lesson);
    page.text_of("[data-lesson]");
    page.choose("Speed", "20×");
    for key in [Key::Tab; 30].into_iter().chain([Key::Escape, Key::Down]) {
        page.press(key);
    }
    each_step(page, PLAY, |step| {
        // A slow device has paths of its own: the clock falls behind, and work waits for a frame.
        let slowdown = if step == 1 { 12 } else { 1 };
        page.devtools("Emulation.setCPUThrottlingRate", json!({ "rate": slowdown }));
        answer(page, step + 1);
        for control in [".skip", ".fold", ".fold", RESTART, SHOW_ME, PLAY, ".task button"] {
            press(page, control);
        }
    });
}

/// Presses controls regardless of the goals: down to no pods, up to dozens, and anything in
/// between.
fn play_randomly(page: &Page) {
    let mut seed = 1_u32;
    let mut press_randomly = |times| {
        let controls = [KILL, KILL, FEWER, MORE, MORE, STEP, SKIP, PLAY, ".play", HINT];
        for _ in 0..times {
            seed = seed.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
            press(page, controls[(seed >> 16) as usize % controls.len()]);
        }
    };
    let sweep = || {
        for (control, times) in [(FEWER, 8), (SKIP, 3), (MORE, 24), (SKIP, 3), (FEWER, 22)] {
            (0..times).for_each(|_| press(page, control));
            press(page, PLAY);
        }
    };
    page.visit("");
    page.text_of(START);
    sweep();
    press_randomly(60);
    page.evaluate::<()>(&format!("location.hash = root.querySelector('{START}').hash"));
    page.choose("Speed", "5×");
    each_step(page, PLAY, |step| {
        answer(page, step + 2);
        if step == 1 {
            sweep();
        }
        press_randomly(25);
        // "Show me" restarts the step, so that it can still be finished.
        press(page, SHOW_ME);
    });
}

/// Causes each mismatch that the lesson can report, and presses the button that fixes it.
fn play_with_mistakes(page: &Page, lesson: &str) {
    page.visit(lesson);
    page.text_of("[data-lesson]");
    page.choose("Speed", "20×");
    each_step(page, PLAY, |step| {
        // The presses after the previous step have left the cluster in a state that this step does
        // not expect.
        press(page, SET_RIGHT);
        answer(page, step);
        for controls in [[FEWER; 4], [MORE; 4], [KILL; 4]] {
            controls.into_iter().for_each(|control| press(page, control));
            page.evaluate_async::<()>("await new Promise((done) => setTimeout(done, 700))");
            press(page, SET_RIGHT);
        }
        press(page, SHOW_ME);
        finish_step(page, PLAY);
        (0..2).for_each(|_| press(page, MORE));
    });
}

/// Presses `advance_button` until the step is done, and deals with whatever stands in the way.
fn finish_step(page: &Page, advance_button: &str) {
    let obstacles = json!(format!("{SET_RIGHT}, [data-phase=asking] .choice"));
    let is_over = format!("root.querySelector({}) ?? root.querySelector({obstacles})", json!(NEXT));
    loop {
        page.wait_for(&format!(
            "{is_over} ?? root.querySelector({})?.click()",
            json!(advance_button)
        ));
        if page.evaluate(&format!("return Boolean(root.querySelector({}))", json!(NEXT))) {
            return;
        }
        for control in [SET_RIGHT, "[data-phase=asking] .choice", SHOW_ME] {
            press(page, control);
        }
    }
}

/// `work` does what each step asks, and `advance_button` is the button that is then pressed until
/// it ends.
fn each_step(page: &Page, advance_button: &str, mut work: impl FnMut(usize)) {
    page.text_of("[data-lesson]");
    let steps: usize = page.evaluate("return root.querySelectorAll('.steps button').length");
    for step in 0..steps {
        page.text_of(&format!("[data-step='{step}']"));
        work(step);
        finish_step(page, advance_button);
        page.evaluate::<()>(
            "for (const word of root.querySelectorAll('.lesson [role=button]')) {
               word.focus();
               word.click();
               word.dispatchEvent(new KeyboardEvent('keydown', { key: 'Enter' }));
               word.click();
             }",
        );
        hover_everything(page);
        // The screen reader's narration describes the stage once it has been still for a second.
        page.evaluate_async::<()>("await new Promise((done) => setTimeout(done, 1200))");
        // The last step's button leads to the next lesson.
        if step + 1 < steps {
            press(page, NEXT);
        }
    }
}

fn answer(page: &Page, choice: usize) {
    press(page, &format!(".choice:nth-of-type({})", choice % 3 + 1));
}

/// Presses the first match that is on offer, if there is one, and lets the page draw the result.
fn press(page: &Page, selector: &str) {
    page.evaluate_async::<()>(&format!(
        "const isOffered = (it) => it.checkVisibility() && it.ariaDisabled != 'true';
         const control = [...root.querySelectorAll({})].find(isOffered);
         control?.focus();
         control?.click();
         for (const _ of [1, 2]) await new Promise(requestAnimationFrame)",
        json!(selector)
    ));
}

/// Sends pointer, focus and scroll events to every element. The page never holds these back, so
/// their handlers must be in the first half.
fn hover_everything(page: &Page) {
    page.evaluate_async::<()>(
        "const moves = ['over', 'enter', 'down', 'move', 'up', 'cancel', 'leave', 'out'];
         const types = moves.flatMap((it) => [`pointer${it}`, `mouse${it}`]);
         for (const type of [...types, 'focusin', 'focusout', 'scroll']) {
           for (const it of root.querySelectorAll('*')) {
             if (it.checkVisibility()) it.dispatchEvent(new PointerEvent(type));
           }
           await new Promise(requestAnimationFrame);
         }",
    );
}
