//! A Job that will not succeed, and a CronJob whose Jobs do not come or do not go.

use setpoint_api::kinds::{CRON_JOB, JOB};
use setpoint_api::{Object, job, json, list, map, pod};
use setpoint_cluster::words::{counted, named};

use super::{
    Case, Command, Finding, Gap, Remedy, kubectl, pod_spec_path, statuses, top_owner, within,
};
use crate::diagnosis::batch::{
    LONGEST_START, PILE, endless_container, is_idle, next_run, stalled_jobs, unfinished_jobs,
};
use crate::diagnosis::relations::pods_of;
use crate::diagnosis::unsimulated::is_guessed;

pub fn job_failed(case: &Case, gap: &Gap) -> Option<Finding> {
    let job = gap.unmet(JOB)?;
    let (failure, store, spec) = (job::holds(job, "Failed")?, case.future.stored(), &job["spec"]);
    let exits = pods_of(store, job).into_iter().flat_map(statuses);
    let code = exits.map(|it| it["state"]["terminated"]["exitCode"].int()).find(|code| *code != 0);
    let how =
        code.map(|code| format!(" Its container exits with code {code}.")).unwrap_or_default();
    let (why, cure) = match failure["reason"].str() {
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
        true => (named(source), format!("{cure}, then delete the Job and create it again.")),
        false => {
            ("its latest Job".into(), format!("{cure}, in the template of {}.", named(source)))
        }
    };
    let field = match failure["reason"].str() {
        "DeadlineExceeded" if source == job.key() => "spec.activeDeadlineSeconds".into(),
        "DeadlineExceeded" => "spec.jobTemplate.spec.activeDeadlineSeconds".into(),
        _ if pod::containers(&spec["template"]["spec"]).all(|each| each["command"].is_null()) => {
            format!("{}.containers[*]", pod_spec_path(source))
        }
        _ => format!("{}.containers[*].command", pod_spec_path(source)),
    };
    let has_failed = case.is_so_now(job, |it| job::ending(it).is_some());
    let fails = if has_failed { "has failed" } else { "will fail" };
    let text =
        format!("{subject} {fails} for good: {why}.{how} A failed Job is never tried again.");
    Some(
        Finding::new("job-failed", text)
            .change(source, advice)
            .at(&field)
            .revealed_by(kubectl("describe", source, "")),
    )
}

pub fn job_suspended(_: &Case, gap: &Gap) -> Option<Finding> {
    let key = gap.unmet(JOB).filter(|job| job["spec"]["suspend"].is_true())?.key();
    let resume = Command::patch(key, &map! { "spec" => map! { "suspend" => false } });
    let finding =
        Finding::new("job-suspended", format!("{} is suspended, so it runs no pods.", named(key)));
    Some(
        finding
            .change(key, "Resume it.")
            .at("spec.suspend")
            .remedy([resume])
            .revealed_by(kubectl("get", key, "")),
    )
}

pub fn job_idle(_: &Case, gap: &Gap) -> Option<Finding> {
    let key = gap.unmet(JOB).filter(|job| is_idle(job))?.key();
    let cure = Command::patch(key, &map! { "spec" => map! { "parallelism" => 1_i64 } });
    let text = format!("{} has `parallelism: 0`, so it runs no pods.", named(key));
    let finding = Finding::new("job-idle", text)
        .change(key, "Let it run a pod.")
        .at("spec.parallelism")
        .remedy([cure]);
    Some(finding.revealed_by(kubectl("describe", key, "")))
}

