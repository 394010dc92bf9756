//! Playback, which advances simulated time as real time passes.

mod activity;
mod pace;
mod seek;
mod ticker;

use std::ops::Range;

use gloo_timers::callback::Interval;
use leptos::prelude::*;
use setpoint_run::TimeMove;

use crate::browser::matches_media;
use crate::executor::JobKind;
use crate::session::Session;
use activity::Activity;
use seek::seek;
use ticker::{TICK_MS, Ticker};

#[derive(Clone, Copy)]
pub struct Playback {
    session: Session,
    is_playing: RwSignal<bool>,
    pub is_skipping: RwSignal<bool>,
    pub is_slowed: RwSignal<bool>,
    pub speed: RwSignal<f64>,
    /// The actual speed in hundredths, while the cluster is too busy for the chosen speed.
    pub speed_reached: RwSignal<Option<u32>>,
    /// The controller whose actions pause playback.
    pub breakpoint: RwSignal<Option<String>>,
    /// The spans of simulated time in which the loops panel shows a message on its way.
    journeys: StoredValue<Vec<Range<u64>>>,
    /// Whether "Replay slowly" is playing the past again.
    is_replaying: StoredValue<bool>,
    /// The clock plays no further than this, while it waits for the labs that share it.
    pub limit_ms: StoredValue<u64>,
    /// Whether a lesson has yet to judge all that has been played. The clock waits until it has.
    pub is_being_judged: RwSignal<bool>,
    /// False while the host has scrolled the simulator out of view.
    pub is_in_viewport: RwSignal<bool>,
    /// Whether the browser tab is in the background.
    is_hidden: RwSignal<bool>,
}

impl Playback {
    /// The timer that this starts does not run while the page is idle.
    pub fn start(session: Session) -> Playback {
        let playback = Playback {
            session,
            is_playing: RwSignal::new(!matches_media("(prefers-reduced-motion: reduce)")),
            is_skipping: RwSignal::new(false),
            is_slowed: RwSignal::new(false),
            speed: RwSignal::new(1.0),
            speed_reached: RwSignal::new(None),
            breakpoint: RwSignal::new(None),
            journeys: StoredValue::default(),
            is_replaying: StoredValue::default(),
            limit_ms: StoredValue::new(u64::MAX),
            is_being_judged: RwSignal::new(false),
            is_in_viewport: RwSignal::new(true),
            is_hidden: RwSignal::new(document().hidden()),
        };
        let listener = window_event_listener_untyped("visibilitychange", move |_| {
            playback.is_hidden.set(document().hidden());
        });
        on_cleanup(move || listener.remove());

        let timer = StoredValue::new_local(None::<Interval>);
        let is_wanted = Memo::new(move |_| {
            !matches!(playback.activity(), Activity::Idle | Activity::RunningTask)
        });
        Effect::new(move || {
            timer.set_value(is_wanted.get().then(|| {
                let mut ticker = Ticker::new();
                Interval::new(TICK_MS, move || ticker.tick(playback))
            }));
        });
        playback
    }

    pub fn is_playing(self) -> bool {
        self.is_playing.get()
    }

    pub fn play(self) {
        self.session.messages.clear();
        self.is_playing.set(true);
    }

    pub fn pause(self) {
        self.session.messages.clear();
        self.is_playing.set(false);
        self.is_skipping.set(false);
        self.speed_reached.set(None);
        self.session.executor.cancel(JobKind::Seek);
        self.session.refresh();
    }

    pub fn step(self) {
        self.pause();
        seek(self.session, TimeMove::Step);
    }

    pub fn step_back(self) {
        self.pause();
        seek(self.session, TimeMove::StepBack);
    }

    /// Unlike a step, this leaves playback playing.
    pub fn skip(self) {
        seek(self.session, TimeMove::Skip);
    }

    pub fn undo(self) {
        seek(self.session, TimeMove::Undo);
    }

    pub fn seek(self, ms: u64) {
        if !self.session.is_held.get_untracked() {
            self.pause();
            seek(self.session, TimeMove::Seek(ms));
        }
    }

    /// Slows the clock in these spans, in place of slowing it for every burst of activity.
    pub fn follow(self, journeys: Vec<Range<u64>>) {
        _ = self.journeys.try_set_value(journeys);
    }

    /// Goes back to this time, and plays what followed more slowly than before.
    pub fn replay_from(self, ms: u64) {
        self.seek(ms);
        if !self.session.is_held.get_untracked() {
            self.is_replaying.set_value(true);
            self.play();
        }
    }

    /// Skips to the end of the command that the terminal is waiting for.
    pub fn fast_forward(self) {
        self.is_skipping.set(true);
    }
}
