//! The rules that depend on where other pods are: pod affinity, pod anti-affinity and topology
//! spread. Models the InterPodAffinity and PodTopologySpread plugins.
//!
//! Each rule groups the nodes into topology domains by one label, and counts the matching pods in
//! each domain.

use setpoint_api::kinds::{NAMESPACE, NODE};
use setpoint_api::selector::Selector;
use setpoint_api::{Key, Object, OrdMap, Value};

use super::cache::SchedulerCache;
use super::filter::{self, FilterFailure, PREFERRED, REQUIRED};
use crate::store::Store;

const SPREAD_FAILURE: &str = "node(s) didn't match pod topology spread constraints";

/// The domain counts for one pod's rules, and for other pods' anti-affinity against it.
pub struct PodTopology<'a> {
    affinity: Vec<DomainCounts<'a>>,
    /// Whether the pod matches its own affinity terms and no other pod does. It may then go to any
    /// domain.
    is_first_of_its_group: bool,
    anti_affinity: Vec<DomainCounts<'a>>,
    /// The node labels of the domains where an existing pod's anti-affinity excludes this pod.
    existing_anti_affinity: Vec<(&'a str, &'a Value)>,
    spreads: Vec<SpreadConstraint<'a>>,
    /// The preferred terms with their weights, which are negative for anti-affinity.
    preferences: Vec<(i64, DomainCounts<'a>)>,
}

struct DomainCounts<'a> {
    topology_key: &'a str,
    counts: OrdMap<&'a str, i64>,
}

struct SpreadConstraint<'a> {
    domains: DomainCounts<'a>,
    /// The most matching pods that a domain may already have, or `None` for `ScheduleAnyway`.
    max_count: Option<i64>,
}

impl<'a> PodTopology<'a> {
    pub fn of(
        pod: &'a Object,
        node_infos: &'a SchedulerCache,
        cache: &'a Store,
    ) -> PodTopology<'a> {
        let counter = TopologyCounter { node_infos, cache };
        let affinity = &pod["spec"]["affinity"]["podAffinity"];
        let anti_affinity = &pod["spec"]["affinity"]["podAntiAffinity"];
        let domains =
            |term: &'a Value| counter.count(term, |other, _| counter.matches(term, pod, other));
        let matches_affinity = |other: &Object| {
            affinity[REQUIRED].items().iter().all(|term| counter.matches(term, pod, other))
        };
        let affinity_counts: Vec<DomainCounts> = affinity[REQUIRED]
            .items()
            .iter()
            .map(|term| counter.count(term, |other, _| matches_affinity(other)))
            .collect();
        let weighted = |rules: &'a Value, sign: i64| {
            rules[PREFERRED]
                .items()
                .iter()
                .map(move |rule| (sign * rule["weight"].int(), domains(&rule["podAffinityTerm"])))
        };
        PodTopology {
            is_first_of_its_group: affinity_counts.iter().all(|domains| domains.counts.is_empty())
                && matches_affinity(pod),
            affinity: affinity_counts,
            anti_affinity: anti_affinity[REQUIRED].items().iter().map(domains).collect(),
            existing_anti_affinity: counter.existing_anti_affinity(pod),
            spreads: pod["spec"]["topologySpreadConstraints"]
                .items()
                .iter()
                .map(|rule| counter.spread(rule, pod))
                .collect(),
            preferences: weighted(affinity, 1).chain(weighted(anti_affinity, -1)).collect(),
        }
    }

    pub fn filter(&self, node: &Object) -> Option<FilterFailure> {
        for SpreadConstraint { domains, max_count: ceiling } in &self.spreads {
            match (ceiling, domains.count_at(node)) {
                (Some(_), None) => {
                    return Some(FilterFailure::unresolvable(&format!(
                        "{SPREAD_FAILURE} (missing required label)"
                    )));
                }
                (Some(ceiling), Some(count)) if count > *ceiling => {
                    return Some(FilterFailure::unschedulable(SPREAD_FAILURE));
                }
                _ => {}
            }
        }
        let has_match = |domains: &DomainCounts| {
            domains.count_at(node).is_some_and(|count| count > 0 || self.is_first_of_its_group)
        };
        if !self.affinity.iter().all(has_match) {
            Some(FilterFailure::unresolvable("node(s) didn't match pod affinity rules"))
        } else if self.anti_affinity.iter().any(|domains| domains.count_at(node) > Some(0)) {
            Some(FilterFailure::unschedulable("node(s) didn't match pod anti-affinity rules"))
        } else if self
            .existing_anti_affinity
            .iter()
            .any(|(label, value)| node.labels().get(label) == Some(value))
        {
            Some(FilterFailure::unschedulable(
                "node(s) didn't satisfy existing pods anti-affinity rules",
            ))
        } else {
            None
        }
    }

    /// Scores the node by preferred pod affinity and anti-affinity. Higher is better.
    pub fn affinity_score(&self, node: &Object) -> i64 {
        self.preferences
            .iter()
            .map(|(weight, domains)| weight * domains.count_at(node).unwrap_or(0))
            .sum()
    }

    /// Scores the node by `ScheduleAnyway` spread constraints. Lower is better.
    pub fn spread_penalty(&self, node: &Object) -> i64 {
        let soft = self.spreads.iter().filter(|spread| spread.max_count.is_none());
        soft.map(|spread| spread.domains.count_at(node).unwrap_or(i32::MAX.into())).sum()
    }
}

