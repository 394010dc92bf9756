//! Someone else's page, with Setpoint in it. `root` is then the shadow root of its first lab.

use serde::de::DeserializeOwned;
use serde_json::Value;

use super::Page;
use crate::browser::Browser;
use crate::patience::until;
use crate::server::Server;

impl Page {
    /// A blank tab, which may request only what these serve.
    pub fn blank(servers: Vec<Server>) -> Page {
        Page::blank_in(Browser::launch(), servers)
    }

    /// Firefox keeps no logs for WebDriver, and takes no DevTools command.
    pub fn blank_in_firefox(servers: Vec<Server>) -> Page {
        Page::blank_in(Browser::launch_firefox(), servers)
    }

    /// As [`blank`](Page::blank), for a benchmark that reads a [`trace`](Page::trace).
    pub fn blank_tracing(servers: Vec<Server>, categories: &str) -> Page {
        Page::blank_in(Browser::launch_tracing(categories), servers)
    }

    /// The events of Chromium's trace since the last call.
    pub fn trace(&self) -> Vec<Value> {
        self.browser.trace()
    }

    pub(super) fn blank_in(browser: Browser, servers: Vec<Server>) -> Page {
        browser.call(browser.client.set_window_size(1440, 1000));
        Page { browser, servers }
    }

    /// Goes to a whole address, or to one that is relative to the first server's.
    #[track_caller]
    pub fn visit(&self, address: &str) {
        let site = self.servers.first().filter(|_| !address.starts_with("file:"));
        let url = site.map(Server::url).unwrap_or_default() + address;
        self.browser.call(self.browser.client.goto(&url));
    }

    /// As [`evaluate`](Page::evaluate), for the body of an async function.
    #[track_caller]
    pub fn eventually<T: DeserializeOwned>(&self, body: &str) -> T {
        self.evaluate(&format!("return (async () => {{ {body} }})()"))
    }

    /// Waits until the expression is true. Until then, it may throw.
    #[track_caller]
    pub fn wait_for(&self, expression: &str) {
        until(&format!("waiting for {expression}"), || {
            let holds = self.try_evaluate(&format!("return Boolean({expression})"), &[])?;
            let shown =
                || self.try_evaluate("return root?.textContent ?? document.body.innerText", &[]);
            if holds { Ok(()) } else { Err(shown()?) }
        });
    }

    /// Clicks the element that the expression gives.
    #[track_caller]
    pub fn click_found(&self, expression: &str) {
        until(&format!("clicking {expression}"), || {
            let found = self.try_evaluate(&format!("return {expression}"), &[])?;
            self.browser.attempt(self.browser.element(&found).ok_or("there is none")?.click())
        });
    }

    /// Does something inside one of the page's frames.
    #[track_caller]
    pub fn in_frame<T>(&self, index: u16, act: impl FnOnce() -> T) -> T {
        until("entering a frame", || self.browser.attempt(self.browser.client.enter_frame(index)));
        let result = act();
        self.browser.call(self.browser.client.enter_parent_frame());
        result
    }

    #[track_caller]
    pub fn devtools(&self, command: &str, parameters: Value) -> Value {
        self.browser.devtools(command, parameters)
    }
}
