//! Which of the nodes that can take a pod is best. Upstream's weighted sum is reduced to an order
//! of criteria, heaviest first, so that every choice has one reason.

use std::cmp::Reverse;

use setpoint_api::{Object, OwnerRef, pod};

use super::filter;
use super::load::Load;
use super::neighbours::Neighbours;
use crate::draw::Draw;

/// Why the best node is best, for each criterion in turn.
const REASONS: [&str; 5] = [
    "no node has fewer PreferNoSchedule taints",
    "no node suits its preferred affinities better",
    "no node keeps its topology spread more even",
    "no node has fewer pods of the same owner",
    "no node has more room",
];

pub fn choose<'a>(
    pod: &Object,
    nodes: &[(&'a Object, &Load)],
    neighbours: &Neighbours,
    draw: Draw,
) -> Option<(&'a Object, &'static str)> {
    let lot = draw.word("node").key(pod.key());
    let (owner, preferences) = (pod.controller().map(OwnerRef::uid), filter::preferences(pod));
    let rank = |&(node, load): &(&'a Object, &Load)| {
        let merits = [
            -(pod::untolerated_taints(pod, node).count() as i64),
            filter::appeal(preferences, node) + neighbours.appeal(node),
            -neighbours.crowding(node),
            -owner.map_or(0, |uid| load.count(uid)),
            load.room_left(),
        ];
        (merits, Reverse(lot.word(node.name()).below(u64::MAX)), node)
    };
    let ranked: Vec<_> = nodes.iter().map(rank).collect();
    let (best, _, node) = ranked.iter().max_by_key(|(merits, lot, _)| (merits, lot))?;
    let worst = ranked.iter().map(|(merits, ..)| merits).min()?;
    let reason = match (0..REASONS.len()).find(|criterion| best[*criterion] != worst[*criterion]) {
        Some(criterion) => REASONS[criterion],
        None if nodes.len() == 1 => "no other node can take it",
        None => "the nodes were equally good, so chance decided",
    };
    Some((node, reason))
}
