//! The terminal lines that clicks stand for. Running one is the only way that a click has an effect.

use setpoint_api::{Text, Value, names};

use super::inventory::Contents;
use super::{Fence, Label, Pod, Service, View, Workload};
use crate::quote;

/// Sets the desired count.
pub fn scale(workload: &Workload, replicas: u64) -> String {
    let kind = workload.kind.to_ascii_lowercase();
    format!(
        "kubectl scale {kind} {} --replicas={replicas}{}",
        quote(&workload.name),
        within(&workload.namespace)
    )
}

/// Deletes the pod, without holding up the terminal while it shuts down.
pub fn kill(pod: &Pod) -> String {
    format!("kubectl delete pod {} --wait=false{}", quote(&pod.name), within(&pod.namespace))
}

/// Holds the pod unready, or releases it if it is held.
pub fn flip_readiness(pod: &Pod) -> String {
    format!("sim ready {} {}{}", quote(&pod.name), pod.is_held_unready, within(&pod.namespace))
}

/// Zero stops the clients.
pub fn set_traffic(service: &Service, per_second: u32) -> String {
    format!("sim traffic {} {per_second}{}", quote(&service.name), within(&service.namespace))
}

/// Gives the pod exactly these labels. An error says why no command would.
pub fn relabel(pod: &Pod, labels: &[Label]) -> Result<String, String> {
    let labels = checked(labels)?;
    let had = |key: &str| pod.labels.iter().any(|old| old.key == key);
    let set: Vec<&Label> = labels.iter().filter(|label| !pod.labels.contains(label)).collect();
    let removed = pod.labels.iter().filter(|old| labels.iter().all(|label| label.key != old.key));
    let edits =
        set.iter().map(|label| label.to_string()).chain(removed.map(|old| format!("{}-", old.key)));
    let edits = Vec::from_iter(edits.map(|edit| quote(&edit))).join(" ");
    if edits.is_empty() {
        return Err("No label has changed yet.".into());
    }
    let overwrite = if set.iter().any(|label| had(&label.key)) { " --overwrite" } else { "" };
    Ok(format!(
        "kubectl label pod {} {edits}{overwrite}{}",
        quote(&pod.name),
        within(&pod.namespace)
    ))
}

/// Relabels the pod to be inside the fences with these ids and, as far as can be, outside all others.
/// `None` if it is there already.
pub fn move_pod(view: &View, pod: &Pod, into: &[String]) -> Result<Option<String>, String> {
    let is_crossed = |fence: &Fence| into.contains(&fence.id) != pod.fences.contains(&fence.id);
    if view.fences().any(|fence| fence.owner.is_some() && is_crossed(fence)) {
        return Err(
            "That fence follows the pod's owner reference, and no label changes that.".into()
        );
    }
    let selectors = view.fences().filter(|fence| fence.owner.is_none());
    let (targets, others): (Vec<&Fence>, Vec<&Fence>) =
        selectors.partition(|fence| into.contains(&fence.id));
    if let Some(foreign) = targets.iter().find(|fence| fence.namespace != pod.namespace) {
        return Err(format!(
            "A selector sees only its own namespace, and that one is in `{}`.",
            foreign.namespace
        ));
    }
    let before: Value =
        pod.labels.iter().map(|it| (Text::from(&it.key), it.value.as_str().into())).collect();
    let is_admitted = |labels: &Value| targets.iter().all(|fence| fence.matches(labels));
    let mut labels = targets.iter().fold(before.clone(), |labels, fence| fence.admit(labels));
    if !is_admitted(&labels) {
        return Err("No simple change of labels meets all of those selectors.".into());
    }
    // The widest fence first: leaving it often leaves the narrower ones as well.
    let mut others: Vec<&Fence> =
        others.into_iter().filter(|fence| fence.namespace == pod.namespace).collect();
    others.sort_by_key(|fence| fence.selector.len());
    for fence in others {
        if fence.matches(&labels) {
            let way_out = fence.ways_out(&labels).find(is_admitted);
            labels = way_out.unwrap_or(labels);
        }
    }
    (labels != before).then(|| relabel(pod, &Label::all_of(&labels))).transpose()
}

