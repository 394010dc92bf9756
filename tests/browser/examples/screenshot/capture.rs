//! Captures a part of the page as an image, and draws numbered outlines on it.

use std::error::Error;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::{Value, json};
use setpoint_browser_tests::Page;

/// At this quality Chromium writes lossless WebP, which keeps small text sharp.
const LOSSLESS: u8 = 100;

/// A script that returns the smallest rectangle around all matches of `selector`, with `margin`
/// added, within the window.
const BOUNDS: &str = "
    const boxes = [...root.querySelectorAll(selector)].map(node => node.getBoundingClientRect());
    const edges = side => boxes.filter(box => box.width > 0).map(box => Math.round(box[side]));
    const x = Math.max(0, Math.min(...edges('left')) - margin);
    const y = Math.max(0, Math.min(...edges('top')) - margin);
    const right = Math.min(innerWidth, Math.max(...edges('right')) + margin);
    const bottom = Math.min(innerHeight, Math.max(...edges('bottom')) + margin);
    return { x, y, width: right - x, height: bottom - y, scale: 1 };";

/// A script that outlines the first match of each of `selectors`, and numbers them from 1.
const OUTLINES: &str = "
    selectors.forEach((selector, index) => {
        const box = root.querySelector(selector).getBoundingClientRect();
        const outline = root.appendChild(document.createElement('div'));
        outline.style.cssText = `position: fixed; z-index: 99; box-sizing: border-box;
            left: ${box.left + 2}px; top: ${box.top + 2}px;
            width: ${box.width - 4}px; height: ${box.height - 4}px;
            border: 2px solid #c2187a; border-radius: 6px`;
        const number = outline.appendChild(document.createElement('div'));
        number.textContent = index + 1;
        number.style.cssText = `position: absolute; left: 27%; bottom: 0; width: 28px;
            border-radius: 6px 6px 0 0; background: #c2187a; color: #fff;
            font: bold 18px/26px sans-serif; text-align: center`;
    });";

/// A page that is ready to be captured, and the part of it to capture.
pub struct Subject {
    page: Page,
    selector: &'static str,
    margin: u32,
}

impl Subject {
    pub fn whole(page: Page) -> Subject {
        Subject::part(page, ".frame")
    }

    /// The area that all matches of a CSS selector cover together.
    pub fn part(page: Page, selector: &'static str) -> Subject {
        Subject { page, selector, margin: 0 }
    }

    pub fn with_margin(self, margin: u32) -> Subject {
        Subject { margin, ..self }
    }

    /// Returns the image, as WebP.
    pub fn capture(self) -> Result<Vec<u8>, Box<dyn Error>> {
        let Subject { page, selector, margin } = self;
        page.text_of(selector);
        page.wait_for("!root.querySelector('.summary').innerText.includes('Checking')");
        let arguments = format!("const selector = {}, margin = {margin};", json!(selector));
        let clip: Value = page.evaluate(&(arguments + BOUNDS));
        let options = json!({ "format": "webp", "quality": LOSSLESS, "clip": clip });
        let reply = page.devtools("Page.captureScreenshot", options);
        Ok(STANDARD.decode(reply["data"].as_str().ok_or("the browser returned no image")?)?)
    }
}

pub fn number_parts(page: &Page, selectors: &[&str]) {
    page.evaluate::<()>(&format!("const selectors = {};{OUTLINES}", json!(selectors)));
}
