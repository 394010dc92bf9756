//! From a finished forecast to a verdict. The words are chosen afresh each time, for the present.

use std::time::Duration;

use setpoint_api::kinds::SERVICE;
use setpoint_api::{Key, Object, Time};
use setpoint_cluster::words::roughly;
use setpoint_cluster::{Cluster, Manager};

use super::gap::Gap;
use super::goal;
use super::projection::{HORIZON, Lapse, STAY};
use super::relations::pods_of;
use super::rules::{self, Case};
use super::service::suppliers;
use super::{Diagnosis, Finding, Projection, Verdict, custom, fight, leadership, present, remarks};

/// The kubelet forgives a container that has run this long, so a slower cycle is no crash loop.
const LONGEST_CYCLE: Duration = Duration::from_secs(10 * 60);

impl Projection {
    /// The usual subjects, and anything else that will never finish being deleted.
    pub fn diagnose_all(&self, present: &Cluster) -> Vec<Diagnosis> {
        let mut keys = goal::subjects(present);
        let (store, is_sure) = (present.stored(), self.span() == HORIZON);
        let leaving = store.kinds().flat_map(|kind| store.list(kind)).filter(|it| it.is_deleting());
        let lingers = |object: &&Object| {
            let namesake = self.future.stored().get(object.key());
            is_sure && namesake.is_some_and(|it| it.uid() == object.uid())
        };
        let lingering = leaving.filter(lingers).map(Object::key);
        let lingering = Vec::from_iter(lingering.filter(|key| !keys.contains(key)));
        keys.extend(lingering);
        let lease = Manager::lease();
        keys.extend(leadership::is_troubled(&self.future).then_some(&lease));
        keys.into_iter().map(|key| self.diagnose(present, key)).collect()
    }

    pub fn diagnose(&self, present: &Cluster, key: &Key) -> Diagnosis {
        let gaps = goal::gaps(present, key);
        let state = present::describe(present, key, &gaps);
        let case = Case { present, origin: &self.origin, future: &self.future };
        let mut diagnosis = Diagnosis {
            object: key.to_string(),
            namespace: key.namespace.to_string(),
            verdict: Verdict::Unknown,
            text: String::new(),
            wait_ms: None,
            causes: Vec::new(),
            remarks: Vec::new(),
        };
        if *key == Manager::lease() {
            return leadership::diagnose(&case, diagnosis);
        }
        let hopeless = match gaps.is_empty() {
            true => "It looks fine now, but that will not last.",
            false => "Waiting will not help.",
        };
        let ahead = roughly(self.future.now() - present.now());
        (diagnosis.verdict, diagnosis.text) = match self.outlook(&case, key, &gaps) {
            Outlook::NoGoal => {
                let unknown = || format!("Setpoint cannot judge objects of kind {}.", key.kind);
                (Verdict::Unknown, custom::state(present, key).unwrap_or_else(unknown))
            }
            Outlook::Fight(cause) => {
                diagnosis.causes.push(cause);
                (Verdict::Fighting, hopeless.into())
            }
            Outlook::Blocked(causes) => {
                diagnosis.causes = causes;
                (Verdict::Stuck, hopeless.into())
            }
            Outlook::TooBusy => (
                Verdict::Unknown,
                format!("{state} So much is going on that Setpoint can see only {ahead} ahead."),
            ),
            Outlook::Unexplained => (
                Verdict::Unknown,
                format!("{state} It does not settle within {ahead}, but it may after that."),
            ),
            Outlook::SettlesAt(at) => {
                let wait = at - present.now();
                diagnosis.wait_ms = Some(wait.as_millis() as u64);
                let state = match gaps.is_empty() {
                    true => "It looks fine, but a change is still on its way.",
                    false => &state,
                };
                (
                    Verdict::Converging,
                    format!("{state} Waiting will help: about {}.", roughly(wait)),
                )
            }
            Outlook::GoesAt(at) => {
                let wait = at - present.now();
                diagnosis.wait_ms = Some(wait.as_millis() as u64);
                (
                    Verdict::Converging,
                    format!("{state} It will be gone in about {}.", roughly(wait)),
                )
            }
            Outlook::Settled => (Verdict::Converged, state),
        };
        diagnosis.remarks = remarks::on(&case, key, diagnosis.verdict);
        diagnosis
    }

    fn outlook(&self, case: &Case, key: &Key, present_gaps: &[Gap]) -> Outlook {
        let falls_short = !present_gaps.is_empty();
        let (now, end) = (case.present.now(), self.future.now());
        let mut gaps = goal::gaps(&self.future, key);
        if !goal::has_goal(&key.kind) && !falls_short {
            return Outlook::NoGoal;
        }
        let lapses = self.lapses_of(key);
        let calm = match lapses.last() {
            _ if !gaps.is_empty() => Duration::ZERO,
            Some(last) => end - last.until.unwrap_or(end),
            None => Duration::MAX,
        };
        // A workload under a fight is as desired on and off, so the fight comes first.
        if let Some(fight) = self.fight_over(key).filter(|_| key.kind != SERVICE || calm < STAY) {
            return Outlook::Fight(fight);
        }
        if calm < STAY && self.span() < HORIZON {
            return Outlook::TooBusy;
        }
        if calm < LONGEST_CYCLE {
            let pods = self.future.stored().get(key).map(|it| pods_of(self.future.stored(), it));
            let restless = pods.into_iter().flatten().filter(|pod| case.keeps_restarting(pod));
            gaps.extend(restless.map(Gap::Unready));
            match rules::causes(case, &gaps) {
                causes if !causes.is_empty() => return Outlook::Blocked(causes),
                _ if calm < STAY => return Outlook::Unexplained,
                _ => {}
            }
        }
        let is_at_hand = |lapse: &&Lapse| lapse.from <= now + STAY && lapse.until > Some(now);
        match lapses.iter().rfind(is_at_hand).and_then(|lapse| lapse.until) {
            Some(until) if self.is_swept_away(key, present_gaps) => {
                // Being deleted in the end is no cure for what ails it until then.
                let causes = rules::causes(&Case { future: case.present, ..*case }, present_gaps);
                match causes.is_empty() || until <= now + STAY {
                    true => Outlook::GoesAt(until),
                    false => Outlook::Blocked(causes),
                }
            }
            Some(until) => Outlook::SettlesAt(until),
            // Too brief a lapse for the forecast to have noticed.
            None if falls_short => Outlook::SettlesAt(now),
            None => Outlook::Settled,
        }
    }

    /// Whether it will be gone, though nobody has asked for that yet.
    fn is_swept_away(&self, key: &Key, present_gaps: &[Gap]) -> bool {
        self.future.stored().get(key).is_none()
            && !matches!(present_gaps.first(), Some(Gap::Lingering(_)))
    }

    fn fight_over(&self, key: &Key) -> Option<Finding> {
        match self.future.stored().get(key).filter(|object| object.kind() == SERVICE) {
            Some(service) => suppliers(&self.future, service)
                .iter()
                .find_map(|workload| fight::find(self, workload.key())),
            None => fight::find(self, key),
        }
    }
}

enum Outlook {
    NoGoal,
    Fight(Finding),
    Blocked(Vec<Finding>),
    /// The budget ran out before the horizon.
    TooBusy,
    Unexplained,
    SettlesAt(Time),
    GoesAt(Time),
    Settled,
}
