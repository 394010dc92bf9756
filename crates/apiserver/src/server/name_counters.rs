//! Counts how many objects have had each name or `generateName`. The count keys the random numbers
//! for the next one, so an object that reuses a name does not reuse the UID.
//!
//! Events are too many to remember, so the revision of the store takes the place of their count.

use setpoint_api::kinds::{CRON_JOB, EVENT, JOB, POD};
use setpoint_api::store::Change;
use setpoint_api::{Key, OrdMap, Series, Value};

/// A CronJob names each Job after its scheduled minute. This many Jobs later, that name will not be
/// used again.
const MAX_DELETED_JOB_NAMES: usize = 100;

#[derive(Clone, Default)]
pub struct NameCounters {
    counts: OrdMap<Key, u64>,
    /// The deleted Jobs that CronJobs created, oldest first.
    deleted_jobs: Series<Key>,
}

impl NameCounters {
    pub fn count(&self, key: &Key) -> u64 {
        self.counts.get(key).copied().unwrap_or(0)
    }

    pub fn record(&mut self, change: &Change) {
        match change {
            Change::Added(object) if object.kind() != EVENT => {
                let key = name_counter_key(object.key(), object);
                self.counts.insert(key.clone(), self.count(&key) + 1);
            }
            Change::Deleted(job)
                if job.kind() == JOB
                    && job.controller().is_some_and(|owner| owner.kind() == CRON_JOB) =>
            {
                self.deleted_jobs.push(name_counter_key(job.key(), job));
                if self.deleted_jobs.len() > MAX_DELETED_JOB_NAMES {
                    self.forget_oldest_job();
                }
            }
            _ => {}
        }
    }

    fn forget_oldest_job(&mut self) {
        // A name that has already been reused may be reused again, so its count is kept.
        if let Some(job) = self.deleted_jobs.first().filter(|job| self.count(job) == 1) {
            self.counts.remove(job);
            self.counts.remove(&job.sibling(POD, &format!("{}-", job.name)));
        }
        self.deleted_jobs.pop_first();
    }
}

/// The key that an object is counted under: its `generateName` if it has one, or else its name.
pub fn name_counter_key(key: &Key, object: &Value) -> Key {
    object["metadata"]["generateName"]
        .as_str()
        .map_or(key.clone(), |prefix| key.sibling(&key.kind, prefix))
}

#[cfg(test)]
mod tests {
    use setpoint_api::{Object, list, map};

    use super::*;

    #[test]
    fn only_the_names_that_a_cron_job_has_used_up_are_forgotten() {
        for (owner_kind, remembered) in [(CRON_JOB, MAX_DELETED_JOB_NAMES), ("Pipeline", 300)] {
            let mut name_counters = NameCounters::default();
            for minute in 0..300 {
                let owners = list![map! { "kind" => owner_kind, "controller" => true }];
                let job =
                    map! { "name" => format!("report-{minute}"), "ownerReferences" => owners };
                let job = Object::new(map! { "kind" => JOB, "metadata" => job });
                let pod = map! { "generateName" => format!("report-{minute}-") };
                let pod = Object::new(map! { "kind" => POD, "metadata" => pod });
                for change in [Change::Added(job.clone()), Change::Added(pod), Change::Deleted(job)]
                {
                    name_counters.record(&change);
                }
            }
            assert_eq!(name_counters.counts.len(), 2 * remembered);
        }
    }
}
