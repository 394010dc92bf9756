//! Announces to screen readers what changes on the stage and in the terminal.

mod commands;
mod snapshot;

use std::sync::Arc;

use gloo_timers::callback::Timeout;
use leptos::prelude::*;
use setpoint::{Origin, TranscriptEntry};

use crate::session::Session;
use crate::tutor::Tutor;
use snapshot::StageSnapshot;

/// The stage is sampled at this interval. A state that comes and goes between two samples is not
/// announced.
const SAMPLE_INTERVAL_MS: u32 = 1000;
/// A cluster that keeps changing is described anyway after this many samples.
const MAX_UNSTEADY_SAMPLES: u32 = 6;

#[derive(Clone, Copy)]
pub struct Narrator {
    session: Session,
    /// In an embedded lab, nothing is announced until the reader has clicked or focused it.
    is_enabled: StoredValue<bool>,
    sampler: StoredValue<StageSampler, LocalStorage>,
}

#[derive(Default)]
struct StageSampler {
    announced: StageSnapshot,
    last_sample: StageSnapshot,
    unsteady_samples: u32,
    timer: Option<Timeout>,
}

impl Narrator {
    pub fn start(session: Session, tutor: Tutor, is_enabled: bool) -> Narrator {
        let narrator = Narrator {
            session,
            is_enabled: StoredValue::new(is_enabled),
            sampler: StoredValue::new_local(StageSampler::default()),
        };
        narrator.follow_terminal(tutor);
        narrator.follow_stage();
        narrator
    }

    pub fn enable(self) {
        self.is_enabled.set_value(true);
    }

    /// Announces the changes on the stage now, so that they are heard before their consequences.
    pub fn announce_changes(self) {
        let snapshot = untrack(|| self.snapshot());
        let mut sampler = self.sampler.write_value();
        self.say(&snapshot.describe_changes_since(&sampler.announced));
        sampler.announced = snapshot;
        sampler.unsteady_samples = 0;
    }

    pub fn say(self, text: &str) {
        if self.is_enabled.get_value() {
            self.session.messages.live_region.say(text);
        }
    }

    fn follow_terminal(self, tutor: Tutor) {
        let session = self.session;
        let mut announced = Vec::<Arc<TranscriptEntry>>::new();
        let mut last_position = None;
        let mut was_in_past = false;
        Effect::new(move || {
            let transcript = session.snapshot.transcript.get();
            let is_in_past = session.snapshot.is_in_past.get();
            let position =
                Some((session.snapshot.run_generation.get_untracked(), untrack(|| tutor.step())));
            // After a jump in time or to another run or step, only a command that was just given is
            // announced.
            let has_jumped = last_position != position || is_in_past || was_in_past;
            let is_new = |entry: &&Arc<TranscriptEntry>| match entry.origin {
                // A watch in another tab is no more heard than it is seen.
                Origin::Typed if entry.terminal != session.terminals.active.get_untracked() => {
                    false
                }
                Origin::Scene => !has_jumped && !untrack(|| tutor.is_mystery()),
                _ => {
                    !has_jumped
                        || (!is_in_past && entry.at_ms == session.snapshot.now_ms.get_untracked())
                }
            };
            let text = transcript
                .iter()
                .filter(is_new)
                .map(|entry| commands::describe_new_output(entry, &announced));
            let text: String = text.collect();
            if self.is_enabled.get_value() {
                session.messages.live_region.say_truncated(&text);
            }
            announced = transcript;
            last_position = position;
            was_in_past = is_in_past;
        });
    }

    fn follow_stage(self) {
        let session = self.session;
        let mut subject = None;
        let mut last_ms = 0;
        Effect::new(move || {
            session.snapshot.view.track();
            let now =
                Some((session.snapshot.run_generation.get(), session.selection.namespace.get()));
            let now_ms = session.snapshot.now_ms.get_untracked();
            // After a switch to another run or namespace, or a rewind, the pods that differ were
            // not created or deleted, and must not be announced so.
            if subject != now || now_ms < last_ms {
                self.sampler.write_value().announced = StageSnapshot::default();
            }
            subject = now;
            last_ms = now_ms;
            if self.sampler.read_value().timer.is_none() {
                self.schedule_sample();
            }
        });
    }

    fn schedule_sample(self) {
        let timer = Timeout::new(SAMPLE_INTERVAL_MS, move || self.sample());
        self.sampler.write_value().timer = Some(timer);
    }

    fn sample(self) {
        let snapshot = untrack(|| self.snapshot());
        let is_due = {
            let mut sampler = self.sampler.write_value();
            let is_steady = snapshot == sampler.last_sample;
            sampler.last_sample = snapshot;
            sampler.timer = None;
            sampler.unsteady_samples += 1;
            is_steady || sampler.unsteady_samples >= MAX_UNSTEADY_SAMPLES
        };
        if is_due { self.announce_changes() } else { self.schedule_sample() }
    }

    fn snapshot(self) -> StageSnapshot {
        let session = self.session;
        let view = session.snapshot.view.read();
        let summary = session.focused_summary();
        let has_figures = session.visibility.shows("ladder") || session.visibility.shows("stage");
        StageSnapshot::of(
            session.visibility.shows("stage").then_some(&view.pods),
            has_figures.then_some(&summary.ladder),
            session.visibility.shows("verdict").then_some(&summary.status),
        )
    }
}
