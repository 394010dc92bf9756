//! The whole screen, and the state that its areas share.

use leptos::prelude::*;

use crate::bench::{Bench, BenchPanel, DetourBar};
use crate::course::{self, Course, Place};
use crate::dialogs::{DialogHost, Dialogs};
use crate::faults::ActiveFaults;
use crate::guide::Guide;
use crate::header::Header;
use crate::ladder::Summary;
use crate::lesson::{LessonPanel, Tutor};
use crate::options::{Options, Report, Theme};
use crate::player::Player;
use crate::reveal::keep_revealed;
use crate::session::Session;
use crate::share::Runs;
use crate::side::SidePanel;
use crate::stage::Map;
use crate::terminal::Terminal;
use crate::timeline::Timeline;

/// What every component may reach. It is passed as a prop, so a missing one cannot compile.
#[derive(Clone, Copy)]
pub struct Ui {
    pub session: Session,
    pub player: Player,
    pub runs: Runs,
    pub dialogs: Dialogs,
    pub course: Course,
    pub tutor: Tutor,
    pub bench: Bench,
    pub options: StoredValue<Options, LocalStorage>,
    pub root: NodeRef<leptos::html::Div>,
}

impl Ui {
    pub fn new(options: Options) -> Ui {
        let session = Session::new(&options);
        let player = Player::start(session);
        let ui = Ui {
            session,
            player,
            runs: Runs::new(session, player),
            dialogs: Dialogs::new(),
            course: Course::new(&options),
            tutor: Tutor::new(session, player),
            bench: Bench::new(&options),
            options: StoredValue::new_local(options),
            root: NodeRef::new(),
        };
        ui.autoplay();
        ui.begin();
        ui
    }

    /// Tells the host, if it listens.
    pub fn report(self, report: Report) {
        if let Some(listener) = self.options.with_value(|options| options.on_report.clone()) {
            listener(report);
        }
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
    let theme = RwSignal::new(ui.options.read_value().theme);
    keep_revealed(session, ui.root);

    view! {
        // Course sites turn the page on arrow keys and letters, so keys stop here.
        <div
            class="root"
            class:is-paused=move || !player.is_playing()
            class:is-mystery=move || tutor.is_mystery()
            data-setpoint=""
            data-theme=move || theme.get().map(Theme::name)
            node_ref=ui.root
            on:keydown=|event| event.stop_propagation()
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
            <div class="spoken" role="status" aria-live="polite">
                {move || session.announcement.get()}
            </div>
        </div>
    }
    .into_any()
}

/// The simulator itself.
fn work(ui: Ui) -> AnyView {
    let session = ui.session;
    let is_all_terminal = move || session.shows("terminal") && !session.shows("stage");
    view! {
        <div class="work" hidden=move || *ui.course.place.read() == Place::Catalogue>
            <div class="app" class:is-all-terminal=is_all_terminal>
                <div class="panes">
                    <main class="stage">
                        <Summary session />
                        <Map ui />
                    </main>
                    <Timeline ui />
                    <SidePanel ui />
                </div>
                <ActiveFaults session />
                <Guide ui />
                <Terminal ui />
            </div>
        </div>
    }
    .into_any()
}

pub fn matches_media(query: &str) -> bool {
    window().match_media(query).ok().flatten().is_some_and(|list| list.matches())
}
