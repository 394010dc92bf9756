//! Each kind of work survives each way of leaving the page, in each host.

use setpoint_browser_tests::Page;

use crate::hosts::{BrowserProfile, HostKind};
use crate::work::{self, CourseView, WorkKind};
use crate::{ignore_failed_downloads, stored_keys};

#[derive(Clone, Copy, Debug, PartialEq)]
enum LeaveAction {
    Reload,
    Back,
    ClosedTab,
    Restart,
    SecondTab,
    FailedDownload,
}

const LEAVE_ACTIONS: [LeaveAction; 6] = [
    LeaveAction::Reload,
    LeaveAction::Back,
    LeaveAction::ClosedTab,
    LeaveAction::Restart,
    LeaveAction::SecondTab,
    LeaveAction::FailedDownload,
];

#[test]
fn all_work_comes_back_in_the_page() {
    all_work_comes_back(HostKind::Page);
}

#[test]
fn all_work_comes_back_in_the_element() {
    all_work_comes_back(HostKind::Element);
}

#[test]
fn all_work_comes_back_in_the_iframe() {
    all_work_comes_back(HostKind::Iframe);
}

#[test]
fn all_work_comes_back_in_the_single_file() {
    all_work_comes_back(HostKind::SingleFile);
}

#[test]
fn all_work_comes_back_in_scorm() {
    all_work_comes_back(HostKind::Scorm);
}

fn all_work_comes_back(host: HostKind) {
    let profile = BrowserProfile::of(host);
    let mut page = Page::blank_with_profile(vec![host.site().serve()], &profile.0);
    host.visit(&page);
    // The single file downloads nothing.
    for way in LEAVE_ACTIONS
        .into_iter()
        .filter(|way| (host, *way) != (HostKind::SingleFile, LeaveAction::FailedDownload))
    {
        let word = format!("{way:?}").to_lowercase();
        each_work(host, &page, &format!("making, before {way:?}"), |work| {
            (work.make)(&page, &word)
        });
        match way {
            LeaveAction::Reload => reload(host, &page),
            LeaveAction::Back => {
                page.visit("elsewhere.html");
                page.go_back();
                host.enter(&page);
            }
            LeaveAction::ClosedTab => {
                page.close_tab();
                host.visit(&page);
            }
            LeaveAction::Restart => {
                // WebDriver ends a browser with no warning to its pages.
                page.wait_for(&format!(
                    "JSON.stringify(localStorage).includes('kubectl get {word}')"
                ));
                page.restart(&profile.0);
                host.visit(&page);
            }
            LeaveAction::SecondTab => use_a_second_tab(host, &page, &word),
            LeaveAction::FailedDownload => fail_each_download(host, &page),
        }
        each_work(host, &page, &format!("checking, after {way:?}"), |work| {
            (work.check)(&page, &word)
        });
    }
    if host == HostKind::Scorm {
        assert_eq!(stored_keys(&page), [""; 0], "a platform's learners may share a computer");
    }
}

fn each_work(host: HostKind, page: &Page, occasion: &str, action: impl Fn(&WorkKind)) {
    let mut current_view = None;
    for work in work::ALL.iter().filter(|work| host.has_course() || work.view == CourseView::Lesson)
    {
        // This is shown only if the test fails.
        println!("{host:?}: {occasion}: {}", work.name);
        if current_view.replace(work.view) != Some(work.view) {
            work.view.go(page);
        }
        action(work);
    }
}

fn reload(host: HostKind, page: &Page) {
    page.reload();
    host.enter(page);
}

/// Checks that a second tab shows the shared work and has its own run. What is done there must take
/// nothing from the first tab.
fn use_a_second_tab(host: HostKind, page: &Page, word: &str) {
    page.in_second_tab(|| {
        host.visit(page);
        each_work(host, page, "checking, in a second tab", |work| {
            if !work.is_per_tab {
                (work.check)(page, word);
            }
        });
        if host.has_course() {
            work::create_config_map(page, "other-lesson-run");
            CourseView::Sandbox.go(page);
            work::create_config_map(page, "other-run");
        }
    });
    reload(host, page);
    CourseView::Lesson.go(page);
}

fn fail_each_download(host: HostKind, page: &Page) {
    for file in [".wasm", &format!("{}.md", crate::LESSON), "interpreter.wasm"] {
        page.server().fail(Some(file));
        reload(host, page);
        // Use `wait_for`, since the other waits fail on console errors.
        page.wait_for(
            "[...root.querySelectorAll('[role=alert]')].some(it => it.textContent.includes('503'))",
        );
        page.server().fail(None);
        page.click("Try again");
        page.wait_for("root.querySelector('[data-lesson]')");
        ignore_failed_downloads(page);
    }
}
