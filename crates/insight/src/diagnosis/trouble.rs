//! Finds what is wrong with an object now, as far as that can be told without a forecast.

use setpoint_api::{Key, Object};
use setpoint_cluster::Cluster;

use super::gap::Gap;
use super::rules::{self, DiagnosisCase};
use super::{desired_state, present};
use crate::facts::relations::{pods_of, top_owner};
use crate::question::Question;

pub struct Trouble {
    /// The problem, in a sentence or two.
    pub text: String,
    /// The object that has the gap: the one asked about, or one of its pods or claims.
    pub affected: Key,
    /// The object to change, unless that is the affected pod or its owner.
    pub culprit: Option<Question>,
    /// The controller that has yet to act, unless the fix is to change an object.
    pub awaited_controller: Option<String>,
}

impl Trouble {
    /// Returns `None` if the object is as desired, and none of its pods keeps failing.
    pub fn of(cluster: &Cluster, object: &Object) -> Option<Trouble> {
        let store = cluster.stored();
        let case = DiagnosisCase::without_forecast(cluster);
        let mut gaps = desired_state::gaps(cluster, object.key());
        let pods = pods_of(store, object).into_iter();
        gaps.extend(pods.filter(|pod| case.keeps_restarting(pod)).map(Gap::PodNotReady));
        let Some((gap, cause)) = rules::first_cause(&case, &gaps) else {
            let gap = gaps.iter().find(|gap| matches!(gap, Gap::PodNotReady(_))).or(gaps.first())?;
            return Some(Trouble {
                text: present::describe(cluster, object.key(), std::slice::from_ref(gap)),
                affected: gap.key().clone(),
                culprit: None,
                awaited_controller: gap.awaited_reconcile().map(|(controller, _)| controller),
            });
        };
        let owner = store.get(gap.key()).map(|affected| top_owner(store, affected).key());
        let is_own = |key: &&Key| cause.change == Some(key.to_string());
        let is_in_pod = matches!(gap, Gap::PodNotReady(_))
            && [gap.key()].into_iter().chain(owner).any(|key| is_own(&key));
        let blames_fault = cause.change.is_none() || cause.code == "node-out";
        Some(Trouble {
            affected: gap.key().clone(),
            culprit: cause.culprit.filter(|_| !is_in_pod),
            awaited_controller: gap
                .awaited_reconcile()
                .filter(|_| blames_fault)
                .map(|(controller, _)| controller),
            text: cause.text,
        })
    }
}
