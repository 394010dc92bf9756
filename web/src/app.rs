//! The root component, and the state that all areas of the screen share.

use leptos::prelude::*;
use wasm_bindgen::JsCast;
use web_sys::{HtmlElement, ScrollIntoViewOptions, ScrollLogicalPosition};

use crate::course::{self, Course, CourseRoute};
use crate::dialogs::{DialogHost, Dialogs};
use crate::faults::ActiveFaults;
use crate::guide::Guide;
use crate::header::{Header, THEME};
use crate::ladder::SummaryBar;
use crate::lesson::{LessonPanel, Tutor};
use crate::narration::Narrator;
use crate::options::{Content, Options, Report};
use crate::player::Player;
use crate::reveal::sync_visibility_styles;
use crate::script_editor::{CounterexampleBar, ScriptEditor, ScriptPanel};
use crate::session::Session;
use crate::share::SandboxRuns;
use crate::side::SidePanel;
use crate::stage::ClusterMap;
use crate::storage::{Storage, Store, keys};
use crate::terminal::Terminal;
use crate::timeline::Timeline;

/// The state that every component can use. It is passed as a prop and not as a Leptos context, so
/// that leaving it out is a compile error.
#[derive(Clone, Copy)]
pub struct Ui {
    pub session: Session,
    pub player: Player,
    pub storage: Storage,
    pub runs: SandboxRuns,
    pub dialogs: Dialogs,
    pub course: Course,
    pub tutor: Tutor,
    pub narrator: Narrator,
    pub script_editor: ScriptEditor,
    pub options: StoredValue<Options, LocalStorage>,
    pub root: NodeRef<leptos::html::Div>,
}

impl Ui {
    pub fn new(options: Options, store: Store) -> Ui {
        let starts_fresh = store.get_for_tab(keys::TAB_START_FRESH).is_some();
        store.set_for_tab(keys::TAB_START_FRESH, None);
        let storage = Storage::open(store);
        let session = Session::new(&options);
        let player = Player::start(session);
        let tutor = Tutor::new(session, player);
        let ui = Ui {
            session,
            player,
            storage,
            runs: SandboxRuns::new(),
            dialogs: Dialogs::new(session, storage),
            course: Course::new(&options, storage, starts_fresh),
            tutor,
            narrator: Narrator::start(session, tutor, options.is_page),
            script_editor: ScriptEditor::new(&options, storage),
            options: StoredValue::new_local(options),
            root: NodeRef::new(),
        };
        ui.autoplay();
        ui.show_initial_content();
        ui.restore_run(starts_fresh);
        ui.autosave();
        ui
    }

    /// Whether there is a run of the learner's own, and not only a lesson's.
    pub fn has_sandbox(self) -> bool {
        !matches!(self.options.read_value().content, Content::Lesson(_) | Content::LessonText(_))
    }

    /// Sends a report to the host, if the host has a listener.
    pub fn report(self, report: Report) {
        if let Some(listener) = self.options.with_value(|options| options.on_report.clone()) {
            listener(report);
        }
    }

    /// Returns the ARIA role for an area. An embedded lab uses `group` in place of a landmark,
    /// because the host's page has its own landmarks and may hold several labs.
    pub fn landmark(self, role: &'static str) -> &'static str {
        if self.options.read_value().is_page { role } else { "group" }
    }

    /// Scrolls to an element and focuses it. This waits for the next frame, so that an element that
    /// has just been shown is in the page.
    pub fn focus_on(self, selector: &'static str) {
        request_animation_frame(move || {
            let root = self.root.try_get_untracked().flatten();
            if let Some(element) = root.and_then(|root| root.query_selector(selector).ok()?) {
                let options = ScrollIntoViewOptions::new();
                options.set_block(ScrollLogicalPosition::Nearest);
                element.scroll_into_view_with_scroll_into_view_options(&options);
                _ = element.unchecked_ref::<HtmlElement>().focus();
            }
        });
    }

    /// Plays or pauses according to the host's `autoplay` option, or else the reader's
    /// `prefers-reduced-motion` setting.
    pub fn autoplay(self) {
        let requested = self.options.read_value().autoplay;
        match requested.unwrap_or_else(|| !matches_media("(prefers-reduced-motion: reduce)")) {
            true => self.player.play(),
            false => self.player.pause(),
        }
    }

    /// Shows only these panels and controls; `None` shows all. A list from the host takes
    /// precedence.
    pub fn show_only(self, panels: Option<Vec<String>>, controls: Option<Vec<String>>) {
        let options = self.options.read_value();
        self.session.panels.set(options.panels.clone().or(panels));
        self.session.controls.set(options.controls.clone().or(controls));
    }
}

#[component]
pub fn App(ui: Ui) -> impl IntoView {
    let Ui { session, player, tutor, .. } = ui;
    let theme = RwSignal::new(ui.storage.setting(THEME));
    sync_visibility_styles(session, ui.root);

    view! {
        // Course sites navigate on arrow keys and letters, so key events must not bubble out.
        <div
            class="root"
            class:is-paused=move || !player.is_playing()
            class:is-held=move || session.is_held.get()
            class:is-mystery=move || tutor.is_mystery()
            data-setpoint=""
            data-theme=move || theme.get()
            node_ref=ui.root
            on:keydown=|event| event.stop_propagation()
            on:keydown:capture=move |_| tutor.double_click.reset()
            on:click:capture=move |event| tutor.double_click.filter(&event)
            on:focusin=move |_| ui.narrator.enable()
            on:click=move |_| ui.narrator.enable()
            on:dragover=|event| event.prevent_default()
            on:drop=move |event| ui.dialogs.files.receive_transfer(ui, &event, event.data_transfer())
            on:paste=move |event| ui.dialogs.files.receive_transfer(ui, &event, event.clipboard_data())
        >
            <div class="frame">
                <Header ui theme />
                {move || course::page(ui)}
                <LessonPanel ui />
                <ScriptPanel ui />
                <CounterexampleBar ui />
                {simulator_area(ui)}
            </div>
            <DialogHost ui />
            {session.live_region.render()}
        </div>
    }
    .into_any()
}

/// The stage, the timeline, the side panel and the terminal.
fn simulator_area(ui: Ui) -> AnyView {
    let session = ui.session;
    let is_all_terminal = move || session.shows("terminal") && !session.shows("stage");
    // On a narrow screen the panes scroll, and a new run should be shown from the top.
    let panes = NodeRef::<leptos::html::Div>::new();
    Effect::new(move || {
        session.run_generation.track();
        _ = panes.get().map(|panes| panes.set_scroll_top(0));
    });
    view! {
        <div class="work" role=ui.landmark("main") aria-label="Simulator" hidden=move || *ui.course.route.read() == CourseRoute::Catalogue>
            <button class="skip" data-part="terminal" on:click=move |_| ui.focus_on(".prompt textarea")>
                "Skip to the terminal"
            </button>
            <div class="app" class:is-all-terminal=is_all_terminal>
                <div class="panes" node_ref=panes>
                    <div class="stage">
                        <SummaryBar session />
                        <ClusterMap ui />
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
