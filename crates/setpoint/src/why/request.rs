//! Why a request failed.

use setpoint_api::Key;
use setpoint_cluster::words::named;
use setpoint_cluster::{Cause, Cluster, Failure, Fault, Sample};

use super::circumstances::describe_fault;
use super::{Answer, Link, chain, sentence};
use crate::host::millis;

pub fn explain(cluster: &Cluster, service: &Key) -> Result<Answer, String> {
    let flow = cluster.flows().find(|flow| flow.service == *service);
    let flow =
        flow.ok_or_else(|| format!("{service} gets no traffic; `sim traffic` starts some"))?;
    let sample = flow.failures().next_back();
    let sample = sample.ok_or_else(|| format!("no request to {service} has failed"))?;
    let failure = sample.failure.ok_or("that request did not fail")?;

    let cause = culprit(cluster, service, sample).unwrap_or(&flow.cause);
    let mut links = chain::tell(cause, &[], None);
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

/// A closed port is the doing of whoever chose it, and not of whoever last changed the routes.
fn culprit<'a>(cluster: &'a Cluster, service: &Key, sample: &'a Sample) -> Option<&'a Cause> {
    let story = cluster.journal().story(service);
    let choice = story.and_then(|story| story.last_edit.as_ref().or(story.birth.as_ref()));
    let is_port_closed = matches!(sample.failure, Some(Failure::PortClosed(_)));
    choice.filter(|choice| is_port_closed && choice.at <= sample.at).or(sample.cause.as_ref())
}

/// The faults between a pod's change and the proxy's rules that were in force then, and still are.
fn stale_routing(cluster: &Cluster, sample: &Sample) -> Vec<String> {
    if matches!(sample.failure, Some(Failure::PortClosed(_))) {
        return Vec::new();
    }
    let pod = sample.pod.as_ref().and_then(|pod| cluster.journal().story(pod));
    let kubelet = pod.and_then(|story| {
        story.entries.iter().map(|entry| entry.actor.name()).find(|it| it.starts_with("kubelet"))
    });
    let stopped = cluster.manager().halted_by().filter(|command| command.at <= sample.at);
    let mut faults = Vec::from_iter(stopped.map(|command| {
        format!("Nothing was updating the endpoints ({})", sentence::command(command))
    }));
    let on_the_way = kubelet.into_iter().chain(["endpointslice", "proxy"]);
    for inside in on_the_way.filter_map(|name| cluster.controller(name)) {
        let active = inside.faults().iter().filter(|active| {
            active.cause.at <= sample.at && !matches!(active.fault, Fault::Restart { .. })
        });
        faults.extend(active.map(|active| describe_fault(&inside.profile().title, active)));
    }
    faults
}
