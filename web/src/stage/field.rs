//! The middle of a lane: its groups of pods, one under another, with fences around them.

use std::ops::Range;

use setpoint::view::{Density, Fence, Group, Lane, Seat};

use super::layout::{Inputs, Layout, Place, Scenery};
use super::shape::{Rect, Shape};

const CAPTION_HEIGHT: f64 = 1.9;
const FENCE_PADDING: f64 = 0.7;
/// How far a fence is drawn inside another that it overlaps.
const FENCE_STEP: f64 = 0.45;
const DEEPEST_FENCE: usize = 4;

/// Who sits where in each group. While a pod is pointed at, seats beside it may stand empty.
pub type Seating = Vec<(String, Vec<Option<String>>)>;

/// A run of neighbouring groups inside one fence. Tangled selectors can need several to a fence.
struct Piece<'a> {
    fence: &'a Fence,
    number: usize,
    groups: Range<usize>,
    depth: usize,
    top: f64,
}

/// Lays out the lane's field from the top of `column`, and gives its bottom.
pub fn add(layout: &mut Layout, lane: &Lane, column: Rect, inputs: &Inputs) -> f64 {
    let mut pieces = pieces(lane);
    let inset = |by: f64| Rect { x: column.x + by, width: column.width - 2.0 * by, ..column };
    let deepest = pieces.iter().map(|piece| piece.depth).max().unwrap_or(0);
    let inner = inset(FENCE_PADDING + deepest as f64 * FENCE_STEP);
    let is_held =
        inputs.held.is_some_and(|held| lane.groups.iter().any(|group| group.id == held.group));
    let shape = shape(lane, inner.width, inputs, is_held);

    let mut y = column.y;
    for (at, group) in lane.groups.iter().enumerate() {
        for piece in pieces.iter_mut().filter(|piece| piece.groups.start == at) {
            piece.top = y;
            y += CAPTION_HEIGHT;
        }
        y = add_group(
            layout,
            group,
            shape,
            Rect { y, ..inner },
            seats(group, shape, inputs, is_held),
        );
        y += FENCE_PADDING - FENCE_STEP;
        for piece in pieces.iter().rev().filter(|piece| piece.groups.end == at + 1) {
            y += FENCE_STEP;
            let Piece { fence, number, depth, top, .. } = *piece;
            layout.scenery.push(Scenery {
                key: format!("{} {number}", fence.id),
                class: if fence.has_controller { "fence" } else { "fence of-service" },
                rect: Rect { y: top, height: y - top, ..inset(depth as f64 * FENCE_STEP) },
                text: fence.caption.clone(),
                fence: Some((fence.id.clone(), fence.selector.clone())),
            });
        }
        y += FENCE_STEP;
    }
    y - FENCE_STEP
}

fn add_group(
    layout: &mut Layout,
    group: &Group,
    shape: Shape,
    mut area: Rect,
    seats: Vec<Option<String>>,
) -> f64 {
    let mut add_caption = |name: &str, class, text: &String, rect| {
        let key = format!("{} {name}", group.id);
        layout.scenery.push(Scenery { key, class, rect, text: text.clone(), fence: None });
    };
    if let Some(heading) = &group.heading {
        add_caption("heading", "caption", heading, Rect { height: 1.5, ..area });
        area.y += 1.6;
    }
    for (at, seat) in group.seats.iter().enumerate() {
        let Seat::Vacant { name, reason } = seat else { continue };
        let text = match shape {
            Shape::Dot => String::new(),
            Shape::Tile => format!("`{name}`"),
            _ => format!("`{name}` {reason}"),
        };
        add_caption(&format!("slot {name}"), "ghost is-planned slot", &text, shape.seat(at, area));
    }
    let taken = seats.len() + group.ghosts.len();
    for (seat, ghost) in (seats.len()..).zip(&group.ghosts) {
        let (class, word, detail) = match ghost.is_requested {
            true => ("ghost", "Requested", "is not stored yet"),
            false => ("ghost is-planned", "Planned", "waits for a later batch"),
        };
        let text = match shape {
            Shape::Dot => String::new(),
            Shape::Tile => word.into(),
            _ => format!("{word}: `{}-…` {detail}", ghost.owner_name),
        };
        add_caption(&format!("ghost {seat}"), class, &text, shape.seat(seat, area));
    }
    let mut bottom = taken.checked_sub(1).map_or(area.y, |last| shape.seat(last, area).bottom());
    if let Some(footnote) = &group.footnote {
        let rect = Rect { y: bottom, height: if seats.is_empty() { 3.0 } else { 2.0 }, ..area };
        add_caption("footnote", "caption filler", footnote, rect);
        bottom = rect.bottom();
    }
    for (seat, pod) in seats.iter().enumerate() {
        let Some(id) = pod.clone() else { continue };
        layout.places.push(Place {
            id,
            rect: shape.seat(seat, area),
            shape,
            group: group.id.clone(),
        });
    }
    layout.seating.push((group.id.clone(), seats));
    bottom
}

