//! Finds the pods that a Service's selector may have been meant for.

use setpoint_api::kinds::{CRON_JOB, JOB, POD};
use setpoint_api::selector::Selector;
use setpoint_api::{Object, pod};
use setpoint_shell::closest;

use super::{DiagnosisCase, RemedyCommand, top_owner};
use crate::diagnosis::service::{last_pod_removal, listens_on_target_port};

/// How well a pod's labels match one term of a selector.
#[derive(Clone, Copy, PartialEq)]
enum LabelMatch {
    Miss,
    /// The value is mistyped, or is under another key.
    Near,
    Exact,
}

/// The pod that matches the most terms. A pod that matches none qualifies only if its workload has
/// the Service's name.
pub fn nearest_pod<'a>(case: &DiagnosisCase<'a>, service: &Object) -> Option<&'a Object> {
    let store = case.present.stored();
    let likeness = |pod: &Object| {
        let fits = fits(service, pod);
        let count = |wanted: LabelMatch| fits.iter().filter(|fit| **fit == wanted).count();
        let has_same_name = top_owner(store, pod).name() == service.name();
        (fits.len() - count(LabelMatch::Miss), count(LabelMatch::Exact), has_same_name)
    };
    let selector = Selector::of(service)?;
    let pods = store.in_namespace(POD, service.namespace());
    let others = pods.filter(|pod| pod::is_active(pod) && !selector.matches(pod.labels()));
    others.filter(|pod| likeness(pod) > (0, 0, false)).max_by_key(|pod| likeness(pod))
}

/// A command that corrects the selector. Selecting any pod would make the Service look healthy, so
/// there must be exactly one workload that nearly has its labels and listens on its port. There is
/// no command if the selector was right until its pods went away.
pub fn selector_fix(case: &DiagnosisCase, service: &Object) -> Option<RemedyCommand> {
    if last_pod_removal(case.present, service).is_some() {
        return None;
    }
    let store = case.future.stored();
    let is_meant = |pod: &&Object| {
        pod::is_active(pod)
            && !fits(service, pod).contains(&LabelMatch::Miss)
            && listens_on_target_port(case.future, &service["spec"]["ports"][0], pod)
    };
    let pods = store.in_namespace(POD, service.namespace()).filter(is_meant);
    let owners = Vec::from_iter(pods.map(|pod| top_owner(store, pod)));
    let workload =
        owners.first().filter(|first| owners.iter().all(|owner| owner.key() == first.key()))?;
    let labels = match workload.kind() {
        POD => workload.labels().clone(),
        JOB | CRON_JOB => return None,
        _ => Selector::of(workload)?.to_map()?,
    };
    let selector = Some(Selector::from_map(&labels)).filter(|selector| !selector.is_empty())?;
    let terms = format!(" {}", setpoint_shell::quote(&selector.to_string()));
    Some(RemedyCommand::kubectl("set selector", service.key(), &terms))
}

fn fits(service: &Object, pod: &Object) -> Vec<LabelMatch> {
    let labels = pod.labels();
    let terms = service["spec"]["selector"].entries();
    Vec::from_iter(terms.map(|(key, wanted)| match labels[key.as_str()].as_str() {
        Some(own) if own == wanted.str() => LabelMatch::Exact,
        Some(own) if is_typo(wanted.str(), own) => LabelMatch::Near,
        None if labels.entries().any(|(_, own)| own == wanted) => LabelMatch::Near,
        _ => LabelMatch::Miss,
    }))
}

/// Whether `typed` looks like a typo for `meant`. `v1` is not a typo for `v2`, nor `shard-a` for
/// `shard-b`, nor `db` for `lb`.
fn is_typo(typed: &str, meant: &str) -> bool {
    let stem = |value: &str| {
        let words = value.split(['-', '_', '.']).filter(|word| word.len() > 1);
        String::from_iter(words.flat_map(str::chars).filter(|letter| !letter.is_ascii_digit()))
    };
    typed.len().min(meant.len()) > 2
        && stem(typed) != stem(meant)
        && closest(typed, &[meant]).is_some()
}
