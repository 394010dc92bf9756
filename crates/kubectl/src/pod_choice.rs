//! The pod and the container that `logs` and `exec` mean, and the way to them.

use std::cmp::Reverse;

use setpoint_api::kinds::POD;
use setpoint_api::selector::Selector;
use setpoint_api::{ApiError, Containers, Object, Reason, Request, pod};

use crate::call::Call;
use crate::error::{Error, Result, bail};
use crate::flags::Flag;

pub const CONTAINER: Flag =
    Flag::text("container", "The container, if the pod has several").short('c');

const DEFAULT_CONTAINER: &str = "kubectl.kubernetes.io/default-container";

pub fn containers<'a>(call: &'a mut Call) -> Result<&'a mut dyn Containers> {
    call.cx.server.containers().ok_or_else(|| Error::not_simulated("reaching a container"))
}

pub fn bad_request(message: String) -> Error {
    ApiError::new(Reason::BadRequest, message).into()
}

/// The pod that `NAME` is, or the liveliest of those that `TYPE/NAME` selects.
pub fn pod_for(call: &mut Call, word: &str, tells_choice: bool) -> Result<Object> {
    let (kind, name) = word.split_once('/').unwrap_or(("pod", word));
    let kind = call.kind(kind)?;
    let key = call.key(&kind, name);
    let object = call.send(Request::Get(key))?;
    if object.kind() == POD {
        return Ok(object);
    }
    let Some(selector) = Selector::of(&object) else {
        bail!("{} {name:?} has no selector, so no pod of its own", kind.name);
    };
    let pods = matching(call, &selector);
    let merit = |pod: &&Object| {
        (
            pod::phase(pod) == "Running",
            pod::is_ready(pod),
            !pod.is_deleting(),
            Reverse(pod.created()),
        )
    };
    let Some(best) = pods.iter().rev().max_by_key(merit) else {
        bail!("timed out waiting for the condition: {word} has no pods");
    };
    if pods.len() > 1 && tells_choice {
        call.remark(&format!("Found {} pods, using pod/{}", pods.len(), best.name()));
    }
    Ok(best.clone())
}

/// The container that was asked for, or else the pod's default.
pub fn container_of(call: &mut Call, pod: &Object, asked: Option<&str>) -> Result<String> {
    let (mut all, inits) = (names(pod, "containers"), names(pod, "initContainers"));
    let has = |name: &&str| all.iter().chain(&inits).any(|each| each == name);
    if let Some(name) = asked.or(pod.annotation(DEFAULT_CONTAINER).filter(has)) {
        if !has(&name) {
            bail!("container {name} is not valid for pod {}", pod.name());
        }
        return Ok(name.into());
    }
    let first = all.first().cloned().unwrap_or_default();
    all.extend(inits.iter().map(|name| format!("{name} (init)")));
    if all.len() > 1 && !call.line().is_on("quiet") {
        call.remark(&format!("Defaulted container {first:?} out of: {}", all.join(", ")));
    }
    Ok(first)
}

pub fn matching(call: &Call, selector: &Selector) -> Vec<Object> {
    let mut pods = call.cx.server.list(POD, Some(&call.namespace()));
    pods.retain(|pod| selector.matches(pod.labels()));
    pods
}

pub fn names(pod: &Object, list: &str) -> Vec<String> {
    pod["spec"][list].items().iter().map(|container| container["name"].str().into()).collect()
}
