//! Says aloud what a sighted learner sees change, on the stage and in the terminal.

mod commands;
mod picture;
mod voice;

use std::sync::Arc;

use gloo_timers::callback::Timeout;
use leptos::prelude::*;
use setpoint::{Origin, TranscriptEntry};

use crate::lesson::Tutor;
use crate::session::Session;
use picture::Picture;
pub use voice::Voice;

/// A state that passes between two glances is not worth a sentence.
const GLANCE_MS: u32 = 1000;
/// A cluster that never comes to rest is described after this many.
const MOST_GLANCES: u32 = 6;

#[derive(Clone, Copy)]
pub struct Narrator {
    session: Session,
    /// In someone else's page, nothing is narrated until the reader has turned to the simulator.
    is_attended: StoredValue<bool>,
    watch: StoredValue<Watch, LocalStorage>,
}

#[derive(Default)]
struct Watch {
    told: Picture,
    glimpsed: Picture,
    restless_glances: u32,
    next_glance: Option<Timeout>,
}

impl Narrator {
    pub fn start(session: Session, tutor: Tutor, is_attended: bool) -> Narrator {
        let narrator = Narrator {
            session,
            is_attended: StoredValue::new(is_attended),
            watch: StoredValue::new_local(Watch::default()),
        };
        narrator.follow_terminal(tutor);
        narrator.follow_stage();
        narrator
    }

    pub fn attend(self) {
        self.is_attended.set_value(true);
    }

    /// Tells what has changed on the stage at once, so that it comes before what it led to.
    pub fn catch_up(self) {
        let picture = untrack(|| self.picture());
        let mut watch = self.watch.write_value();
        self.say(&picture.news_since(&watch.told));
        (watch.told, watch.restless_glances) = (picture, 0);
    }

    pub fn say(self, text: &str) {
        if self.is_attended.get_value() {
            self.session.voice.say(text);
        }
    }

    fn follow_terminal(self, tutor: Tutor) {
        let session = self.session;
        let (mut told, mut chapter) = (Vec::<Arc<TranscriptEntry>>::new(), None);
        let mut was_in_past = false;
        Effect::new(move || {
            let (transcript, is_in_past) = (session.transcript.get(), session.is_in_past.get());
            let now = Some((session.replacements.get_untracked(), untrack(|| tutor.step())));
            // Of the commands that a jump brings onto the screen, only one just given is news.
            let has_jumped = chapter != now || is_in_past || was_in_past;
            let is_news = |entry: &&Arc<TranscriptEntry>| match entry.origin {
                Origin::Scene => !has_jumped && !untrack(|| tutor.is_mystery()),
                _ => !has_jumped || (!is_in_past && entry.at_ms == session.now_ms.get_untracked()),
            };
            let news = transcript.iter().filter(is_news).map(|it| commands::news_of(it, &told));
            let news: String = news.collect();
            if self.is_attended.get_value() {
                session.voice.say_start_of(&news);
            }
            (told, chapter, was_in_past) = (transcript, now, is_in_past);
        });
    }

    fn follow_stage(self) {
        let session = self.session;
        let (mut subject, mut last_ms) = (None, 0);
        Effect::new(move || {
            session.view.track();
            let now = Some((session.replacements.get(), session.namespace.get()));
            let now_ms = session.now_ms.get_untracked();
            // The pods of another run, namespace or past have not come or gone.
            if subject != now || now_ms < last_ms {
                self.watch.write_value().told = Picture::default();
            }
            (subject, last_ms) = (now, now_ms);
            if self.watch.read_value().next_glance.is_none() {
                self.glance_later();
            }
        });
    }

    fn glance_later(self) {
        let timer = Timeout::new(GLANCE_MS, move || self.glance());
        self.watch.write_value().next_glance = Some(timer);
    }

    fn glance(self) {
        let picture = untrack(|| self.picture());
        let is_due = {
            let mut watch = self.watch.write_value();
            let is_steady = picture == watch.glimpsed;
            (watch.glimpsed, watch.next_glance) = (picture, None);
            watch.restless_glances += 1;
            is_steady || watch.restless_glances >= MOST_GLANCES
        };
        if is_due { self.catch_up() } else { self.glance_later() }
    }

    fn picture(self) -> Picture {
        let session = self.session;
        let (view, summary) = (session.view.read(), session.focused_summary());
        let has_figures = session.shows("ladder") || session.shows("stage");
        Picture::of(
            session.shows("stage").then_some(&view.pods),
            has_figures.then_some(&summary.ladder),
            session.shows("verdict").then_some(&summary.status),
        )
    }
}
