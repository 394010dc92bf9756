//! The rules that place a pod by where other pods are: affinity, anti-affinity and topology spread.
//!
//! Each rule splits the nodes into domains by one label, and counts matching pods in each.

use setpoint_api::kinds::{NAMESPACE, NODE};
use setpoint_api::selector::Selector;
use setpoint_api::{Key, Object, OrdMap, Value};

use super::filter::{self, Objection, PREFERRED, REQUIRED};
use super::load::Loads;
use crate::store::Store;

const SPREAD: &str = "node(s) didn't match pod topology spread constraints";

/// What the rules of one pod, and of the pods that shun it, find in the cluster.
pub struct Neighbours<'a> {
    sought: Vec<Domains<'a>>,
    /// The first of a group that seeks its own kind may go anywhere.
    is_first_of_its_group: bool,
    avoided: Vec<Domains<'a>>,
    shunned_from: Vec<(&'a str, &'a Value)>,
    spreads: Vec<Spread<'a>>,
    /// With a weight that is negative for anti-affinity.
    preferences: Vec<(i64, Domains<'a>)>,
}

struct Domains<'a> {
    label: &'a str,
    counts: OrdMap<&'a str, i64>,
}

struct Spread<'a> {
    domains: Domains<'a>,
    /// The most matching pods that a domain may already have. `None` if the rule is only a wish.
    ceiling: Option<i64>,
}

impl<'a> Neighbours<'a> {
    pub fn of(pod: &'a Object, loads: &'a Loads, cache: &'a Store) -> Neighbours<'a> {
        let survey = Survey { loads, cache };
        let (affinity, aversion) =
            (&pod["spec"]["affinity"]["podAffinity"], &pod["spec"]["affinity"]["podAntiAffinity"]);
        let domains =
            |term: &'a Value| survey.count(term, |other, _| survey.concerns(term, pod, other));
        let seeks = |other: &Object| {
            affinity[REQUIRED].items().iter().all(|term| survey.concerns(term, pod, other))
        };
        let sought: Vec<Domains> = affinity[REQUIRED]
            .items()
            .iter()
            .map(|term| survey.count(term, |other, _| seeks(other)))
            .collect();
        let weighted = |rules: &'a Value, sign: i64| {
            rules[PREFERRED]
                .items()
                .iter()
                .map(move |rule| (sign * rule["weight"].int(), domains(&rule["podAffinityTerm"])))
        };
        Neighbours {
            is_first_of_its_group: sought.iter().all(|domains| domains.counts.is_empty())
                && seeks(pod),
            sought,
            avoided: aversion[REQUIRED].items().iter().map(domains).collect(),
            shunned_from: survey.domains_that_shun(pod),
            spreads: pod["spec"]["topologySpreadConstraints"]
                .items()
                .iter()
                .map(|rule| survey.spread(rule, pod))
                .collect(),
            preferences: weighted(affinity, 1).chain(weighted(aversion, -1)).collect(),
        }
    }

    pub fn objection(&self, node: &Object) -> Option<Objection> {
        for Spread { domains, ceiling } in &self.spreads {
            match (ceiling, domains.at(node)) {
                (Some(_), None) => {
                    return Some(Objection::lasting(&format!("{SPREAD} (missing required label)")));
                }
                (Some(ceiling), Some(count)) if count > *ceiling => {
                    return Some(Objection::passing(SPREAD));
                }
                _ => {}
            }
        }
        let has_company = |domains: &Domains| {
            domains.at(node).is_some_and(|count| count > 0 || self.is_first_of_its_group)
        };
        if !self.sought.iter().all(has_company) {
            Some(Objection::lasting("node(s) didn't match pod affinity rules"))
        } else if self.avoided.iter().any(|domains| domains.at(node) > Some(0)) {
            Some(Objection::passing("node(s) didn't match pod anti-affinity rules"))
        } else if self
            .shunned_from
            .iter()
            .any(|(label, value)| node.labels().get(label) == Some(value))
        {
            Some(Objection::passing("node(s) didn't satisfy existing pods anti-affinity rules"))
        } else {
            None
        }
    }

    /// Higher is better.
    pub fn appeal(&self, node: &Object) -> i64 {
        self.preferences
            .iter()
            .map(|(weight, domains)| weight * domains.at(node).unwrap_or(0))
            .sum()
    }

    /// Lower is better.
    pub fn crowding(&self, node: &Object) -> i64 {
        let wishes = self.spreads.iter().filter(|spread| spread.ceiling.is_none());
        wishes.map(|spread| spread.domains.at(node).unwrap_or(i32::MAX.into())).sum()
    }
}

