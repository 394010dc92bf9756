//! Diagnoses what stops all controllers at once: a failed leader election or API server.

use setpoint_api::Object;
use setpoint_cluster::words::format_rough_duration;
use setpoint_cluster::{Cluster, Connectivity, ControllerManager};

use super::remedy::RemedyCommand;
use super::rules::DiagnosisCase;
use super::{Diagnosis, Finding, Verdict, kubectl};
use crate::facts::leadership::Leadership;

/// Whether the manager's Lease should get a verdict of its own. A deliberate stop needs none.
pub fn is_troubled(future: &Cluster) -> bool {
    let manager = future.manager();
    future.is_manager_running()
        && (manager.flapping.is_some() || manager.effective_term().is_none())
}

/// Fills in the verdict on the manager's Lease.
pub fn diagnose(case: &DiagnosisCase, blank: Diagnosis) -> Diagnosis {
    let text = Leadership::of(case.present).summary;
    let consequence = "no controller can work";
    let (verdict, cause) = if case.future.is_server_down() {
        (Verdict::Stuck, server_down(consequence))
    } else if let Some(cause) = flapping(case) {
        (Verdict::Fighting, cause)
    } else if let Some(cause) = no_leader(case, consequence) {
        (Verdict::Stuck, cause)
    } else if case.future.manager().terms == case.present.manager().terms
        && case.present.manager().effective_term().is_some()
    {
        return Diagnosis { verdict: Verdict::Converged, text, ..blank };
    } else {
        let term = case.future.manager().term.as_ref();
        let wait = term.map(|term| term.works_from - case.present.now()).unwrap_or_default();
        let text = format!("{text} Waiting will help: about {}.", format_rough_duration(wait));
        let wait_ms = Some(wait.as_millis() as u64);
        return Diagnosis { verdict: Verdict::Converging, text, wait_ms, ..blank };
    };
    Diagnosis { verdict, text: "Waiting will not help.".into(), causes: vec![cause], ..blank }
}

/// Remarks on how the leader election or the API server affects any other object.
pub fn remark(case: &DiagnosisCase, _: &Object, verdict: Verdict) -> Option<Finding> {
    let manager = case.present.manager();
    if verdict == Verdict::Stuck || !case.present.is_manager_running() {
        None
    } else if case.present.is_server_down() {
        Some(server_down("no change can be made or noticed, though pods run on"))
    } else if manager.flapping.is_some() {
        flapping(case)
    } else if let Some(finding) = no_leader(case, "nothing will mend what goes wrong") {
        Some(finding)
    } else {
        let next = case
            .future
            .manager()
            .effective_term()
            .filter(|_| manager.effective_term().is_none())?;
        let text = format!(
            "no controller manager is at work. `{}` takes over in about {}, and then catches up.",
            manager.replicas[next.replica].name,
            format_rough_duration(next.works_from - case.present.now())
        );
        Some(Finding::new("leader-changing", text).revealed_by("sim manager".into()))
    }
}

/// `consequence` is a clause that says what follows from the outage.
pub fn server_down(consequence: &str) -> Finding {
    Finding::new("apiserver-down", format!("the API server is down, so {consequence}."))
        .revealed_by("sim faults".into())
        .advise("Bring the API server back.")
        .remedy([RemedyCommand::new("sim apiserver up")])
}

pub fn no_leader(case: &DiagnosisCase, consequence: &str) -> Option<Finding> {
    let manager = case.future.manager();
    if manager.effective_term().is_some() || manager.flapping.is_some() {
        return None;
    }
    let is_able = |index: usize| {
        !manager.replicas[index].is_kept_down()
            && manager.election.connectivity(index) == Connectivity::Up
    };
    let (why, advice, remedy) = if (0..2).any(is_able) {
        (
            "the Lease names another holder, and has yet to run out",
            "Delete the Lease: the next attempt makes it again.",
            RemedyCommand::kubectl("delete", &ControllerManager::lease(), ""),
        )
    } else if manager.replicas.iter().all(|replica| replica.is_kept_down()) {
        ("both replicas are down", "Start one.", RemedyCommand::new("sim manager start"))
    } else if (0..2).any(|index| manager.election.connectivity(index) == Connectivity::Partitioned)
    {
        (
            "none that runs can reach the API server",
            "Reconnect them.",
            RemedyCommand::new("sim manager reconnect"),
        )
    } else {
        return None;
    };
    let text = format!("no controller manager can lead: {why}. So {consequence}.");
    Some(
        Finding::new("no-leader", text)
            .revealed_by("sim manager".into())
            .advise(advice)
            .remedy([remedy]),
    )
}

fn flapping(case: &DiagnosisCase) -> Option<Finding> {
    let present = case.present.manager();
    let future = case.future.manager();
    present.flapping.as_ref().filter(|_| future.terms > present.terms)?;
    let text = format!(
        "leadership is flapping: the managers keep losing the API server, so each leader gives up \
         and the next starts with empty caches ({} times in the next {}). Controllers work only \
         in between.",
        future.terms - present.terms,
        format_rough_duration(case.future.now() - case.present.now())
    );
    let reveal = kubectl("get", &ControllerManager::lease(), " -o yaml");
    Some(
        Finding::new("leader-flapping", text)
            .revealed_by(reveal)
            .advise("Give the managers a steady connection.")
            .remedy([RemedyCommand::new("sim manager reconnect")]),
    )
}
