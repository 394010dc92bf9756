//! `sim manager` and `sim apiserver`, which report on and inject faults into the control plane.

use setpoint_cluster::{ControllerManager, Flapping, ManagerFault, format_exact_duration};
use setpoint_insight::facts::leadership::Leadership;

use super::SimCall;
use super::call::choice;

const NO_WAIT: &str = "After a stop, Setpoint frees the Lease so that work resumes at once. A real \
    manager would first wait 15 s for it to run out, as `sim manager kill` shows.";

pub(super) fn report(call: &mut SimCall, _: &[&str]) -> Result<String, String> {
    let Leadership { summary, lease, replicas, .. } = Leadership::of(call.cluster);
    let mut lines = vec![summary];
    lines.extend(
        replicas
            .iter()
            .map(|replica| format!("  {}: {}. {}", replica.pod, replica.role, replica.text)),
    );
    lines.push(format!("  Lease: {}", lease.text));
    Ok(lines.join("\n").replace('`', ""))
}

pub(super) fn inject(call: &mut SimCall, arguments: &[&str]) -> Result<String, String> {
    let manager = call.cluster.manager();
    let is_stopped = !call.cluster.is_manager_running();
    let (fault, report) = match arguments[0] {
        "stop" if is_stopped => return Ok("the controller manager is already stopped".into()),
        "stop" => (ManagerFault::Stop, "the controller manager is stopped".into()),
        "start" if !manager.replicas.iter().any(|replica| replica.is_kept_down()) => {
            return Ok(match manager.replicas.iter().all(|replica| replica.is_running()) {
                true => "the controller manager is already running".into(),
                false => "no replica is kept down: the kubelet restarts one that has exited".into(),
            });
        }
        "start" => {
            call.notices.extend(is_stopped.then(|| NO_WAIT.into()));
            (ManagerFault::Start, "the controller manager is running".into())
        }
        "kill" => {
            let index = pick_replica(manager, &|index| !manager.replicas[index].is_kept_down());
            let index =
                index.ok_or("both replicas are down already; `sim manager start` starts them")?;
            let name = &manager.replicas[index].name;
            (
                ManagerFault::Kill(index),
                format!("{name} is dead, and stays so until `sim manager start`"),
            )
        }
        "cut" => {
            let index =
                pick_replica(manager, &|index| manager.replicas[index].partitioned_by.is_none());
            let index = index
                .ok_or("both replicas are cut off already; `sim manager reconnect` ends that")?;
            (
                ManagerFault::Partition(index),
                format!("{} cannot reach the API server", manager.replicas[index].name),
            )
        }
        "flap" => {
            let cut = format_exact_duration(Flapping::PARTITIONED_FOR);
            let whole = format_exact_duration(Flapping::CONNECTED_FOR);
            (
                ManagerFault::Flap,
                format!(
                    "both replicas lose the API server for {cut}, have it for {whole}, and so on"
                ),
            )
        }
        "reconnect" => {
            (ManagerFault::Reconnect, "no replica is cut off from the API server".into())
        }
        other => {
            return Err(format!(
                "expected kill, stop, start, cut, flap or reconnect, not {other:?}"
            ));
        }
    };
    call.cluster.inject_manager_fault(fault, call.cause);
    Ok(report)
}

pub(super) fn server(call: &mut SimCall, arguments: &[&str]) -> Result<String, String> {
    let goes_down = choice(arguments[0], "down", "up")?;
    let already = if call.cluster.is_server_down() == goes_down { "already " } else { "" };
    call.cluster.inject_manager_fault(
        if goes_down { ManagerFault::ServerDown } else { ManagerFault::ServerUp },
        call.cause,
    );
    if goes_down {
        call.notices.push(
            "kubectl now fails. The page and `sim` still show what the API server holds, which \
             nobody could see in a real cluster."
                .into(),
        );
    }
    Ok(format!("the API server is {already}{}", arguments[0]))
}

/// The replica to inject a fault into: the leader if it is eligible, or else the first that is.
fn pick_replica(manager: &ControllerManager, is_eligible: &dyn Fn(usize) -> bool) -> Option<usize> {
    manager.election.leader().into_iter().chain(0..2).find(|index| is_eligible(*index))
}
