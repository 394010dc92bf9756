//! The pods that a Service's selector may have been meant for.

use setpoint_api::kinds::POD;
use setpoint_api::selector::Selector;
use setpoint_api::{Object, pod};
use setpoint_script::closest;

use super::{Case, Command, top_owner};
use crate::diagnosis::service::{departure, is_heard};

/// How well a pod's labels answer one term of a selector.
#[derive(Clone, Copy, PartialEq)]
enum Fit {
    Miss,
    /// The value is mistyped, or stands under another key.
    Near,
    Exact,
}

/// The pod that answers the most terms. One that answers none needs the Service's own name.
pub fn nearest_pod<'a>(case: &Case<'a>, service: &Object) -> Option<&'a Object> {
    let store = case.present.stored();
    let likeness = |pod: &Object| {
        let fits = fits(service, pod);
        let count = |sort: Fit| fits.iter().filter(|fit| **fit == sort).count();
        let is_namesake = top_owner(store, pod).name() == service.name();
        (fits.len() - count(Fit::Miss), count(Fit::Exact), is_namesake)
    };
    let selector = Selector::of(service)?;
    let pods = store.in_namespace(POD, service.namespace());
    let others = pods.filter(|pod| pod::is_active(pod) && !selector.matches(pod.labels()));
    others.filter(|pod| likeness(pod) > (0, 0, false)).max_by_key(|pod| likeness(pod))
}

/// Any pod would make the Service look well. So it is aimed only at the one workload that nearly
/// has its labels and listens on its port, and not if the selector was right until its pods went.
pub fn reselection(case: &Case, service: &Object) -> Option<Command> {
    if departure(case.present, service).is_some() {
        return None;
    }
    let store = case.future.stored();
    let is_meant = |pod: &&Object| {
        pod::is_active(pod)
            && !fits(service, pod).contains(&Fit::Miss)
            && is_heard(case.future, &service["spec"]["ports"][0], pod)
    };
    let pods = store.in_namespace(POD, service.namespace()).filter(is_meant);
    let owners = Vec::from_iter(pods.map(|pod| top_owner(store, pod)));
    let workload =
        owners.first().filter(|first| owners.iter().all(|owner| owner.key() == first.key()))?;
    let labels = match workload.kind() {
        POD => workload.labels().clone(),
        kind if kind.ends_with("Job") => return None,
        _ => Selector::of(workload)?.to_map()?,
    };
    let selector = Some(Selector::from_map(&labels)).filter(|selector| !selector.is_empty())?;
    let terms = format!(" {}", crate::quote(&selector.to_string()));
    Some(Command::kubectl("set selector", service.key(), &terms))
}

fn fits(service: &Object, pod: &Object) -> Vec<Fit> {
    let labels = pod.labels();
    let terms = service["spec"]["selector"].entries();
    Vec::from_iter(terms.map(|(key, wanted)| match labels[key.as_str()].as_str() {
        Some(own) if own == wanted.str() => Fit::Exact,
        Some(own) if is_slip(wanted.str(), own) => Fit::Near,
        None if labels.entries().any(|(_, own)| own == wanted) => Fit::Near,
        _ => Fit::Miss,
    }))
}

/// `v1` is no slip for `v2`, nor `shard-a` for `shard-b`, nor `db` for `lb`.
fn is_slip(typed: &str, meant: &str) -> bool {
    let stem = |value: &str| {
        let words = value.split(['-', '_', '.']).filter(|word| word.len() > 1);
        String::from_iter(words.flat_map(str::chars).filter(|letter| !letter.is_ascii_digit()))
    };
    typed.len().min(meant.len()) > 2
        && stem(typed) != stem(meant)
        && closest(typed, &[meant]).is_some()
}