/// Gives the Service exactly this selector. An error says why no command would.
pub fn set_selector(service: &Service, selector: &[Label]) -> Result<String, String> {
    let selector = checked(selector)?;
    let target = format!("service {}", quote(&service.name));
    let namespace = within(&service.namespace);
    if selector.len() == service.selector.len()
        && selector.iter().all(|it| service.selector.contains(it))
    {
        return Err("The selector has not changed yet.".into());
    }
    if selector.is_empty() {
        return Ok(format!(
            r#"kubectl patch {target} -p '{{"spec":{{"selector":null}}}}'{namespace}"#
        ));
    }
    let terms = Vec::from_iter(selector.iter().map(Label::to_string)).join(",");
    Ok(format!("kubectl set selector {target} {}{namespace}", quote(&terms)))
}

/// Starts a pod that no controller owns, under a name that is free.
pub fn add_bare_pod(view: &View) -> String {
    format!(
        "kubectl run bare-{} --image=nginx:1.27{}",
        view.inventory.last_bare_pod.saturating_add(1),
        view.namespace.as_deref().map(within).unwrap_or_default()
    )
}

/// Deletes all that was put into any namespace. `None` if there is nothing.
pub fn empty_cluster(view: &View) -> Option<String> {
    let mut lines = view.inventory.traffic_stops.clone();
    for Contents { namespace, kinds, services } in &view.inventory.namespaces {
        if !kinds.is_empty() {
            lines.push(format!(
                "kubectl delete {} --all --wait=false{}",
                kinds.join(","),
                within(namespace)
            ));
        }
        // By name, since `--all` would take the API server's own Service too.
        if !services.is_empty() {
            lines.push(format!(
                "kubectl delete service {} --wait=false{}",
                services.join(" "),
                within(namespace)
            ));
        }
    }
    (!lines.is_empty()).then(|| lines.join("\n"))
}

/// Applies a manifest through a here-document that nothing in the manifest can end or expand.
pub fn apply(manifest: &str) -> String {
    let manifest = manifest.replace("\r\n", "\n");
    let mut delimiter = String::from("EOF");
    let taken: Vec<&str> =
        manifest.lines().map(str::trim).filter(|line| line.starts_with("EOF")).collect();
    if taken.contains(&"EOF") {
        // Longer than any line that could be mistaken for it.
        delimiter += &"_".repeat(taken.iter().map(|line| line.len() - 2).max().unwrap_or(1));
    }
    let end = if manifest.ends_with('\n') { "" } else { "\n" };
    format!("kubectl apply -f - <<'{delimiter}'\n{manifest}{end}{delimiter}")
}

/// Whether text that was put into a terminal is YAML or JSON, and not a command.
pub fn is_manifest(text: &str) -> bool {
    let mut lines = text.trim_start_matches('\u{feff}').lines().map(str::trim);
    let Some(first) = lines.find(|line| !line.is_empty() && !line.starts_with('#')) else {
        return false;
    };
    let is_field = first
        .split_once(':')
        .is_some_and(|(key, _)| !key.is_empty() && key.chars().all(char::is_alphanumeric));
    is_field || first.starts_with("---") || first == "{" || first.starts_with("{\"")
}

/// Blank rows are dropped. Keys are checked here, since kubectl would read `--all` or `a=b` as something else.
fn checked(labels: &[Label]) -> Result<Vec<Label>, String> {
    let mut kept: Vec<Label> = Vec::new();
    for label in labels {
        let (key, value) = (label.key.trim(), label.value.trim());
        if key.is_empty() && value.is_empty() {
            continue;
        }
        if let Some(complaint) = names::label_key(key).first() {
            return Err(format!("\"{key}\" is not a valid label key: {complaint}"));
        }
        if let Some(complaint) = names::label_value(value).first() {
            return Err(format!("\"{value}\" is not a valid label value: {complaint}"));
        }
        if kept.iter().any(|other| other.key == key) {
            return Err(format!("The key \"{key}\" is there twice, and a key has one value."));
        }
        kept.push(Label { key: key.into(), value: value.into() });
    }
    Ok(kept)
}

pub(crate) fn within(namespace: &str) -> String {
    if matches!(namespace, "" | "default") {
        String::new()
    } else {
        format!(" -n {}", quote(namespace))
    }
}
