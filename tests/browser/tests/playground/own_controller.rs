//! A controller's script: its interpreter, its editor, and trying to break it.

use std::fs;

use setpoint::lesson::Lesson;
use setpoint_browser_tests::Page;

use crate::opening_scene;

/// This lesson has no pods, so its histories are the quickest to check.
const LESSON: &str = "clean-up-with-a-finalizer";

fn interpreters_fetched(page: &Page) -> usize {
    page.evaluate(
        "return performance.getEntriesByType('resource')
            .filter(file => file.name.includes('interpreter.wasm')).length",
    )
}

/// Starts the checker, waits for as long as it makes progress, and returns its final state.
fn try_to_break_it(page: &Page) -> String {
    const STATE: &str = "const check = root.querySelector('[data-check]');
        return [check?.dataset.check ?? '', check?.textContent ?? '']";
    page.click("Try to break it");
    let mut state = (String::new(), String::new());
    while ["", "trying"].contains(&state.0.as_str()) {
        let before = state.clone();
        page.wait_until("the check gets on", |_| {
            state = page.evaluate(STATE);
            state != before
        });
    }
    state.0
}

fn write(page: &Page, script: &str) {
    page.fill("Script", "");
    page.paste("Script", script);
}

#[test]
fn a_script_is_broken_and_fixed() {
    let path = format!("{}/../../lessons/{LESSON}.md", env!("CARGO_MANIFEST_DIR"));
    let lesson = Lesson::parse(LESSON, &fs::read_to_string(path).unwrap()).unwrap();
    let trial = lesson.steps[1].trial.as_ref().unwrap();

    let (page, _) = opening_scene();
    page.run("kubectl get pods");
    page.click("Lessons");
    let card = format!("[data-listed='{LESSON}']");
    page.text_of(&card);
    page.click_on(&card);
    page.click_on(".lesson .choice");
    assert_eq!(interpreters_fetched(&page), 1);
    page.choose("Speed", "20×");
    page.click_on(".lesson-foot .primary[aria-disabled=false]");
    page.text_of(".lesson[data-step='1'][data-phase=working]");
    assert_eq!(page.value("Script"), trial.starter_source);

    assert_eq!(try_to_break_it(&page), "broken");
    let history = page.text_of("[data-check=broken]");
    assert!(history.contains("Somebody deletes website/blog"), "{history}");
    page.text_of("[data-timeline=past]");
    let moment = page.text_of(".fault-found button");
    let slider = "return root.querySelector('.timeline input').getAttribute('aria-valuetext')";
    assert_eq!(page.evaluate::<String>(slider), moment);
    page.click("Back to the script");
    page.text_of("[data-timeline=present]");
    page.text_of(".lesson[data-phase=working]");

    write(&page, "reconciles(\"Website\");\nlet = 1;");
    page.click("Try to break it");
    page.text_of(".script-editor [data-hint='2']");

    write(&page, &trial.solution);
    page.reload();
    page.text_of(".lesson[data-step='1'] ~ .script-editor");
    assert_eq!(page.value("Script"), trial.solution);
    assert_eq!(try_to_break_it(&page), "survived");
    page.text_of(".lesson[data-phase=complete]");
    page.reload();
    page.text_of(".lesson[data-phase=complete] ~ .script-editor");
    assert_eq!(page.value("Script"), trial.solution);
}
