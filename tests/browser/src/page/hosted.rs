//! Drives a host page that embeds Setpoint. In scripts, `root` is the shadow root of its first lab.

use serde::de::DeserializeOwned;
use serde_json::Value;

use super::Page;
use crate::browser::Browser;
use crate::poll::poll_until;
use crate::server::TestServer;

impl Page {
    /// Opens a blank tab. A request to anything but these servers counts as an error.
    pub fn blank(servers: Vec<TestServer>) -> Page {
        Page::blank_in(Browser::launch(), servers)
    }

    /// Opens a blank tab in Firefox, which has no WebDriver logs and no DevTools commands.
    pub fn blank_in_firefox(servers: Vec<TestServer>) -> Page {
        Page::blank_in(Browser::launch_firefox(), servers)
    }

    /// Like [`blank`](Page::blank), for a benchmark that reads a [`trace`](Page::trace).
    pub fn blank_tracing(servers: Vec<TestServer>, categories: &str) -> Page {
        Page::blank_in(Browser::launch_tracing(categories), servers)
    }

    /// The events of Chromium's trace since the last call.
    pub fn trace(&self) -> Vec<Value> {
        self.browser.trace()
    }

    pub(super) fn blank_in(browser: Browser, servers: Vec<TestServer>) -> Page {
        browser.call(browser.client.set_window_size(1440, 1000));
        Page { browser, servers }
    }

    /// Navigates to a `file:` URL, or to an address relative to the first server's URL.
    #[track_caller]
    pub fn visit(&self, address: &str) {
        let site = self.servers.first().filter(|_| !address.starts_with("file:"));
        let url = site.map(TestServer::url).unwrap_or_default() + address;
        self.browser.call(self.browser.client.goto(&url));
    }

    /// Like [`evaluate`](Page::evaluate), for the body of an async function.
    #[track_caller]
    pub fn evaluate_async<T: DeserializeOwned>(&self, body: &str) -> T {
        self.evaluate(&format!("return (async () => {{ {body} }})()"))
    }

    /// Waits until the expression is true. Until then, it may throw.
    #[track_caller]
    pub fn wait_for(&self, expression: &str) {
        poll_until(&format!("waiting for {expression}"), || {
            let holds = self.try_evaluate(&format!("return Boolean({expression})"), &[])?;
            let shown =
                || self.try_evaluate("return root?.textContent ?? document.body.innerText", &[]);
            if holds { Ok(()) } else { Err(shown()?) }
        });
    }

    /// Clicks the element that the expression gives.
    #[track_caller]
    pub fn click_element(&self, expression: &str) {
        poll_until(&format!("clicking {expression}"), || {
            let found = self.try_evaluate(&format!("return {expression}"), &[])?;
            self.browser.try_call(self.browser.element(&found).ok_or("there is none")?.click())
        });
    }

    /// Runs `action` inside one of the page's frames.
    #[track_caller]
    pub fn in_frame<T>(&self, index: u16, action: impl FnOnce() -> T) -> T {
        poll_until("entering a frame", || {
            self.browser.try_call(self.browser.client.enter_frame(index))
        });
        let result = action();
        self.browser.call(self.browser.client.enter_parent_frame());
        result
    }

    #[track_caller]
    pub fn devtools(&self, command: &str, parameters: Value) -> Value {
        self.browser.devtools(command, parameters)
    }
}
