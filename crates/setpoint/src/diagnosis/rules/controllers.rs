//! The controller that would have to act next cannot, or will not.

use setpoint_api::Key;
use setpoint_api::kinds::{CRON_JOB, JOB};
use setpoint_cluster::words::named;
use setpoint_cluster::{ActiveFault, Fault, Inside, Outcome, Process};

use super::{Case, Command, Finding, Gap};
use crate::diagnosis::leadership;
use crate::quote;

pub fn server_down(case: &Case, gap: &Gap) -> Option<Finding> {
    let title = &awaited(case, gap).filter(|_| case.future.is_server_down())?.profile().title;
    Some(leadership::server_down(&format!("the {title} cannot {}", task(gap))))
}

pub fn no_leader(case: &Case, gap: &Gap) -> Option<Finding> {
    let profile = awaited(case, gap)?.profile();
    let loss = format!("the {} does not run, and nothing will {}", profile.title, task(gap));
    leadership::no_leader(case, &loss).filter(|_| profile.process == Process::ControllerManager)
}

pub fn manager_stopped(case: &Case, gap: &Gap) -> Option<Finding> {
    let inside = awaited(case, gap).filter(|_| !case.future.is_manager_running())?;
    (inside.profile().process == Process::ControllerManager).then(|| {
        let text = format!(
            "the controller manager is stopped, and with it the {}, which would have to {}.",
            inside.profile().title,
            task(gap)
        );
        fault_finding("manager-stopped", text, "Start the manager.", "sim manager start")
    })
}

pub fn switched_off(case: &Case, gap: &Gap) -> Option<Finding> {
    let off = awaited(case, gap).filter(|it| it.switched_off_by().is_some())?.profile();
    let script = case.future.script_in_charge_of(&off.name);
    let start = script.is_none().then(|| Command::new(format!("sim start {}", quote(&off.name))));
    let (text, advice) = match script {
        Some(script) => (
            format!("script `{}`, in its place, does not", script.profile().family()),
            format!("Mend the script. `sim log {}` shows what it does.", script.profile().family()),
        ),
        None => ("nothing else will".into(), "Switch it on.".into()),
    };
    let text = format!("the {} is switched off, and {text} {}.", off.title, task(gap));
    Some(
        Finding::new("controller-off", text)
            .revealed_by("sim controllers".into())
            .advise(advice)
            .remedy(start),
    )
}

pub fn paused(case: &Case, gap: &Gap) -> Option<Finding> {
    let (title, active) = suffering(case, gap, Fault::Pause)?;
    let text = format!("the {title} is paused, and nothing else will {}.", task(gap));
    Some(fault_finding(
        "controller-paused",
        text,
        "Resume it.",
        &format!("sim resume {}", quote(&active.target)),
    ))
}

pub fn failing(case: &Case, gap: &Gap) -> Option<Finding> {
    let (title, active) = suffering(case, gap, Fault::FailRequests { percent: 100 })?;
    let text = format!("every request of the {title} fails, so it cannot {}.", task(gap));
    Some(fault_finding(
        "controller-failing",
        text,
        "Lift the fault.",
        &format!("sim fail {} off", quote(&active.target)),
    ))
}

pub fn gave_up(case: &Case, gap: &Gap) -> Option<Finding> {
    let ((name, key), inside) = (gap.awaits()?, awaited(case, gap)?);
    let Outcome::GaveUp(error) =
        &case.future.journal().last_reconcile(&name, key)?.record()?.outcome
    else {
        return None;
    };
    if inside.queue().any(|queued| queued.key == key) || inside.watch_events().next().is_some() {
        return None;
    }
    let text = format!(
        "the {} gives up on {} after too many failures ({error}). Only a change wakes it again.",
        inside.profile().title,
        named(key)
    );
    let advice =
        format!("Remove what made it fail. Then change {}: any annotation will do.", named(key));
    let finding =
        Finding::new("controller-gave-up", text).change(key, advice).remedy([touch(case, key)]);
    Some(finding.revealed_by(super::kubectl("describe", key, "")))
}

/// As when an owner is deleted in mid-reconcile, and a new one of its name inherits the notes.
pub fn waiting(case: &Case, gap: &Gap) -> Option<Finding> {
    let ((_, key), inside) = (gap.awaits()?, awaited(case, gap)?);
    let (_, expected) = inside.expired_expectations().find(|(owner, _)| *owner == key)?;
    if inside.queue().any(|queued| queued.key == key) || inside.watch_events().next().is_some() {
        return None;
    }
    let text = format!(
        "the {} waits to see {expected} for {}, and never will. It stops waiting after 5 minutes, \
         but only a change wakes it again.",
        inside.profile().title,
        named(key)
    );
    let advice = format!("After those 5 minutes, change {}: any annotation will do.", named(key));
    let restart = Command::new(format!("sim restart {}", quote(&inside.profile().name)));
    let finding = Finding::new("controller-waiting", text)
        .change(key, advice)
        .remedy([touch(case, key)])
        .remedy([restart]);
    Some(finding.revealed_by(format!("sim inside {}", inside.profile().name)))
}

fn awaited<'a>(case: &Case<'a>, gap: &Gap) -> Option<Inside<'a>> {
    case.future.controller(&gap.awaits()?.0)
}

fn suffering<'a>(case: &Case<'a>, gap: &Gap, fault: Fault) -> Option<(&'a str, &'a ActiveFault)> {
    let inside = awaited(case, gap)?;
    Some((&inside.profile().title, inside.faults().iter().find(|active| active.fault == fault)?))
}

fn fault_finding(code: &str, text: String, advice: &str, cure: &str) -> Finding {
    Finding::new(code, text)
        .revealed_by("sim faults".into())
        .advise(advice)
        .remedy([Command::new(cure)])
}

/// A change that only wakes the object's controller. Its value differs from any earlier one's.
fn touch(case: &Case, key: &Key) -> Command {
    let version = case.present.stored().get(key).map_or("", |object| object.resource_version());
    Command::kubectl("annotate", key, &format!(" touched={version} --overwrite"))
}

/// What the awaited controller would have to do.
fn task(gap: &Gap) -> String {
    match *gap {
        Gap::Lingering(object) => format!("finish off {}", named(object.key())),
        Gap::Count { counted, desired, .. } if counted < desired => "make up the count".into(),
        Gap::Count { .. } => "delete the surplus".into(),
        Gap::Rollout { .. } => "bring the ReplicaSets in line".into(),
        Gap::Outdated { .. } => "replace the old pods".into(),
        Gap::NameTaken { .. } => "adopt a pod".into(),
        Gap::Unbound(_) => "get a claim its volume".into(),
        Gap::Unreported(_) => "report how many pods are ready".into(),
        Gap::Unready(pod) if setpoint_api::pod::node(pod).is_none() => "give a pod its node".into(),
        Gap::Untended(_, chore) => chore.task.into(),
        Gap::Unlisted(_) => "update the endpoints".into(),
        Gap::Unrouted(_) => "update the routes".into(),
        Gap::Unmet(object) => match object.kind() {
            JOB => "see the Job through".into(),
            CRON_JOB => "make the Jobs that are due".into(),
            _ => "adjust the count".into(),
        },
        Gap::Unready(_) | Gap::Failing { .. } => "report on the pods of that node".into(),
        Gap::NotReady(_) => "report that its node is ready".into(),
        Gap::SelectsNothing(_) | Gap::Missing(_) | Gap::Unreclaimed(_) => "mend that".into(),
    }
}
