//! Storage limits and failures that occur only on a SCORM learning platform.

use setpoint_browser_tests::Page;

use crate::download;
use crate::hosts::HostKind;
use crate::work::reach_the_script;

const NOTICE: &str = "[data-storage-notice]";

fn record(page: &Page) -> String {
    page.evaluate("return localStorage.record")
}

fn relaunch(page: &Page, change: &str) {
    page.visit("elsewhere.html");
    page.evaluate::<()>(change);
    HostKind::Scorm.visit(page);
}

#[test]
fn a_script_that_does_not_fit_is_offered_as_a_file_and_costs_no_progress() {
    let page = HostKind::Scorm.open();
    page.text_of("[data-lesson]");
    reach_the_script(&page);
    page.write("Script", "// short");
    page.wait_for("localStorage.record.includes('// short')");
    page.write("Script", &"// é\n".repeat(700));
    page.wait_for_text(NOTICE, "4,096 characters, and has no room for your script");
    assert!(download(&page, "Save my work").contains("// é"));
    relaunch(&page, "");
    page.wait_for_text("[data-step='1'] ~ .script-editor [role=textbox]", "// short");
}

#[test]
fn a_platform_that_fails_is_warned_of_for_just_as_long_and_loses_nothing() {
    let page = HostKind::Scorm.open();
    page.text_of("[data-lesson]");
    page.evaluate::<()>("parent.platform.failing.push('commit')");
    reach_the_script(&page);
    page.wait_for_text(NOTICE, "not recorded");
    page.evaluate::<()>("parent.platform.failing.pop()");
    page.write("Script", "// mine");
    page.wait_for(&format!(
        "!root.querySelector('{NOTICE}') && localStorage.record.includes('// mine')"
    ));

    relaunch(
        &page,
        "localStorage.failing = '[\"read\"]'; localStorage.before = localStorage.record",
    );
    page.wait_for_text(NOTICE, "not recorded");
    reach_the_script(&page);
    page.visit("elsewhere.html");
    assert_eq!(record(&page), page.evaluate::<String>("return localStorage.before"));

    relaunch(
        &page,
        "localStorage.failing = '[]'; localStorage.record = '{\"suspend_data\":\"damaged\"}'",
    );
    page.wait_for_text(NOTICE, "set aside");
    reach_the_script(&page);
    assert!(record(&page).contains("damaged") && record(&page).contains(":1:"));
}
