//! The first track from start to end, and the course around it.

use std::fs;

use setpoint::lesson::{Catalogue, Lesson};
use setpoint_browser_tests::{Key, Page, TestServer, Viewport};

pub fn all_lessons() -> Vec<Lesson> {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/../../lessons");
    let read = |file: fs::DirEntry| {
        let name = file.path().file_stem()?.to_str()?.to_owned();
        Lesson::parse(&name, &fs::read_to_string(file.path()).ok()?).ok()
    };
    fs::read_dir(folder).unwrap().flatten().filter_map(read).collect()
}

pub fn first_track() -> Vec<Lesson> {
    let mut lessons = all_lessons();
    lessons.retain(|lesson| lesson.track.number == 1);
    let order = Catalogue::of(&lessons).lessons;
    lessons.sort_by_key(|lesson| order.iter().position(|entry| entry.name == lesson.name));
    assert!(lessons.len() >= 7);
    lessons
}

/// Asserts that, after a reload, the open catalogue shows each lesson as done with this note.
pub fn assert_all_done(page: &Page, lessons: &[Lesson], note: &str) {
    page.reload();
    for lesson in lessons {
        let card = format!("[data-listed='{}'][data-state=done] small", lesson.name);
        assert_eq!(page.text_of(&card), note);
    }
}

/// access/listening.rs completes the same track with the stage's controls and the right answers.
#[test]
fn the_first_track_is_completed_by_terminal_and_wrong_answers() {
    let page = Page::open_at(Viewport::DESKTOP, "");
    let lessons = first_track();
    page.click_on(".way.primary");
    page.choose("Speed", "20×");
    for lesson in &lessons {
        for (index, step) in lesson.steps.iter().enumerate() {
            let here = format!("[data-lesson='{}'][data-step='{index}']", lesson.name);
            page.text_of(&here);
            if let Some(question) = &step.question {
                let wrong = question.choices.iter().position(|choice| !choice.is_right).unwrap();
                page.click_on(&format!("{here} .choice:nth-of-type({})", wrong + 1));
            }
            if let Some(solution) = &step.solution {
                page.text_of(&format!("{here}[data-phase=working]"));
                page.paste("Terminal", solution.text.trim());
                page.press(Key::Enter);
            }
            if step.question.is_some() {
                page.text_of(&format!("{here} [data-reply].wait"));
            }
            page.click_on(&format!("{here} .lesson-foot .primary[aria-disabled=false]"));
        }
    }
    page.click("Lessons");
    assert_all_done(&page, &lessons, "Done");
}

#[test]
fn a_lesson_is_followed_by_keyboard_and_its_progress_outlasts_a_reload() {
    let page = Page::open_at(Viewport::DESKTOP, "#lesson=thermostat");
    let press = |name| {
        page.tab_to(name);
        page.press(Key::Enter);
    };
    page.text_of("[data-phase=working]");
    let is_drawn = |selector| {
        page.evaluate::<bool>(&format!(
            "return root.querySelector('{selector}')?.checkVisibility() ?? false"
        ))
    };
    assert!(is_drawn("[data-control=scale]"));
    assert!(!is_drawn("[data-control=kill]") && !is_drawn(".side") && !is_drawn(".timeline"));

    page.evaluate::<()>("root.querySelector('.term').focus()");
    page.press(Key::Enter);
    assert!(page.text_of("[data-meaning]").contains("container"));
    page.record_announcements();
    press("Hint");
    page.wait_for_announcement("Hint: In the terminal, the same is: kubectl scale");
    press("Show me");
    page.text_of("[data-goal=met]");
    page.wait_for_announcement("Goal met: Three pods are ready");
    press("Restart step");
    page.wait_until("the cluster is back at one pod", |screen| screen.ladder().starts_with("1 1"));
    press("Show me");
    page.text_of("[data-phase=done]");
    press("Back to the lesson");
    page.text_of(".lesson-foot .primary:focus");
    page.press(Key::Enter);
    page.text_of("[data-step='1'][data-phase=asking] h2:focus");

    page.reload();
    page.text_of("[data-step='1'][data-phase=asking]");
    let held = page.wait_until("three pods are back", |screen| screen.ready_pods().len() == 3);
    page.click(&format!("Kill {}", held.pods[0].name));
    let refused = page.wait_until("the click is refused", |screen| !screen.errors.is_empty());
    assert_eq!((refused.clock_ms, refused.pods), (held.clock_ms, held.pods));
}

