//! Each kind of work, in each host, through each way of leaving.

use setpoint_browser_tests::Page;

use crate::hosts::{Host, Profile};
use crate::work::{self, Place, Work};
use crate::{excuse_failed_downloads, stored_keys};

#[derive(Clone, Copy, Debug, PartialEq)]
enum Way {
    Reload,
    Back,
    ClosedTab,
    Restart,
    SecondTab,
    FailedDownload,
}

const WAYS: [Way; 6] =
    [Way::Reload, Way::Back, Way::ClosedTab, Way::Restart, Way::SecondTab, Way::FailedDownload];

#[test]
fn all_work_comes_back_in_the_page() {
    all_work_comes_back(Host::Page);
}

#[test]
fn all_work_comes_back_in_the_element() {
    all_work_comes_back(Host::Element);
}

#[test]
fn all_work_comes_back_in_the_iframe() {
    all_work_comes_back(Host::Iframe);
}

#[test]
fn all_work_comes_back_in_the_single_file() {
    all_work_comes_back(Host::SingleFile);
}

#[test]
fn all_work_comes_back_in_scorm() {
    all_work_comes_back(Host::Scorm);
}

fn all_work_comes_back(host: Host) {
    let profile = Profile::of(host);
    let mut page = Page::blank_with_profile(vec![host.site().serve()], &profile.0);
    host.visit(&page);
    // The single file downloads nothing.
    for way in
        WAYS.into_iter().filter(|way| (host, *way) != (Host::SingleFile, Way::FailedDownload))
    {
        let word = format!("{way:?}").to_lowercase();
        each_work(host, &page, &format!("making, before {way:?}"), |work| {
            (work.make)(&page, &word)
        });
        match way {
            Way::Reload => reload(host, &page),
            Way::Back => {
                page.visit("elsewhere.html");
                page.go_back();
                host.enter(&page);
            }
            Way::ClosedTab => {
                page.close_tab();
                host.visit(&page);
            }
            Way::Restart => {
                // WebDriver ends a browser with no warning to its pages.
                page.wait_for(&format!(
                    "JSON.stringify(localStorage).includes('kubectl get {word}')"
                ));
                page.restart(&profile.0);
                host.visit(&page);
            }
            Way::SecondTab => use_a_second_tab(host, &page, &word),
            Way::FailedDownload => fail_each_download(host, &page),
        }
        each_work(host, &page, &format!("checking, after {way:?}"), |work| {
            (work.check)(&page, &word)
        });
    }
    if host == Host::Scorm {
        assert_eq!(stored_keys(&page), [""; 0], "a platform's learners may share a computer");
    }
}

fn each_work(host: Host, page: &Page, occasion: &str, act: impl Fn(&Work)) {
    let mut place = None;
    for work in work::ALL.iter().filter(|work| host.has_course() || work.place == Place::Lesson) {
        // Shown only if the test fails.
        println!("{host:?}: {occasion}: {}", work.name);
        if place.replace(work.place) != Some(work.place) {
            work.place.go(page);
        }
        act(work);
    }
}

fn reload(host: Host, page: &Page) {
    page.reload();
    host.enter(page);
}

/// It shows what the tabs share, and has a run of its own. What it does there takes nothing from the first.
fn use_a_second_tab(host: Host, page: &Page, word: &str) {
    page.in_second_tab(|| {
        host.visit(page);
        each_work(host, page, "checking, in a second tab", |work| {
            if !work.is_per_tab {
                (work.check)(page, word);
            }
        });
        if host.has_course() {
            work::create_config_map(page, "other-lesson-run");
            Place::Sandbox.go(page);
            work::create_config_map(page, "other-run");
        }
    });
    reload(host, page);
    Place::Lesson.go(page);
}

fn fail_each_download(host: Host, page: &Page) {
    for file in [".wasm", &format!("{}.md", crate::LESSON), "interpreter.wasm"] {
        page.server().fail(Some(file));
        reload(host, page);
        // A console that complains would end any other wait.
        page.wait_for(
            "[...root.querySelectorAll('[role=alert]')].some(it => it.textContent.includes('503'))",
        );
        page.server().fail(None);
        page.click("Try again");
        page.wait_for("root.querySelector('[data-lesson]')");
        excuse_failed_downloads(page);
    }
}
