//! Gives each tick to the current activity, and limits the time that drawing takes.

use leptos::prelude::*;

use super::pace::Pace;
use super::{Activity, Playback};
use crate::browser::wall_ms;
use crate::executor::{SLICE_MS, slice};
use crate::session::{Feedback, Session};
use crate::signals::set_if_changed;

pub const TICK_MS: u32 = 50;
/// A longer gap means that the tab was busy or asleep. The rest of it is not played.
const MAX_TICK_MS: f64 = 200.0;
/// What the clock and the forecast may take together. If that is too little, the clock falls
/// behind.
const PLAYING_BUDGET_MS: f64 = 10.0;
/// The part of that budget which is reserved for the forecast.
const FORECAST_MS: f64 = 2.0;
/// Computing the view may take one part in `VIEW_SHARE` of real time, and computing it with fresh
/// verdicts one part in `VERDICT_SHARE`.
const VIEW_SHARE: f64 = 6.0;
const VERDICT_SHARE: f64 = 25.0;
/// While skipping, only one tick in this many draws. The others can go to the clock.
const TICKS_PER_DRAW_WHILE_SKIPPING: u32 = 8;
/// The "slow motion" note stays this long, so that it does not flicker within one reaction.
const NOTE_MS: f64 = 400.0;
/// The actual speed is averaged over this long.
const SPEED_WINDOW_MS: f64 = 1000.0;

#[derive(Default)]
pub struct Ticker {
    pace: Pace,
    last_tick_at: f64,
    next_view_at: f64,
    next_verdicts_at: f64,
    slowed_until: f64,
    ticks_skipped: u32,
    sample: SpeedSample,
}

/// A period of play, in milliseconds.
#[derive(Default)]
struct SpeedSample {
    wall: f64,
    /// The part of the real time that was not played, because the budget ran out.
    dropped: f64,
    simulated: f64,
}

impl Ticker {
    pub fn new() -> Ticker {
        Ticker { last_tick_at: wall_ms(), ..Ticker::default() }
    }

    pub fn tick(&mut self, playback: Playback) {
        let session = playback.session;
        let now = wall_ms();
        let elapsed_ms = (now - self.last_tick_at).min(MAX_TICK_MS);
        self.last_tick_at = now;
        self.pace.breakpoint = playback.breakpoint.get_untracked();
        match untrack(|| playback.activity()) {
            Activity::RunningTask | Activity::Seeking | Activity::Idle => {}
            Activity::RunningCommands => {
                session.resume_commands();
                self.show(session);
            }
            Activity::Judging => {
                let sample = SpeedSample { wall: elapsed_ms, dropped: elapsed_ms, simulated: 0.0 };
                self.measure(playback, sample);
                // The lesson judges one more slice whenever the run's subscribers are notified.
                session.engine.notify_watchers();
            }
            Activity::Skipping => self.skip(playback),
            Activity::Playing => {
                self.play(playback, elapsed_ms);
                session.look_ahead(PLAYING_BUDGET_MS - (wall_ms() - now));
                self.show(session);
            }
            Activity::Forecasting => {
                if !session.look_ahead(SLICE_MS) {
                    session.refresh();
                }
            }
        }
        if let Some(action) = self.pace.breakpoint_hit.take() {
            playback.pause();
            session.messages.show(Feedback::Note("Break: ", action));
        }
    }

    fn skip(&mut self, playback: Playback) {
        let session = playback.session;
        let mut must_yield = slice(SLICE_MS, 1);
        let terminal = session.terminals.active.get_untracked();
        if session.drive(|run| self.pace.fast_forward(run, terminal, &mut must_yield)) {
            if self.ticks_skipped.is_multiple_of(TICKS_PER_DRAW_WHILE_SKIPPING) {
                session.look_ahead(0.0);
                self.show(session);
            }
            self.ticks_skipped += 1;
            return;
        }
        playback.is_skipping.set(false);
        session.refresh();
    }

    fn play(&mut self, playback: Playback, elapsed_ms: f64) {
        let now = self.last_tick_at;
        let speed = playback.speed.get_untracked();
        let mut must_yield = slice(PLAYING_BUDGET_MS - FORECAST_MS, 2);
        self.pace.limit_ms = Some(playback.limit_ms.get_value());
        self.pace.journeys.clone_from(&playback.journeys.read_value());
        let sample = playback.session.drive(|run| {
            self.pace.is_replaying = playback.is_replaying.get_value() && run.is_in_past();
            playback.is_replaying.set_value(self.pace.is_replaying);
            let start_ms = run.now_ms();
            let dropped = self.pace.play(run, elapsed_ms, speed, &mut must_yield);
            if self.pace.rate(run) < 1.0 {
                self.slowed_until = now + NOTE_MS;
            }
            SpeedSample { wall: elapsed_ms, dropped, simulated: (run.now_ms() - start_ms) as f64 }
        });
        self.measure(playback, sample);
        set_if_changed(playback.is_slowed, now < self.slowed_until);
    }

    fn measure(&mut self, playback: Playback, more: SpeedSample) {
        self.sample.wall += more.wall;
        self.sample.dropped += more.dropped;
        self.sample.simulated += more.simulated;
        if self.sample.wall >= SPEED_WINDOW_MS {
            let SpeedSample { wall, dropped, simulated } = std::mem::take(&mut self.sample);
            let hundredths = (100.0 * simulated / wall) as u32;
            set_if_changed(playback.speed_reached, (dropped > wall / 5.0).then_some(hundredths));
        }
    }

    fn show(&mut self, session: Session) {
        let started = wall_ms();
        if started >= self.next_verdicts_at {
            session.refresh_frame(true);
            self.next_verdicts_at = started + (wall_ms() - started) * VERDICT_SHARE;
        } else if started >= self.next_view_at {
            session.refresh_frame(false);
            self.next_view_at = started + (wall_ms() - started) * VIEW_SHARE;
        }
    }
}
