//! The API server refuses what a controller would create, and so no person hears of it.

use setpoint_api::Key;
use setpoint_api::kinds::{CRON_JOB, DAEMON_SET, JOB, RESOURCE_QUOTA, SERVICE_ACCOUNT};
use setpoint_cluster::words::named;

use super::{Case, Command, Finding, Gap, kubectl, pod_spec_path, room, top_owner};
use crate::why::refusal::Refusal;

pub fn creation_refused(case: &Case, gap: &Gap) -> Option<Finding> {
    let (name, key) = gap.awaits()?;
    let noun = match *gap {
        Gap::Count { counted, desired, .. } if counted < desired => "pods",
        Gap::Outdated { set, .. } if set.kind() == DAEMON_SET => "pods",
        Gap::Unmet(job) if job.kind() == JOB => "pods",
        Gap::Unmet(cron_job) if cron_job.kind() == CRON_JOB => "Jobs",
        Gap::Rollout { current: None, .. } => "ReplicaSet",
        _ => return None,
    };
    let why = Refusal::met_by(case.future, &name, key)?.why;
    let source = top_owner(case.future.stored(), case.future.stored().get(key)?).key();

    let text = format!(
        "the API server refuses the {noun} of {}, and tells only the controller: {why}.",
        named(key)
    );
    let (code, change, advice) = cure(why, source);
    if code == "quota-exceeded" && noun == "pods" && room::quota_may_be_freed(case, &key.namespace)
    {
        return None;
    }
    let shown = if case.present.stored().get(key).is_some() { key } else { source };
    let finding = Finding::new(code, text).change(&change, advice);
    let finding = match code {
        "quota-exceeded" => finding.at("spec.hard"),
        "quota-needs-amounts" | "limit-range" => {
            finding.at(pod_spec_path(source)).at("containers[*].resources")
        }
        "account-missing" => finding.remedy([Command::creation("serviceaccount", &change)]),
        _ => finding,
    };
    Some(finding.revealed_by(kubectl("describe", shown, "")))
}

/// The code, the object to change and the advice, by which admission plugin spoke.
fn cure(why: &str, source: &Key) -> (&'static str, Key, String) {
    let name_after = |lead: &str| why.split_once(lead)?.1.split([',', ':', '"']).next();
    let template = format!("the pod template of {}", named(source));
    let patience = "The controller will find out only at its next try.";
    if let Some(quota) = name_after("exceeded quota: ") {
        let advice = format!("Raise the quota, or use less of it. {patience}");
        ("quota-exceeded", source.sibling(RESOURCE_QUOTA, quota), advice)
    } else if why.starts_with("failed quota: ") {
        let advice = format!("State those amounts in {template}, or let a LimitRange supply them.");
        ("quota-needs-amounts", source.clone(), advice)
    } else if why.contains(" usage per ") || why.contains(" ratio per ") {
        let advice = format!("Bring {template} within the bounds of the namespace's LimitRange.");
        ("limit-range", source.clone(), advice)
    } else if let Some(account) = name_after("serviceaccount \"") {
        let advice = format!("Create it, or name another in {template}. {patience}");
        ("account-missing", source.sibling(SERVICE_ACCOUNT, account), advice)
    } else {
        (
            "creation-refused",
            source.clone(),
            format!("Correct {template}, or supply what it lacks."),
        )
    }
}
