//! Shares each frame out among commands, the clock, the forecast and the picture.

use leptos::prelude::*;

use super::pace::Pace;
use super::{Player, SLICE_MS, slice, wall_ms};
use crate::session::{Feedback, Session};
use crate::signals::set_if_changed;

pub const TICK_MS: u32 = 50;
/// A longer gap means that the tab was busy or asleep. The rest of it is not played.
const LONGEST_TICK_MS: f64 = 200.0;
/// What the clock and the forecast may take together. If that is too little, the clock falls behind.
const PLAYING_BUDGET_MS: f64 = 10.0;
/// The forecast has this much of it whatever the clock needs.
const FORECAST_MS: f64 = 2.0;
/// A view, and one with fresh verdicts, may take one part in this many of the time.
const VIEW_SHARE: f64 = 6.0;
const VERDICT_SHARE: f64 = 25.0;
/// While skipping, only one tick in this many draws. The others can go to the clock.
const TICKS_TO_A_GLIMPSE: u32 = 8;
/// Keeps a note on the clock from flickering between the hops of one reaction.
const NOTE_MS: f64 = 400.0;
/// The speed that is reached is taken over this long.
const SPAN_MS: f64 = 1000.0;

#[derive(Default)]
pub struct Ticker {
    pace: Pace,
    last_tick_at: f64,
    next_view_at: f64,
    next_verdicts_at: f64,
    slowed_until: f64,
    ticks_skipped: u32,
    span: Span,
}

/// A stretch of play, in milliseconds.
#[derive(Default)]
struct Span {
    on_wall: f64,
    /// The part of that for which there was no room.
    dropped: f64,
    simulated: f64,
}

impl Ticker {
    pub fn new() -> Ticker {
        Ticker { last_tick_at: wall_ms(), ..Ticker::default() }
    }

    pub fn tick(&mut self, player: Player) {
        let (session, now) = (player.session, wall_ms());
        let elapsed_ms = (now - self.last_tick_at).min(LONGEST_TICK_MS);
        self.last_tick_at = now;
        self.pace.breakpoint = player.breakpoint.get_untracked();
        if untrack(|| player.errands.is_travelling() || session.chores.are_under_way.get()) {
            return;
        }
        if session.is_working.get_untracked() {
            session.resume_commands();
            self.show(session);
        } else if session.is_being_judged.get_untracked() {
            // The lesson takes a slice whenever the run is shown.
            self.measure(player, Span { on_wall: elapsed_ms, dropped: elapsed_ms, simulated: 0.0 });
            session.call_followers();
        } else if !untrack(|| player.is_moving()) {
            if !session.look_ahead(SLICE_MS) {
                session.show();
            }
        } else if player.is_skipping.get_untracked() {
            self.skip(player);
        } else {
            self.play(player, elapsed_ms);
            session.look_ahead(PLAYING_BUDGET_MS - (wall_ms() - now));
            self.show(session);
        }
        if let Some(act) = self.pace.broken_by.take() {
            player.pause();
            session.tell(Feedback::Note("Break: ", act));
        }
    }

    fn skip(&mut self, player: Player) {
        let (session, mut must_yield) = (player.session, slice(SLICE_MS, 1));
        if session.drive(|run| self.pace.fast_forward(run, &mut must_yield)) {
            if self.ticks_skipped.is_multiple_of(TICKS_TO_A_GLIMPSE) {
                session.look_ahead(0.0);
                self.show(session);
            }
            self.ticks_skipped += 1;
            return;
        }
        player.is_skipping.set(false);
        session.show();
    }

    fn play(&mut self, player: Player, elapsed_ms: f64) {
        let (now, speed) = (self.last_tick_at, player.speed.get_untracked());
        let mut must_yield = slice(PLAYING_BUDGET_MS - FORECAST_MS, 2);
        let span = player.session.drive(|run| {
            let start_ms = run.now_ms();
            let dropped = self.pace.play(run, elapsed_ms, speed, &mut must_yield);
            if self.pace.is_slowing(run) {
                self.slowed_until = now + NOTE_MS;
            }
            Span { on_wall: elapsed_ms, dropped, simulated: (run.now_ms() - start_ms) as f64 }
        });
        self.measure(player, span);
        set_if_changed(player.is_slowed, now < self.slowed_until);
    }

    fn measure(&mut self, player: Player, more: Span) {
        self.span.on_wall += more.on_wall;
        self.span.dropped += more.dropped;
        self.span.simulated += more.simulated;
        if self.span.on_wall >= SPAN_MS {
            let Span { on_wall, dropped, simulated } = std::mem::take(&mut self.span);
            let hundredths = (100.0 * simulated / on_wall) as u32;
            set_if_changed(player.speed_reached, (dropped > on_wall / 5.0).then_some(hundredths));
        }
    }

    fn show(&mut self, session: Session) {
        let started = wall_ms();
        if started >= self.next_verdicts_at {
            session.show_frame(true);
            self.next_verdicts_at = started + (wall_ms() - started) * VERDICT_SHARE;
        } else if started >= self.next_view_at {
            session.show_frame(false);
            self.next_view_at = started + (wall_ms() - started) * VIEW_SHARE;
        }
    }
}
