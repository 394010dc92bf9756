//! The first track with no pointer and no sight of the stage.

use setpoint::lesson::{Block, Lesson, Step, plain};
use setpoint_browser_tests::{Key, Page, Viewport};

use crate::course::{assert_all_done, first_track};

/// More than this in one step would be a flood.
const MOST_WORDS: usize = 330;

/// What a sighted learner sees happen in a step, and so what must be heard before it ends.
const SIGHTS: [(&str, &[&str]); 11] = [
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
fn solve(page: &Page, lesson: &Lesson, step: &Step) {
    let scale = |way, times| (0..times).for_each(|_| press(page, &format!("[aria-label^={way}]")));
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

/// All that the lesson itself has to say in the course of a step.
fn due(step: &Step) -> Vec<String> {
    let mut due: Vec<String> =
        step.goals.iter().map(|it| format!("Goal met: {}", plain(&it.description))).collect();
    let reply = |is_prediction| if is_prediction { "As you predicted." } else { "Right." };
    due.extend(step.question.as_ref().map(|it| reply(it.is_prediction).to_owned()));
    due.extend(step.explanation.iter().filter_map(|block| match block {
        Block::Paragraph(text) => Some(plain(text)),
        _ => None,
    }));
    let sights = SIGHTS.iter().filter(|it| it.0 == step.title).flat_map(|it| it.1);
    due.extend(sights.map(|&sight| sight.to_owned()));
    due
}

#[test]
fn the_first_track_is_completed_by_keyboard_and_followed_by_ear() {
    let page = Page::open_at(Viewport::DESKTOP, "");
    let lessons = first_track();
    let titles = || lessons.iter().flat_map(|it| &it.steps).map(|it| &it.title);
    assert!(SIGHTS.iter().all(|sight| titles().any(|title| title == sight.0)));

    page.listen();
    press(&page, ".way.primary");
    for (number, lesson) in lessons.iter().enumerate() {
        for (at, step) in lesson.steps.iter().enumerate() {
            let here = format!("[data-lesson='{}'][data-step='{at}']", lesson.name);
            assert_eq!(page.text_of(&format!("{here} h2:focus")), step.title);
            if (number, at) == (0, 0) {
                page.tab_to_match("[aria-label=Speed]");
                (0..3).for_each(|_| page.press(Key::Down));
            }
            if let Some(question) = &step.question {
                let right = question.choices.iter().position(|it| it.is_right).unwrap();
                press(&page, &format!("{here} .choice:nth-of-type({})", right + 1));
            }
            if step.solution.is_some() {
                page.text_of(&format!("{here}[data-phase=working]"));
                solve(&page, lesson, step);
            }
            let is_last = at + 1 == lesson.steps.len();
            let heard = page.hear(if is_last { "Lesson complete." } else { "This step is done." });
            let heard = heard.join("\n");
            println!("== {}\n{heard}", step.title);
            assert!(heard.contains(&format!("Step {} of {}.", at + 1, lesson.steps.len())));
            for words in due(step) {
                assert!(heard.contains(&words), "{words:?} was not said in {:?}", step.title);
            }
            assert!(heard.split_whitespace().count() <= MOST_WORDS, "a flood in {:?}", step.title);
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
    page.listen();
    press(&page, ".skip");
    page.text_of("[aria-label=Terminal]:focus");
    // The same words twice are two announcements.
    for _ in 0..2 {
        page.type_text("echo again");
        page.press(Key::Enter);
        page.hear("again.");
    }

    // A dialog silences the page behind it, and here outlives the button that opened it.
    page.click("Pause");
    page.fill("Terminal", &format!("sleep 6; kubectl delete pod {pod}"));
    page.press(Key::Enter);
    page.hear("Time is stopped.");
    page.click("Play");
    press(&page, &format!("[data-pod={pod}] .name"));
    page.text_of("dialog:modal");
    page.hear(&format!("Pod {pod} is gone."));
    page.press(Key::Escape);
    page.text_of(".map:focus");
}
