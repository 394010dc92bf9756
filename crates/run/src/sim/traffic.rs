//! `sim traffic`, which starts, stops and reports on simulated requests to a Service.

use setpoint_api::kinds::SERVICE;
use setpoint_cluster::TrafficFlow;
use setpoint_cluster::words::counted;

use super::SimCall;
use super::call::whole_number;

pub(super) fn set(call: &mut SimCall, arguments: &[&str]) -> Result<String, String> {
    let service = call.key(SERVICE, arguments[0])?;
    let rate = arguments[1];
    let per_second = whole_number(rate).ok_or(format!(
        "RATE is a whole number of requests a second, or 0 to stop, not {rate:?}"
    ))?;
    call.cluster.set_traffic(&service, per_second, call.cause)?;
    Ok(match per_second {
        0 => format!("{service} gets no traffic"),
        _ => format!("{service} gets {}", describe_rate(per_second)),
    })
}

pub(super) fn report(call: &mut SimCall, _: &[&str]) -> Result<String, String> {
    let reports: Vec<String> = call.cluster.flows().map(describe).collect();
    if reports.is_empty() {
        return Ok("There is no traffic. Start some with `sim traffic SERVICE RATE`.".into());
    }
    Ok(reports.join("\n"))
}

fn describe(flow: &TrafficFlow) -> String {
    let service = &flow.service;
    let mut lines =
        vec![format!("{service} in {}: {}", service.namespace, describe_rate(flow.per_second))];
    for (span, tally) in [("in all:   ", flow.total()), ("last 10 s:", flow.recent())] {
        lines.push(format!("  {span} {} ok, {} failed", tally.ok, tally.failed));
    }
    for failure in flow.samples().filter_map(|sample| sample.failure) {
        let line = format!("  failed lately: {failure}");
        if !lines.contains(&line) {
            lines.push(line);
        }
    }
    lines.join("\n")
}

fn describe_rate(per_second: u32) -> String {
    format!("{} a second", counted(per_second, "request"))
}
