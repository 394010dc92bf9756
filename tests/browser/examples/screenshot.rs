//! Takes the README's picture: the opening scene, just after a pod has left its ReplicaSet.

use std::{env, fs, io};

use setpoint_browser_tests::{Key, Page, Viewport};

fn main() -> io::Result<()> {
    let path = env::args_os().nth(1).ok_or_else(|| io::Error::other("name the file to write"))?;
    let page = Page::open(Viewport::DESKTOP);
    let opening = page.wait_until("the scene is ready", |screen| screen.ladder() == "3 3 3 3 3");

    page.click(&format!("Relabel {}", opening.pods[0].name));
    page.fill("Value of app", "debug");
    page.press(Key::Enter);
    page.wait_until("the pod is replaced", |screen| screen.ready_pods().len() == 4);

    page.click(&format!("Make unready {}", opening.pods[1].name));
    let unready = page.wait_until("one is unready", |screen| screen.ladder() == "3 3 3 2 2");
    page.wait_until("requests go to the other two", |screen| {
        screen.clock_ms > unready.clock_ms + 3000 && !screen.requests_to.is_empty()
    });
    fs::write(path, page.screenshot())
}