#[test]
fn a_sandbox_run_becomes_a_draft_in_which_mistakes_have_lines() {
    let (page, _) = crate::opening_scene();
    page.click("Increase replicas of web");
    page.click("Lessons");
    page.click("Write a lesson");
    page.click("My sandbox run");
    assert!(page.value("Text of the lesson").contains("--replicas=4"));

    let head = "---\nsetpoint: 1\ntitle: Mine\n---\n## One\nSome `code`\n";
    page.fill("Text of the lesson", "");
    page.paste("Text of the lesson", &format!("{head}```goal\n# Never\ncount(pods) ==\n```\n"));
    page.text_of("[data-hint='9']");

    page.write("Text of the lesson", &format!("{head}\n[a](term:nope) <b> [b](lesson:gone)\n"));
    page.click("Test");
    page.wait_for_text(".lesson-editor-status", "The test failed");
    page.wait_for_text("[data-hint]", "no term nope");
    page.wait_for_text("[data-hint]", "no lesson gone");
    let text = page.value("Text of the lesson");
    page.click("Embed");
    let embedded: String = page.evaluate(&format!(
        "return new DOMParser().parseFromString({:?}, 'text/html').querySelector('setpoint-lab > pre').textContent",
        page.value("Snippet")
    ));
    assert_eq!(embedded, text);
    page.click("Close");

    page.fill("Text of the lesson", "");
    page.paste("Text of the lesson", head);
    page.text_of(".lesson:has(code):not(:has([data-goal]))");

    page.click("Sandbox");
    page.wait_until("the sandbox's run is back", |screen| screen.rung("desired") == "4");
    page.evaluate::<()>("history.back()");
    page.text_of(".lesson-editor");
    page.reload();
    assert_eq!(page.value("Text of the lesson"), head);
}

#[test]
fn a_long_test_of_a_lesson_can_be_stopped_and_a_short_one_passes() {
    // On the way there, the catalogue and the glossary fail to load, and are tried again.
    let page = Page::blank(vec![TestServer::start()]);
    page.server().fail(Some("lessons/"));
    page.visit("#lessons");
    page.wait_for("root.querySelector('.catalogue [role=alert]').textContent.includes('503')");
    page.wait_for("performance.getEntries().some((file) => file.name.includes('glossary'))");
    page.server().fail(None);
    page.errors();
    page.click("Try again");
    page.text_of("[data-listed]");
    page.text_of(".glossary dt");
    page.click("Write a lesson");
    page.click("Test");
    page.wait_for("root.querySelector('.lesson-editor-status').innerText.startsWith('It passes')");

    let template = page.value("Text of the lesson");
    let solution = "kubectl scale deployment web --replicas=3";
    let endless = "kubectl scale deployment web --replicas=50; while true; do kubectl delete pods --all; sleep 9; done";
    page.fill("Text of the lesson", "");
    page.paste("Text of the lesson", &template.replace(solution, endless));
    page.click("Test");
    page.click("Stop");
    assert_eq!(page.text_of(".lesson-editor-status"), "The test was stopped.");
}

#[test]
fn the_clock_does_not_answer_a_prediction_before_it_is_asked() {
    let page = Page::open_at(Viewport::DESKTOP, "#lesson=node-failure");
    page.choose("Speed", "5×");
    page.click_on("[data-step='0'] .choice");
    page.text_of("[data-step='0'][data-phase=done]");
    page.text_of(".root.is-paused");
}