fn shape(lane: &Lane, width: f64, inputs: &Inputs, is_held: bool) -> Shape {
    let pods = lane.groups.iter().flat_map(|group| &group.pods);
    match inputs.held {
        Some(held) if is_held && (lane.density != Density::Dots || !held.shape.is_full()) => {
            held.shape
        }
        _ => Shape::choose(lane.density, pods.filter_map(|id| inputs.view.pod(id)), width),
    }
}

/// Pods without a fixed place keep their order. Newcomers take an empty seat, or else a last one.
fn seats(
    group: &Group,
    shape: Shape,
    inputs: &Inputs,
    keeps_empty_seats: bool,
) -> Vec<Option<String>> {
    if !group.seats.is_empty() {
        let pod = |seat: &Seat| match seat {
            Seat::Taken(pod) => Some(pod.clone()),
            Seat::Vacant { .. } => None,
        };
        return group.seats.iter().map(pod).collect();
    }
    let before = inputs.previous.seating.iter().find(|(id, _)| *id == group.id);
    let mut seats = before.map(|(_, seats)| seats.clone()).unwrap_or_default();
    for seat in &mut seats {
        seat.take_if(|pod| !group.pods.contains(pod));
    }
    // Dots are too many to follow as they close ranks, so there a newcomer fills the gap.
    if !keeps_empty_seats && shape != Shape::Dot {
        seats.retain(Option::is_some);
    }
    for pod in &group.pods {
        if !seats.iter().flatten().any(|seated| seated == pod) {
            match seats.iter_mut().find(|seat| seat.is_none()) {
                Some(seat) => *seat = Some(pod.clone()),
                None => seats.push(Some(pod.clone())),
            }
        }
    }
    while let Some(gap) = seats.iter().position(Option::is_none).filter(|_| !keeps_empty_seats) {
        seats.swap_remove(gap);
    }
    seats
}

/// The pieces of the lane's fences, outer ones first.
fn pieces(lane: &Lane) -> Vec<Piece<'_>> {
    let mut pieces: Vec<Piece> = Vec::new();
    for start in 0..lane.groups.len() {
        let is_open = |piece: &&Piece| piece.groups.end > start;
        let length = |fence: &Fence| {
            lane.groups[start..].iter().take_while(|group| group.fences.contains(&fence.id)).count()
        };
        // Of those that begin here, the longest goes outside.
        while let Some(fence) = (lane.fences.iter().rev())
            .filter(|fence| length(fence) > 0)
            .filter(|fence| !pieces.iter().filter(is_open).any(|open| open.fence.id == fence.id))
            .max_by_key(|fence| length(fence))
        {
            let is_free =
                |depth: &usize| pieces.iter().filter(is_open).all(|open| open.depth != *depth);
            pieces.push(Piece {
                fence,
                number: pieces.iter().filter(|other| other.fence.id == fence.id).count(),
                groups: start..start + length(fence),
                depth: (0..DEEPEST_FENCE).find(is_free).unwrap_or(DEEPEST_FENCE),
                top: 0.0,
            });
        }
    }
    pieces
}
