//! The expression tree of a goal: comparisons, logical operators and temporal operators.

use super::compare::{ComparisonOperator, thousandths};
use super::measure::Measure;
use super::{GoalObservation, HistoryStart};
use crate::units::millis;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct GoalResult {
    pub holds: bool,
    /// Nothing that happens later can change the result.
    pub is_final: bool,
}

#[derive(Clone)]
pub enum GoalExpr {
    Compare(Box<Measure>, ComparisonOperator, Box<Measure>),
    Not(Box<GoalExpr>),
    And(Box<GoalExpr>, Box<GoalExpr>),
    Or(Box<GoalExpr>, Box<GoalExpr>),
    Once {
        inner: Box<GoalExpr>,
        has_held: bool,
    },
    /// `held` is the start and end of the period for which `inner` has held without a break.
    For {
        inner: Box<GoalExpr>,
        ms: u64,
        held: Option<(u64, u64)>,
    },
    /// `origin` is the point at which `first` held. The history of `second` begins there.
    Then {
        first: Box<GoalExpr>,
        second: Box<GoalExpr>,
        origin: Option<HistoryStart>,
    },
}

impl GoalExpr {
    pub fn negated(self) -> GoalExpr {
        GoalExpr::Not(self.into())
    }

    pub fn once(self) -> GoalExpr {
        GoalExpr::Once { inner: self.into(), has_held: false }
    }

    /// Evaluates the expression. There is no short-circuiting, because each part keeps its own
    /// history.
    pub(super) fn evaluate(&mut self, observation: GoalObservation) -> GoalResult {
        match self {
            GoalExpr::Compare(left, operator, right) => {
                left.update(observation);
                right.update(observation);
                let holds = operator.holds(&left.value, &right.value);
                // A count that only rises cannot return to a value that it has passed.
                let is_final = left.only_rises()
                    && right.is_constant()
                    && *operator != ComparisonOperator::Contains
                    && ComparisonOperator::Greater.holds(&left.value, &right.value);
                GoalResult { holds, is_final }
            }
            GoalExpr::Not(inner) => inner.evaluate(observation).negated(),
            GoalExpr::And(left, right) => {
                left.evaluate(observation).and(right.evaluate(observation))
            }
            GoalExpr::Or(left, right) => left
                .evaluate(observation)
                .negated()
                .and(right.evaluate(observation).negated())
                .negated(),
            GoalExpr::Once { inner, has_held } => {
                // Once `inner` has held it is not evaluated again, so its values serve as evidence.
                *has_held = *has_held || inner.evaluate(observation).holds;
                GoalResult { holds: *has_held, is_final: *has_held }
            }
            GoalExpr::For { inner, ms, held } => {
                let result = inner.evaluate(observation);
                let now = millis(observation.cluster.now());
                *held = result.holds.then(|| (held.map_or(now, |(from, _)| from), now));
                let holds = held.is_some_and(|(from, to)| to - from >= *ms);
                GoalResult { holds, is_final: result.is_final && holds == result.holds }
            }
            GoalExpr::Then { second, origin: Some(origin), .. } => {
                second.evaluate(GoalObservation { origin, ..observation })
            }
            GoalExpr::Then { first, second, origin } => {
                let result = first.evaluate(observation);
                if !result.holds {
                    return result;
                }
                let origin = origin.insert(HistoryStart::at(observation.cluster));
                second.evaluate(GoalObservation {
                    origin,
                    new_entries: &[],
                    takes_slow_measures: true,
                    ..observation
                })
            }
        }
    }

    pub fn reading(&self) -> Option<String> {
        match self {
            // For something to be done once, "now 0" would only repeat that it is not done.
            GoalExpr::Compare(left, _, right) if left.value == "0" && right.value == "1" => None,
            GoalExpr::Compare(left, _, right) if right.is_constant() && left.is_count() => {
                thousandths(&left.value).map(|_| format!("now {}", left.value))
            }
            GoalExpr::For { ms, held: Some((from, to)), .. } => {
                Some(format!("{} s of {} s", (to - from).min(*ms) / 1000, ms / 1000))
            }
            GoalExpr::For { inner, .. } => inner.reading(),
            _ => None,
        }
    }

    pub fn measures(&self) -> Vec<&Measure> {
        match self {
            GoalExpr::Compare(left, _, right) => [left.with_parts(), right.with_parts()].concat(),
            _ => self.parts().into_iter().flat_map(GoalExpr::measures).collect(),
        }
    }

    pub fn is_temporal(&self) -> bool {
        matches!(self, GoalExpr::Once { .. } | GoalExpr::For { .. } | GoalExpr::Then { .. })
            || self.parts().into_iter().any(GoalExpr::is_temporal)
    }

    fn parts(&self) -> Vec<&GoalExpr> {
        match self {
            GoalExpr::Compare(..) => Vec::new(),
            GoalExpr::Not(inner) | GoalExpr::Once { inner, .. } | GoalExpr::For { inner, .. } => {
                vec![inner]
            }
            GoalExpr::And(first, second)
            | GoalExpr::Or(first, second)
            | GoalExpr::Then { first, second, .. } => vec![first, second],
        }
    }
}

impl GoalResult {
    pub fn is_lost(self) -> bool {
        self.is_final && !self.holds
    }

    fn negated(self) -> GoalResult {
        GoalResult { holds: !self.holds, ..self }
    }

    fn and(self, other: GoalResult) -> GoalResult {
        GoalResult {
            holds: self.holds && other.holds,
            is_final: self.is_lost() || other.is_lost() || (self.is_final && other.is_final),
        }
    }
}