/// Whether a change to another pod could make this pod schedulable.
pub fn depends_on_others(pod: &Object) -> bool {
    let spec = &pod["spec"];
    !spec["topologySpreadConstraints"].is_null()
        || !spec["affinity"]["podAffinity"].is_null()
        || has_required_anti_affinity(pod)
}

pub fn has_required_anti_affinity(pod: &Object) -> bool {
    !pod["spec"]["affinity"]["podAntiAffinity"][REQUIRED].is_null()
}

impl DomainCounts<'_> {
    /// Returns the count for the node's domain, or `None` if the node lacks the topology label.
    fn count_at(&self, node: &Object) -> Option<i64> {
        Some(self.counts.get(node.labels()[self.topology_key].as_str()?).copied().unwrap_or(0))
    }
}

#[derive(Clone, Copy)]
struct TopologyCounter<'a> {
    node_infos: &'a SchedulerCache,
    cache: &'a Store,
}

impl<'a> TopologyCounter<'a> {
    fn node(self, name: &str) -> Option<&'a Object> {
        self.cache.get(&Key::new(NODE, "", name))
    }

    fn count(
        self,
        rule: &'a Value,
        is_counted: impl Fn(&Object, &Object) -> bool,
    ) -> DomainCounts<'a> {
        let label = rule["topologyKey"].str();
        let mut counts = OrdMap::new();
        for (node, pod) in
            self.node_infos.pods().filter_map(|(node, pod)| Some((self.node(node)?, pod)))
        {
            if let Some(domain) = node.labels()[label].as_str().filter(|_| is_counted(pod, node)) {
                counts.insert(domain, counts.get(domain).unwrap_or(&0) + 1);
            }
        }
        DomainCounts { topology_key: label, counts }
    }

    /// Whether `other` matches a rule of the pod `owner`.
    fn matches(self, rule: &Value, owner: &Object, other: &Object) -> bool {
        let named = rule["namespaces"].items();
        let selected = &rule["namespaceSelector"];
        let is_in_scope = if named.is_empty() && selected.is_null() {
            other.namespace() == owner.namespace()
        } else {
            let namespace = self.cache.get(&Key::new(NAMESPACE, "", other.namespace()));
            named.iter().any(|name| name == other.namespace())
                || namespace.is_some_and(|namespace| {
                    Selector::from_label_selector(selected).matches(namespace.labels())
                })
        };
        let label_matches = |field: &str| {
            let own = rule[field]
                .items()
                .iter()
                .filter_map(|key| Some((key.str(), owner.labels().get(key.str())?)));
            Vec::from_iter(own.map(|(key, value)| other.labels()[key] == *value))
        };
        is_in_scope
            && Selector::from_label_selector(&rule["labelSelector"]).matches(other.labels())
            && !label_matches("matchLabelKeys").contains(&false)
            && !label_matches("mismatchLabelKeys").contains(&true)
    }

    fn existing_anti_affinity(self, pod: &Object) -> Vec<(&'a str, &'a Value)> {
        let mut domains = Vec::new();
        for (node, other) in self.node_infos.pods_with_required_anti_affinity() {
            let terms = other["spec"]["affinity"]["podAntiAffinity"][REQUIRED].items().iter();
            let labels = terms
                .filter(|term| self.matches(term, other, pod))
                .map(|term| term["topologyKey"].str());
            domains.extend(
                labels.filter_map(|label| Some((label, self.node(node)?.labels().get(label)?))),
            );
        }
        domains
    }

    /// Evaluates a spread constraint. By default a tainted node still counts as a domain, and if it
    /// is empty it limits all the others.
    fn spread(self, rule: &'a Value, pod: &Object) -> SpreadConstraint<'a> {
        let is_eligible = |node: &Object| {
            (rule["nodeAffinityPolicy"] == "Ignore" || filter::matches_node_affinity(pod, node))
                && (rule["nodeTaintsPolicy"] != "Honor"
                    || !filter::has_untolerated_taint(pod, node))
        };
        let domains = self.count(rule, |other, node| {
            !other.is_deleting() && self.matches(rule, pod, other) && is_eligible(node)
        });
        let eligible = self.cache.list(NODE).filter(|node| is_eligible(node));
        let counts: OrdMap<&str, i64> = eligible
            .filter_map(|node| {
                Some((node.labels()[domains.topology_key].as_str()?, domains.count_at(node)?))
            })
            .collect();
        let fewest = counts
            .values()
            .copied()
            .min()
            .filter(|_| counts.len() as i64 >= rule["minDomains"].int());
        let ceiling =
            fewest.unwrap_or(0) + rule["maxSkew"].int() - i64::from(self.matches(rule, pod, pod));
        SpreadConstraint {
            domains,
            max_count: (rule["whenUnsatisfiable"] == "DoNotSchedule").then_some(ceiling),
        }
    }
}
