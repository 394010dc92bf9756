//! The editor of lessons. The lesson beside it is its text, played at the step being edited.

use gloo_timers::callback::Timeout;
use leptos::html::Input;
use leptos::prelude::*;
use setpoint::lesson::{self, Error, Lesson};
use setpoint::{Chore, Run};
use web_sys::HtmlTextAreaElement;

use crate::app::Ui;
use crate::editor::{Buffer, Editor, Language};
use crate::interpreter::is_missing_for;
use crate::session::sequel;
use crate::share::files;
use crate::storage::{KeptText, Version, keys, random_id};

const NAME: &str = "my-lesson";
const PASSED: &str = "It passes: each solution meets its goals, and each prediction comes true.";
/// Playing a lesson up to a step takes too long to do at every key.
const PAUSE_IN_TYPING_MS: u32 = 600;

#[derive(Clone, Copy)]
struct Desk {
    ui: Ui,
    buffer: Buffer,
    said: RwSignal<String>,
    kept: KeptText,
    /// The line that was last edited.
    line: StoredValue<u32>,
    /// The preview that is due.
    pending: StoredValue<Option<Timeout>, LocalStorage>,
}

pub fn desk(ui: Ui) -> AnyView {
    let desk = Desk {
        ui,
        buffer: Buffer::default(),
        said: RwSignal::default(),
        kept: KeptText::new(ui.storage, keys::LESSON_DRAFT),
        line: StoredValue::new(0),
        pending: StoredValue::new_local(None),
    };
    let text = desk.buffer.text;
    let latest = desk.kept.versions.get_untracked().into_iter().next();
    text.set(
        latest
            .map(|draft| draft.text)
            .filter(|text| !text.trim().is_empty())
            .unwrap_or_else(template),
    );
    desk.kept.show(&text.read_untracked());
    desk.preview_in(0);
    desk.kept.follow(move |edited| {
        desk.buffer.load(edited.text);
        desk.preview_in(PAUSE_IN_TYPING_MS);
    });

    let edit = move |event| {
        let field = event_target::<HtmlTextAreaElement>(&event);
        let caret = field.selection_start().ok().flatten().unwrap_or(0) as usize;
        let breaks = field.value().encode_utf16().take(caret).filter(|it| *it == 10).count();
        desk.kept.edit(Version::of(field.value()));
        desk.line.set_value(breaks as u32 + 1);
        desk.preview_in(PAUSE_IN_TYPING_MS);
    };
    let from_run = move |_| match ui.with_sandbox(Run::has_work) {
        true => desk.replace(ui.with_sandbox(lesson::draft)),
        false => desk
            .said
            .set("Do something in the sandbox first. Your commands become the steps.".into()),
    };
    let take = move |text: Result<String, String>| match text {
        _ if desk.said.is_disposed() => {}
        Ok(text) => desk.replace(text.replace("\r\n", "\n")),
        Err(reason) => desk.said.set(reason),
    };
    let chooser = NodeRef::<Input>::new();
    let open =
        move |_| _ = chooser.get_untracked().map(|it| files::read_chosen(&it, Box::new(take)));
    let save = move |_| {
        let saved = files::download(&format!("{NAME}.md"), &text.get_untracked());
        desk.said.set(saved.err().unwrap_or_default());
    };
    let bring_back = move |_| {
        if let Some(earlier) = desk.kept.go_back(&text.get_untracked()) {
            desk.buffer.load(earlier.text);
            desk.preview(0);
        }
    };

    view! {
        <section class="desk" aria-label="Lesson editor">
            <div class="row">
                <h2 class="grow" tabindex="-1" node_ref=ui.course.heading()>"Write a lesson"</h2>
                <button class="small" title="Play every solution, and check every goal and prediction (Ctrl-Enter)" on:click=move |_| desk.test()>"Test"</button>
                <button class="small" on:click=save>"Download"</button>
            </div>
            <div class="row">
                <small>"Start from"</small>
                <button class="small" on:click=move |_| desk.replace(template())>"The template"</button>
                <button class="small" on:click=from_run>"My sandbox run"</button>
                <button class="small" on:click=move |_| _ = chooser.get_untracked().map(|it| it.click())>"A file"</button>
                <button class="small" hidden=move || !desk.kept.has_other_than(&text.read()) on:click=bring_back>"The text before"</button>
                <input type="file" accept=".md,.txt" hidden=true node_ref=chooser on:change=open />
            </div>
            <div class="stack" on:input=edit>
                <Editor buffer=desk.buffer apply=Callback::new(move |()| desk.test()) language=Language::LESSON />
            </div>
            <p class="desk-status" role="status">{move || desk.said.get()}</p>
        </section>
    }
    .into_any()
}

