//! The completion indexes of an Indexed Job, and sets of them in the status format: `0,1,4-7`.

use std::fmt;

use setpoint_api::typed::{Container, EnvVar, EnvVarSource, Job, ObjectFieldSelector, PodManifest};
use setpoint_api::{Object, build, job};

const INDEX_KEY: &str = "batch.kubernetes.io/job-completion-index";
const INDEX_VARIABLE: &str = "JOB_COMPLETION_INDEX";
const MAX_NAME_PREFIX: usize = 58;

/// A set of indexes, stored in order as the first and last of each interval.
#[derive(Clone, Default)]
pub struct CompletionIndexes(Vec<(i64, i64)>);

impl CompletionIndexes {
    /// Parses the status format, and drops indexes that are `limit` or higher.
    pub fn parse(text: &str, limit: i64) -> CompletionIndexes {
        let interval = |part: &str| {
            let (first, last) = part.split_once('-').unwrap_or((part, part));
            Some((first.parse().ok()?, last.parse::<i64>().ok()?.min(limit - 1)))
        };
        let mut indexes = CompletionIndexes::default();
        let intervals = text.split(',').filter_map(interval).filter(|(first, last)| first <= last);
        intervals.for_each(|interval| indexes.insert_interval(interval));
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
        self.insert_interval((index, index));
    }

    fn insert_interval(&mut self, mut joined: (i64, i64)) {
        let position = self.0.partition_point(|(_, last)| *last < joined.0 - 1);
        while self.0.get(position).is_some_and(|(first, _)| *first <= joined.1 + 1) {
            let (first, last) = self.0.remove(position);
            joined = (joined.0.min(first), joined.1.max(last));
        }
        self.0.insert(position, joined);
    }

    /// Inserts and returns the lowest index that is not in the set.
    pub fn take_lowest_free(&mut self) -> i64 {
        let free = self.0.first().filter(|(first, _)| *first == 0).map_or(0, |(_, last)| last + 1);
        self.insert(free);
        free
    }
}

impl fmt::Display for CompletionIndexes {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let intervals = self.0.iter().map(|(first, last)| match last - first {
            0 => first.to_string(),
            1 => format!("{first},{last}"),
            _ => format!("{first}-{last}"),
        });
        f.write_str(&Vec::from_iter(intervals).join(","))
    }
}

/// Returns the pod's completion index, if it is valid for the Job.
pub fn completion_index(pod: &Object, job: &Job) -> Option<i64> {
    let spec = job.spec();
    let index = pod.annotation(INDEX_KEY)?.parse().ok()?;
    (job::is_indexed(spec) && (0..spec.completions()?).contains(&index)).then_some(index)
}

/// Adds the index to a new pod's name, label, annotation, hostname and environment.
pub fn assign(mut pod: PodManifest, job: &Job, index: i64) -> PodManifest {
    let suffix = format!("-{index}-");
    let stem = String::from_iter(job.name().chars().take(MAX_NAME_PREFIX - suffix.len()));
    let metadata = pod.metadata_mut();
    metadata.set_generate_name(stem + &suffix);
    metadata.labels_mut().set(INDEX_KEY, index.to_string());
    metadata.annotations_mut().set(INDEX_KEY, index.to_string());

    let field_ref =
        build!(ObjectFieldSelector { field_path: format!("metadata.labels['{INDEX_KEY}']") });
    let variable =
        build!(EnvVar { name: INDEX_VARIABLE, value_from: build!(EnvVarSource { field_ref }) });
    let add_variable = |container: &mut Container| {
        if container.env().iter().all(|own| own.name() != INDEX_VARIABLE) {
            container.env_mut().push(&variable);
        }
    };
    let spec = pod.spec_mut();
    spec.set_hostname(format!("{}-{index}", job.name()));
    spec.containers_mut().iter_mut().for_each(add_variable);
    spec.init_containers_mut().iter_mut().for_each(add_variable);
    pod
}

#[cfg(test)]
mod tests {
    use super::CompletionIndexes;

    #[test]
    fn runs_join_up_and_only_three_or_more_get_a_dash() {
        let mut done = CompletionIndexes::parse("1,2,4-6,9-20", 10);
        assert_eq!((done.to_string(), done.count()), ("1,2,4-6,9".into(), 6));
        assert!(done.contains(5) && !done.contains(3));
        assert_eq!([done.take_lowest_free(), done.take_lowest_free()], [0, 3]);
        done.insert(5);
        assert_eq!(done.to_string(), "0-6,9");
    }
}
