//! Which of the nodes that can take a pod is best. Upstream's weighted sum is reduced to an order
//! of criteria, heaviest first, so that every choice has one reason.

use std::cmp::Reverse;

use setpoint_api::{Object, pod};

use super::filter;
use super::load::Loads;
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
    nodes: &[&'a Object],
    loads: &Loads,
    neighbours: &Neighbours,
    draw: Draw,
) -> Option<(&'a Object, &'static str)> {
    let lot = draw.word("node").key(pod.key());
    let rank = |node: &&'a Object| {
        let load = loads.on(node.name());
        let merits = [
            -(pod::untolerated_taints(pod, node).count() as i64),
            filter::appeal(pod, node) + neighbours.appeal(node),
            -neighbours.crowding(node),
            -load.siblings_of(pod),
            load.room_left(node),
        ];
        (merits, Reverse(lot.word(node.name()).below(u64::MAX)), *node)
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
