//! Storage that is off, refused, full, temporary or damaged, and a browser that is too old.

use setpoint_browser_tests::{Page, Site};

use crate::hosts::{HostKind, element};
use crate::work::{CourseView, create_config_map, reach_the_script, shows_config_map};
use crate::{LESSON, before_each_page, download, stored_keys};

const NOTICE: &str = "[data-storage-notice]";

fn course_page(labs: &str) -> Page {
    let site = Site::default().setpoint("setpoint/").file("index.html", element(labs));
    Page::blank(vec![site.serve()])
}

#[test]
fn work_that_will_not_last_is_said_so_and_offered_as_a_file() {
    let refuse = "Object.defineProperty(window, 'localStorage', { get() { throw new DOMException('', 'SecurityError') } })";
    let fill = "for (let size = 1 << 22, at = 0; size; at++) try { localStorage[at] = 'x'.repeat(size) } catch { size >>= 1 }";
    let be_safari = "Object.defineProperty(navigator, 'vendor', { value: 'Apple Computer, Inc.' })";
    for (script, words) in
        [(refuse, "keep nothing"), (fill, "is full"), (be_safari, "after a week")]
    {
        let page = Page::blank(vec![HostKind::Page.site().serve()]);
        before_each_page(&page, script);
        HostKind::Page.visit(&page);
        create_config_map(&page, "mine");
        page.wait_for_text(NOTICE, words);
        assert!(download(&page, "Save my work").contains("configmap mine"), "{words}");
    }
}

#[test]
fn a_store_that_has_room_again_takes_what_it_had_refused() {
    let page = HostKind::Page.open();
    page.evaluate::<()>(
        "Storage.prototype.setItem = () => { throw new DOMException('', 'QuotaExceededError') }",
    );
    create_config_map(&page, "mine");
    page.wait_for_text(NOTICE, "no room for your commands");
    page.evaluate::<()>("Storage.prototype.setItem = function (key, text) { this[key] = text }");
    page.click("Switch light and dark");
    page.wait_for(&format!("!root.querySelector('{NOTICE}')"));
    page.reload();
    shows_config_map(&page, "mine");
    page.text_of(".root[data-theme=dark]");
}

#[test]
fn storage_off_keeps_nothing_and_neither_does_a_figure_that_is_only_looked_at() {
    let page = course_page(
        r#"<setpoint-lab course storage="off"></setpoint-lab><setpoint-lab id="figure" scene="true"></setpoint-lab>"#,
    );
    page.visit("");
    CourseView::Sandbox.go(&page);
    create_config_map(&page, "mine");
    CourseView::Lesson.go(&page);
    reach_the_script(&page);
    page.write("Script", "// mine");
    page.evaluate_async::<()>("await figure.run('kubectl create configmap hosts')");
    page.reload();
    assert_eq!(page.evaluate::<u32>("return localStorage.length + sessionStorage.length"), 0);
}

#[test]
fn what_cannot_be_read_is_set_aside_and_blocks_nothing() {
    let page = course_page(&format!(r#"<setpoint-lab lesson="{LESSON}"></setpoint-lab>"#));
    let scope = format!("setpoint-lab:lesson:{LESSON}");
    let keys =
        ["progress", "settings", &format!("script:{LESSON}"), &format!("lesson:{LESSON}"), "run:a"];
    page.visit("setpoint/page.css");
    for key in keys {
        page.evaluate::<()>(&format!("localStorage['{scope}:{key}'] = 'setpoint-9 {key}'"));
    }
    page.visit("");
    page.wait_for_text(NOTICE, "set aside");
    reach_the_script(&page);
    page.write("Script", "// mine");
    page.reload();
    page.wait_for_text("[data-step='1'] ~ .script-editor [role=textbox]", "// mine");
    let stored: Vec<String> = page.evaluate("return Object.values(localStorage)");
    for key in keys {
        assert!(stored.contains(&format!("setpoint-9 {key}")), "{key} in {:?}", stored_keys(&page));
    }
}

#[test]
fn a_browser_that_is_too_old_is_told_so() {
    let page = course_page("<setpoint-lab></setpoint-lab>");
    before_each_page(&page, "CSS.supports = () => false");
    page.visit("");
    page.wait_for_text("[role=alert]", "Safari 17.5");
    // The stand-alone page shows this message through CSS, so its script only has to leave that in
    // place.
    page.visit("setpoint/");
    page.wait_for(
        "!root && document.querySelector('.too-old').textContent.includes('Safari 17.5')",
    );
}
