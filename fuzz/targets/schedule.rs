//! Fuzzes the parsers of cron schedules, durations and timestamps.

#![no_main]

use setpoint_api::cron::Schedule;
use setpoint_api::{Time, duration};

libfuzzer_sys::fuzz_target!(|text: &str| {
    _ = duration::parse(text);
    _ = Time::of(&text.into()).map(Time::date);
    if let Ok(schedule) = Schedule::parse(text) {
        assert!(schedule.next_after(Time::ZERO).is_none_or(|next| next > Time::ZERO));
    }
});
