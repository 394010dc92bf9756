//! The editor of lessons. The lesson beside it is its text, played at the step being edited.

use gloo_timers::callback::Timeout;
use leptos::html::Input;
use leptos::prelude::*;
use setpoint::Chore;
use setpoint::lesson::{self, Error, Lesson};
use web_sys::HtmlTextAreaElement;

use crate::app::Ui;
use crate::editor::{Buffer, Editor, Language};
use crate::interpreter::is_missing_for;
use crate::options::Report;
use crate::session::sequel;
use crate::share::files;

const NAME: &str = "my-lesson";
const PASSED: &str = "It passes: each solution meets its goals, and each prediction comes true.";
/// Playing a lesson up to a step takes too long to do at every key.
const PAUSE_IN_TYPING_MS: u32 = 600;

#[derive(Clone, Copy)]
struct Desk {
    ui: Ui,
    buffer: Buffer,
    said: RwSignal<String>,
    /// The text that a template, a draft or a file has replaced.
    replaced: RwSignal<Option<String>>,
    /// The line that was last edited.
    line: StoredValue<u32>,
    /// The preview that is due.
    pending: StoredValue<Option<Timeout>, LocalStorage>,
}

pub fn desk(ui: Ui) -> AnyView {
    let desk = Desk {
        ui,
        buffer: Buffer { text: ui.course.draft, ..Buffer::default() },
        said: RwSignal::default(),
        replaced: RwSignal::default(),
        line: StoredValue::new(0),
        pending: StoredValue::new_local(None),
    };
    let text = desk.buffer.text;
    if text.read_untracked().trim().is_empty() {
        text.set(lesson::template(NAME));
    }
    desk.preview_in(0);

    let edit = move |event| {
        let field = event_target::<HtmlTextAreaElement>(&event);
        let caret = field.selection_start().ok().flatten().unwrap_or(0) as usize;
        let breaks = field.value().encode_utf16().take(caret).filter(|it| *it == 10).count();
        ui.report(Report::Drafted(field.value()));
        desk.line.set_value(breaks as u32 + 1);
        desk.preview_in(PAUSE_IN_TYPING_MS);
    };
    let from_run = move |_| match ui.runs.has_work() {
        true => desk.replace(ui.runs.with_sandbox(lesson::draft)),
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
    let bring_back = move |_| _ = desk.replaced.get_untracked().map(|it| desk.replace(it));

    view! {
        <section class="desk" aria-label="Lesson editor">
            <div class="row">
                <h2 class="grow" tabindex="-1" node_ref=ui.course.heading()>"Write a lesson"</h2>
                <button class="small" title="Play every solution, and check every goal and prediction (Ctrl-Enter)" on:click=move |_| desk.test()>"Test"</button>
                <button class="small" on:click=save>"Download"</button>
            </div>
            <div class="row">
                <small>"Start from"</small>
                <button class="small" on:click=move |_| desk.replace(lesson::template(NAME))>"The template"</button>
                <button class="small" on:click=from_run>"My sandbox run"</button>
                <button class="small" on:click=move |_| _ = chooser.get_untracked().map(|it| it.click())>"A file"</button>
                <button class="small" hidden=move || desk.replaced.read().is_none() on:click=bring_back>"The text before"</button>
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

impl Desk {
    fn preview_in(self, ms: u32) {
        let preview = move || self.preview(self.line.get_value());
        self.pending.set_value(Some(Timeout::new(ms, preview)));
    }

    fn replace(self, text: String) {
        self.replaced.set(Some(self.buffer.text.get_untracked()));
        self.ui.report(Report::Drafted(text.clone()));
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
