//! The lines from controllers and Services to their pods, and the routes that requests take.

use leptos::prelude::*;
use setpoint_insight::facts::services::EndpointState;
use setpoint_viewmodel::view::{ServiceView, View};

use super::Stage;
use super::layout::{CLIENTS_HEIGHT, Layout};
use super::shape::{Rect, number};
use crate::signals::follow;

/// How far below the top of a card its wires leave it.
const WIRE_OFFSET: f64 = 4.2;

#[derive(Clone, Default, PartialEq)]
struct Wire {
    /// The ids of its two ends, with a space between.
    key: String,
    class: &'static str,
    path: String,
}

#[derive(Clone, Copy, PartialEq)]
enum WireSource {
    Controller,
    Service,
}

#[component]
pub fn Wires(stage: Stage) -> impl IntoView {
    let all =
        Memo::new(move |_| wires(&stage.ui.session.snapshot.view.read(), &stage.layout.read()));
    let keys = move || all.read().iter().map(|wire| wire.key.clone()).collect::<Vec<_>>();
    let draw = move |key: String| {
        let wire = follow(move || all.read().iter().find(|wire| wire.key == key).cloned());
        let class = move || {
            let wire = wire.read();
            let pointed_at = stage.hovered.read();
            let is_lit = wire.key.split(' ').any(|end| Some(end) == pointed_at.as_deref());
            format!("{} {}", wire.class, if is_lit { "is-lit" } else { "" })
        };
        // The `d` attribute works in every browser. The CSS property also animates, where it is
        // supported.
        view! {
            <path
                class=class
                d=move || wire.read().path.clone()
                style:d=move || format!("path('{}')", wire.read().path)
            />
        }
        .into_any()
    };
    view! {
        <svg class="wires" viewBox="0 0 1 1" aria-hidden="true">
            <For each=keys key=String::clone children=draw />
        </svg>
    }
    .into_any()
}

fn wires(view: &View, layout: &Layout) -> Vec<Wire> {
    let mut wires = Vec::new();
    for workload in &view.workloads {
        let owned = view.pods.iter().filter(|pod| pod.workload.as_ref() == Some(&workload.id));
        let pods = owned.map(|pod| (pod.id.as_str(), !pod.is_terminating)).collect();
        fan_out(
            &mut wires,
            layout,
            WireSource::Controller,
            &workload.id,
            workload.fence.as_deref(),
            pods,
        );
    }
    for service in &view.services {
        let targets = service.endpoints.iter();
        let pods =
            targets.filter_map(|to| Some((to.pod.as_deref()?, to.state == EndpointState::Ready)));
        fan_out(
            &mut wires,
            layout,
            WireSource::Service,
            &service.id,
            service.fence.as_deref(),
            pods.collect(),
        );
        if let Some(placement) = layout.placement(&service.id) {
            let class = if service.traffic.per_second > 0 { "wire" } else { "wire is-slack" };
            wires.push(Wire {
                key: format!("{} clients", service.id),
                class,
                path: from_clients(placement.rect),
            });
        }
    }
    wires
}

/// Adds a wire to each pod that has a full card. If none has, adds one wire to the fence instead.
fn fan_out(
    wires: &mut Vec<Wire>,
    layout: &Layout,
    side: WireSource,
    card: &str,
    fence: Option<&str>,
    pods: Vec<(&str, bool)>,
) {
    let Some(from) = layout.placement(card) else { return };
    let wire = |name: &str, to: Rect, is_active: bool| Wire {
        key: format!("{card} {name}"),
        class: match (side, is_active) {
            (WireSource::Controller, true) => "wire owns",
            (WireSource::Controller, false) => "wire owns is-slack",
            (WireSource::Service, true) => "wire",
            (WireSource::Service, false) => "wire is-slack",
        },
        path: format!("M{}", curve(layout, side, from.rect, to)),
    };
    let before = wires.len();
    wires.extend(pods.iter().filter_map(|(pod, is_active)| {
        let to = layout.placement(pod).filter(|to| to.shape.is_full())?;
        Some(wire(pod, to.rect, *is_active))
    }));
    if let Some(anchor) = fence_anchor(layout, fence).filter(|_| wires.len() == before) {
        wires.push(wire("fence", anchor, pods.iter().any(|(_, is_active)| *is_active)));
    }
}

/// The part of a fence that a wire meets: near its top, however tall it grows.
fn fence_anchor(layout: &Layout, fence: Option<&str>) -> Option<Rect> {
    let piece = layout.pieces_of(fence?).next()?;
    Some(Rect { height: piece.height.min(2.0 * (CLIENTS_HEIGHT + WIRE_OFFSET)), ..piece })
}

/// Returns the path of one request: to a pod, or back from the Service if it was refused.
pub fn route(
    layout: &Layout,
    service: &ServiceView,
    pod: Option<&str>,
    is_refused: bool,
) -> Option<String> {
    let from = layout.placement(&service.id)?.rect;
    let start = from_clients(from);
    if is_refused {
        return Some(format!("{start} q1.5 -1.3 6 -0.5"));
    }
    let leg = |to| format!("{start} v1 L{}", curve(layout, WireSource::Service, from, to));
    match pod.and_then(|pod| layout.placement(pod)) {
        Some(pod) if pod.shape.is_full() => Some(leg(pod.rect)),
        Some(pod) => Some(format!(
            "{} L{}",
            leg(fence_anchor(layout, service.fence.as_deref())?),
            point(pod.rect.center())
        )),
        None => Some(leg(fence_anchor(layout, service.fence.as_deref())?)),
    }
}

fn from_clients(service: Rect) -> String {
    let x = service.center().0;
    format!("M{} L{}", point((x, service.y + 2.0)), point((x, service.y + CLIENTS_HEIGHT)))
}

/// Path data, without its opening command, from a card to the near edge of `to`.
fn curve(layout: &Layout, side: WireSource, card: Rect, to: Rect) -> String {
    let end_x = if side == WireSource::Controller { to.x } else { to.right() };
    let end_y = to.center().1;
    let end = point((end_x, end_y));
    if layout.is_stacked() {
        let (x, y, towards) = match side {
            WireSource::Controller => (card.x + 0.4, card.bottom() - 1.0, -0.6),
            WireSource::Service => (card.right() - 0.4, card.y + CLIENTS_HEIGHT + 1.0, 0.6),
        };
        let bend = point((x, end_y + towards));
        let corner = point((x, end_y));
        return format!("{} L{bend} Q{corner} {end}", point((x, y)));
    }
    let (x, y) = match side {
        WireSource::Controller => (card.right(), card.y + WIRE_OFFSET),
        WireSource::Service => (card.x, card.y + CLIENTS_HEIGHT + WIRE_OFFSET),
    };
    let middle = (x + end_x) / 2.0;
    format!("{} C{} {} {end}", point((x, y)), point((middle, y)), point((middle, end_y)))
}

fn point((x, y): (f64, f64)) -> String {
    format!("{} {}", number(x), number(y))
}
