//! The first track from start to end, and the course around it.

use std::fs;

use setpoint::lesson::{Catalogue, Lesson, Step};
use setpoint_browser_tests::{Key, Page, Viewport};

use crate::set_app_label;

fn first_track() -> Vec<Lesson> {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/../../lessons");
    let read = |file: fs::DirEntry| {
        let name = file.path().file_stem()?.to_str()?.to_owned();
        Lesson::parse(&name, &fs::read_to_string(file.path()).ok()?).ok()
    };
    let mut lessons: Vec<_> = fs::read_dir(folder).unwrap().flatten().filter_map(read).collect();
    lessons.retain(|lesson| lesson.track.number == 1);
    let order = Catalogue::of(&lessons).lessons;
    lessons.sort_by_key(|lesson| order.iter().position(|entry| entry.name == lesson.name));
    assert!(lessons.len() >= 7);
    lessons
}

/// Goes from the first visit through every step. `work` is called for those that need the learner.
fn play_first_track(page: &Page, answers_rightly: bool, work: impl Fn(&Lesson, &Step)) {
    let lessons = first_track();
    page.click_on(".way.primary");
    page.choose("Speed", "20×");
    for lesson in &lessons {
        for (at, step) in lesson.steps.iter().enumerate() {
            let here = format!("[data-lesson='{}'][data-step='{at}']", lesson.name);
            page.text_of(&here);
            if let Some(question) = &step.question {
                let choice = question.choices.iter().position(|it| it.is_right == answers_rightly);
                page.click_on(&format!("{here} .choice:nth-of-type({})", choice.unwrap() + 1));
            }
            if step.solution.is_some() {
                page.text_of(&format!("{here}[data-phase=working]"));
                work(lesson, step);
            }
            if step.question.is_some() {
                let tone = if answers_rightly { "good" } else { "wait" };
                page.text_of(&format!("{here} [data-reply].{tone}"));
            }
            page.click_on(&format!("{here} .lesson-foot .primary[aria-disabled=false]"));
        }
    }

    page.click("Lessons");
    page.reload();
    let score = if answers_rightly { "Done · 100% right" } else { "Done · 0% right" };
    for lesson in &lessons {
        let card = page.text_of(&format!("[data-listed='{}'][data-state=done]", lesson.name));
        assert!(card.contains(score), "{card}");
    }
}

#[test]
fn the_first_track_is_completed_by_clicks_alone() {
    let page = Page::open_at(Viewport::DESKTOP, "");
    let pod = |selector: &str| {
        let name = page.text_of(&format!("[data-pod]{selector} .name bdi"));
        name.trim().to_owned()
    };
    let press = |name, times| (0..times).for_each(|_| page.click(name));
    play_first_track(&page, true, |lesson, step| match step.title.as_str() {
        "Turn the dial" | "Back in business" | "Helpers belong together" => {
            press("Increase replicas of web", 2);
        }
        "Make it stay away" | "Who goes first?" => press("Decrease replicas of web", 1),
        "Nobody home" => press("Decrease replicas of web", 3),
        "Open a window" | "Lose the pod" | "A steady address" => {
            page.click(&format!("Kill {}", pod("")))
        }
        "Mend it by hand" => page.click(&format!("Kill {}", pod("[data-state='Not ready']"))),
        "One falls ill" => page.click(&format!("Make unready {}", pod(""))),
        "Step outside" => set_app_label(&page, &format!("Relabel {}", pod("")), "debug"),
        "Step back in" => {
            set_app_label(&page, &format!("Relabel {}", pod("[data-fenced=false]")), "web")
        }
        "Ready, and unreachable" => set_app_label(&page, "Edit selector of Service web", "web"),
        "Leave a note" => page.click_on(".lesson .listing button"),
        other => panic!("say which clicks solve \"{other}\" in {}.md", lesson.name),
    });
}

#[test]
fn the_first_track_is_completed_by_terminal_alone() {
    let page = Page::open_at(Viewport::DESKTOP, "");
    play_first_track(&page, false, |_, step| {
        page.paste("Terminal", step.solution.as_ref().unwrap().text.trim());
        page.press(Key::Enter);
    });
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
        page.evaluate::<bool>(&format!("return root.querySelector('{selector}').checkVisibility()"))
    };
    assert!(is_drawn("[data-control=scale]"));
    assert!(!is_drawn("[data-control=kill]") && !is_drawn(".side") && !is_drawn(".timeline"));

    page.evaluate::<()>("root.querySelector('.term').focus()");
    page.press(Key::Enter);
    assert!(page.text_of("[data-meaning]").contains("container"));
    press("Hint");
    press("Show me");
    page.text_of("[data-goal=met]");
    assert!(page.text_of("[data-narration=goals]").contains("Goal met: Three pods are ready"));
    press("Restart step");
    page.wait_until("the cluster is back at one pod", |screen| screen.ladder().starts_with("1 1"));
    press("Show me");
    page.text_of("[data-phase=done]");
    press("Next");
    page.text_of("[data-step='1'][data-phase=asking] h2:focus");

    page.reload();
    page.text_of("[data-step='1'][data-phase=asking]");
    let held = page.wait_until("three pods are back", |screen| screen.ready_pods().len() == 3);
    page.click(&format!("Kill {}", held.pods[0].name));
    let refused = page.wait_until("the click is refused", |screen| !screen.errors.is_empty());
    assert_eq!((refused.clock_ms, refused.pods), (held.clock_ms, held.pods));
}

#[test]
fn a_sandbox_run_becomes_a_draft_in_which_mistakes_have_lines_and_markup_stays_text() {
    let (page, _) = crate::opening_scene();
    page.click("Increase replicas of web");
    page.click("Lessons");
    page.click("Write a lesson");
    page.click("My sandbox run");
    assert!(page.value("Text of the lesson").contains("--replicas=4"));

    let markup = "<img src=x onerror=console.error(1)>";
    let head =
        format!("---\nsetpoint: 1\ntitle: {markup}\n---\n## {markup}\n{markup} `{markup}`\n");
    page.fill("Text of the lesson", "");
    page.paste("Text of the lesson", &format!("{head}```goal\n# Never\ncount(pods) ==\n```\n"));
    page.text_of("[data-hint='9']");

    page.fill("Text of the lesson", "");
    page.paste("Text of the lesson", &head);
    page.text_of(".lesson:has(code):not(:has([data-goal]))");
    assert_eq!(page.text_of(".lesson").matches(markup).count(), 4);
    assert!(page.evaluate::<bool>("return !root.querySelector('img')"));

    page.click("Sandbox");
    page.wait_until("the sandbox's run is back", |screen| screen.rung("desired") == "4");
    page.evaluate::<()>("history.back()");
    page.text_of(".desk");
    page.reload();
    assert_eq!(page.value("Text of the lesson"), head);
}

#[test]
fn the_clock_does_not_answer_a_prediction_before_it_is_asked() {
    let page = Page::open_at(Viewport::DESKTOP, "#lesson=node-failure");
    page.choose("Speed", "5×");
    page.click_on("[data-step='0'] .choice");
    page.text_of("[data-step='0'][data-phase=done]");
    page.text_of(".root.is-paused");
}
