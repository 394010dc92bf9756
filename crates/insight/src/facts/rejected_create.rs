//! Finds a create that the API server rejected. It writes nothing, so it appears in no object's
//! history.

use setpoint_api::{Denial, Key};
use setpoint_cluster::{Cluster, EntryRef, ReconcileOutcome, RequestRecord};

/// A create that the API server itself rejected, rather than one that failed through a fault.
pub struct RejectedCreate<'a> {
    pub reconcile: &'a EntryRef,
    pub wanted: &'a Key,
    /// The API server's error message.
    pub message: &'a str,
    /// The reason, if an admission plugin rejected it.
    pub denial: Option<&'a Denial>,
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
        let creates = record.requests.iter().filter(|step| step.verb == RequestRecord::CREATE);
        let mut failures = creates.filter_map(|step| Some((step, step.error.as_deref()?)));
        let forbidden = failures.clone().find(|(_, status)| status.details.why_forbidden.is_some());
        let (step, status) = forbidden.or_else(|| failures.next())?;
        // The whole message of a refusal names an object that was never created.
        let message = status.details.why_forbidden.as_deref().unwrap_or(error.as_str());
        Some(RejectedCreate {
            reconcile,
            wanted: &step.target,
            message: message.trim_end_matches('.'),
            denial: status.details.denial.as_ref(),
        })
    }
}
