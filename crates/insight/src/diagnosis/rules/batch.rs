//! Rules for a Job that will not succeed, and for a CronJob whose Jobs do not start or do not end.

use setpoint_api::kinds::{CRON_JOB, JOB};
use setpoint_api::{Object, job, json, list, map, pod};
use setpoint_cluster::words::{counted, named};

use super::{
    DiagnosisCase, Finding, Gap, Remedy, RemedyCommand, kubectl, namespace_flag, pod_spec_path,
    statuses, top_owner,
};
use crate::diagnosis::batch::{
    MAX_STARTUP_TIME, PILE_UP_THRESHOLD, endless_container, is_idle, next_run, stalled_jobs,
    unfinished_jobs,
};
use crate::diagnosis::unsimulated::is_guessed;
use crate::facts::relations::pods_of;

pub fn job_failed(case: &DiagnosisCase, gap: &Gap) -> Option<Finding> {
    let job = gap.unmet(JOB)?;
    let failure = job::true_condition(job, "Failed")?;
    let store = case.future.stored();
    let spec = &job["spec"];
    let exits = pods_of(store, job).into_iter().flat_map(statuses);
    let code =
        exits.map(|status| status["state"]["terminated"]["exitCode"].int()).find(|code| *code != 0);
    let how =
        code.map(|code| format!(" Its container exits with code {code}.")).unwrap_or_default();
    let (why, fix) = match failure["reason"].str() {
        "DeadlineExceeded" => (
            format!(
                "it is not done within `activeDeadlineSeconds: {}`",
                spec["activeDeadlineSeconds"].int()
            ),
            "Allow more time, or mend what holds it up",
        ),
        "BackoffLimitExceeded" => (
            format!(
                "its pods fail more often than `backoffLimit: {}` allows",
                spec["backoffLimit"].int()
            ),
            "Correct the command or image",
        ),
        _ => (
            "a pod fails in a way that its `podFailurePolicy` calls fatal".into(),
            "Correct the command or image",
        ),
    };
    let source = top_owner(store, job).key();
    let (subject, advice) = match source == job.key() {
        true => (named(source), format!("{fix}, then delete the Job and create it again.")),
        false => ("its latest Job".into(), format!("{fix}, in the template of {}.", named(source))),
    };
    let field = match failure["reason"].str() {
        "DeadlineExceeded" if source == job.key() => "spec.activeDeadlineSeconds".into(),
        "DeadlineExceeded" => "spec.jobTemplate.spec.activeDeadlineSeconds".into(),
        _ if pod::containers(&spec["template"]["spec"])
            .all(|container| container["command"].is_null()) =>
        {
            format!("{}.containers[*]", pod_spec_path(source))
        }
        _ => format!("{}.containers[*].command", pod_spec_path(source)),
    };
    let has_failed = case.is_already(job, |job| job::finished_condition(job).is_some());
    let fails = if has_failed { "has failed" } else { "will fail" };
    let text =
        format!("{subject} {fails} for good: {why}.{how} A failed Job is never tried again.");
    Some(
        Finding::new("job-failed", text)
            .change(source, advice)
            .at_field(&field)
            .revealed_by(kubectl("describe", source, "")),
    )
}

pub fn job_suspended(_: &DiagnosisCase, gap: &Gap) -> Option<Finding> {
    let key = gap.unmet(JOB).filter(|job| job["spec"]["suspend"].is_true())?.key();
    let resume = RemedyCommand::patch(key, &map! { "spec" => map! { "suspend" => false } });
    let finding =
        Finding::new("job-suspended", format!("{} is suspended, so it runs no pods.", named(key)));
    Some(
        finding
            .change(key, "Resume it.")
            .at_field("spec.suspend")
            .remedy([resume])
            .revealed_by(kubectl("get", key, "")),
    )
}

pub fn job_idle(_: &DiagnosisCase, gap: &Gap) -> Option<Finding> {
    let key = gap.unmet(JOB).filter(|job| is_idle(job))?.key();
    let patch = RemedyCommand::patch(key, &map! { "spec" => map! { "parallelism" => 1_i64 } });
    let text = format!("{} has `parallelism: 0`, so it runs no pods.", named(key));
    let finding = Finding::new("job-idle", text)
        .change(key, "Let it run a pod.")
        .at_field("spec.parallelism")
        .remedy([patch]);
    Some(finding.revealed_by(kubectl("describe", key, "")))
}

pub fn job_never_ends(case: &DiagnosisCase, gap: &Gap) -> Option<Finding> {
    let job = gap.unmet(JOB)?;
    let (pod, index) = endless_container(case.future, job)?;
    let source = top_owner(case.future.stored(), job).key();
    let name = pod["spec"]["containers"][index]["name"].str();
    let subject =
        if source == job.key() { named(source) } else { format!("a Job of {}", named(source)) };
    let listing = format!("kubectl get jobs,pods{}", namespace_flag(source));
    let container = format!("{}.containers[{index}]", pod_spec_path(source));
    let mut statuses = pod["status"]["containerStatuses"].items().iter();
    if let Some(done) =
        statuses.find(|status| status["state"]["terminated"]["exitCode"].as_int() == Some(0))
    {
        // An image that is only assumed to be a server may do the real work, and as a sidecar it
        // would be stopped too early.
        if is_guessed(&pod["spec"]["containers"][index]) {
            let text = format!(
                "{subject} is done only when all its containers exit. `{}` does, but `{name}` keeps \
                 the pod running.",
                done["name"].str()
            );
            let advice = format!(
                "If `{name}` does the work, give it a command that ends. If it is only a helper, \
                 move it to `initContainers`, with `restartPolicy: Always`. A Job has to be \
                 created again for either."
            );
            let finding = Finding::new("job-never-ends", text).change(source, advice);
            return Some(finding.at_field(&container).revealed_by(listing));
        }
        let text = format!(
            "{subject} is done only when all its containers exit. `{}` finishes its work, but the \
             helper `{name}` keeps the pod running.",
            done["name"].str()
        );
        let advice = "Move the helper to `initContainers`, with `restartPolicy: Always`. Such a \
                      sidecar is stopped when the work is done. A Job has to be created again for \
                      that, and then does its work again.";
        let finding =
            Finding::new("job-never-ends", text).change(source, advice).at_field(&container);
        return Some(
            finding.remedy(with_sidecar(case, job, index).unwrap_or_default()).revealed_by(listing),
        );
    }
    let (doing, advice) = match case.future.sandbox(pod)?.is_serving(name) {
        true => (
            "runs a server, which never does",
            "Give it a command that ends. A server belongs in a Deployment.",
        ),
        false => ("waits for ever", "Give it a command that ends."),
    };
    let text = format!("{subject} is done when its containers exit, and `{name}` {doing}.");
    let follow_up = match source == job.key() {
        true => "Then delete the Job and create it again.",
        false => "Then delete the unfinished Jobs.",
    };
    let finding =
        Finding::new("job-never-ends", text).change(source, format!("{advice} {follow_up}"));
    Some(finding.at_field(&container).at_field("command").revealed_by(listing))
}

