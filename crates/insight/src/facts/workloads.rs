//! Which objects are workloads, and how many pods each wants.

use setpoint_api::kinds::{
    CRON_JOB, DAEMON_SET, DEPLOYMENT, JOB, Kind, POD, REPLICA_SET, REPLICATION_CONTROLLER,
    STATEFUL_SET,
};
use setpoint_api::{Object, job, pod};
use setpoint_cluster::Cluster;

use crate::units::unsigned;

pub const WORKLOADS: [&str; 7] =
    [DEPLOYMENT, REPLICA_SET, REPLICATION_CONTROLLER, STATEFUL_SET, DAEMON_SET, CRON_JOB, JOB];

/// The intermediate kind through which this workload owns its pods, if there is one.
pub fn set_kind(workload: &Object) -> Option<&'static str> {
    match workload.kind() {
        DEPLOYMENT => Some(REPLICA_SET),
        CRON_JOB => Some(JOB),
        _ => None,
    }
}

pub fn spec_replicas(object: &Object) -> u64 {
    unsigned(object["spec"]["replicas"].int())
}

/// How many pods the Job wants to have running now.
pub fn pods_wanted(job: &Object) -> u64 {
    let parallelism = unsigned(job["spec"]["parallelism"].int());
    let left = match job["spec"]["completions"].as_int() {
        _ if job::finished_condition(job).is_some() || is_suspended(job) => 0,
        Some(completions) => unsigned(completions).saturating_sub(job_count(job, "succeeded")),
        // A Job without `completions` starts no more pods once one has succeeded.
        None if job_count(job, "succeeded") > 0 => job_count(job, "active"),
        None => parallelism,
    };
    left.min(parallelism)
}

pub fn job_count(job: &Object, field: &str) -> u64 {
    unsigned(job["status"][field].int())
}

pub fn is_suspended(object: &Object) -> bool {
    object["spec"]["suspend"].is_true()
}

/// Returns the object's kind, if that is defined by a CRD.
pub fn custom_kind_of<'a>(cluster: &'a Cluster, object: &Object) -> Option<&'a Kind> {
    cluster.kinds().get(object.kind()).filter(|kind| kind.custom().is_some())
}

pub fn custom_resources(cluster: &Cluster) -> impl Iterator<Item = &Object> {
    let kinds = cluster.kinds().iter().filter(|kind| kind.custom().is_some());
    kinds.flat_map(|kind| cluster.stored().list(&kind.name))
}

/// The number of pods that a custom resource wants, or `None` for a built-in kind. Only a scale
/// subresource says which field is the count. Without one, this sums what its dependents want.
pub fn custom_pods_wanted(cluster: &Cluster, object: &Object) -> Option<u64> {
    let kind = custom_kind_of(cluster, object)?;
    if kind.has_scale {
        let path = kind.path_to_replicas().into_iter();
        return Some(unsigned(path.fold(&**object, |value, name| &value[name]).int()));
    }
    let pods_wanted_by = |child: &Object| match child.kind() {
        POD => pod::is_active(child).into(),
        DAEMON_SET => unsigned(child["status"]["desiredNumberScheduled"].int()),
        JOB => pods_wanted(child),
        CRON_JOB => cluster.stored().dependents(JOB, child.uid()).map(pods_wanted).sum(),
        kind if WORKLOADS.contains(&kind) => spec_replicas(child),
        _ => 0,
    };
    Some(controlled_by(cluster, object).map(pods_wanted_by).sum())
}

pub fn controlled_by<'a>(
    cluster: &'a Cluster,
    owner: &'a Object,
) -> impl Iterator<Item = &'a Object> {
    let all = cluster.stored().dependents_of_any_kind(owner.uid());
    all.into_iter().filter(|child| child.is_controlled_by(owner))
}
