//! Animates requests. Each is one that the engine sampled, and ends as it did in the engine.

use leptos::prelude::*;
use setpoint_viewmodel::view::View;

use super::layout::Layout;
use super::{Stage, wires};
use crate::browser::wall_ms;
use crate::text::aria_bool;

/// At high rates and speeds, only some samples are drawn.
const MIN_GAP_MS: f64 = 90.0;
const MAX_IN_FLIGHT: usize = 60;

#[derive(Clone)]
struct AnimatedRequest {
    number: u64,
    route: String,
    pod: String,
    has_failed: bool,
}

#[derive(Default)]
struct RequestSampler {
    count: u64,
    last_at: f64,
    /// The latest sample seen of each Service.
    seen: Vec<(String, u64)>,
}

impl RequestSampler {
    fn take_new(&mut self, view: &View, layout: &Layout) -> Vec<AnimatedRequest> {
        let seen = std::mem::take(&mut self.seen);
        let mut requests = Vec::new();
        for service in &view.services {
            let samples = &service.traffic.samples;
            let Some(latest) = samples.last() else { continue };
            self.seen.push((service.id.clone(), latest.number));
            let Some((_, last_seen)) = seen.iter().find(|(id, _)| *id == service.id) else {
                continue;
            };
            // A failed request is preferred, since the learner must not miss it.
            let fresh = samples.iter().filter(|sample| sample.number > *last_seen);
            let Some(sample) = fresh.max_by_key(|sample| sample.failure.is_some()) else {
                continue;
            };
            let has_failed = sample.failure.is_some();
            let is_refused = has_failed && sample.pod.is_none();
            if let Some(route) = wires::route(layout, service, sample.pod.as_deref(), is_refused) {
                self.count += 1;
                let pod = sample.pod_name.clone().unwrap_or_default();
                requests.push(AnimatedRequest { number: self.count, route, pod, has_failed });
            }
        }
        requests
    }
}

#[component]
pub fn Requests(stage: Stage) -> impl IntoView {
    let requests = RwSignal::new(Vec::<AnimatedRequest>::new());
    // After a rewind, the requests in flight belong to a later time, and are removed.
    Effect::new(move |before: Option<u64>| {
        let now_ms = stage.ui.session.snapshot.now_ms.get();
        if before > Some(now_ms) {
            requests.set(Vec::new());
        }
        now_ms
    });
    let mut sampler = RequestSampler::default();
    Effect::new(move || {
        let view = stage.ui.session.snapshot.view.read();
        let now = wall_ms();
        if now - sampler.last_at < MIN_GAP_MS {
            return;
        }
        let new = sampler.take_new(&view, &stage.layout.read_untracked());
        // Animations stop while playback is paused, so new requests would pile up at the start.
        if !new.is_empty() && untrack(|| stage.ui.playback.is_playing()) {
            sampler.last_at = now;
            requests.update(|requests| {
                requests.extend(new);
                requests.drain(..requests.len().saturating_sub(MAX_IN_FLIGHT));
            });
        }
    });

    let draw = move |AnimatedRequest { number, route, pod, has_failed }| {
        view! {
            <g
                class="request"
                data-request=pod
                data-failed=aria_bool(has_failed)
                style:offset-path=format!("path('{route}')")
                on:animationend=move |_| requests.write().retain(|request| request.number != number)
            >
                <path d=if has_failed { "M-.3 -.3l.6 .6m0 -.6l-.6 .6" } else { "M0 0h.01" } />
            </g>
        }
        .into_any()
    };
    view! {
        <svg class="requests" viewBox="0 0 1 1" aria-hidden="true">
            <For each=move || requests.get() key=|request| request.number children=draw />
        </svg>
    }
    .into_any()
}
