//! Finds a create that the API server rejected. It writes nothing, so it appears in no object's
//! history.

use setpoint_api::Key;
use setpoint_cluster::{Cluster, EntryRef, ReconcileOutcome};

/// A create that the API server itself rejected, rather than one that failed through a fault.
pub struct RejectedCreate<'a> {
    pub reconcile: &'a EntryRef,
    pub wanted: &'a Key,
    /// The API server's error message.
    pub message: &'a str,
}

impl<'a> RejectedCreate<'a> {
    /// Finds the rejection, if the controller's latest attempt at `key` ended with one and no
    /// reconcile has succeeded since.
    pub fn find(cluster: &'a Cluster, controller: &str, key: &Key) -> Option<RejectedCreate<'a>> {
        let latest = cluster.journal().last_reconcile(controller, key)?.record()?;
        if latest.outcome == ReconcileOutcome::Done {
            return None;
        }
        let reconcile = cluster.journal().last_acting_reconcile(controller, key)?;
        let record = reconcile
            .record()
            .filter(|record| record.faults_that_failed_requests().next().is_none())?;
        let ReconcileOutcome::Failed(error) = &record.outcome else { return None };
        let step =
            record.requests.iter().find(|step| step.verb == "Create" && step.error.is_some())?;
        // Drop the start of the message, which names an object that was never created.
        let message = error.split_once(" is forbidden: ").map_or(error.as_str(), |(_, why)| why);
        Some(RejectedCreate {
            reconcile,
            wanted: &step.target,
            message: message.trim_end_matches('.'),
        })
    }
}
