//! Scores the feasible nodes. Upstream's weighted sum is simplified to an ordered list of criteria,
//! heaviest first, so that every choice has one reason.

use std::cmp::Reverse;

use setpoint_api::{Object, OwnerRef, pod};

use super::cache::NodeInfo;
use super::filter;
use super::topology::PodTopology;
use crate::rng::KeyedRng;

/// How well a node suits a pod. Higher is better, and the first field that differs decides.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Score {
    untolerated_taints: Reverse<usize>,
    affinity: i64,
    spread_penalty: Reverse<i64>,
    pods_of_same_owner: Reverse<i64>,
    least_allocated: i64,
}

impl Score {
    fn deciding_reason(self, worst: Score) -> Option<&'static str> {
        let rules = [
            (
                self.untolerated_taints != worst.untolerated_taints,
                "no node has fewer PreferNoSchedule taints",
            ),
            (self.affinity != worst.affinity, "no node suits its preferred affinities better"),
            (
                self.spread_penalty != worst.spread_penalty,
                "no node keeps its topology spread more even",
            ),
            (
                self.pods_of_same_owner != worst.pods_of_same_owner,
                "no node has fewer pods of the same owner",
            ),
            (self.least_allocated != worst.least_allocated, "no node has more room"),
        ];
        rules.into_iter().find(|(differs, _)| *differs).map(|(_, reason)| reason)
    }
}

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
        let score = Score {
            untolerated_taints: Reverse(pod::untolerated_taints(pod, node).count()),
            affinity: filter::affinity_score(preferences, node) + topology.affinity_score(node),
            spread_penalty: Reverse(topology.spread_penalty(node)),
            pods_of_same_owner: Reverse(owner.map_or(0, |uid| node_info.pods_of_controller(uid))),
            least_allocated: node_info.least_allocated_score(),
        };
        (score, Reverse(tie_breaker.word(node.name()).below(u64::MAX)), node)
    };
    let ranked: Vec<_> = nodes.iter().map(rank).collect();
    let (best, _, node) = ranked.iter().max_by_key(|(score, draw, _)| (score, draw))?;
    let worst = ranked.iter().map(|(score, ..)| *score).min()?;
    let reason = match best.deciding_reason(worst) {
        Some(reason) => reason,
        None if nodes.len() == 1 => "no other node can take it",
        None => "the nodes were equally good, so chance decided",
    };
    Some((node, reason))
}
