//! The values that a goal compares: `3`, `count(pods)`, `failed(service/web)`.

mod words;

use std::collections::BTreeSet;

use setpoint_api::Object;
use setpoint_api::jsonpath::JsonPath;
use setpoint_cluster::{Cluster, slices_of};

use super::GoalObservation;
use super::compare::{from_thousandths, thousandths};
use super::counter::GoalCounter;
use super::set::{ObjectSet, values};
use crate::command_line::headline;
use crate::diagnosis::{Diagnosis, Projection, is_as_desired};
use crate::facts::faults::active_faults;
use crate::units::millis;

#[derive(Clone)]
pub struct Measure {
    source: String,
    formula: Formula,
    /// The value at the latest observation.
    pub value: String,
    has_value: bool,
}

#[derive(Clone)]
pub enum Formula {
    Literal(String),
    Of(ObjectSet, SetFunction),
    /// A counter, with its count so far.
    Counter(GoalCounter, u64),
    Queued(String),
    Cached(String, ObjectSet),
    Faults(String),
    Elapsed,
    Start(Box<Measure>),
    /// The second measure is multiplied by the sign, which is 1 or -1.
    Sum(Box<Measure>, i64, Box<Measure>),
    Output(String),
    Succeeds(String),
}

/// A function of a set's current members.
#[derive(Clone)]
pub enum SetFunction {
    Count,
    Exists,
    Field(JsonPath),
    Sum(JsonPath),
    Distinct(JsonPath),
    Endpoints,
    Traffic,
    Settled,
    Cause,
    Verdict,
}

impl Measure {
    pub fn new(source: &str, formula: Formula) -> Measure {
        Measure { source: source.into(), formula, value: String::new(), has_value: false }
    }

    pub(super) fn update(&mut self, observation: GoalObservation) {
        let is_slow = self.runs_commands()
            || matches!(self.formula, Formula::Of(_, SetFunction::Cause | SetFunction::Verdict));
        if self.has_value && (self.is_constant() || (is_slow && !observation.takes_slow_measures)) {
            return;
        }
        self.has_value = true;
        let GoalObservation { cluster, origin, .. } = observation;
        self.value = match &mut self.formula {
            Formula::Literal(text) => text.clone(),
            Formula::Of(set, aspect) => {
                aspect.apply(&set.members_in(cluster.stored(), cluster, &origin.stored), cluster)
            }
            Formula::Counter(tally, count) => {
                *count += tally.increase(observation);
                count.to_string()
            }
            Formula::Queued(controller) => {
                let all = cluster.controllers_named(controller).unwrap_or_default();
                all.into_iter().map(|state| state.queue().count()).sum::<usize>().to_string()
            }
            Formula::Cached(controller, set) => {
                let cache = cluster.controller(controller).map(|state| state.cache());
                cache
                    .map_or(0, |cache| set.members_in(cache, cluster, &origin.stored).len())
                    .to_string()
            }
            Formula::Faults(part) => {
                let faults = active_faults(cluster, usize::MAX);
                let part = part.to_lowercase();
                let lines = faults
                    .iter()
                    .map(|fault| format!("{}: {} {}", fault.victim, fault.text, fault.lift));
                lines.filter(|line| line.to_lowercase().contains(&part)).count().to_string()
            }
            Formula::Elapsed => ((millis(cluster.now()) - origin.ms) / 1000).to_string(),
            Formula::Start(inner) => {
                inner.update(observation);
                inner.value.clone()
            }
            Formula::Sum(left, sign, right) => {
                left.update(observation);
                right.update(observation);
                let [left, right] = [left, right].map(|side| thousandths(&side.value).unwrap_or(0));
                from_thousandths(left.saturating_add(right.saturating_mul(*sign)))
            }
            Formula::Output(command) => (observation.run_command)(command).0.trim().into(),
            Formula::Succeeds(command) => (observation.run_command)(command).1.to_string(),
        };
    }

    pub fn is_constant(&self) -> bool {
        matches!(self.formula, Formula::Literal(_) | Formula::Start(_))
    }

    pub fn only_rises(&self) -> bool {
        matches!(self.formula, Formula::Counter(..) | Formula::Elapsed)
    }

    /// Whether the value can be shown to a learner as a number.
    pub fn is_count(&self) -> bool {
        !self.value.is_empty() && !self.is_constant() && !self.is_boolean()
    }

    pub fn is_boolean(&self) -> bool {
        match &self.formula {
            Formula::Of(_, SetFunction::Exists | SetFunction::Settled) | Formula::Succeeds(_) => {
                true
            }
            Formula::Start(inner) => inner.is_boolean(),
            _ => false,
        }
    }

