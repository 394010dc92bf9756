//! Rules for when the controller that would have to act next cannot, or will not.

use setpoint_api::Key;
use setpoint_api::kinds::{CRON_JOB, JOB};
use setpoint_cluster::words::named;
use setpoint_cluster::{ActiveFault, ControlLoopInspector, Fault, Process, ReconcileOutcome};
use setpoint_shell::quote;

use super::{DiagnosisCase, Finding, Gap, RemedyCommand};
use crate::diagnosis::leadership;

pub fn server_down(case: &DiagnosisCase, gap: &Gap) -> Option<Finding> {
    let title =
        &awaited_controller(case, gap).filter(|_| case.future.is_server_down())?.config().title;
    Some(leadership::server_down(&format!("the {title} cannot {}", pending_action(gap))))
}

pub fn no_leader(case: &DiagnosisCase, gap: &Gap) -> Option<Finding> {
    let config = awaited_controller(case, gap)?.config();
    let consequence =
        format!("the {} does not run, and nothing will {}", config.title, pending_action(gap));
    leadership::no_leader(case, &consequence)
        .filter(|_| config.process == Process::ControllerManager)
}

pub fn manager_stopped(case: &DiagnosisCase, gap: &Gap) -> Option<Finding> {
    let controller = awaited_controller(case, gap).filter(|_| !case.future.is_manager_running())?;
    (controller.config().process == Process::ControllerManager).then(|| {
        let text = format!(
            "the controller manager is stopped, and with it the {}, which would have to {}.",
            controller.config().title,
            pending_action(gap)
        );
        fault_finding("manager-stopped", text, "Start the manager.", "sim manager start")
    })
}

pub fn switched_off(case: &DiagnosisCase, gap: &Gap) -> Option<Finding> {
    let off = awaited_controller(case, gap)
        .filter(|controller| controller.switched_off_by().is_some())?
        .config();
    let script = case.future.script_in_charge_of(&off.name);
    let start =
        script.is_none().then(|| RemedyCommand::new(format!("sim start {}", quote(&off.name))));
    let (text, advice) = match script {
        Some(script) => (
            format!("script `{}`, in its place, does not", script.config().base_name()),
            format!(
                "Mend the script. `sim log {}` shows what it does.",
                script.config().base_name()
            ),
        ),
        None => ("nothing else will".into(), "Switch it on.".into()),
    };
    let text = format!("the {} is switched off, and {text} {}.", off.title, pending_action(gap));
    Some(
        Finding::new("controller-off", text)
            .revealed_by("sim controllers".into())
            .advise(advice)
            .remedy(start),
    )
}

pub fn paused(case: &DiagnosisCase, gap: &Gap) -> Option<Finding> {
    let (title, active) = with_fault(case, gap, Fault::Pause)?;
    let text = format!("the {title} is paused, and nothing else will {}.", pending_action(gap));
    Some(fault_finding(
        "controller-paused",
        text,
        "Resume it.",
        &format!("sim resume {}", quote(&active.target)),
    ))
}

pub fn failing(case: &DiagnosisCase, gap: &Gap) -> Option<Finding> {
    let (title, active) = with_fault(case, gap, Fault::FailRequests { percent: 100 })?;
    let text = format!("every request of the {title} fails, so it cannot {}.", pending_action(gap));
    Some(fault_finding(
        "controller-failing",
        text,
        "Lift the fault.",
        &format!("sim fail {} off", quote(&active.target)),
    ))
}

pub fn gave_up(case: &DiagnosisCase, gap: &Gap) -> Option<Finding> {
    let (name, key) = gap.awaited_reconcile()?;
    let controller = awaited_controller(case, gap)?;
    let ReconcileOutcome::GaveUp(error) =
        &case.future.journal().last_reconcile(&name, key)?.record()?.outcome
    else {
        return None;
    };
    if controller.queue().any(|queued| queued.key == key)
        || controller.watch_events().next().is_some()
    {
        return None;
    }
    let text = format!(
        "the {} gives up on {} after too many failures ({error}). Only a change wakes it again.",
        controller.config().title,
        named(key)
    );
    let advice =
        format!("Remove what made it fail. Then change {}: any annotation will do.", named(key));
    let finding =
        Finding::new("controller-gave-up", text).change(key, advice).remedy([touch(case, key)]);
    Some(finding.revealed_by(super::kubectl("describe", key, "")))
}

