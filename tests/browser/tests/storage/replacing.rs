//! Any action that replaces work can be undone, and saved work can be named, opened and deleted.

use setpoint_browser_tests::{Key, Page};

use crate::hosts::HostKind;
use crate::work::{CourseView, create_config_map, reach_the_script, shows_config_map};
use crate::{download, stored_keys, upload};

fn kept_runs(page: &Page) -> Vec<String> {
    page.text_of(".kept-runs");
    page.evaluate("return [...root.querySelectorAll('[data-kept-run]')].map(it => it.querySelector('input').value + it.innerText)")
}

#[test]
fn a_run_outlasts_reset_and_any_number_of_examples_and_can_be_named_and_deleted() {
    let page = HostKind::Page.open();
    page.click("Apply YAML");
    upload(&page, "mine.yaml", "# mine");
    page.wait_for_text(".editor [role=textbox]", "mine");
    page.click("Reset");
    page.click("Reset");
    page.click("Back to my run");
    page.wait_for_text("[data-message]", "as you left it");
    assert!(page.run("cat mine.yaml").text.contains("# mine"));

    for example in 1..=7 {
        page.click("New");
        page.click_on(&format!(
            "#new-menu .menu-items > :last-child .item:nth-of-type({example}) button"
        ));
    }
    create_config_map(&page, "second");
    page.click("Your work");
    let runs = kept_runs(&page);
    assert_eq!(runs.len(), 2, "{runs:?}");
    assert!(runs[0].contains("configmap second") && runs[1].contains("1 file"), "{runs:?}");

    page.click_on("[data-kept-run=''] input");
    page.type_text("<b>Mine");
    page.click("Delete");
    page.click("Take back");
    page.reload();
    page.click("Your work");
    assert!(kept_runs(&page)[1].starts_with("<b>Mine"));
    page.click("Open");
    page.wait_for_text(".terminal .screen", "# mine");
    page.click("Your work");
    page.click("Delete");
    page.reload();
    page.click("Your work");
    assert_eq!(kept_runs(&page).len(), 1);
}

#[test]
fn an_open_editor_comes_back_with_its_text() {
    let page = HostKind::Page.open();
    page.click("Apply YAML");
    upload(&page, "a.yaml", "# as opened");
    page.wait_for_text(".editor [role=textbox]", "as opened");
    page.write("Manifest", "# with the caret in it");
    page.reload();
    page.wait_for_text(".editor [role=textbox]", "with the caret in it");
    // Leaving the field writes the file, and the editor is still open.
    page.write("Manifest", "# with the caret in it, and then not");
    page.evaluate::<()>("root.activeElement.blur()");
    page.reload();
    page.wait_for_text(".editor [role=textbox]", "and then not");
    page.click("Close the editor");
    assert!(page.run("cat a.yaml").text.contains("with the caret in it"));

    page.click("Lessons");
    page.click("Sandbox");
    page.write("Terminal", "kubectl edit service web");
    page.press(Key::Enter);
    page.wait_for_text(".editor [role=textbox]", "kind: Service");
    page.write("Manifest", &page.value("Manifest").replace("port: 80", "port: 81"));
    page.reload();
    page.wait_for_text(".editor [role=textbox]", "port: 81");
    for address in ["#lessons", "#sandbox", "", "#sandbox"] {
        page.evaluate::<()>(&format!("location.hash = '{address}'"));
        page.wait_for(&format!(
            "Boolean(root.querySelector('.catalogue')) == {}",
            address == "#lessons"
        ));
    }
    page.click("Manifest");
    page.press(Key::Escape);
    page.wait_for_text(".terminal .screen", "Edit cancelled");
    page.write("Terminal", "kubectl edit service web");
    page.press(Key::Enter);
    page.click("Bring my cancelled text back");
    page.click("Save");
    page.wait_for_text(".terminal .screen", "service/web edited");
}