    pub fn runs_commands(&self) -> bool {
        matches!(self.formula, Formula::Output(_) | Formula::Succeeds(_))
    }

    pub fn needs_history(&self) -> bool {
        self.only_rises()
            || matches!(self.formula, Formula::Start(_))
            || self.set().is_some_and(|set| set.needs_history)
    }

    pub fn with_parts(&self) -> Vec<&Measure> {
        match &self.formula {
            Formula::Start(inner) => [vec![self], inner.with_parts()].concat(),
            Formula::Sum(left, _, right) => [left.with_parts(), right.with_parts()].concat(),
            _ => vec![self],
        }
    }

    pub fn evidence(&self) -> Option<String> {
        let value = if self.value.is_empty() { "nothing".into() } else { headline(&self.value) };
        let is_telling = self.has_value && !matches!(self.formula, Formula::Literal(_));
        is_telling.then(|| format!("{} is {value}", self.source))
    }

    pub fn find_error(&self, cluster: &Cluster) -> Option<String> {
        let own_error = match &self.formula {
            Formula::Counter(GoalCounter::Writes(name), _) if name == "you" => None,
            Formula::Queued(name) => cluster.controllers_named(name).err(),
            Formula::Of(
                set,
                SetFunction::Field(path) | SetFunction::Sum(path) | SetFunction::Distinct(path),
            )
            | Formula::Counter(GoalCounter::Changed(set, Some(path)), _) => {
                set.unknown_field(path, cluster)
            }
            // The actions of all kubelets can be added up, but their caches cannot.
            Formula::Counter(GoalCounter::Writes(name) | GoalCounter::Reconciles(name), _)
                if name == "kubelet" =>
            {
                None
            }
            Formula::Cached(name, _)
            | Formula::Counter(GoalCounter::Writes(name) | GoalCounter::Reconciles(name), _) => {
                cluster.controllers_named(name).err().or_else(|| {
                    let is_group = cluster.controller(name).is_none();
                    is_group.then(|| format!("`{name}` is a group; name one controller"))
                })
            }
            Formula::Counter(GoalCounter::Requests { seen: Some(seen), .. }, 0)
                if seen.is_empty() =>
            {
                Some(format!("{} has no clients to count; see `sim traffic`", self.source))
            }
            _ => None,
        };
        self.set().and_then(|set| set.find_error(cluster)).or(own_error)
    }

    fn set(&self) -> Option<&ObjectSet> {
        match &self.formula {
            Formula::Of(set, _) | Formula::Cached(_, set) => Some(set),
            Formula::Counter(tally, _) => tally.set(),
            _ => None,
        }
    }
}

impl SetFunction {
    fn apply(&self, members: &[&Object], cluster: &Cluster) -> String {
        let found = |path| Vec::from_iter(members.iter().flat_map(|object| values(path, object)));
        let diagnose = |object: &&Object| -> Diagnosis {
            Projection::complete(cluster, Some(object.key())).diagnose(cluster, object.key())
        };
        match self {
            SetFunction::Count => members.len().to_string(),
            SetFunction::Exists => (!members.is_empty()).to_string(),
            SetFunction::Field(path) => found(path).join(" "),
            SetFunction::Sum(path) => from_thousandths(
                found(path)
                    .iter()
                    .filter_map(|value| thousandths(value))
                    .fold(0, i64::saturating_add),
            ),
            SetFunction::Distinct(path) => BTreeSet::from_iter(found(path)).len().to_string(),
            SetFunction::Endpoints => {
                members.iter().map(|service| endpoints(service, cluster)).sum::<usize>().to_string()
            }
            SetFunction::Traffic => {
                let flows = cluster.flows();
                let flows = flows
                    .filter(|flow| members.iter().any(|service| *service.key() == flow.service));
                flows.map(|flow| u64::from(flow.per_second)).sum::<u64>().to_string()
            }
            SetFunction::Settled => {
                let are_all = members.iter().all(|object| is_as_desired(cluster, object.key()));
                (are_all && !members.is_empty()).to_string()
            }
            SetFunction::Cause => {
                let causes = members.iter().flat_map(|object| diagnose(object).causes);
                Vec::from_iter(causes.map(|cause| cause.code)).join(" ")
            }
            SetFunction::Verdict => {
                let worst = members.iter().map(|object| diagnose(object).verdict).max();
                worst.map(|verdict| verdict.word().to_lowercase()).unwrap_or_default()
            }
        }
    }
}

fn endpoints(service: &Object, cluster: &Cluster) -> usize {
    let listed = slices_of(service, cluster.stored()).flat_map(|slice| slice["endpoints"].items());
    listed.filter(|endpoint| endpoint["conditions"]["ready"].is_true()).count()
}