/// Explains expectations that will never be met. This happens, for example, when an owner is
/// deleted during a reconcile, and a new one of the same name inherits its expectations.
pub fn waiting(case: &DiagnosisCase, gap: &Gap) -> Option<Finding> {
    let (_, key) = gap.awaited_reconcile()?;
    let controller = awaited_controller(case, gap)?;
    let (_, expected) = controller.expired_expectations().find(|(owner, _)| *owner == key)?;
    if controller.queue().any(|queued| queued.key == key)
        || controller.watch_events().next().is_some()
    {
        return None;
    }
    let text = format!(
        "the {} waits to see {expected} for {}, and never will. It stops waiting after 5 minutes, \
         but only a change wakes it again.",
        controller.config().title,
        named(key)
    );
    let advice = format!("After those 5 minutes, change {}: any annotation will do.", named(key));
    let restart = RemedyCommand::new(format!("sim restart {}", quote(&controller.config().name)));
    let finding = Finding::new("controller-waiting", text)
        .change(key, advice)
        .remedy([touch(case, key)])
        .remedy([restart]);
    Some(finding.revealed_by(format!("sim inside {}", controller.config().name)))
}

fn awaited_controller<'a>(case: &DiagnosisCase<'a>, gap: &Gap) -> Option<ControlLoopInspector<'a>> {
    case.future.controller(&gap.awaited_reconcile()?.0)
}

/// The awaited controller's title and the active fault, if the controller has this fault.
fn with_fault<'a>(
    case: &DiagnosisCase<'a>,
    gap: &Gap,
    fault: Fault,
) -> Option<(&'a str, &'a ActiveFault)> {
    let controller = awaited_controller(case, gap)?;
    Some((
        &controller.config().title,
        controller.faults().iter().find(|active| active.fault == fault)?,
    ))
}

fn fault_finding(code: &str, text: String, advice: &str, command: &str) -> Finding {
    Finding::new(code, text)
        .revealed_by("sim faults".into())
        .advise(advice)
        .remedy([RemedyCommand::new(command)])
}

/// An annotation whose only purpose is to trigger a reconcile. Its value differs each time.
fn touch(case: &DiagnosisCase, key: &Key) -> RemedyCommand {
    let version = case.present.stored().get(key).map_or("", |object| object.resource_version());
    RemedyCommand::kubectl("annotate", key, &format!(" touched={version} --overwrite"))
}

/// What the awaited controller would have to do.
fn pending_action(gap: &Gap) -> String {
    match *gap {
        Gap::AwaitingDeletion(object) => format!("finish off {}", named(object.key())),
        Gap::WrongCount { counted, desired, .. } if counted < desired => "make up the count".into(),
        Gap::WrongCount { .. } => "delete the surplus".into(),
        Gap::Rollout { .. } => "bring the ReplicaSets in line".into(),
        Gap::Outdated { .. } => "replace the old pods".into(),
        Gap::NameTaken { .. } => "adopt a pod".into(),
        Gap::ClaimUnbound(_) => "get a claim its volume".into(),
        Gap::StaleStatus(_) => "report how many pods are ready".into(),
        Gap::PodNotReady(pod) if setpoint_api::pod::node(pod).is_none() => {
            "give a pod its node".into()
        }
        Gap::DutyPending(_, duty) => duty.action.into(),
        Gap::StaleEndpoints(_) => "update the endpoints".into(),
        Gap::StaleRoutes(_) => "update the routes".into(),
        Gap::Unmet(object) => match object.kind() {
            JOB => "see the Job through".into(),
            CRON_JOB => "make the Jobs that are due".into(),
            _ => "adjust the count".into(),
        },
        Gap::PodNotReady(_) | Gap::RequestsFail { .. } => "report on the pods of that node".into(),
        Gap::NodeNotReady(_) => "report that its node is ready".into(),
        Gap::SelectsNothing(_) | Gap::ServiceMissing(_) | Gap::ReclaimFailed(_) => {
            "mend that".into()
        }
    }
}
