//! Requests on their way. Each is one that the engine sampled, with the fate that it met there.

use leptos::prelude::*;
use setpoint::view::View;

use super::layout::Layout;
use super::{Stage, wires};
use crate::player::wall_ms;
use crate::text::truth;

/// At high rates and speeds, only some samples are drawn.
const LEAST_GAP_MS: f64 = 90.0;
const MOST_IN_FLIGHT: usize = 60;

#[derive(Clone)]
struct Flight {
    number: u64,
    route: String,
    pod: String,
    has_failed: bool,
}

#[derive(Default)]
struct Launcher {
    launched: u64,
    last_at: f64,
    /// The latest sample seen of each Service.
    seen: Vec<(String, u64)>,
}

impl Launcher {
    fn launch(&mut self, view: &View, layout: &Layout) -> Vec<Flight> {
        let seen = std::mem::take(&mut self.seen);
        let mut flights = Vec::new();
        for service in &view.services {
            let samples = &service.traffic.samples;
            let Some(latest) = samples.last() else { continue };
            self.seen.push((service.id.clone(), latest.number));
            let Some((_, last_seen)) = seen.iter().find(|(id, _)| *id == service.id) else {
                continue;
            };
            // A failure is what the learner must not miss.
            let fresh = samples.iter().filter(|sample| sample.number > *last_seen);
            let Some(sample) = fresh.max_by_key(|sample| sample.failure.is_some()) else {
                continue;
            };
            let has_failed = sample.failure.is_some();
            let is_refused = has_failed && sample.pod.is_none();
            if let Some(route) = wires::route(layout, service, sample.pod.as_deref(), is_refused) {
                self.launched += 1;
                let pod = sample.pod_name.clone().unwrap_or_default();
                flights.push(Flight { number: self.launched, route, pod, has_failed });
            }
        }
        flights
    }
}

#[component]
pub fn Requests(stage: Stage) -> impl IntoView {
    let flights = RwSignal::new(Vec::<Flight>::new());
    // Those that were on their way belong to a time that has been left.
    Effect::new(move |before: Option<u64>| {
        let now_ms = stage.ui.session.now_ms.get();
        if before > Some(now_ms) {
            flights.set(Vec::new());
        }
        now_ms
    });
    let mut launcher = Launcher::default();
    Effect::new(move || {
        let (view, now) = (stage.ui.session.view.read(), wall_ms());
        if now - launcher.last_at < LEAST_GAP_MS {
            return;
        }
        let new = launcher.launch(&view, &stage.layout.read_untracked());
        // While paused nothing flies, so those launched would pile up at the start.
        if !new.is_empty() && untrack(|| stage.ui.player.is_playing()) {
            launcher.last_at = now;
            flights.update(|flights| {
                flights.extend(new);
                flights.drain(..flights.len().saturating_sub(MOST_IN_FLIGHT));
            });
        }
    });

    let draw = move |Flight { number, route, pod, has_failed }| {
        view! {
            <g
                class="request"
                data-request=pod
                data-failed=truth(has_failed)
                style:offset-path=format!("path('{route}')")
                on:animationend=move |_| flights.write().retain(|flight| flight.number != number)
            >
                <path d=if has_failed { "M-.3 -.3l.6 .6m0 -.6l-.6 .6" } else { "M0 0h.01" } />
            </g>
        }
        .into_any()
    };
    view! {
        <svg class="requests" viewBox="0 0 1 1" aria-hidden="true">
            <For each=move || flights.get() key=|flight| flight.number children=draw />
        </svg>
    }
    .into_any()
}