/// Each has an id of its own, since lessons with the same id share their learners' progress.
fn template() -> String {
    lesson::template(NAME).replacen(
        &format!("id: {NAME}"),
        &format!("id: lesson-{}", random_id()),
        1,
    )
}

fn is_template(text: &str) -> bool {
    let is_shared = |line: &&str| !line.starts_with("id: ");
    text.lines().filter(is_shared).eq(lesson::template(NAME).lines().filter(is_shared))
}

impl Desk {
    fn preview_in(self, ms: u32) {
        let preview = move || self.preview(self.line.get_value());
        self.pending.set_value(Some(Timeout::new(ms, preview)));
    }

    fn replace(self, text: String) {
        // A template can be had again, and must not push the learner's own texts out.
        match is_template(&self.buffer.text.read_untracked()) {
            true => self.kept.edit(Version::of(text.clone())),
            false => self.kept.add(Version::of(text.clone())),
        }
        self.buffer.load(text);
        self.preview(0);
    }

    fn parse(self) -> Option<Lesson> {
        if is_missing_for(&self.buffer.text.read_untracked()) {
            self.said.set("Loading the interpreter of scripts…".into());
            let preview = move |loaded: Result<(), String>| match loaded {
                _ if self.said.is_disposed() => {}
                Ok(()) => self.preview(0),
                Err(reason) => self.said.set(reason),
            };
            self.ui.session.interpreter.load_if(true, Box::new(preview));
            return None;
        }
        let parsed = Lesson::parse(NAME, &self.buffer.text.read_untracked());
        self.mark(parsed.as_ref().err().map_or(&[], Vec::as_slice));
        self.said.set(
            if parsed.is_ok() { "" } else { "The preview waits until this is mended." }.into(),
        );
        parsed.ok()
    }

    /// Shows the step that holds this line.
    fn preview(self, line: u32) {
        self.pending.set_value(None);
        self.stop_work();
        if let Some(lesson) = self.parse() {
            let step = lesson.steps.iter().rposition(|step| step.line <= line).unwrap_or(0);
            let mark = move || self.mark(&self.ui.tutor.problems());
            self.ui.open_lesson(lesson, step, Box::new(mark));
        }
    }

    fn test(self) {
        let Some(lesson) = self.parse() else { return };
        let session = self.ui.session;
        let test = Chore::new(async move |pacer| {
            let errors = lesson::test_paced(&lesson, session.seed, pacer).await;
            sequel(move || {
                self.mark(&errors);
                self.said.set(if errors.is_empty() { PASSED } else { "The test failed." }.into());
            })
        });
        // A preview that came due later would stop the test.
        if self.pending.read_value().is_some() || self.ui.session.refuse_if_occupied().is_err() {
            self.preview(self.line.get_value());
        }
        self.said.set("Testing…".into());
        let if_stopped = move || _ = self.said.try_set("The test was stopped.".into());
        session.chores.add(test, Box::new(if_stopped));
    }

    /// What is under way is about an earlier text.
    fn stop_work(self) {
        let is_first =
            self.ui.session.refuse_if_occupied().is_err() && !untrack(|| self.ui.tutor.is_open());
        self.ui.session.chores.stop();
        if is_first {
            self.ui.tutor.close();
        }
    }

    fn mark(self, errors: &[Error]) {
        self.buffer.hints.set(errors.iter().cloned().map(Into::into).collect());
    }
}
