//! Work that the first release saved, in a browser or on a learning platform, still loads.

use serde_json::json;

use crate::LESSON;
use crate::hosts::HostKind;
use crate::work::CourseView;

const TAB: &str = include_str!("../../../../web/src/storage/version-1.snapshot");

#[test]
fn the_page_finds_its_runs_progress_draft_and_script() {
    let page = HostKind::Page.open();
    page.visit("elsewhere.html");
    page.evaluate::<()>(&format!(
        "const scope = `setpoint:${{new URL('setpoint/', location).pathname}}`;
        sessionStorage[scope] = {};
        localStorage[`${{scope}}:progress`] = 'setpoint-1 {LESSON}:1:r';
        localStorage[`${{scope}}:draft`] = 'An old draft';
        localStorage[`${{scope}}:script`] = 'setpoint-script 1\\t#lesson={LESSON}\\t1\\tdns.rhai\\n// old'",
        json!(TAB)
    ));
    HostKind::Page.visit(&page);
    page.wait_until("the old run plays on", |screen| screen.clock_ms >= 58_000);
    page.wait_for("root.querySelectorAll('[data-map-card] .pod-glyph').length > 3");
    CourseView::LessonEditor.go(&page);
    assert_eq!(page.value("Text of the lesson"), "An old draft");
    CourseView::Lesson.go(&page);
    page.wait_for_text("[data-step='1'] ~ .script-editor [role=textbox]", "// old");
}

#[test]
fn the_element_and_scorm_find_their_progress() {
    let saved = json!({ "format": "setpoint-lab", "version": 1, "progress": format!("setpoint-1 {LESSON}:1:r") });
    let saved = json!(saved.to_string());
    for (host, keep) in [
        (HostKind::Element, format!("localStorage['setpoint-lab:course:'] = {saved}")),
        (
            HostKind::Scorm,
            format!("localStorage.record = JSON.stringify({{ suspend_data: {saved} }})"),
        ),
    ] {
        let page = host.open();
        page.visit("elsewhere.html");
        page.evaluate::<()>(&keep);
        host.visit(&page);
        CourseView::Lesson.go(&page);
        page.text_of("[data-step='1']");
    }
}
