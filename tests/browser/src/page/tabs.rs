//! Opens and closes tabs, goes back, and restarts the browser.

use std::path::Path;

use super::Page;
use crate::browser::Browser;
use crate::poll::poll_until;
use crate::server::TestServer;

impl Page {
    /// Like [`blank`](Page::blank), in a browser that can be [restarted](Page::restart).
    pub fn blank_with_profile(servers: Vec<TestServer>, profile: &Path) -> Page {
        Page::blank_in(Browser::launch_with_profile(profile), servers)
    }

    /// Quits the browser, and starts it again with a blank tab.
    pub fn restart(&mut self, profile: &Path) {
        self.assert_no_errors();
        self.browser.quit();
        self.browser = Browser::launch_with_profile(profile);
        self.browser.call(self.browser.client.set_window_size(1440, 1000));
    }

    pub fn server(&self) -> &TestServer {
        &self.servers[0]
    }

    /// Runs `action` in a new tab, closes that tab, and returns to this one.
    #[track_caller]
    pub fn in_second_tab<T>(&self, action: impl FnOnce() -> T) -> T {
        let client = &self.browser.client;
        let first = self.browser.call(client.window());
        let second = self.browser.call(client.new_window(true)).handle;
        self.browser.call(client.switch_to_window(second));
        let result = action();
        self.browser.call(client.close_window());
        self.browser.call(client.switch_to_window(first));
        result
    }

    /// Closes this tab, and goes on in a new, blank one.
    #[track_caller]
    pub fn close_tab(&self) {
        let client = &self.browser.client;
        let next = self.browser.call(client.new_window(true)).handle;
        self.browser.call(client.close_window());
        self.browser.call(client.switch_to_window(next));
    }

    #[track_caller]
    pub fn go_back(&self) {
        self.browser.call(self.browser.client.back());
    }

    /// Goes into the page's first frame, and stays there until the tab loads another page.
    #[track_caller]
    pub fn enter_frame(&self) {
        poll_until("entering a frame", || {
            self.browser.try_call(self.browser.client.enter_frame(0))
        });
    }
}
