//! More tabs than one, and the ways in which a user leaves a page.

use std::path::Path;

use super::Page;
use crate::browser::Browser;
use crate::patience::until;
use crate::server::Server;

impl Page {
    /// As [`blank`](Page::blank), in a browser that can be [restarted](Page::restart).
    pub fn blank_with_profile(servers: Vec<Server>, profile: &Path) -> Page {
        Page::blank_in(Browser::launch_with_profile(profile), servers)
    }

    /// Quits the browser, and starts it again with a blank tab.
    pub fn restart(&mut self, profile: &Path) {
        self.assert_faultless();
        self.browser.quit();
        self.browser = Browser::launch_with_profile(profile);
        self.browser.call(self.browser.client.set_window_size(1440, 1000));
    }

    pub fn server(&self) -> &Server {
        &self.servers[0]
    }

    /// Does something in a new tab, closes that, and comes back to this one.
    #[track_caller]
    pub fn in_second_tab<T>(&self, act: impl FnOnce() -> T) -> T {
        let client = &self.browser.client;
        let first = self.browser.call(client.window());
        let second = self.browser.call(client.new_window(true)).handle;
        self.browser.call(client.switch_to_window(second));
        let result = act();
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
        until("entering a frame", || self.browser.attempt(self.browser.client.enter_frame(0)));
    }
}
