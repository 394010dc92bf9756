//! Drives the playground in a browser of its own.

mod accessibility;
mod hosted;
mod tabs;

use std::thread;
use std::time::Duration;

use fantoccini::actions::{
    InputSource, KeyAction, KeyActions, MOUSE_BUTTON_LEFT, MouseActions, PointerAction,
};
use fantoccini::elements::Element;
use fantoccini::key::Key;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::browser::Browser;
use crate::poll::poll_until;
use crate::screen::{self, Screen, TerminalEntry};
use crate::server::TestServer;

/// The window's inner size in CSS pixels, and the reader's colour preference.
#[derive(Clone, Copy, Debug)]
pub struct Viewport {
    pub width: u32,
    pub height: u32,
    pub dark: bool,
}

impl Viewport {
    pub const DESKTOP: Viewport = Viewport { width: 1440, height: 900, dark: false };
    pub const PHONE: Viewport = Viewport { width: 360, height: 740, dark: false };
}

/// An open page. When dropped, it fails the test if there are any [`errors`](Page::errors).
pub struct Page {
    browser: Browser,
    servers: Vec<TestServer>,
}

impl Page {
    /// Opens the sandbox.
    #[track_caller]
    pub fn open(viewport: Viewport) -> Page {
        Page::open_at(viewport, "#sandbox")
    }

    /// Opens the site at a URL fragment, which is empty or begins with `#`.
    #[track_caller]
    pub fn open_at(viewport: Viewport, fragment: &str) -> Page {
        let page = Page { browser: Browser::launch(), servers: vec![TestServer::start()] };
        page.emulate(viewport, false);
        page.browser.call(page.browser.client.goto(&(page.servers[0].url() + fragment)));
        page.wait_until("the page is drawn", |_| true);
        page
    }

    #[track_caller]
    pub fn reload(&self) {
        self.browser.call(self.browser.client.refresh());
    }

    /// Reads the screen. It waits for the page to be drawn, since a load may have only just begun.
    #[track_caller]
    pub fn screen(&self) -> Screen {
        poll_until("reading the screen", || self.try_evaluate(screen::READ_SCREEN, &[]))
    }

    /// Waits for a screen that satisfies `condition`, and returns it.
    #[track_caller]
    pub fn wait_until(&self, what: &str, mut condition: impl FnMut(&Screen) -> bool) -> Screen {
        poll_until(&format!("waiting until {what}"), || {
            self.assert_no_errors();
            let screen: Screen = self.try_evaluate(screen::READ_SCREEN, &[])?;
            if condition(&screen) { Ok(screen) } else { Err(format!("{screen:#?}")) }
        })
    }

    /// Waits until `script`, which returns a list of problems, returns an empty list.
    #[track_caller]
    pub fn wait_until_none(&self, description: &str, script: &str) {
        poll_until(&format!("waiting while {description}"), || {
            let found: Vec<String> = self.try_evaluate(script, &[])?;
            if found.is_empty() { Ok(()) } else { Err(found.join("\n")) }
        });
    }

    /// Waits for a match of a CSS selector, and returns the first one's text.
    #[track_caller]
    pub fn text_of(&self, selector: &str) -> String {
        let script = "return root.querySelector(arguments[0])?.textContent ?? null";
        poll_until(&format!("finding {selector}"), || {
            self.assert_no_errors();
            let found: Option<String> = self.try_evaluate(script, &[selector])?;
            found
                .ok_or_else(|| self.evaluate("return root.querySelector('.root')?.innerText ?? ''"))
        })
    }

    /// Waits until a match of a CSS selector contains this text. For an input field, it checks the
    /// value.
    #[track_caller]
    pub fn wait_for_text(&self, selector: &str, text: &str) {
        let script = "return [...root.querySelectorAll(arguments[0])]
            .map((found) => found.matches('input, textarea, [role=textbox]') ? found.value : found.textContent)";
        poll_until(&format!("waiting until {selector} says {text:?}"), || {
            let texts: Vec<String> = self.try_evaluate(script, &[selector])?;
            let is_shown = texts.iter().any(|shown| shown.contains(text));
            if is_shown { Ok(()) } else { Err(format!("it says {texts:?}")) }
        });
    }

    /// Returns the value of the input field with this accessible name.
    #[track_caller]
    pub fn value(&self, name: &str) -> String {
        let value = || self.browser.try_call(self.find_control(name)?.prop("value"));
        poll_until(&format!("reading {name:?}"), value).unwrap_or_default()
    }

    /// Runs the body of a function in the page, with `root` bound to the shadow root.
    #[track_caller]
    pub fn evaluate<T: DeserializeOwned>(&self, script: &str) -> T {
        self.try_evaluate(script, &[]).expect("the script should run")
    }

