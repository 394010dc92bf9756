//! Lays out the middle of a lane: its groups of pods, one under another, with fences around them.

use std::ops::Range;

use setpoint_insight::index::Fence;
use setpoint_viewmodel::view::{Density, Lane, LaneGroup, SlotView};

use super::layout::{Decoration, Layout, LayoutInputs, Placement};
use super::shape::{Rect, Shape};

const CAPTION_HEIGHT: f64 = 1.9;
const FENCE_PADDING: f64 = 0.7;
/// How far a fence is drawn inside another that it overlaps.
const FENCE_STEP: f64 = 0.45;
const MAX_FENCE_DEPTH: usize = 4;

/// Each group's id, and the pod in each of its slots. While a pod is hovered over, slots beside it
/// may stay empty.
pub type PodSlots = Vec<(String, Vec<Option<String>>)>;

/// A run of adjacent groups inside one fence. Overlapping selectors can split a fence into several
/// pieces.
struct FencePiece<'a> {
    fence: &'a Fence,
    number: usize,
    groups: Range<usize>,
    depth: usize,
    top: f64,
}

/// Lays out the lane's pods from the top of `column`. Returns the y coordinate of their bottom.
pub fn add(layout: &mut Layout, lane: &Lane, column: Rect, inputs: &LayoutInputs) -> f64 {
    let mut pieces = pieces(lane);
    let inset = |by: f64| Rect { x: column.x + by, width: column.width - 2.0 * by, ..column };
    let deepest = pieces.iter().map(|piece| piece.depth).max().unwrap_or(0);
    let inner = inset(FENCE_PADDING + deepest as f64 * FENCE_STEP);
    let is_hovered = inputs
        .hovered
        .is_some_and(|hovered| lane.groups.iter().any(|group| group.id == hovered.group));
    let shape = shape(lane, inner.width, inputs, is_hovered);

    let mut y = column.y;
    for (index, group) in lane.groups.iter().enumerate() {
        for piece in pieces.iter_mut().filter(|piece| piece.groups.start == index) {
            piece.top = y;
            y += CAPTION_HEIGHT;
        }
        y = add_group(
            layout,
            group,
            shape,
            Rect { y, ..inner },
            assign_slots(group, shape, inputs, is_hovered),
        );
        y += FENCE_PADDING - FENCE_STEP;
        for piece in pieces.iter().rev().filter(|piece| piece.groups.end == index + 1) {
            y += FENCE_STEP;
            let FencePiece { fence, number, depth, top, .. } = *piece;
            layout.decorations.push(Decoration {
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
    group: &LaneGroup,
    shape: Shape,
    mut area: Rect,
    slots: Vec<Option<String>>,
) -> f64 {
    let mut add_caption = |name: &str, class, text: &String, rect| {
        let key = format!("{} {name}", group.id);
        layout.decorations.push(Decoration { key, class, rect, text: text.clone(), fence: None });
    };
    if let Some(heading) = &group.heading {
        add_caption("heading", "caption", heading, Rect { height: 1.5, ..area });
        area.y += 1.6;
    }
    for (index, seat) in group.seats.iter().enumerate() {
        let SlotView::Vacant { name, reason } = seat else { continue };
        let text = match shape {
            Shape::Dot => String::new(),
            Shape::Tile => format!("`{name}`"),
            _ => format!("`{name}` {reason}"),
        };
        add_caption(
            &format!("slot {name}"),
            "ghost is-planned slot",
            &text,
            shape.slot(index, area),
        );
    }
    let taken = slots.len() + group.planned_pods.len();
    for (slot, planned) in (slots.len()..).zip(&group.planned_pods) {
        let (class, word, detail) = match planned.is_requested {
            true => ("ghost", "Requested", "is not stored yet"),
            false => ("ghost is-planned", "Planned", "waits for a later batch"),
        };
        let text = match shape {
            Shape::Dot => String::new(),
            Shape::Tile => word.into(),
            _ => format!("{word}: `{}-…` {detail}", planned.owner_name),
        };
        add_caption(&format!("ghost {slot}"), class, &text, shape.slot(slot, area));
    }
    let mut bottom = taken.checked_sub(1).map_or(area.y, |last| shape.slot(last, area).bottom());
    if let Some(footnote) = &group.footnote {
        let rect = Rect { y: bottom, height: if slots.is_empty() { 3.0 } else { 2.0 }, ..area };
        add_caption("footnote", "caption filler", footnote, rect);
        bottom = rect.bottom();
    }
    for (slot, pod) in slots.iter().enumerate() {
        let Some(id) = pod.clone() else { continue };
        layout.placements.push(Placement {
            id,
            rect: shape.slot(slot, area),
            shape,
            group: group.id.clone(),
        });
    }
    layout.slots.push((group.id.clone(), slots));
    bottom
}

fn shape(lane: &Lane, width: f64, inputs: &LayoutInputs, is_hovered: bool) -> Shape {
    let pods = lane.groups.iter().flat_map(|group| &group.pods);
    match inputs.hovered {
        Some(hovered)
            if is_hovered && (lane.density != Density::Dots || !hovered.shape.is_full()) =>
        {
            hovered.shape
        }
        _ => {
            let pods = pods.filter_map(|id| inputs.view.pod(id));
            Shape::choose(lane.density, pods, width, inputs.measures.buttons_width, inputs.limit)
        }
    }
}

/// Assigns pods to slots. Pods without a fixed slot keep their order, and a new pod takes an empty
/// slot or else goes last.
fn assign_slots(
    group: &LaneGroup,
    shape: Shape,
    inputs: &LayoutInputs,
    keeps_empty_slots: bool,
) -> Vec<Option<String>> {
    if !group.seats.is_empty() {
        let pod = |seat: &SlotView| match seat {
            SlotView::Taken(pod) => Some(pod.clone()),
            SlotView::Vacant { .. } => None,
        };
        return group.seats.iter().map(pod).collect();
    }
    let before = inputs.previous.slots.iter().find(|(id, _)| *id == group.id);
    let mut slots = before.map(|(_, slots)| slots.clone()).unwrap_or_default();
    for slot in &mut slots {
        slot.take_if(|pod| !group.pods.contains(pod));
    }
    // Dots are too many to follow if they all shift, so among dots a new pod fills the gap.
    if !keeps_empty_slots && shape != Shape::Dot {
        slots.retain(Option::is_some);
    }
    for pod in &group.pods {
        if !slots.iter().flatten().any(|placed| placed == pod) {
            match slots.iter_mut().find(|slot| slot.is_none()) {
                Some(slot) => *slot = Some(pod.clone()),
                None => slots.push(Some(pod.clone())),
            }
        }
    }
    while let Some(gap) = slots.iter().position(Option::is_none).filter(|_| !keeps_empty_slots) {
        slots.swap_remove(gap);
    }
    slots
}

/// The pieces of the lane's fences, outer ones first.
fn pieces(lane: &Lane) -> Vec<FencePiece<'_>> {
    let mut pieces: Vec<FencePiece> = Vec::new();
    for start in 0..lane.groups.len() {
        let is_open = |piece: &&FencePiece| piece.groups.end > start;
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
            pieces.push(FencePiece {
                fence,
                number: pieces.iter().filter(|other| other.fence.id == fence.id).count(),
                groups: start..start + length(fence),
                depth: (0..MAX_FENCE_DEPTH).find(is_free).unwrap_or(MAX_FENCE_DEPTH),
                top: 0.0,
            });
        }
    }
    pieces
}
