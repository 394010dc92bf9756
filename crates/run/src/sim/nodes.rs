//! `sim node` and `sim nodes`, which take a node down and set the number of workers.

use setpoint_api::kinds::NODE;
use setpoint_cluster::Outage;
use setpoint_cluster::words::counted;

use super::SimCall;
use super::call::whole_number;

pub(super) fn outage(call: &mut SimCall, arguments: &[&str]) -> Result<String, String> {
    let node = call.key(NODE, arguments[0])?;
    let (outage, state) = match arguments[1] {
        "down" => (Some(Outage::CutOff), "is cut off from the control plane; its pods run on"),
        "off" => (Some(Outage::PoweredOff), "is powered off"),
        "up" => (None, "is up"),
        other => return Err(format!("expected down, off or up, not {other:?}")),
    };
    call.cluster.set_outage(&node.name, outage, call.cause)?;
    if outage.is_some() && node.name == "control-plane" {
        call.notices.push("Only this node's kubelet and pods are affected here. In a real cluster the API server and the controllers run on it, and would be lost too. `sim apiserver down` and `sim manager stop` show that.".into());
    }
    Ok(format!("{node} {state}"))
}

pub(super) fn count(call: &mut SimCall, arguments: &[&str]) -> Result<String, String> {
    let text = arguments[0];
    let count =
        whole_number(text).ok_or(format!("N is a whole number of workers, not {text:?}"))?;
    call.cluster.set_worker_count(count, call.cause)?;
    Ok(format!("the cluster has {} beside its control plane", counted(count, "worker")))
}