pub fn job_never_ends(case: &Case, gap: &Gap) -> Option<Finding> {
    let job = gap.unmet(JOB)?;
    let (pod, place) = endless_container(case.future, job)?;
    let source = top_owner(case.future.stored(), job).key();
    let name = pod["spec"]["containers"][place]["name"].str();
    let subject =
        if source == job.key() { named(source) } else { format!("a Job of {}", named(source)) };
    let listing = format!("kubectl get jobs,pods{}", within(source));
    let container = format!("{}.containers[{place}]", pod_spec_path(source));
    let mut statuses = pod["status"]["containerStatuses"].items().iter();
    if let Some(done) =
        statuses.find(|status| status["state"]["terminated"]["exitCode"].as_int() == Some(0))
    {
        // What is only taken for a server may be the real work, which a sidecar would cut short.
        if is_guessed(&pod["spec"]["containers"][place]) {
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
            return Some(finding.at(&container).revealed_by(listing));
        }
        let text = format!(
            "{subject} is done only when all its containers exit. `{}` finishes its work, but the \
             helper `{name}` keeps the pod running.",
            done["name"].str()
        );
        let advice = "Move the helper to `initContainers`, with `restartPolicy: Always`. Such a \
                      sidecar is stopped when the work is done. A Job has to be created again for \
                      that, and then does its work again.";
        let finding = Finding::new("job-never-ends", text).change(source, advice).at(&container);
        return Some(
            finding.remedy(with_sidecar(case, job, place).unwrap_or_default()).revealed_by(listing),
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
    let sequel = match source == job.key() {
        true => "Then delete the Job and create it again.",
        false => "Then delete the unfinished Jobs.",
    };
    let finding = Finding::new("job-never-ends", text).change(source, format!("{advice} {sequel}"));
    Some(finding.at(&container).at("command").revealed_by(listing))
}

/// Commands that turn the container at this place into a sidecar.
fn with_sidecar(case: &Case, job: &Object, place: usize) -> Option<Remedy> {
    let store = case.present.stored();
    let source = store.get(top_owner(case.future.stored(), job).key())?;
    let mut manifest = crate::export::manifest(source, case.present.kinds().get(source.kind())?);
    let path = pod_spec_path(source.key());
    let spec = path.split('.').fold(&mut manifest, |value, field| &mut value[field]);
    let containers = spec["containers"].items_mut();
    let helper = (place < containers.len()).then(|| containers.remove(place))?;
    let removal = map! { "name" => &helper["name"], "$patch" => "delete" };
    let sidecar = helper.with("restartPolicy", "Always");
    if source.kind() == CRON_JOB {
        let patch = map! { "containers" => list![removal], "initContainers" => list![sidecar] };
        let jobs = unfinished_jobs(store, source).into_iter().take(super::MOST_PODS_NAMED);
        let deletions = jobs.map(|job| Command::kubectl("delete", job.key(), ""));
        return Some(
            [Command::patch_pods(source.key(), patch)].into_iter().chain(deletions).collect(),
        );
    }
    spec["initContainers"].items_mut().push(sidecar);
    manifest["metadata"].set("namespace", source.namespace());
    let creation =
        format!("echo {} | kubectl create -f -", crate::quote(&json::compact(&manifest)));
    Some(vec![Command::kubectl("delete", source.key(), ""), Command::new(creation)])
}

pub fn jobs_replaced(case: &Case, gap: &Gap) -> Option<Finding> {
    let job = gap.unmet(JOB).filter(|job| case.keeps_failing(job) && job::ending(job).is_none())?;
    let key = case.future.stored().controller_of(job)?.key();
    let text = format!(
        "the Jobs of {} are not done when the next is due, and `concurrencyPolicy: Replace` then \
         deletes them unfinished.",
        named(key)
    );
    let advice =
        "Leave more time between runs, or let a run finish with `concurrencyPolicy: Forbid`.";
    let forbid = Command::patch(key, &map! { "spec" => map! { "concurrencyPolicy" => "Forbid" } });
    let finding =
        Finding::new("jobs-replaced", text).change(key, advice).at("spec.concurrencyPolicy");
    Some(finding.remedy([forbid]).revealed_by(kubectl("describe", key, "")))
}

pub fn jobs_piling_up(case: &Case, gap: &Gap) -> Option<Finding> {
    let cron_job = gap.unmet(CRON_JOB).filter(|it| it["spec"]["concurrencyPolicy"] == "Allow")?;
    let key = cron_job.key();
    let jobs = stalled_jobs(case.future, cron_job);
    let is_stuck = |job: &&Object| case.future.now() - job.created() > LONGEST_START;
    if jobs.len() < PILE || !jobs.iter().any(is_stuck) {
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
    let listing = format!("kubectl get cronjobs,jobs{}", within(key));
    Some(Finding::new("jobs-piling-up", text).change(key, advice).revealed_by(listing))
}

pub fn schedule_never_comes(_: &Case, gap: &Gap) -> Option<Finding> {
    let cron_job = gap.unmet(CRON_JOB).filter(|it| next_run(it).is_none())?;
    let (key, schedule) = (cron_job.key(), cron_job["spec"]["schedule"].str());
    let text =
        format!("the schedule `{schedule}` is well formed, but names no time that ever comes.");
    let advice =
        "Correct it. Its fields are minute, hour, day of the month, month and day of the week.";
    Some(
        Finding::new("schedule-never-comes", text)
            .change(key, advice)
            .at("spec.schedule")
            .revealed_by(kubectl("describe", key, "")),
    )
}
