//! Completes the first track by keyboard alone, and checks what a screen reader would announce.

use setpoint::lesson::Lesson;
use setpoint_browser_tests::{Key, Page, Viewport};
use setpoint_course::lesson::{LessonStep, TextBlock, plain_text};

use crate::course::{assert_all_done, first_track};

/// The most words that one step may announce.
const MAX_WORDS: usize = 330;

/// What a sighted learner sees happen in a step, and so what must be heard before it ends.
const VISIBLE_CHANGES: [(&str, &[&str]); 11] = [
    (
        "Turn the dial",
        &["--replicas=2", "--replicas=3", "3 desired, 3 counted, 3 running, 3 ready"],
    ),
    ("Open a window", &["deleted", "New pod web-"]),
    ("Switch the loop off", &["Command: sim pause replicaset", "3 desired, 1 counted"]),
    ("Leave a note", &["remember me"]),
    ("Lose the pod", &["is gone", "New pod web-", ", at 10.244."]),
    ("A crash is different", &["RESTARTS", "1 restart"]),
    ("Step outside", &["no owner", "New pod web-"]),
    ("One falls ill", &["is Not ready", "3 counted, 3 running, 2 ready"]),
    ("None of them starts", &["3 desired, 3 counted, 0 running"]),
    ("Nobody home", &["0 serving", "fail"]),
    ("Three in one", &["Address already in use"]),
];

#[track_caller]
fn press(page: &Page, selector: &str) {
    page.tab_to_match(selector);
    page.press(Key::Enter);
}

#[expect(clippy::panic, reason = "a new step must fail the test")]
fn solve(page: &Page, lesson: &Lesson, step: &LessonStep) {
    let scale = |direction, times| {
        (0..times).for_each(|_| press(page, &format!("[aria-label^={direction}]")))
    };
    let set_app_label = |button, value| {
        press(page, button);
        page.text_of("[aria-label='Value of app']:focus");
        page.type_text(value);
        page.press(Key::Enter);
    };
    match step.title.as_str() {
        "Turn the dial" | "Back in business" | "Helpers belong together" => scale("Increase", 2),
        "Make it stay away" | "Who goes first?" => scale("Decrease", 1),
        "Nobody home" => scale("Decrease", 3),
        "Open a window" | "Lose the pod" | "A steady address" => {
            press(page, "[data-pod] [aria-label^=Kill]");
        }
        "Mend it by hand" => press(page, "[aria-label$='Not ready'] [aria-label^=Kill]"),
        "One falls ill" => press(page, "[data-pod] [aria-label^='Make unready']"),
        "Step outside" => set_app_label("[data-pod] [aria-label^=Relabel]", "debug"),
        "Step back in" => set_app_label("[data-pod][data-owner=''] [aria-label^=Relabel]", "web"),
        "Ready, and unreachable" => set_app_label("[aria-label^='Edit selector']", "web"),
        "Leave a note" => press(page, ".lesson .listing button"),
        other => panic!("say which keys solve \"{other}\" in {}.md", lesson.name),
    }
}

/// Returns every text that must be announced during a step.
fn expected_announcements(step: &LessonStep) -> Vec<String> {
    let mut expected: Vec<String> = step
        .goals
        .iter()
        .map(|goal| format!("Goal met: {}", plain_text(&goal.description)))
        .collect();
    let reply = |is_prediction| if is_prediction { "As you predicted." } else { "Right." };
    expected
        .extend(step.question.as_ref().map(|question| reply(question.is_prediction).to_owned()));
    expected.extend(step.explanation.iter().filter_map(|block| match block {
        TextBlock::Paragraph(text) => Some(plain_text(text)),
        _ => None,
    }));
    let sights =
        VISIBLE_CHANGES.iter().filter(|sight| sight.0 == step.title).flat_map(|sight| sight.1);
    expected.extend(sights.map(|&sight| sight.to_owned()));
    expected
}

#[test]
fn the_first_track_is_completed_by_keyboard_and_followed_by_ear() {
    let page = Page::open_at(Viewport::DESKTOP, "");
    let lessons = first_track();
    let titles = || lessons.iter().flat_map(|lesson| &lesson.steps).map(|step| &step.title);
    assert!(VISIBLE_CHANGES.iter().all(|sight| titles().any(|title| title == sight.0)));

    page.record_announcements();
    press(&page, ".way.primary");
    for (number, lesson) in lessons.iter().enumerate() {
        for (index, step) in lesson.steps.iter().enumerate() {
            let here = format!("[data-lesson='{}'][data-step='{index}']", lesson.name);
            assert_eq!(page.text_of(&format!("{here} h2:focus")), step.title);
            if (number, index) == (0, 0) {
                page.tab_to_match("[aria-label=Speed]");
                (0..3).for_each(|_| page.press(Key::Down));
            }
            if let Some(question) = &step.question {
                let right = question.choices.iter().position(|choice| choice.is_right).unwrap();
                press(&page, &format!("{here} .choice:nth-of-type({})", right + 1));
            }
            if step.solution.is_some() {
                page.text_of(&format!("{here}[data-phase=working]"));
                solve(&page, lesson, step);
            }
            let is_last = index + 1 == lesson.steps.len();
            let announced = page.wait_for_announcement(if is_last {
                "Lesson complete."
            } else {
                "This step is done."
            });
            let announced = announced.join("\n");
            println!("== {}\n{announced}", step.title);
            assert!(announced.contains(&format!("Step {} of {}.", index + 1, lesson.steps.len())));
            for words in expected_announcements(step) {
                assert!(announced.contains(&words), "{words:?} was not said in {:?}", step.title);
            }
            assert!(
                announced.split_whitespace().count() <= MAX_WORDS,
                "a flood in {:?}",
                step.title
            );
            assert!(page.focused().is_some(), "the focus was lost in {:?}", step.title);
            press(&page, &format!("{here} .lesson-foot .primary[aria-disabled=false]"));
        }
    }
    press(&page, "a[href='#lessons']");
    assert_all_done(&page, &lessons, "Done · 100% right at first try");
}

#[test]
fn the_sandbox_says_what_happens_and_keeps_the_focus() {
    let (page, [pod, ..]) = crate::opening_scene();
    page.record_announcements();
    press(&page, ".skip");
    page.text_of("[aria-label=Terminal]:focus");
    // The same words twice are two announcements.
    for _ in 0..2 {
        page.type_text("echo again");
        page.press(Key::Enter);
        page.wait_for_announcement("again.");
    }

    // A dialog silences the page behind it, and here outlives the button that opened it.
    page.click("Pause");
    page.fill("Terminal", &format!("sleep 6; kubectl delete pod {pod}"));
    page.press(Key::Enter);
    page.wait_for_announcement("Time is stopped.");
    page.click("Play");
    press(&page, &format!("[data-pod={pod}] [data-control=relabel]"));
    page.text_of("dialog:modal");
    page.wait_for_announcement(&format!("Pod {pod} is gone."));
    page.press(Key::Escape);
    page.text_of(".map:focus");
}
