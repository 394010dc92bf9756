//! The whole screen, and the state that its areas share.

use leptos::prelude::*;
use wasm_bindgen::JsCast;
use web_sys::{HtmlElement, ScrollIntoViewOptions, ScrollLogicalPosition};

use crate::bench::{Bench, BenchPanel, DetourBar};
use crate::course::{self, Course, Place};
use crate::dialogs::{DialogHost, Dialogs};
use crate::faults::ActiveFaults;
use crate::guide::Guide;
use crate::header::{Header, THEME};
use crate::ladder::Summary;
use crate::lesson::{LessonPanel, Tutor};
use crate::narration::Narrator;
use crate::options::{Content, Options, Report};
use crate::player::Player;
use crate::reveal::keep_revealed;
use crate::session::Session;
use crate::share::Runs;
use crate::side::SidePanel;
use crate::stage::Map;
use crate::storage::{Storage, Store, keys};
use crate::terminal::Terminal;
use crate::timeline::Timeline;

/// What every component may reach. It is passed as a prop, so a missing one cannot compile.
#[derive(Clone, Copy)]
pub struct Ui {
    pub session: Session,
    pub player: Player,
    pub storage: Storage,
    pub runs: Runs,
    pub dialogs: Dialogs,
    pub course: Course,
    pub tutor: Tutor,
    pub narrator: Narrator,
    pub bench: Bench,
    pub options: StoredValue<Options, LocalStorage>,
    pub root: NodeRef<leptos::html::Div>,
}

impl Ui {
    pub fn new(options: Options, store: Store) -> Ui {
        let starts_fresh = store.get_for_tab(keys::TAB_AFRESH).is_some();
        store.set_for_tab(keys::TAB_AFRESH, None);
        let storage = Storage::open(store);
        let session = Session::new(&options);
        let player = Player::start(session);
        let tutor = Tutor::new(session, player);
        let ui = Ui {
            session,
            player,
            storage,
            runs: Runs::new(),
            dialogs: Dialogs::new(session, storage),
            course: Course::new(&options, storage, starts_fresh),
            tutor,
            narrator: Narrator::start(session, tutor, options.is_page),
            bench: Bench::new(&options, storage),
            options: StoredValue::new_local(options),
            root: NodeRef::new(),
        };
        ui.autoplay();
        ui.begin();
        ui.restore_run(starts_fresh);
        ui.autosave();
        ui
    }

    /// Whether there is a run of the learner's own, and not only a lesson's.
    pub fn has_sandbox(self) -> bool {
        !matches!(self.options.read_value().content, Content::Lesson(_) | Content::LessonText(_))
    }

    /// Tells the host, if it listens.
    pub fn report(self, report: Report) {
        if let Some(listener) = self.options.with_value(|options| options.on_report.clone()) {
            listener(report);
        }
    }

    /// A role for an area. Someone else's page has its own landmarks, and may hold several labs.
    pub fn landmark(self, role: &'static str) -> &'static str {
        if self.options.read_value().is_page { role } else { "group" }
    }

    /// By the next frame, what has just been revealed is in the page.
    pub fn focus_on(self, selector: &'static str) {
        request_animation_frame(move || {
            let root = self.root.try_get_untracked().flatten();
            if let Some(element) = root.and_then(|it| it.query_selector(selector).ok()?) {
                let options = ScrollIntoViewOptions::new();
                options.set_block(ScrollLogicalPosition::Nearest);
                element.scroll_into_view_with_scroll_into_view_options(&options);
                _ = element.unchecked_ref::<HtmlElement>().focus();
            }
        });
    }

    /// Plays or pauses, as the host or the reader's dislike of motion would have it.
    pub fn autoplay(self) {
        let wish = self.options.read_value().autoplay;
        match wish.unwrap_or_else(|| !matches_media("(prefers-reduced-motion: reduce)")) {
            true => self.player.play(),
            false => self.player.pause(),
        }
    }

    /// Shows only these panels and controls, or all of them, unless the host has chosen its own.
    pub fn reveal(self, panels: Option<Vec<String>>, controls: Option<Vec<String>>) {
        let options = self.options.read_value();
        self.session.panels.set(options.panels.clone().or(panels));
        self.session.controls.set(options.controls.clone().or(controls));
    }
}

#[component]
pub fn App(ui: Ui) -> impl IntoView {
    let Ui { session, player, tutor, .. } = ui;
    let theme = RwSignal::new(ui.storage.setting(THEME));
    keep_revealed(session, ui.root);

    view! {
        // Course sites turn the page on arrow keys and letters, so keys stop here.
        <div
            class="root"
            class:is-paused=move || !player.is_playing()
            class:is-held=move || session.is_held.get()
            class:is-mystery=move || tutor.is_mystery()
            data-setpoint=""
            data-theme=move || theme.get()
            node_ref=ui.root
            on:keydown=|event| event.stop_propagation()
            on:keydown:capture=move |_| tutor.presses.forget()
            on:click:capture=move |event| tutor.presses.screen(&event)
            on:focusin=move |_| ui.narrator.attend()
            on:click=move |_| ui.narrator.attend()
            on:dragover=|event| event.prevent_default()
            on:drop=move |event| ui.dialogs.files.take_from(ui, &event, event.data_transfer())
            on:paste=move |event| ui.dialogs.files.take_from(ui, &event, event.clipboard_data())
        >
            <div class="frame">
                <Header ui theme />
                {move || course::page(ui)}
                <LessonPanel ui />
                <BenchPanel ui />
                <DetourBar ui />
                {work(ui)}
            </div>
            <DialogHost ui />
            {session.voice.region()}
        </div>
    }
    .into_any()
}

/// The simulator itself.
fn work(ui: Ui) -> AnyView {
    let session = ui.session;
    let is_all_terminal = move || session.shows("terminal") && !session.shows("stage");
    // On a narrow screen, a new run is to be seen from its top.
    let panes = NodeRef::<leptos::html::Div>::new();
    Effect::new(move || {
        session.replacements.track();
        _ = panes.get().map(|panes| panes.set_scroll_top(0));
    });
    view! {
        <div class="work" role=ui.landmark("main") aria-label="Simulator" hidden=move || *ui.course.place.read() == Place::Catalogue>
            <button class="skip" data-part="terminal" on:click=move |_| ui.focus_on(".prompt textarea")>
                "Skip to the terminal"
            </button>
            <div class="app" class:is-all-terminal=is_all_terminal>
                <div class="panes" node_ref=panes>
                    <div class="stage">
                        <Summary session />
                        <Map ui />
                    </div>
                    <Timeline ui />
                    <SidePanel ui />
                </div>
                <ActiveFaults session />
                <Guide ui />
                <Terminal ui />
            </div>
            <button class="skip" hidden=move || !ui.tutor.is_open() on:click=move |_| ui.return_to_lesson()>
                "Back to the lesson"
            </button>
        </div>
    }
    .into_any()
}

pub fn matches_media(query: &str) -> bool {
    window().match_media(query).ok().flatten().is_some_and(|list| list.matches())
}
