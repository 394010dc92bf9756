//! Scores the feasible nodes. Upstream's weighted sum is simplified to an ordered list of criteria,
//! heaviest first, so that every choice has one reason.

use std::cmp::Reverse;

use setpoint_api::{Object, OwnerRef, pod};

use super::cache::NodeInfo;
use super::filter;
use super::topology::PodTopology;
use crate::rng::KeyedRng;

/// The reason that is shown when each criterion decides, in order.
const REASONS: [&str; 5] = [
    "no node has fewer PreferNoSchedule taints",
    "no node suits its preferred affinities better",
    "no node keeps its topology spread more even",
    "no node has fewer pods of the same owner",
    "no node has more room",
];

pub fn select_node<'a>(
    pod: &Object,
    nodes: &[(&'a Object, &NodeInfo)],
    topology: &PodTopology,
    rng: KeyedRng,
) -> Option<(&'a Object, &'static str)> {
    let tie_breaker = rng.word("node").key(pod.key());
    let owner = pod.controller().map(OwnerRef::uid);
    let preferences = filter::preferred_terms(pod);
    let rank = |&(node, node_info): &(&'a Object, &NodeInfo)| {
        let scores = [
            -(pod::untolerated_taints(pod, node).count() as i64),
            filter::affinity_score(preferences, node) + topology.affinity_score(node),
            -topology.spread_penalty(node),
            -owner.map_or(0, |uid| node_info.count(uid)),
            node_info.least_allocated_score(),
        ];
        (scores, Reverse(tie_breaker.word(node.name()).below(u64::MAX)), node)
    };
    let ranked: Vec<_> = nodes.iter().map(rank).collect();
    let (best, _, node) =
        ranked.iter().max_by_key(|(scores, draw_value, _)| (scores, draw_value))?;
    let worst = ranked.iter().map(|(scores, ..)| scores).min()?;
    let reason = match (0..REASONS.len()).find(|criterion| best[*criterion] != worst[*criterion]) {
        Some(criterion) => REASONS[criterion],
        None if nodes.len() == 1 => "no other node can take it",
        None => "the nodes were equally good, so chance decided",
    };
    Some((node, reason))
}
