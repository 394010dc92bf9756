//! How many objects have had each name or `generateName`. That keys the draws for the next, so
//! that an object which takes the name of an earlier one does not take its UID.

use setpoint_api::kinds::{CRON_JOB, JOB, POD};
use setpoint_api::{Key, OrdMap, Series, Value};

use crate::store::Change;

/// A CronJob names each Job after its minute. By this many Jobs later, that name is not coming back.
const SPENT_NAMES_KEPT: usize = 100;

#[derive(Clone, Default)]
pub struct Namesakes {
    counts: OrdMap<Key, u64>,
    /// The Jobs that CronJobs made and that are gone, oldest first.
    spent: Series<Key>,
}

impl Namesakes {
    pub fn of(&self, family: &Key) -> u64 {
        self.counts.get(family).copied().unwrap_or(0)
    }

    pub fn note(&mut self, change: &Change) {
        match change {
            Change::Added(object) => {
                let family = name_family(object);
                self.counts.insert(family.clone(), self.of(&family) + 1);
            }
            Change::Deleted(job)
                if job.kind() == JOB
                    && job.controller().is_some_and(|it| it.kind() == CRON_JOB) =>
            {
                self.spent.push(name_family(job));
                if self.spent.len() > SPENT_NAMES_KEPT {
                    self.forget_oldest_job();
                }
            }
            _ => {}
        }
    }

    fn forget_oldest_job(&mut self) {
        // A name that has been used twice is not one of those that never come back.
        if let Some(job) = self.spent.first().filter(|job| self.of(job) == 1) {
            self.counts.remove(job);
            self.counts.remove(&job.sibling(POD, &format!("{}-", job.name)));
        }
        self.spent.pop_first();
    }
}

/// The objects whose names and UIDs are drawn in one series.
pub fn name_family(object: &Value) -> Key {
    let key = Key::of(object);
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
        for (owner_kind, remembered) in [(CRON_JOB, SPENT_NAMES_KEPT), ("Pipeline", 300)] {
            let mut namesakes = Namesakes::default();
            for minute in 0..300 {
                let owners = list![map! { "kind" => owner_kind, "controller" => true }];
                let job =
                    map! { "name" => format!("report-{minute}"), "ownerReferences" => owners };
                let job = Object::new(map! { "kind" => JOB, "metadata" => job });
                let pod = map! { "generateName" => format!("report-{minute}-") };
                let pod = Object::new(map! { "kind" => POD, "metadata" => pod });
                for change in [Change::Added(job.clone()), Change::Added(pod), Change::Deleted(job)]
                {
                    namesakes.note(&change);
                }
            }
            assert_eq!(namesakes.counts.len(), 2 * remembered);
        }
    }
}