/// Whether placing some other pod could let this one in.
pub fn depends_on_others(pod: &Object) -> bool {
    let spec = &pod["spec"];
    !spec["topologySpreadConstraints"].is_null()
        || !spec["affinity"]["podAffinity"].is_null()
        || shuns_others(pod)
}

pub fn shuns_others(pod: &Object) -> bool {
    !pod["spec"]["affinity"]["podAntiAffinity"][REQUIRED].is_null()
}

impl Domains<'_> {
    /// `None` if the node lacks the label.
    fn at(&self, node: &Object) -> Option<i64> {
        Some(self.counts.get(node.labels()[self.label].as_str()?).copied().unwrap_or(0))
    }
}

#[derive(Clone, Copy)]
struct Survey<'a> {
    loads: &'a Loads,
    cache: &'a Store,
}

impl<'a> Survey<'a> {
    fn node(self, name: &str) -> Option<&'a Object> {
        self.cache.get(&Key::new(NODE, "", name))
    }

    fn count(self, rule: &'a Value, is_counted: impl Fn(&Object, &Object) -> bool) -> Domains<'a> {
        let (label, mut counts) = (rule["topologyKey"].str(), OrdMap::new());
        for (node, pod) in
            self.loads.placed().filter_map(|(node, pod)| Some((self.node(node)?, pod)))
        {
            if let Some(domain) = node.labels()[label].as_str().filter(|_| is_counted(pod, node)) {
                counts.insert(domain, counts.get(domain).unwrap_or(&0) + 1);
            }
        }
        Domains { label, counts }
    }

    /// Whether a rule of `owner` is about `other`.
    fn concerns(self, rule: &Value, owner: &Object, other: &Object) -> bool {
        let (named, selected) = (rule["namespaces"].items(), &rule["namespaceSelector"]);
        let is_in_scope = if named.is_empty() && selected.is_null() {
            other.namespace() == owner.namespace()
        } else {
            let namespace = self.cache.get(&Key::new(NAMESPACE, "", other.namespace()));
            named.iter().any(|name| name == other.namespace())
                || namespace.is_some_and(|namespace| {
                    Selector::from_label_selector(selected).matches(namespace.labels())
                })
        };
        let agreement = |field: &str| {
            let own = rule[field]
                .items()
                .iter()
                .filter_map(|key| Some((key.str(), owner.labels().get(key.str())?)));
            Vec::from_iter(own.map(|(key, value)| other.labels()[key] == *value))
        };
        is_in_scope
            && Selector::from_label_selector(&rule["labelSelector"]).matches(other.labels())
            && !agreement("matchLabelKeys").contains(&false)
            && !agreement("mismatchLabelKeys").contains(&true)
    }

    fn domains_that_shun(self, pod: &Object) -> Vec<(&'a str, &'a Value)> {
        let mut domains = Vec::new();
        for (node, other) in self.loads.placed_shunners() {
            let terms = other["spec"]["affinity"]["podAntiAffinity"][REQUIRED].items().iter();
            let labels = terms
                .filter(|term| self.concerns(term, other, pod))
                .map(|term| term["topologyKey"].str());
            domains.extend(
                labels.filter_map(|label| Some((label, self.node(node)?.labels().get(label)?))),
            );
        }
        domains
    }

    /// By default a tainted node is still a domain, and an empty one holds all the others down.
    fn spread(self, rule: &'a Value, pod: &Object) -> Spread<'a> {
        let is_eligible = |node: &Object| {
            (rule["nodeAffinityPolicy"] == "Ignore" || filter::suits(pod, node))
                && (rule["nodeTaintsPolicy"] != "Honor" || !filter::is_repelled(pod, node))
        };
        let domains = self.count(rule, |other, node| {
            !other.is_deleting() && self.concerns(rule, pod, other) && is_eligible(node)
        });
        let eligible = self.cache.list(NODE).filter(|node| is_eligible(node));
        let counts: OrdMap<&str, i64> = eligible
            .filter_map(|node| Some((node.labels()[domains.label].as_str()?, domains.at(node)?)))
            .collect();
        let fewest = counts
            .values()
            .copied()
            .min()
            .filter(|_| counts.len() as i64 >= rule["minDomains"].int());
        let ceiling =
            fewest.unwrap_or(0) + rule["maxSkew"].int() - i64::from(self.concerns(rule, pod, pod));
        Spread {
            domains,
            ceiling: (rule["whenUnsatisfiable"] == "DoNotSchedule").then_some(ceiling),
        }
    }
}