    /// Returns console warnings and errors, and requests for anything but the site's own files,
    /// since the last call.
    pub fn errors(&self) -> Vec<String> {
        let is_ours = |url: &str| {
            let is_icon = |server: &TestServer| url == server.origin() + "/favicon.ico";
            self.servers.iter().any(|server| url.starts_with(&server.url()) || is_icon(server))
        };
        let external = self.browser.requests().into_iter().filter(|url| !is_ours(url));
        let external = external.map(|url| format!("a request left the site: {url}"));
        external.chain(self.browser.console_errors()).collect()
    }

    pub fn screenshot(&self) -> Vec<u8> {
        self.browser.call(self.browser.client.screenshot())
    }

    #[track_caller]
    fn assert_no_errors(&self) {
        let errors = self.errors();
        assert!(errors.is_empty(), "the page misbehaved:\n{}", errors.join("\n"));
    }

    fn try_evaluate<T: DeserializeOwned>(&self, script: &str, args: &[&str]) -> Result<T, String> {
        let host = "document.querySelector('div#setpoint, setpoint-lab')";
        let script = format!("const root = {host}?.shadowRoot;{script}");
        let args = args.iter().map(|arg| json!(arg)).collect();
        let value = self.browser.try_call(self.browser.client.execute(&script, args))?;
        serde_json::from_value(value).map_err(|error| error.to_string())
    }

    fn elements(&self, selector: &str) -> Result<Vec<Element>, String> {
        let script = "return [...root.querySelectorAll(arguments[0])]";
        let found: Vec<Value> = self.try_evaluate(script, &[selector])?;
        Ok(found.iter().filter_map(|element| self.browser.element(element)).collect())
    }

    /// Finds the control with exactly this accessible name. Hidden and inert controls have no name.
    fn find_control(&self, name: &str) -> Result<Element, String> {
        // Computing a name costs a round trip, so controls whose markup contains the name come
        // first.
        let script = "
            const all = [...root.querySelectorAll('button, input, select, textarea, summary, a[href], [role=textbox]')];
            const has = (it) => [it.ariaLabel, it.title, it.textContent, it.labels?.[0]?.textContent]
                .some((text) => text?.includes(arguments[0]));
            return [...all.filter(has), ...all.filter((it) => !has(it))]";
        let controls: Vec<Value> = self.try_evaluate(script, &[name])?;
        let mut others = Vec::new();
        for control in controls.iter().filter_map(|element| self.browser.element(element)) {
            match self.browser.accessible_name(&control)? {
                found if found == name => return Ok(control),
                other => others.push(other),
            }
        }
        Err(format!("no control has that name among {others:?}"))
    }
}

/// Mouse input.
impl Page {
    /// Clicks the control with this name. If that is only in a closed menu, it opens the menu first.
    #[track_caller]
    pub fn click(&self, name: &str) {
        let menu_button = "
            const named = [...root.querySelectorAll('button')]
                .filter((it) => (it.ariaLabel ?? it.textContent.trim()) == arguments[0]);
            if (named.some((it) => it.checkVisibility())) return null;
            const menu = named.map((it) => it.closest('.menu')).find(Boolean);
            return menu ? root.querySelector(`[popovertarget=${menu.id}]`) : null";
        poll_until(&format!("clicking {name:?}"), || {
            if let Some(button) = self.browser.element(&self.try_evaluate(menu_button, &[name])?) {
                self.browser.try_call(button.click())?;
            }
            self.browser.try_call(self.find_control(name)?.click())
        });
    }

    /// Clicks the first match of a CSS selector. This is for controls whose names come from a
    /// lesson.
    #[track_caller]
    pub fn click_on(&self, selector: &str) {
        self.text_of(selector);
        poll_until(&format!("clicking {selector}"), || {
            self.browser.try_call(self.elements(selector)?.first().ok_or("it has gone")?.click())
        });
    }

    #[track_caller]
    pub fn choose(&self, name: &str, option: &str) {
        poll_until(&format!("choosing {option:?} for {name:?}"), || {
            self.browser.try_call(self.find_control(name)?.select_by_label(option))
        });
    }

    /// Drags a pod's card by its top edge, and drops it in the middle of `destination`, which is a
    /// CSS selector.
    #[track_caller]
    pub fn drag(&self, pod: &str, destination: &str) {
        let card = format!("[data-pod='{pod}']");
        let [_, top, _] = self.settled_position(&card);
        // The middle of a compact card's top edge is a button.
        let left = format!("return root.querySelector({card:?}).getBoundingClientRect().left");
        let x = self.evaluate::<f64>(&left).round() + 10.0;
        let point =
            |x, y| PointerAction::MoveTo { duration: Some(Duration::from_millis(50)), x, y };
        let mouse = || MouseActions::new("mouse".to_owned());
        let lift = mouse()
            .then(point(x, top + 6.0))
            .then(PointerAction::Down { button: MOUSE_BUTTON_LEFT })
            .then(point(x, top + 24.0));
        self.browser.call(self.browser.client.perform_actions(lift));

        // A destination may appear only once a drag has begun.
        let [x, _, middle] = self.settled_position(destination);
        let drop =
            mouse().then(point(x, middle)).then(PointerAction::Up { button: MOUSE_BUTTON_LEFT });
        self.browser.call(self.browser.client.perform_actions(drop));
    }

