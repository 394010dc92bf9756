//! `sim manager` and `sim apiserver`

use setpoint_cluster::{Flapping, Manager, Mishap, span};

use super::Call;
use super::call::choice;
use crate::view::control_plane::Leadership;

const NO_WAIT: &str = "After a stop, Setpoint frees the Lease so that work resumes at once. A real \
    manager would first wait 15 s for it to run out, as `sim manager kill` shows.";

pub(super) fn report(call: &mut Call, _: &[&str]) -> Result<String, String> {
    let Leadership { summary, lease, replicas, .. } = Leadership::of(call.cluster);
    let mut lines = vec![summary];
    lines.extend(replicas.iter().map(|it| format!("  {}: {}. {}", it.pod, it.role, it.text)));
    lines.push(format!("  Lease: {}", lease.text));
    Ok(lines.join("\n").replace('`', ""))
}

pub(super) fn afflict(call: &mut Call, arguments: &[&str]) -> Result<String, String> {
    let manager = call.cluster.manager();
    let is_stopped = !call.cluster.is_manager_running();
    let (mishap, report) = match arguments[0] {
        "stop" if is_stopped => return Ok("the controller manager is already stopped".into()),
        "stop" => (Mishap::Stop, "the controller manager is stopped".into()),
        "start" if !manager.replicas.iter().any(|replica| replica.is_kept_down()) => {
            return Ok(match manager.replicas.iter().all(|replica| replica.is_running()) {
                true => "the controller manager is already running".into(),
                false => "no replica is kept down: the kubelet restarts one that has exited".into(),
            });
        }
        "start" => {
            call.notices.extend(is_stopped.then(|| NO_WAIT.into()));
            (Mishap::Start, "the controller manager is running".into())
        }
        "kill" => {
            let seat = victim(manager, &|seat| !manager.replicas[seat].is_kept_down());
            let seat =
                seat.ok_or("both replicas are down already; `sim manager start` starts them")?;
            let name = &manager.replicas[seat].name;
            (Mishap::Kill(seat), format!("{name} is dead, and stays so until `sim manager start`"))
        }
        "cut" => {
            let seat = victim(manager, &|seat| manager.replicas[seat].cut_by.is_none());
            let seat =
                seat.ok_or("both replicas are cut off already; `sim manager reconnect` ends that")?;
            (
                Mishap::Cut(seat),
                format!("{} cannot reach the API server", manager.replicas[seat].name),
            )
        }
        "flap" => {
            let (cut, whole) = (span(Flapping::CUT), span(Flapping::WHOLE));
            (
                Mishap::Flap,
                format!(
                    "both replicas lose the API server for {cut}, have it for {whole}, and so on"
                ),
            )
        }
        "reconnect" => (Mishap::Reconnect, "no replica is cut off from the API server".into()),
        other => {
            return Err(format!(
                "expected kill, stop, start, cut, flap or reconnect, not {other:?}"
            ));
        }
    };
    call.cluster.afflict(mishap, call.cause);
    Ok(report)
}

pub(super) fn server(call: &mut Call, arguments: &[&str]) -> Result<String, String> {
    let goes_down = choice(arguments[0], "down", "up")?;
    let already = if call.cluster.is_server_down() == goes_down { "already " } else { "" };
    call.cluster.afflict(if goes_down { Mishap::ServerDown } else { Mishap::ServerUp }, call.cause);
    if goes_down {
        call.notices.push(
            "kubectl now fails. The page and `sim` still show what the API server holds, which \
             nobody could see in a real cluster."
                .into(),
        );
    }
    Ok(format!("the API server is {already}{}", arguments[0]))
}

/// The leader or, if that has been spoken for, whoever could be next.
fn victim(manager: &Manager, is_spared_so_far: &dyn Fn(usize) -> bool) -> Option<usize> {
    manager.election.leader().into_iter().chain(0..2).find(|seat| is_spared_so_far(*seat))
}
