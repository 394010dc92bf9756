//! What ails an object now, as far as that can be told without a forecast.

use setpoint_api::{Key, Object};
use setpoint_cluster::Cluster;

use super::gap::Gap;
use super::relations::{pods_of, top_owner};
use super::rules::{self, Case};
use super::{goal, present};
use crate::why::Question;

pub struct Trouble {
    /// In a sentence or two.
    pub text: String,
    /// What falls short: the object itself, or one of its pods or claims.
    pub sufferer: Key,
    /// The object to change, if that is neither the sufferer nor its owner.
    pub culprit: Option<Question>,
    /// The controller that has yet to act, unless the fault lies in an object.
    pub awaits: Option<String>,
}

impl Trouble {
    /// `None` if it is as desired, and none of its pods keeps failing.
    pub fn of(cluster: &Cluster, object: &Object) -> Option<Trouble> {
        let store = cluster.stored();
        let case = Case::without_forecast(cluster);
        let mut gaps = goal::gaps(cluster, object.key());
        let pods = pods_of(store, object).into_iter();
        gaps.extend(pods.filter(|pod| case.keeps_restarting(pod)).map(Gap::Unready));
        let Some((gap, cause)) = rules::first_cause(&case, &gaps) else {
            let gap = gaps.iter().find(|gap| matches!(gap, Gap::Unready(_))).or(gaps.first())?;
            return Some(Trouble {
                text: present::describe(cluster, object.key(), std::slice::from_ref(gap)),
                sufferer: gap.key().clone(),
                culprit: None,
                awaits: gap.awaits().map(|(controller, _)| controller),
            });
        };
        let owner = store.get(gap.key()).map(|sufferer| top_owner(store, sufferer).key());
        let is_own = |key: &&Key| cause.change == Some(key.to_string());
        let is_in_pod = matches!(gap, Gap::Unready(_))
            && [gap.key()].into_iter().chain(owner).any(|key| is_own(&key));
        let blames_fault = cause.change.is_none() || cause.code == "node-out";
        Some(Trouble {
            sufferer: gap.key().clone(),
            culprit: cause.culprit.filter(|_| !is_in_pod),
            awaits: gap.awaits().filter(|_| blames_fault).map(|(controller, _)| controller),
            text: cause.text,
        })
    }
}