    /// Drags along a slider, between two fractions of its width.
    #[track_caller]
    pub fn slide(&self, name: &str, from: f64, to: f64) {
        let rectangle = || self.browser.try_call(self.find_control(name)?.rectangle());
        let (left, top, width, height) = poll_until(&format!("finding {name:?}"), rectangle);
        let point = |fraction: f64| PointerAction::MoveTo {
            duration: Some(Duration::from_millis(50)),
            x: (left + width * fraction).round(),
            y: (top + height / 2.0).round(),
        };
        let drag = MouseActions::new("mouse".to_owned())
            .then(point(from))
            .then(PointerAction::Down { button: MOUSE_BUTTON_LEFT })
            .then(point(to))
            .then(PointerAction::Up { button: MOUSE_BUTTON_LEFT });
        self.browser.call(self.browser.client.perform_actions(drag));
    }

    /// Waits for an element to stop moving, and returns its centre x, top y and centre y.
    #[track_caller]
    fn settled_position(&self, selector: &str) -> [f64; 3] {
        let script = "const box = root.querySelector(arguments[0]).getBoundingClientRect();
            return [box.x + box.width / 2, box.y, box.y + box.height / 2].map(Math.round)";
        let mut last = None;
        poll_until(&format!("waiting for {selector} to come to rest"), || {
            let position = self.try_evaluate(script, &[selector])?;
            if last.replace(position) == Some(position) {
                Ok(position)
            } else {
                Err("it moves".to_owned())
            }
        })
    }
}

/// Keyboard input.
impl Page {
    /// Replaces the text in a field.
    #[track_caller]
    pub fn fill(&self, name: &str, text: &str) {
        self.click(name);
        self.select_all();
        self.press(Key::Backspace);
        self.type_text(text);
    }

    /// Replaces the text in a field in one edit, and leaves the caret there.
    #[track_caller]
    pub fn write(&self, name: &str, text: &str) {
        self.fill(name, "");
        self.devtools("Input.insertText", json!({ "text": text }));
    }

    /// The code editor draws only the lines in view, so it must see the shortcut itself.
    fn select_all(&self) {
        let modifiers = if cfg!(target_os = "macos") { 4 } else { 2 };
        let event = json!({ "type": "rawKeyDown", "key": "a", "modifiers": modifiers, "commands": ["selectAll"] });
        self.browser.devtools("Input.dispatchKeyEvent", event);
    }

    /// Pastes into a field, by way of the clipboard.
    #[track_caller]
    pub fn paste(&self, name: &str, text: &str) {
        self.click(name);
        let copy =
            self.try_evaluate::<()>("return navigator.clipboard.writeText(arguments[0])", &[text]);
        copy.expect("a click should unlock the clipboard");
        self.send_edit_command("paste");
    }

    /// Types a line in the terminal, and waits for it to finish.
    #[track_caller]
    pub fn run(&self, line: &str) -> TerminalEntry {
        let earlier = self.screen().terminal.len();
        self.fill("Terminal", line);
        self.press(Key::Enter);
        let mut screen = self.wait_until(&format!("`{line}` finishes"), |screen| {
            screen.terminal.get(earlier).is_some_and(|entry| !entry.exit.is_empty())
        });
        screen.terminal.swap_remove(earlier)
    }

    /// Types into whatever has the focus.
    pub fn type_text(&self, text: &str) {
        let strokes =
            text.chars().flat_map(|value| [KeyAction::Down { value }, KeyAction::Up { value }]);
        let keys = strokes.fold(KeyActions::new("keyboard".to_owned()), KeyActions::then);
        self.browser.call(self.browser.client.perform_actions(keys));
    }

    pub fn press(&self, key: Key) {
        self.type_text(&key);
    }

    /// Presses Tab until the control has the focus.
    #[track_caller]
    pub fn tab_to(&self, name: &str) {
        let mut visited = Vec::new();
        poll_until(&format!("tabbing to {name:?}"), || match self.focused() {
            Some(focused) if focused == name => Ok(()),
            other => {
                visited.extend(other.filter(|other| !visited.contains(other)));
                self.press(Key::Tab);
                Err(format!("Tab reaches only {visited:?}"))
            }
        });
    }

    /// The accessible name of what has the focus, if that is inside the playground.
    pub fn focused(&self) -> Option<String> {
        let element = self.browser.element(&self.evaluate("return root.activeElement"))?;
        self.browser.accessible_name(&element).ok()
    }

    /// Sends an editing command by name, since its keyboard shortcut differs between platforms.
    fn send_edit_command(&self, command: &str) {
        let event = json!({ "type": "rawKeyDown", "commands": [command] });
        self.browser.devtools("Input.dispatchKeyEvent", event);
    }
}

impl Drop for Page {
    fn drop(&mut self) {
        if !thread::panicking() {
            self.assert_no_errors();
        }
    }
}
