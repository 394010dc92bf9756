//! Converts real time into simulated time.
//!
//! The engine keeps realistic timings, so a controller reacts faster than an eye can follow.
//! Playback slows down for each such burst.

use std::ops::Range;

use setpoint::Run;
use setpoint_run::{RunInternals, TerminalId};

const SLOW_MOTION: f64 = 0.12;
/// A long burst, such as a scale to 500, is no clearer for being slow throughout.
const SLOW_MOTION_LIMIT_MS: f64 = 4000.0;
/// After this much calm, the next burst is a new one.
const CALM_MS: f64 = 700.0;
/// The real time in which a watch event or a write crosses the loops panel.
const JOURNEY_MS: f64 = 550.0;
/// Enough to replace a pod. A rollout repeats itself, so its rest plays as any burst does.
const MAX_JOURNEYS_FOLLOWED: usize = 20;
const REPLAY_SLOWNESS: f64 = 2.5;

#[derive(Default)]
pub struct Pace {
    /// The controller to stop for.
    pub breakpoint: Option<String>,
    /// The action that hit the breakpoint. Nothing is played until this is taken.
    pub breakpoint_hit: Option<String>,
    /// The spans of simulated time in which a message is drawn on its way, oldest first.
    pub journeys: Vec<Range<u64>>,
    /// Whether all journeys are followed, and more slowly.
    pub is_replaying: bool,
    /// The simulated time beyond which nothing is played.
    pub limit_ms: Option<u64>,
    /// The fraction of a simulated millisecond that was left over.
    carried_ms: f64,
    slowed_for_ms: f64,
    calm_for_ms: f64,
}

impl Pace {
    /// Plays `wall_ms` of real time, or less if `must_yield` stops it. Returns the time that was
    /// not played, which is dropped and not made up later.
    pub fn play(
        &mut self,
        run: &mut Run,
        wall_ms: f64,
        speed: f64,
        must_yield: &mut dyn FnMut() -> bool,
    ) -> f64 {
        let mut left_ms = wall_ms;
        while !must_yield() && self.breakpoint_hit.is_none() {
            let rate = speed * self.rate(run);
            let within_reach_ms = left_ms * rate + self.carried_ms;
            // One event at a time, so that the slowing starts with the burst.
            let next_ms = run.ms_to_next_event().unwrap_or(u64::MAX).max(1);
            let allowed_ms = self.limit_ms.unwrap_or(u64::MAX).saturating_sub(run.now_ms());
            if allowed_ms == 0 {
                return 0.0;
            }
            let hop_ms = next_ms.min(allowed_ms).min(within_reach_ms as u64);
            if hop_ms == 0 {
                self.carried_ms = within_reach_ms;
                self.count(run, left_ms);
                return 0.0;
            }
            let spent_ms = (hop_ms as f64 - self.carried_ms) / rate;
            self.count(run, spent_ms);
            self.carried_ms = 0.0;
            left_ms -= spent_ms;
            self.advance(run, hop_ms, must_yield);
        }
        left_ms
    }

    /// Runs towards the end of the terminal's command. Returns whether there is further to go.
    pub fn fast_forward(
        &mut self,
        run: &mut Run,
        terminal: TerminalId,
        must_yield: &mut dyn FnMut() -> bool,
    ) -> bool {
        while run.state().terminals.is_busy(terminal) && self.breakpoint_hit.is_none() {
            let Some(next_ms) = run.ms_to_next_event() else { return false };
            if must_yield() {
                return true;
            }
            self.advance(run, next_ms.max(1), must_yield);
        }
        false
    }

    /// The share of the chosen speed at which the present moment is played.
    pub fn rate(&self, run: &Run) -> f64 {
        let now = run.now_ms();
        let (count, wall_ms) = match self.is_replaying {
            true => (usize::MAX, JOURNEY_MS * REPLAY_SLOWNESS),
            false => (MAX_JOURNEYS_FOLLOWED, JOURNEY_MS),
        };
        let followed = &self.journeys[..count.min(self.journeys.len())];
        if followed.iter().any(|span| now < span.end) {
            let under_way = followed.iter().filter(|span| span.contains(&now));
            under_way.map(|span| (span.end - span.start) as f64 / wall_ms).fold(1.0, f64::min)
        } else if run.is_reacting() && self.slowed_for_ms < SLOW_MOTION_LIMIT_MS {
            SLOW_MOTION
        } else {
            1.0
        }
    }