#[test]
fn a_replaced_manifest_draft_or_script_can_be_brought_back() {
    let page = HostKind::Page.open();
    page.click("Apply YAML");
    page.write("Manifest", "# my draft");
    page.click("Close the editor");
    page.write("Terminal", "apiVersion: v1\nkind: Pod");
    page.click("Open in the editor");
    page.click("Files");
    page.click("The text before");
    assert_eq!(page.value("Manifest"), "# my draft");
    page.click("Close the editor");

    CourseView::LessonEditor.go(&page);
    page.write("Text of the lesson", "My lesson");
    (0..2).for_each(|_| page.click("The template"));
    page.reload();
    page.click("The text before");
    assert_eq!(page.value("Text of the lesson"), "My lesson");

    CourseView::Lesson.go(&page);
    reach_the_script(&page);
    page.write("Script", "// mine");
    page.click("Restart step");
    page.click("Bring my text back");
    for _ in 0..2 {
        CourseView::Sandbox.go(&page);
        CourseView::Lesson.go(&page);
        page.wait_for_text(".script-editor [role=textbox]", "// mine");
    }
    // Going back locks no step.
    page.click_on(".steps button");
    page.text_of("[data-step='0']");
    page.reload();
    page.click_on(".steps button:nth-of-type(2):enabled");
    page.text_of("[data-step='1']");
    page.wait_for_text(".script-editor [role=textbox]", "// mine");
}

#[test]
fn a_link_holds_nothing_later_and_a_branch_outlasts_a_reload() {
    let page = HostKind::Page.open();
    page.run("sleep 1");
    page.run("kubectl create secret generic db --from-literal=password=hunter2");
    page.click("Pause");
    page.tab_to("Time in the run");
    page.press(Key::Home);
    page.text_of("[data-timeline=past]");
    page.click("Share");
    let shared = setpoint::SavedRun::parse(&page.value("Link")).unwrap().to_json().unwrap();
    assert!(!(shared + &download(&page, "Export as a script")).contains("hunter2"));
    page.click("Close");

    page.click("Increase replicas of web");
    page.reload();
    page.wait_until("the branch is back", |screen| screen.rung("desired") == "4");
    page.click("Undo");
    page.click("To the end");
    page.wait_for_text(".terminal .screen", "secret/db created");

    // Undo in the past also discards the later commands, so they must be recoverable too.
    page.run("true");
    page.click("Back");
    page.click("Back");
    page.text_of("[data-timeline=past]");
    page.click("Undo");
    page.click("Back to my run");
    page.click("To the end");
    page.wait_for_text(".terminal .screen", "secret/db created");
}

#[test]
fn two_tabs_have_a_run_each_and_share_their_progress() {
    let page = HostKind::Page.open();
    create_config_map(&page, "first");
    page.wait_for("Object.keys(localStorage).some(key => key.includes(':run:'))");
    page.in_second_tab(|| {
        HostKind::Page.visit(&page);
        create_config_map(&page, "second");
        assert!(!page.text_of(".terminal .screen").contains("first"));
        CourseView::Lesson.go(&page);
        reach_the_script(&page);
    });
    page.evaluate::<()>("location.hash = '#lesson=thermostat'");
    page.click("Show me");
    page.click_on(".lesson-foot .primary[aria-disabled=false]");
    page.text_of("[data-step='1']");
    page.click("Lessons");
    let progress = download(&page, "Export progress");
    assert!(progress.contains("finalizer:1:") && progress.contains("thermostat:1:"), "{progress}");
}

#[test]
fn the_file_of_all_work_brings_back_what_forgetting_has_removed_from_every_tab() {
    let page = HostKind::Page.open();
    create_config_map(&page, "mine");
    CourseView::Lesson.go(&page);
    reach_the_script(&page);
    page.write("Script", "// mine");
    page.click("Your work");
    let file = download(&page, "Save it all to a file");
    page.in_second_tab(|| {
        HostKind::Page.visit(&page);
        page.evaluate::<()>("localStorage.theirs = 'kept'; localStorage['setpoint-lab:lesson:a:progress'] = 'setpoint-1'");
        page.click("Your work");
        page.click("On a shared computer?");
        page.click("Forget everything");
        page.wait_for("!root.querySelector('dialog[open]') && root.querySelector('[data-pod]')");
    });
    page.wait_for("root.querySelector('[data-step=\"0\"]')");
    let kept: String = page.evaluate("return JSON.stringify([localStorage, sessionStorage])");
    assert!(
        kept.contains("theirs") && !kept.contains("mine") && !kept.contains("setpoint-lab"),
        "{kept}"
    );
    assert_eq!(stored_keys(&page), [""; 0]);

    page.click("Your work");
    upload(&page, "work.json", &file);
    page.wait_for_text("[data-step='1'] ~ .script-editor [role=textbox]", "// mine");
    page.click("Your work");
    page.click("Open");
    shows_config_map(&page, "mine");
}
