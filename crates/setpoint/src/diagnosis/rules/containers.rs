//! A pod that is on its node, and does not become ready or does not stay so.

use setpoint_api::{Time, pod};

use super::{Case, Finding, Gap, spec_of, statuses, unready, within};

pub fn pod_failed(case: &Case, gap: &Gap) -> Option<Finding> {
    let pod = unready(gap).filter(|pod| pod::phase(pod) == "Failed")?;
    let exit =
        statuses(pod).map(|it| it["state"]["terminated"]["exitCode"].int()).find(|it| *it != 0);
    let how = match exit {
        Some(code) => format!("its container exits with code {code}"),
        None => pod["status"]["message"].str().into(),
    };
    let predicate = format!("fails for good ({how}). A failed pod is never started again.");
    Some(case.about(
        pod,
        "pod-failed",
        &predicate,
        "Delete it, correct {spec}, and create it again.",
    ))
}

pub fn image_pull(case: &Case, gap: &Gap) -> Option<Finding> {
    let pod = unready(gap)?;
    let status = statuses(pod).find(|status| {
        let reason = status["state"]["waiting"]["reason"].str();
        ["ErrImagePull", "ImagePullBackOff", "InvalidImageName", "ErrImageNeverPull"]
            .contains(&reason)
    })?;
    let image = spec_of(pod, status)["image"].str();
    let predicate = format!("cannot pull the image `{image}`, however often the kubelet tries.");
    Some(case.about(pod, "image-pull", &predicate, "Correct the image in {spec}."))
}

pub fn crash_loop(case: &Case, gap: &Gap) -> Option<Finding> {
    let pod = unready(gap)?;
    let status = case.restarting_container(pod)?;
    let name = status["name"].str();
    Some(match status["lastState"]["terminated"]["exitCode"].int() {
        0 => {
            let predicate = format!(
                "is restarted again and again: container `{name}` finishes with exit code 0, and \
                 `restartPolicy: Always` restarts it even after success."
            );
            let advice = "Give it a command that keeps running, in {spec}. Work that should run \
                          once belongs in a Job, or in a pod with `restartPolicy: Never`.";
            case.about(pod, "exits-and-restarts", &predicate, advice)
        }
        code => {
            let predicate = format!(
                "is in a crash loop: container `{name}` exits with code {code} after every start."
            );
            case.about(pod, "crash-loop", &predicate, "Correct the command or image in {spec}.")
        }
    })
}

pub fn held_unready(case: &Case, gap: &Gap) -> Option<Finding> {
    let pod = unready(gap)
        .filter(|pod| case.future.sandbox(pod).is_some_and(|it| it.is_held_unready()))?;
    let predicate = format!("is held unready. {}", consequence(pod));
    let (name, within) = (crate::quote(pod.name()), within(pod.key()));
    let finding = case.about(pod, "held-unready", &predicate, "");
    let finding = finding.change(pod.key(), format!("Run `sim ready {name} true{within}`."));
    Some(finding.revealed_by(format!("kubectl get pods{within}")))
}

pub fn readiness_probe(case: &Case, gap: &Gap) -> Option<Finding> {
    let pod = unready(gap)?;
    statuses(pod).find(|status| {
        let probe = &spec_of(pod, status)["readinessProbe"];
        let patience = probe["initialDelaySeconds"].int()
            + probe["periodSeconds"].int() * (probe["successThreshold"].int() + 1);
        let has_had_time = |since: Time| (case.future.now() - since).as_secs() as i64 > patience;
        !status["ready"].is_true()
            && !probe.is_null()
            && Time::of(&status["state"]["running"]["startedAt"]).is_some_and(has_had_time)
    })?;
    let predicate = format!("runs, but keeps failing its readiness probe. {}", consequence(pod));
    let advice = "Mend what the probe checks, or correct the probe in {spec}.";
    Some(case.about(pod, "readiness-probe", &predicate, advice))
}

pub fn readiness_gate(case: &Case, gap: &Gap) -> Option<Finding> {
    let pod = unready(gap)?;
    let gates = pod["spec"]["readinessGates"].items().iter();
    let mut names = gates.map(|gate| gate["conditionType"].str());
    let name = names.find(|name| pod.condition(name)["status"] != "True")?;
    let predicate = format!("waits for the readiness gate `{name}`, which nothing here opens.");
    Some(case.about(pod, "readiness-gate", &predicate, "Take the gate out of {spec}."))
}

fn consequence(pod: &setpoint_api::Object) -> &'static str {
    match pod.controller() {
        Some(_) => "It gets no traffic, but still counts, so it is neither restarted nor replaced.",
        None => "It gets no traffic, and is not restarted for that.",
    }
}