    fn advance(&mut self, run: &mut Run, ms: u64, must_yield: &mut dyn FnMut() -> bool) {
        match &self.breakpoint {
            Some(controller) => {
                self.breakpoint_hit = run.advance_until_act_within(ms, controller, must_yield)
            }
            None => _ = run.advance_within(ms, must_yield),
        }
    }

    fn count(&mut self, run: &Run, wall_ms: f64) {
        if run.is_reacting() {
            self.slowed_for_ms += wall_ms;
            self.calm_for_ms = 0.0;
        } else {
            self.calm_for_ms += wall_ms;
            if self.calm_for_ms > CALM_MS {
                self.slowed_for_ms = 0.0;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use setpoint::{OPENING_SCENE, Origin};

    use super::*;

    fn after(command: &str) -> Run {
        let mut run = Run::new(1);
        run.execute(OPENING_SCENE);
        run.execute("sleep 5");
        run.submit(command, Origin::Typed);
        run
    }

    /// The simulated milliseconds that pass in so many ticks of 50 ms.
    fn played(run: &mut Run, ticks: u32, speed: f64) -> u64 {
        let start = run.now_ms();
        let mut pace = Pace::default();
        (0..ticks).for_each(|_| _ = pace.play(run, 50.0, speed, &mut || false));
        run.now_ms() - start
    }

    #[test]
    fn a_calm_cluster_plays_at_the_chosen_speed() {
        assert_eq!(played(&mut after("echo"), 20, 1.0), 1000);
        assert_eq!(played(&mut after("echo"), 20, 0.25), 250);
    }

    #[test]
    fn a_reaction_plays_in_slow_motion() {
        assert!(played(&mut after("kubectl scale rs web --replicas=4"), 4, 1.0) < 50);
    }

    #[test]
    fn a_message_that_is_drawn_takes_as_long_as_an_eye_needs_and_a_late_one_no_longer() {
        let wall_ms_for = |length: u64, is_replaying| {
            let mut run = after("kubectl scale rs web --replicas=4");
            let span = run.now_ms()..run.now_ms() + length;
            let mut pace = Pace { journeys: vec![span.clone()], is_replaying, ..Pace::default() };
            let ticks = (0..).take_while(|_| {
                pace.play(&mut run, 10.0, 1.0, &mut || false);
                run.now_ms() < span.end
            });
            10 * ticks.count()
        };
        assert!((530..=560).contains(&wall_ms_for(55, false)));
        assert!((1350..=1400).contains(&wall_ms_for(55, true)));
        assert!((2980..=3000).contains(&wall_ms_for(3000, false)));
    }

    #[test]
    fn a_long_burst_returns_to_full_speed() {
        assert!(played(&mut after("kubectl scale rs web --replicas=200"), 160, 1.0) > 4000);
    }

    #[test]
    fn time_that_a_frame_had_no_room_for_is_not_made_up() {
        let mut run = after("echo");
        let mut pace = Pace::default();
        let start = run.now_ms();
        assert_eq!(pace.play(&mut run, 5000.0, 1.0, &mut || true), 5000.0);
        pace.play(&mut run, 50.0, 1.0, &mut || false);
        assert_eq!(run.now_ms() - start, 50);
    }

    #[test]
    fn playing_and_fast_forward_stop_at_a_breakpoint() {
        let mut run = after("kubectl scale rs web --replicas=4; sleep 60");
        let mut pace = Pace { breakpoint: Some("scheduler".into()), ..Pace::default() };
        pace.play(&mut run, 9000.0, 1.0, &mut || false);
        assert!(pace.breakpoint_hit.take().unwrap().starts_with("Scheduler assigned"));
        pace.breakpoint = Some("kubelet".into());
        pace.fast_forward(&mut run, TerminalId::FIRST, &mut || false);
        assert!(pace.breakpoint_hit.is_some() && run.is_busy());
    }

    #[test]
    fn fast_forward_stops_where_the_command_ends() {
        let mut run = after("sleep 90");
        let start = run.now_ms();
        assert!(!Pace::default().fast_forward(&mut run, TerminalId::FIRST, &mut || false));
        assert_eq!((run.is_busy(), run.now_ms() - start), (false, 90_000));
    }
}
