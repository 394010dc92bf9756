//! The numbers of an Indexed Job's pods, and sets of them as its status writes them: `0,1,4-7`.

use std::fmt;

use setpoint_api::{Object, Value, job, map};

const INDEX_KEY: &str = "batch.kubernetes.io/job-completion-index";
const INDEX_VARIABLE: &str = "JOB_COMPLETION_INDEX";
const MAX_NAME_PREFIX: usize = 58;

/// The first and last of each unbroken run, in order.
#[derive(Clone, Default)]
pub struct Indexes(Vec<(i64, i64)>);

impl Indexes {
    /// Leaves out any from `limit` up.
    pub fn parse(text: &str, limit: i64) -> Indexes {
        let run = |part: &str| {
            let (first, last) = part.split_once('-').unwrap_or((part, part));
            Some((first.parse().ok()?, last.parse::<i64>().ok()?.min(limit - 1)))
        };
        let mut indexes = Indexes::default();
        let runs = text.split(',').filter_map(run).filter(|(first, last)| first <= last);
        runs.for_each(|run| indexes.join(run));
        indexes
    }

    pub fn count(&self) -> i64 {
        self.0.iter().map(|(first, last)| last - first + 1).sum()
    }

    pub fn contains(&self, index: i64) -> bool {
        self.0
            .get(self.0.partition_point(|(_, last)| *last < index))
            .is_some_and(|(first, _)| *first <= index)
    }

    pub fn insert(&mut self, index: i64) {
        self.join((index, index));
    }

    fn join(&mut self, mut joined: (i64, i64)) {
        let at = self.0.partition_point(|(_, last)| *last < joined.0 - 1);
        while self.0.get(at).is_some_and(|(first, _)| *first <= joined.1 + 1) {
            let (first, last) = self.0.remove(at);
            joined = (joined.0.min(first), joined.1.max(last));
        }
        self.0.insert(at, joined);
    }

    /// Adds the lowest index that it lacks, and gives it.
    pub fn take_lowest_free(&mut self) -> i64 {
        let free = self.0.first().filter(|(first, _)| *first == 0).map_or(0, |(_, last)| last + 1);
        self.insert(free);
        free
    }
}

impl fmt::Display for Indexes {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let runs = self.0.iter().map(|(first, last)| match last - first {
            0 => first.to_string(),
            1 => format!("{first},{last}"),
            _ => format!("{first}-{last}"),
        });
        f.write_str(&Vec::from_iter(runs).join(","))
    }
}

/// The pod's index, if the Job has such an index.
pub fn of(pod: &Object, job: &Object) -> Option<i64> {
    let (spec, index) = (&job["spec"], pod.annotation(INDEX_KEY)?.parse().ok()?);
    (job::is_indexed(spec) && (0..spec["completions"].int()).contains(&index)).then_some(index)
}

/// Tells a new pod its index in every way that it might look for it.
pub fn assign(mut pod: Value, job: &Object, index: i64) -> Value {
    let suffix = format!("-{index}-");
    let stem = String::from_iter(job.name().chars().take(MAX_NAME_PREFIX - suffix.len()));
    pod["metadata"].set("generateName", stem + &suffix);
    pod["metadata"]["labels"].set(INDEX_KEY, index.to_string());
    pod["metadata"]["annotations"].set(INDEX_KEY, index.to_string());
    let spec = &mut pod["spec"];
    spec.set("hostname", format!("{}-{index}", job.name()));
    let source =
        map! { "fieldRef" => map! { "fieldPath" => format!("metadata.labels['{INDEX_KEY}']") } };
    for list in ["containers", "initContainers"] {
        for container in spec[list].items_mut() {
            if container["env"].find("name", INDEX_VARIABLE).is_null() {
                container["env"]
                    .items_mut()
                    .push(map! { "name" => INDEX_VARIABLE, "valueFrom" => &source });
            }
        }
    }
    pod
}

#[cfg(test)]
mod tests {
    use super::Indexes;

    #[test]
    fn runs_join_up_and_only_three_or_more_get_a_dash() {
        let mut done = Indexes::parse("1,2,4-6,9-20", 10);
        assert_eq!((done.to_string(), done.count()), ("1,2,4-6,9".into(), 6));
        assert!(done.contains(5) && !done.contains(3));
        assert_eq!([done.take_lowest_free(), done.take_lowest_free()], [0, 3]);
        done.insert(5);
        assert_eq!(done.to_string(), "0-6,9");
    }
}
