//! The rule for a create that the API server rejects. Only the controller sees the error.

use setpoint_api::kinds::{CRON_JOB, DAEMON_SET, JOB, RESOURCE_QUOTA, SERVICE_ACCOUNT};
use setpoint_api::{Denial, Key};
use setpoint_cluster::words::named;

use super::{
    DiagnosisCase, Finding, Gap, RemedyCommand, capacity, kubectl, pod_spec_path, top_owner,
};
use crate::facts::rejected_create::RejectedCreate;

pub fn creation_refused(case: &DiagnosisCase, gap: &Gap) -> Option<Finding> {
    let (name, key) = gap.awaited_reconcile()?;
    let noun = match *gap {
        Gap::WrongCount { counted, desired, .. } if counted < desired => "pods",
        Gap::Outdated { set, .. } if set.kind() == DAEMON_SET => "pods",
        Gap::Unmet(job) if job.kind() == JOB => "pods",
        Gap::Unmet(cron_job) if cron_job.kind() == CRON_JOB => "Jobs",
        Gap::Rollout { current: None, .. } => "ReplicaSet",
        _ => return None,
    };
    let RejectedCreate { message: why, denial, .. } =
        RejectedCreate::find(case.future, &name, key)?;
    let source = top_owner(case.future.stored(), case.future.stored().get(key)?).key();

    let text = format!(
        "the API server refuses the {noun} of {}, and tells only the controller: {why}.",
        named(key)
    );
    let (code, change, advice) = advice_for(denial, source);
    if code == "quota-exceeded"
        && noun == "pods"
        && capacity::quota_may_be_freed(case, &key.namespace)
    {
        return None;
    }
    let shown = if case.present.stored().get(key).is_some() { key } else { source };
    let finding = Finding::new(code, text).change(&change, advice);
    let finding = match code {
        "quota-exceeded" => finding.at_field("spec.hard"),
        "quota-needs-amounts" | "limit-range" => {
            finding.at_field(pod_spec_path(source)).at_field("containers[*].resources")
        }
        "account-missing" => finding.remedy([RemedyCommand::creation("serviceaccount", &change)]),
        _ => finding,
    };
    Some(finding.revealed_by(kubectl("describe", shown, "")))
}

/// Returns the finding's code, the object to change and the advice.
fn advice_for(denial: Option<&Denial>, source: &Key) -> (&'static str, Key, String) {
    let template = format!("the pod template of {}", named(source));
    let retry_note = "The controller will find out only at its next try.";
    match denial {
        Some(Denial::QuotaExceeded { quota }) => {
            let advice = format!("Raise the quota, or use less of it. {retry_note}");
            ("quota-exceeded", source.sibling(RESOURCE_QUOTA, quota), advice)
        }
        Some(Denial::QuotaNeedsAmounts) => {
            let advice =
                format!("State those amounts in {template}, or let a LimitRange supply them.");
            ("quota-needs-amounts", source.clone(), advice)
        }
        Some(Denial::OutsideLimitRange) => {
            let advice =
                format!("Bring {template} within the bounds of the namespace's LimitRange.");
            ("limit-range", source.clone(), advice)
        }
        Some(Denial::ServiceAccountMissing { account }) => {
            let advice = format!("Create it, or name another in {template}. {retry_note}");
            ("account-missing", source.sibling(SERVICE_ACCOUNT, account), advice)
        }
        _ => {
            let advice = format!("Correct {template}, or supply what it lacks.");
            ("creation-refused", source.clone(), advice)
        }
    }
}
