//! A controller's pending work: watch events, queued keys, requests in flight and expectations.

use setpoint_cluster::words::counted;
use setpoint_cluster::{Fault, InFlightRequest, QueueState, QueuedKey, RequestStage, named};

use super::ControllerView;
use crate::tone::Tone;

const MAX_ITEMS: usize = 5;

/// One stage of a controller's pipeline, with the items that are in it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PipelineStage {
    /// The stage's heading, such as `Work queue`.
    pub title: &'static str,
    /// The first few items.
    pub items: Vec<PipelineItem>,
    /// A note that the stage is empty, or has more items than are listed.
    pub footnote: Option<String>,
}

/// A watch event, a key, a request or an expectation.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PipelineItem {
    pub tone: Tone,
    /// A few words, such as `waiting`, `backing off` or `in 1.5 s`.
    pub state: String,
    /// A description of the item.
    pub text: String,
}

fn item(tone: Tone, state: &str, text: String) -> PipelineItem {
    PipelineItem { tone, state: state.into(), text }
}

fn pipeline_stage(
    title: &'static str,
    items: Vec<PipelineItem>,
    count: usize,
    if_empty: &str,
) -> PipelineStage {
    let footnote = match count - items.len() {
        _ if count == 0 => Some(if_empty.into()),
        0 => None,
        more => Some(format!("and {more} more")),
    };
    PipelineStage { title, items, footnote }
}

impl ControllerView<'_> {
    /// Watch events in flight, the work queue, requests in flight and, if it keeps any,
    /// expectations.
    pub fn work(self) -> Vec<PipelineStage> {
        let mut stages = vec![self.watch_events(), self.queue(), self.requests()];
        stages.extend(self.controller.config().uses_expectations.then(|| self.expectations()));
        stages
    }

    fn watch_events(self) -> PipelineStage {
        let events = self.controller.next_watch_events(MAX_ITEMS).into_iter();
        let items =
            events.map(|(at, event)| item(Tone::Wait, &self.time_until(at), event.write.summary()));
        let count = self.controller.watch_events().count();
        pipeline_stage(
            "Watch events in flight",
            items.collect(),
            count,
            "None: it has heard everything.",
        )
    }

    fn queue(self) -> PipelineStage {
        let running =
            self.controller.running().map(|record| item(Tone::Good, "running", named(&record.key)));
        let queued = self.controller.queue().map(|queued| self.queued(&queued));
        let count = self.controller.running().count() + self.controller.queue().count();
        let items = running.chain(queued).take(MAX_ITEMS).collect();
        pipeline_stage("Work queue", items, count, "Empty: there is nothing to reconcile.")
    }

    fn queued(self, queued: &QueuedKey) -> PipelineItem {
        let (tone, state, detail) = match queued.state {
            QueueState::Waiting if self.has_fault(Fault::Pause) => {
                (Tone::Wait, "waiting", ", until it is resumed".into())
            }
            QueueState::Waiting => (Tone::Wait, "waiting", ", for a free worker".into()),
            QueueState::DirtyWhileProcessing => {
                (Tone::Wait, "waiting", ", for its last reconcile to end".into())
            }
            QueueState::BackingOff { until, failures } => {
                let failures = counted(failures as usize, "failure");
                (
                    Tone::Bad,
                    "backing off",
                    format!(", after {failures}: again {}", self.time_until(until)),
                )
            }
            QueueState::Scheduled { at } => {
                (Tone::Idle, "scheduled", format!(", {}", self.time_until(at)))
            }
        };
        let name = named(queued.key);
        let count = queued.wake_count;
        match count {
            1 => item(tone, state, format!("{name}{detail}")),
            _ => item(
                tone,
                &format!("{state}, merged ×{count}"),
                format!("{name}{detail}. {count} events will cost one reconcile"),
            ),
        }
    }

    fn requests(self) -> PipelineStage {
        let request = |InFlightRequest { record: step, stage: leg, .. }: InFlightRequest| {
            let (tone, state) = match leg {
                RequestStage::RateLimited => (Tone::Idle, "rate-limited"),
                RequestStage::ToServer => (Tone::Wait, "sent"),
                RequestStage::FromServer if step.error.is_some() => (Tone::Bad, "failed"),
                RequestStage::FromServer => (Tone::Good, "answered"),
            };
            item(tone, state, step.describe())
        };
        let items = self.controller.requests().take(MAX_ITEMS).map(request).collect();
        pipeline_stage("Requests in flight", items, self.controller.requests().count(), "None.")
    }

    fn expectations(self) -> PipelineStage {
        const TITLE: &str = "Expectations";
        if self.has_fault(Fault::NoExpectations) {
            let text = "Switched off: it acts even while its cache lacks its own writes.";
            return pipeline_stage(TITLE, Vec::new(), 0, text);
        }
        let items = self.controller.expectations().take(MAX_ITEMS).map(|(owner, expected)| {
            let text = format!("{expected} for {}, which it leaves alone until then", named(owner));
            item(Tone::Wait, "waits to see", text)
        });
        let count = self.controller.expectations().count();
        pipeline_stage(TITLE, items.collect(), count, "None: it has seen all that it asked for.")
    }

    fn has_fault(self, fault: Fault) -> bool {
        self.controller.faults().iter().any(|active| active.fault == fault)
    }
}
