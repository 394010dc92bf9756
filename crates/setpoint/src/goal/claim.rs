//! The logic of a goal: comparisons, joined by `and`, `or` and `not`, and set in time.

use super::compare::{Operator, thousandths};
use super::measure::Measure;
use super::{Look, Origin};
use crate::host::millis;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Truth {
    pub holds: bool,
    /// Nothing that happens later can change it.
    pub is_final: bool,
}

#[derive(Clone)]
pub enum Claim {
    Compare(Box<Measure>, Operator, Box<Measure>),
    Not(Box<Claim>),
    And(Box<Claim>, Box<Claim>),
    Or(Box<Claim>, Box<Claim>),
    Once {
        inner: Box<Claim>,
        has_held: bool,
    },
    /// `held` is from when and until when the inner claim has held without a break.
    For {
        inner: Box<Claim>,
        ms: u64,
        held: Option<(u64, u64)>,
    },
    /// `origin` is where the first held, and the history of the second begins.
    Then {
        first: Box<Claim>,
        second: Box<Claim>,
        origin: Option<Origin>,
    },
}

impl Claim {
    pub fn negated(self) -> Claim {
        Claim::Not(self.into())
    }

    pub fn once(self) -> Claim {
        Claim::Once { inner: self.into(), has_held: false }
    }

    /// Every part is judged, even where the result is plain without it, as each keeps a history.
    pub(super) fn judge(&mut self, look: Look) -> Truth {
        match self {
            Claim::Compare(left, operator, right) => {
                left.take(look);
                right.take(look);
                let holds = operator.holds(&left.value, &right.value);
                // A count that only rises cannot come back to a figure that it has passed.
                let is_final = left.only_rises()
                    && right.is_constant()
                    && *operator != Operator::Contains
                    && Operator::Greater.holds(&left.value, &right.value);
                Truth { holds, is_final }
            }
            Claim::Not(inner) => inner.judge(look).negated(),
            Claim::And(left, right) => left.judge(look).and(right.judge(look)),
            Claim::Or(left, right) => {
                left.judge(look).negated().and(right.judge(look).negated()).negated()
            }
            Claim::Once { inner, has_held } => {
                // It is left as it was when it held, to serve as evidence.
                *has_held = *has_held || inner.judge(look).holds;
                Truth { holds: *has_held, is_final: *has_held }
            }
            Claim::For { inner, ms, held } => {
                let (truth, now) = (inner.judge(look), millis(look.cluster.now()));
                *held = truth.holds.then(|| (held.map_or(now, |(from, _)| from), now));
                let holds = held.is_some_and(|(from, to)| to - from >= *ms);
                Truth { holds, is_final: truth.is_final && holds == truth.holds }
            }
            Claim::Then { second, origin: Some(origin), .. } => {
                second.judge(Look { origin, ..look })
            }
            Claim::Then { first, second, origin } => {
                let truth = first.judge(look);
                if !truth.holds {
                    return truth;
                }
                let origin = origin.insert(Origin::at(look.cluster));
                second.judge(Look { origin, news: &[], takes_slow_measures: true, ..look })
            }
        }
    }

    pub fn reading(&self) -> Option<String> {
        match self {
            // For something to be done once, "now 0" would say no more than that it is not done.
            Claim::Compare(left, _, right) if left.value == "0" && right.value == "1" => None,
            Claim::Compare(left, _, right) if right.is_constant() && left.is_count() => {
                thousandths(&left.value).map(|_| format!("now {}", left.value))
            }
            Claim::For { ms, held: Some((from, to)), .. } => {
                Some(format!("{} s of {} s", (to - from).min(*ms) / 1000, ms / 1000))
            }
            Claim::For { inner, .. } => inner.reading(),
            _ => None,
        }
    }

    pub fn measures(&self) -> Vec<&Measure> {
        match self {
            Claim::Compare(left, _, right) => [left.with_parts(), right.with_parts()].concat(),
            _ => self.parts().into_iter().flat_map(Claim::measures).collect(),
        }
    }

    pub fn remembers(&self) -> bool {
        matches!(self, Claim::Once { .. } | Claim::For { .. } | Claim::Then { .. })
            || self.parts().into_iter().any(Claim::remembers)
    }

    fn parts(&self) -> Vec<&Claim> {
        match self {
            Claim::Compare(..) => Vec::new(),
            Claim::Not(inner) | Claim::Once { inner, .. } | Claim::For { inner, .. } => vec![inner],
            Claim::And(first, second)
            | Claim::Or(first, second)
            | Claim::Then { first, second, .. } => vec![first, second],
        }
    }
}

impl Truth {
    pub fn is_lost(self) -> bool {
        self.is_final && !self.holds
    }

    fn negated(self) -> Truth {
        Truth { holds: !self.holds, ..self }
    }

    fn and(self, other: Truth) -> Truth {
        Truth {
            holds: self.holds && other.holds,
            is_final: self.is_lost() || other.is_lost() || (self.is_final && other.is_final),
        }
    }
}