/// Commands that turn the container at this index into a sidecar.
fn with_sidecar(case: &DiagnosisCase, job: &Object, index: usize) -> Option<Remedy> {
    let store = case.present.stored();
    let source = store.get(top_owner(case.future.stored(), job).key())?;
    let mut manifest = crate::export::manifest(source, case.present.kinds().get(source.kind())?);
    let path = pod_spec_path(source.key());
    let spec = path.split('.').fold(&mut manifest, |value, field| &mut value[field]);
    let containers = spec["containers"].items_mut();
    let helper = (index < containers.len()).then(|| containers.remove(index))?;
    let removal = map! { "name" => &helper["name"], "$patch" => "delete" };
    let sidecar = helper.with("restartPolicy", "Always");
    if source.kind() == CRON_JOB {
        let patch = map! { "containers" => list![removal], "initContainers" => list![sidecar] };
        let jobs = unfinished_jobs(store, source).into_iter().take(super::MAX_PODS_NAMED);
        let deletions = jobs.map(|job| RemedyCommand::kubectl("delete", job.key(), ""));
        return Some(
            [RemedyCommand::patch_pods(source.key(), patch)].into_iter().chain(deletions).collect(),
        );
    }
    spec["initContainers"].items_mut().push(sidecar);
    manifest["metadata"].set("namespace", source.namespace());
    let creation =
        format!("echo {} | kubectl create -f -", setpoint_shell::quote(&json::compact(&manifest)));
    Some(vec![RemedyCommand::kubectl("delete", source.key(), ""), RemedyCommand::new(creation)])
}

pub fn jobs_replaced(case: &DiagnosisCase, gap: &Gap) -> Option<Finding> {
    let job = gap
        .unmet(JOB)
        .filter(|job| case.keeps_failing(job) && job::finished_condition(job).is_none())?;
    let key = case.future.stored().controller_of(job)?.key();
    let text = format!(
        "the Jobs of {} are not done when the next is due, and `concurrencyPolicy: Replace` then \
         deletes them unfinished.",
        named(key)
    );
    let advice =
        "Leave more time between runs, or let a run finish with `concurrencyPolicy: Forbid`.";
    let forbid =
        RemedyCommand::patch(key, &map! { "spec" => map! { "concurrencyPolicy" => "Forbid" } });
    let finding =
        Finding::new("jobs-replaced", text).change(key, advice).at_field("spec.concurrencyPolicy");
    Some(finding.remedy([forbid]).revealed_by(kubectl("describe", key, "")))
}

pub fn jobs_piling_up(case: &DiagnosisCase, gap: &Gap) -> Option<Finding> {
    let cron_job =
        gap.unmet(CRON_JOB).filter(|cron_job| cron_job["spec"]["concurrencyPolicy"] == "Allow")?;
    let key = cron_job.key();
    let jobs = stalled_jobs(case.future, cron_job);
    let is_stuck = |job: &&Object| case.future.now() - job.created() > MAX_STARTUP_TIME;
    if jobs.len() < PILE_UP_THRESHOLD || !jobs.iter().any(is_stuck) {
        return None;
    }
    let text = format!(
        "the Jobs of {} pile up, to {} and their pods. Under `concurrencyPolicy: Allow` each run \
         starts whether or not the last has ended, and history limits clear only finished Jobs.",
        named(key),
        counted(jobs.len(), "unfinished Job")
    );
    let advice = "Mend what keeps them from finishing, and delete the stuck Jobs. \
                  `concurrencyPolicy: Replace` or an `activeDeadlineSeconds` prevents a pile.";
    let listing = format!("kubectl get cronjobs,jobs{}", namespace_flag(key));
    Some(Finding::new("jobs-piling-up", text).change(key, advice).revealed_by(listing))
}

pub fn schedule_never_comes(_: &DiagnosisCase, gap: &Gap) -> Option<Finding> {
    let cron_job = gap.unmet(CRON_JOB).filter(|cron_job| next_run(cron_job).is_none())?;
    let key = cron_job.key();
    let schedule = cron_job["spec"]["schedule"].str();
    let text =
        format!("the schedule `{schedule}` is well formed, but names no time that ever comes.");
    let advice =
        "Correct it. Its fields are minute, hour, day of the month, month and day of the week.";
    Some(
        Finding::new("schedule-never-comes", text)
            .change(key, advice)
            .at_field("spec.schedule")
            .revealed_by(kubectl("describe", key, "")),
    )
}
