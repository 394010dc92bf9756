//! Each kind of work: how a learner does it, and how they see that it is there.

use serde_json::json;
use setpoint_browser_tests::{Key, Page};

use crate::{LESSON, upload};

/// One kind of work. It is made and checked with a unique word, so that an older copy cannot pass
/// the check.
pub struct WorkKind {
    pub name: &'static str,
    pub view: CourseView,
    /// Whether each tab has its own copy, and does not see another tab's.
    pub is_per_tab: bool,
    pub make: fn(&Page, &str),
    pub check: fn(&Page, &str),
}

#[derive(Clone, Copy, PartialEq)]
pub enum CourseView {
    Sandbox,
    LessonEditor,
    Lesson,
}

const SPEEDS: [&str; 2] = ["5×", "20×"];

/// Every kind of work, in the order in which they are made and checked.
pub const ALL: [WorkKind; 10] = [
    WorkKind {
        name: "a run",
        view: CourseView::Sandbox,
        is_per_tab: true,
        make: create_config_map,
        check: shows_config_map,
    },
    WorkKind {
        name: "a file",
        view: CourseView::Sandbox,
        is_per_tab: true,
        make: |page, word| {
            page.click("Apply YAML");
            upload(page, &format!("{word}.yaml"), &format!("# {word}"));
            page.wait_for_text(".editor [role=textbox]", word);
            page.click("Close the editor");
        },
        check: |page, word| {
            page.click("Apply YAML");
            page.click(&format!("{word}.yaml"));
            page.wait_for_text(".editor [role=textbox]", word);
            page.click("Close the editor");
        },
    },
    WorkKind {
        name: "text in Apply YAML",
        view: CourseView::Sandbox,
        is_per_tab: true,
        make: |page, word| {
            page.click("Apply YAML");
            page.click("Pasted");
            page.write("Manifest", &format!("# pasted {word}"));
            page.click("Close the editor");
        },
        check: |page, word| {
            page.click("Apply YAML");
            page.click("Pasted");
            assert_eq!(page.value("Manifest"), format!("# pasted {word}"));
            page.click("Close the editor");
        },
    },
    WorkKind {
        name: "a lesson's draft",
        view: CourseView::LessonEditor,
        is_per_tab: false,
        make: |page, word| page.write("Text of the lesson", &format!("A draft: {word}")),
        check: |page, word| {
            page.wait_for_text(".lesson-editor [role=textbox]", &format!("A draft: {word}"))
        },
    },
    WorkKind {
        name: "progress",
        view: CourseView::Lesson,
        is_per_tab: false,
        make: |page, _| reach_the_script(page),
        check: |page, _| _ = page.text_of("[data-step='1']"),
    },
    WorkKind {
        name: "a lesson's script",
        view: CourseView::Lesson,
        is_per_tab: false,
        make: |page, word| page.write("Script", &format!("// {word}")),
        check: |page, word| {
            page.wait_for_text(".script-editor [role=textbox]", &format!("// {word}"))
        },
    },
    WorkKind {
        name: "a setting",
        view: CourseView::Lesson,
        is_per_tab: true,
        make: |page, word| page.choose("Speed", SPEEDS[word.len() % 2]),
        check: |page, word| assert_eq!(page.value("Speed"), SPEEDS[word.len() % 2]),
    },
    WorkKind {
        name: "a lesson's run",
        view: CourseView::Lesson,
        is_per_tab: true,
        make: |page, word| create_config_map(page, &format!("in-{word}")),
        check: |page, word| shows_config_map(page, &format!("in-{word}")),
    },
    WorkKind {
        name: "the commands under the Up key",
        view: CourseView::Lesson,
        is_per_tab: false,
        make: |page, word| _ = page.run(&format!("echo {word}")),
        check: |page, word| {
            page.click("Terminal");
            // A second tab's two commands may have come since.
            let recall = |_| {
                page.press(Key::Up);
                page.value("Terminal")
            };
            assert!([1, 2, 3].map(recall).contains(&format!("echo {word}")));
            (0..3).for_each(|_| page.press(Key::Down));
        },
    },
    WorkKind {
        name: "text at the prompt",
        view: CourseView::Lesson,
        is_per_tab: true,
        make: |page, word| page.write("Terminal", &format!("kubectl get {word}")),
        check: |page, word| page.wait_for_text(".prompt textarea", &format!("kubectl get {word}")),
    },
];

impl CourseView {
    /// Goes there by the links of the course, unless the learner is there already.
    pub fn go(self, page: &Page) {
        let selector = match self {
            CourseView::Sandbox => {
                "#new-menu, [title^='Go back to the opening']:not([hidden])".into()
            }
            CourseView::LessonEditor => ".lesson-editor".into(),
            CourseView::Lesson => format!("[data-lesson={LESSON}]"),
        };
        page.wait_for("root.querySelector('.root').checkVisibility({ visibilityProperty: true })");
        let is_there = format!("return Boolean(root.querySelector({}))", json!(selector));
        let has_course = page.evaluate("return Boolean(root.querySelector('.places'))");
        if has_course && !page.evaluate::<bool>(&is_there) {
            page.click_on("a[href='#lessons']");
            page.click_on(&match self {
                CourseView::Sandbox => "a[href='#sandbox']".into(),
                CourseView::LessonEditor => "a[href='#write']".into(),
                CourseView::Lesson => format!("[data-listed={LESSON}]"),
            });
        }
        page.text_of(&selector);
    }
}

/// Answers the lesson's first question, unless that has been done.
pub fn reach_the_script(page: &Page) {
    page.text_of("[data-step]");
    if page.evaluate("return Boolean(root.querySelector('[data-step=\"0\"]'))") {
        page.choose("Speed", "20×");
        page.click_on(".lesson .choice");
        page.click_on(".lesson-foot .primary[aria-disabled=false]");
    }
    page.text_of("[data-step='1'] ~ .script-editor");
}

pub fn create_config_map(page: &Page, word: &str) {
    page.write("Terminal", &format!("kubectl create configmap {word}"));
    page.press(Key::Enter);
    shows_config_map(page, word);
}

pub fn shows_config_map(page: &Page, word: &str) {
    page.wait_for_text(".terminal .screen", &format!("configmap/{word} created"));
}
