//! Explains why a request to a Service failed.

use setpoint_api::Key;
use setpoint_cluster::words::named;
use setpoint_cluster::{Cluster, EntryRef, Fault, RequestFailure, TrafficSample};

use super::circumstances::describe_fault;
use super::{Answer, Link, chain, sentence};
use crate::units::millis;

pub fn explain(cluster: &Cluster, service: &Key) -> Result<Answer, String> {
    let flow = cluster.flows().find(|flow| flow.service == *service);
    let flow =
        flow.ok_or_else(|| format!("{service} gets no traffic; `sim traffic` starts some"))?;
    let sample = flow.failures().next_back();
    let sample = sample.ok_or_else(|| format!("no request to {service} has failed"))?;
    let failure = sample.failure.ok_or("that request did not fail")?;

    let cause = culprit(cluster, service, sample).unwrap_or(&flow.cause);
    let mut links = chain::build_links(cause, &[], None);
    let sent = sample.pod.as_ref().map(|pod| format!(", and was sent to {}", named(pod)));
    links.push(Link {
        at_ms: millis(sample.at),
        actor: "A client".into(),
        text: format!("called {}{}", named(service), sent.unwrap_or_default()),
        notes: vec![format!("The request failed ({failure})")],
        faults: stale_routing(cluster, sample),
        follows_gap: false,
    });
    Ok(Answer { title: format!("Why did a request to {} fail?", named(service)), links })
}

/// The entry to blame. A closed port is blamed on the last edit of the Service, and not on the last
/// change of its routes.
fn culprit<'a>(
    cluster: &'a Cluster,
    service: &Key,
    sample: &'a TrafficSample,
) -> Option<&'a EntryRef> {
    let story = cluster.journal().history(service);
    let choice = story.and_then(|story| story.last_edit.as_ref().or(story.creation.as_ref()));
    let is_port_closed = matches!(sample.failure, Some(RequestFailure::PortClosed(_)));
    choice.filter(|choice| is_port_closed && choice.at <= sample.at).or(sample.cause.as_ref())
}

/// The faults that kept a pod's change from reaching the proxy's rules. Only those that were active
/// at the time of the request, and still are, can be listed.
fn stale_routing(cluster: &Cluster, sample: &TrafficSample) -> Vec<String> {
    if matches!(sample.failure, Some(RequestFailure::PortClosed(_))) {
        return Vec::new();
    }
    let pod = sample.pod.as_ref().and_then(|pod| cluster.journal().history(pod));
    let kubelet = pod.and_then(|story| {
        let mut actors = story.entries.iter().map(|entry| &entry.actor);
        actors.find(|actor| actor.node().is_some()).map(|kubelet| kubelet.name())
    });
    let stopped = cluster.manager().halted_by().filter(|command| command.at <= sample.at);
    let mut faults = Vec::from_iter(stopped.map(|command| {
        format!("Nothing was updating the endpoints ({})", sentence::command(command))
    }));
    let on_the_way = kubelet.into_iter().chain(["endpointslice", "proxy"]);
    for controller in on_the_way.filter_map(|name| cluster.controller(name)) {
        let active = controller.faults().iter().filter(|active| {
            active.cause.at <= sample.at && !matches!(active.fault, Fault::Restart { .. })
        });
        faults.extend(active.map(|active| describe_fault(&controller.config().title, active)));
    }
    faults
}
