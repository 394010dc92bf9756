//! Whether the controllers can work at all: the manager's election, and the API server.

use setpoint_api::Object;
use setpoint_cluster::words::roughly;
use setpoint_cluster::{Cluster, Link, Manager};

use super::remedy::Command;
use super::rules::Case;
use super::{Diagnosis, Finding, Verdict, kubectl};
use crate::view::control_plane::Leadership;

/// Whether the Lease deserves a verdict that nobody asked for. A plain stop speaks for itself.
pub fn is_troubled(future: &Cluster) -> bool {
    let manager = future.manager();
    future.is_manager_running()
        && (manager.flapping.is_some() || manager.effective_term().is_none())
}

/// Fills in the verdict on the manager's Lease.
pub fn diagnose(case: &Case, blank: Diagnosis) -> Diagnosis {
    let (text, loss) = (Leadership::of(case.present).summary, "no controller can work");
    let (verdict, cause) = if case.future.is_server_down() {
        (Verdict::Stuck, server_down(loss))
    } else if let Some(cause) = flapping(case) {
        (Verdict::Fighting, cause)
    } else if let Some(cause) = no_leader(case, loss) {
        (Verdict::Stuck, cause)
    } else if case.future.manager().terms == case.present.manager().terms
        && case.present.manager().effective_term().is_some()
    {
        return Diagnosis { verdict: Verdict::Converged, text, ..blank };
    } else {
        let term = case.future.manager().term.as_ref();
        let wait = term.map(|term| term.works_from - case.present.now()).unwrap_or_default();
        let text = format!("{text} Waiting will help: about {}.", roughly(wait));
        let wait_ms = Some(wait.as_millis() as u64);
        return Diagnosis { verdict: Verdict::Converging, text, wait_ms, ..blank };
    };
    Diagnosis { verdict, text: "Waiting will not help.".into(), causes: vec![cause], ..blank }
}

/// What the election means for any other object.
pub fn remark(case: &Case, _: &Object, verdict: Verdict) -> Option<Finding> {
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
            manager.replicas[next.seat].name,
            roughly(next.works_from - case.present.now())
        );
        Some(Finding::new("leader-changing", text).revealed_by("sim manager".into()))
    }
}

/// `loss` is a clause that says what follows.
pub fn server_down(loss: &str) -> Finding {
    Finding::new("apiserver-down", format!("the API server is down, so {loss}."))
        .revealed_by("sim faults".into())
        .advise("Bring the API server back.")
        .remedy([Command::new("sim apiserver up")])
}

pub fn no_leader(case: &Case, loss: &str) -> Option<Finding> {
    let manager = case.future.manager();
    if manager.effective_term().is_some() || manager.flapping.is_some() {
        return None;
    }
    let is_able = |seat: usize| {
        !manager.replicas[seat].is_kept_down() && manager.election.link(seat) == Link::Up
    };
    let (why, advice, cure) = if (0..2).any(is_able) {
        (
            "the Lease names another holder, and has yet to run out",
            "Delete the Lease: the next attempt makes it again.",
            Command::kubectl("delete", &Manager::lease(), ""),
        )
    } else if manager.replicas.iter().all(|replica| replica.is_kept_down()) {
        ("both replicas are down", "Start one.", Command::new("sim manager start"))
    } else if (0..2).any(|seat| manager.election.link(seat) == Link::Partitioned) {
        (
            "none that runs can reach the API server",
            "Reconnect them.",
            Command::new("sim manager reconnect"),
        )
    } else {
        return None;
    };
    let text = format!("no controller manager can lead: {why}. So {loss}.");
    Some(
        Finding::new("no-leader", text)
            .revealed_by("sim manager".into())
            .advise(advice)
            .remedy([cure]),
    )
}

fn flapping(case: &Case) -> Option<Finding> {
    let (present, future) = (case.present.manager(), case.future.manager());
    present.flapping.as_ref().filter(|_| future.terms > present.terms)?;
    let text = format!(
        "leadership is flapping: the managers keep losing the API server, so each leader gives up \
         and the next starts with empty caches ({} times in the next {}). Controllers work only \
         in between.",
        future.terms - present.terms,
        roughly(case.future.now() - case.present.now())
    );
    let reveal = kubectl("get", &Manager::lease(), " -o yaml");
    Some(
        Finding::new("leader-flapping", text)
            .revealed_by(reveal)
            .advise("Give the managers a steady connection.")
            .remedy([Command::new("sim manager reconnect")]),
    )
}
