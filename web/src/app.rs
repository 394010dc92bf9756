//! The whole screen, and the state that its areas share.

use leptos::prelude::*;

use crate::dialogs::{DialogHost, Dialogs};
use crate::faults::ActiveFaults;
use crate::guide::Guide;
use crate::header::Header;
use crate::ladder::Summary;
use crate::options::{Options, Report, Theme};
use crate::player::Player;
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
    pub options: StoredValue<Options, LocalStorage>,
}

impl Ui {
    pub fn new(options: Options) -> Ui {
        let session = Session::new(&options);
        let player = Player::start(session);
        match options.autoplay {
            Some(true) => player.play(),
            Some(false) => player.pause(),
            None => {}
        }
        let (runs, options) = (Runs::new(session, player), StoredValue::new_local(options));
        Ui { session, player, runs, dialogs: Dialogs::new(), options }
    }

    /// Tells the host, if it listens.
    pub fn report(self, report: Report) {
        if let Some(listener) = self.options.with_value(|options| options.on_report.clone()) {
            listener(report);
        }
    }
}

#[component]
pub fn App(ui: Ui) -> impl IntoView {
    let Ui { session, player, .. } = ui;
    let theme = RwSignal::new(ui.options.read_value().theme);

    view! {
        // Course sites turn the page on arrow keys and letters, so keys stop here.
        <div
            class="root"
            class:is-paused=move || !player.is_playing()
            data-setpoint=""
            data-theme=move || theme.get().map(Theme::name)
            on:keydown=|event| event.stop_propagation()
            on:dragover=|event| event.prevent_default()
            on:drop=move |event| ui.dialogs.files.take_from(ui, &event, event.data_transfer())
            on:paste=move |event| ui.dialogs.files.take_from(ui, &event, event.clipboard_data())
        >
            <div class="app">
                <Header ui theme />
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
            <DialogHost ui />
            <div class="spoken" role="status" aria-live="polite">
                {move || session.announcement.get()}
            </div>
        </div>
    }
}

pub fn matches_media(query: &str) -> bool {
    window().match_media(query).ok().flatten().is_some_and(|list| list.matches())
}
