//! The values that a goal compares: `3`, `count(pods)`, `failed(service/web)`.

mod words;

use std::collections::BTreeSet;

use setpoint_api::Object;
use setpoint_api::jsonpath::Path;
use setpoint_cluster::{Cluster, slices_of};

use super::Look;
use super::compare::{from_thousandths, thousandths};
use super::set::{Set, values};
use super::tally::Tally;
use crate::diagnosis::{Diagnosis, Projection, is_as_desired};
use crate::host::millis;
use crate::state::headline;
use crate::view::faults::in_force;

#[derive(Clone)]
pub struct Measure {
    source: String,
    formula: Formula,
    /// As of the latest look.
    pub value: String,
    is_taken: bool,
}

#[derive(Clone)]
pub enum Formula {
    Literal(String),
    Of(Set, Aspect),
    /// With the count so far.
    Tally(Tally, u64),
    Queued(String),
    Cached(String, Set),
    Faults(String),
    Elapsed,
    Start(Box<Measure>),
    /// The second is multiplied by the sign.
    Sum(Box<Measure>, i64, Box<Measure>),
    Output(String),
    Succeeds(String),
}

/// What is asked of a set's present members.
#[derive(Clone)]
pub enum Aspect {
    Count,
    Exists,
    Field(Path),
    Sum(Path),
    Distinct(Path),
    Endpoints,
    Traffic,
    Settled,
    Cause,
    Verdict,
}

impl Measure {
    pub fn new(source: &str, formula: Formula) -> Measure {
        Measure { source: source.into(), formula, value: String::new(), is_taken: false }
    }

    pub(super) fn take(&mut self, look: Look) {
        let is_slow = self.runs_commands()
            || matches!(self.formula, Formula::Of(_, Aspect::Cause | Aspect::Verdict));
        if self.is_taken && (self.is_constant() || (is_slow && !look.takes_slow_measures)) {
            return;
        }
        self.is_taken = true;
        let Look { cluster, origin, .. } = look;
        self.value = match &mut self.formula {
            Formula::Literal(text) => text.clone(),
            Formula::Of(set, aspect) => {
                aspect.of(&set.members_in(cluster.stored(), cluster, &origin.stored), cluster)
            }
            Formula::Tally(tally, count) => {
                *count += tally.increase(look);
                count.to_string()
            }
            Formula::Queued(controller) => {
                let all = cluster.controllers_called(controller).unwrap_or_default();
                all.into_iter().map(|inside| inside.queue().count()).sum::<usize>().to_string()
            }
            Formula::Cached(controller, set) => {
                let cache = cluster.controller(controller).map(|inside| inside.cache());
                cache.map_or(0, |it| set.members_in(it, cluster, &origin.stored).len()).to_string()
            }
            Formula::Faults(part) => {
                let (faults, part) = (in_force(cluster, usize::MAX), part.to_lowercase());
                let lines =
                    faults.iter().map(|it| format!("{}: {} {}", it.victim, it.text, it.lift));
                lines.filter(|line| line.to_lowercase().contains(&part)).count().to_string()
            }
            Formula::Elapsed => ((millis(cluster.now()) - origin.ms) / 1000).to_string(),
            Formula::Start(inner) => {
                inner.take(look);
                inner.value.clone()
            }
            Formula::Sum(left, sign, right) => {
                left.take(look);
                right.take(look);
                let [left, right] = [left, right].map(|it| thousandths(&it.value).unwrap_or(0));
                from_thousandths(left.saturating_add(right.saturating_mul(*sign)))
            }
            Formula::Output(command) => (look.ask)(command).0.trim().into(),
            Formula::Succeeds(command) => (look.ask)(command).1.to_string(),
        };
    }

    pub fn is_constant(&self) -> bool {
        matches!(self.formula, Formula::Literal(_) | Formula::Start(_))
    }

    pub fn only_rises(&self) -> bool {
        matches!(self.formula, Formula::Tally(..) | Formula::Elapsed)
    }

    /// Whether a learner can be shown it as a figure.
    pub fn is_count(&self) -> bool {
        !self.value.is_empty() && !self.is_constant() && !self.is_yes_or_no()
    }

    pub fn is_yes_or_no(&self) -> bool {
        match &self.formula {
            Formula::Of(_, Aspect::Exists | Aspect::Settled) | Formula::Succeeds(_) => true,
            Formula::Start(inner) => inner.is_yes_or_no(),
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
        let is_telling = self.is_taken && !matches!(self.formula, Formula::Literal(_));
        is_telling.then(|| format!("{} is {value}", self.source))
    }

    pub fn mistake(&self, cluster: &Cluster) -> Option<String> {
        let of_its_own = match &self.formula {
            Formula::Tally(Tally::Writes(name), _) if name == "you" => None,
            Formula::Queued(name) => cluster.controllers_called(name).err(),
            Formula::Of(set, Aspect::Field(path) | Aspect::Sum(path) | Aspect::Distinct(path))
            | Formula::Tally(Tally::Changed(set, Some(path)), _) => set.stray_field(path, cluster),
            Formula::Cached(name, _)
            | Formula::Tally(Tally::Writes(name) | Tally::Reconciles(name), _) => {
                cluster.controllers_called(name).err().or_else(|| {
                    let is_one = name == "kubelet" || cluster.controller(name).is_some();
                    (!is_one).then(|| format!("`{name}` is a group; name one controller"))
                })
            }
            Formula::Tally(Tally::Requests { seen: Some(seen), .. }, 0) if seen.is_empty() => {
                Some(format!("{} has no clients to count; see `sim traffic`", self.source))
            }
            _ => None,
        };
        self.set().and_then(|set| set.mistake(cluster)).or(of_its_own)
    }

    fn set(&self) -> Option<&Set> {
        match &self.formula {
            Formula::Of(set, _) | Formula::Cached(_, set) => Some(set),
            Formula::Tally(tally, _) => tally.set(),
            _ => None,
        }
    }
}

impl Aspect {
    fn of(&self, members: &[&Object], cluster: &Cluster) -> String {
        let found = |path| Vec::from_iter(members.iter().flat_map(|object| values(path, object)));
        let diagnose = |object: &&Object| -> Diagnosis {
            Projection::complete(cluster, Some(object.key())).diagnose(cluster, object.key())
        };
        match self {
            Aspect::Count => members.len().to_string(),
            Aspect::Exists => (!members.is_empty()).to_string(),
            Aspect::Field(path) => found(path).join(" "),
            Aspect::Sum(path) => from_thousandths(
                found(path).iter().filter_map(|it| thousandths(it)).fold(0, i64::saturating_add),
            ),
            Aspect::Distinct(path) => BTreeSet::from_iter(found(path)).len().to_string(),
            Aspect::Endpoints => {
                members.iter().map(|it| endpoints(it, cluster)).sum::<usize>().to_string()
            }
            Aspect::Traffic => {
                let flows = cluster.flows();
                let flows = flows.filter(|flow| members.iter().any(|it| *it.key() == flow.service));
                flows.map(|flow| u64::from(flow.per_second)).sum::<u64>().to_string()
            }
            Aspect::Settled => {
                let are_all = members.iter().all(|object| is_as_desired(cluster, object.key()));
                (are_all && !members.is_empty()).to_string()
            }
            Aspect::Cause => {
                let causes = members.iter().flat_map(|object| diagnose(object).causes);
                Vec::from_iter(causes.map(|cause| cause.code)).join(" ")
            }
            Aspect::Verdict => {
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
