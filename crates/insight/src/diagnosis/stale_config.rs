//! Remarks on containers whose ConfigMap or Secret has changed or been deleted since they started.

use setpoint_api::kinds::{CONFIG_MAP, POD, SECRET};
use setpoint_api::{Key, Object, OrdMap, Value, base64, pod};
use setpoint_cluster::Cluster;
use setpoint_cluster::words::named;

use super::remedy::RemedyCommand;
use super::rules::{DiagnosisCase, deletions};
use super::{Finding, Verdict, kubectl, namespace_flag};
use crate::facts::relations::{pods_of, top_owner, used_objects};

/// The environment variables that a container would get if it started now. Each name maps to its
/// source and value, or to `None` if it does not come from a ConfigMap or Secret.
type Variables = OrdMap<String, Option<(Key, String)>>;

/// Remarks on a stale variable. It applies to the workload, and to the ConfigMap or Secret.
pub fn remark(case: &DiagnosisCase, object: &Object, _: Verdict) -> Option<Finding> {
    let store = case.present.stored();
    let is_source = [CONFIG_MAP, SECRET].contains(&object.kind());
    let pods = match object.kind() {
        _ if is_source => store.in_namespace(POD, object.namespace()).collect(),
        _ if object["spec"]["template"].is_null() && object.kind() != POD => return None,
        _ => pods_of(store, object),
    };
    let wanted = is_source.then_some(object.key());
    let (pod, name, source) =
        pods.into_iter().filter(|pod| pod::is_active(pod)).find_map(|pod| {
            let (name, source) = stale_variable(case.present, pod, wanted)?;
            // A pod that is being replaced anyway needs no advice.
            let stays =
                case.future.stored().get(pod.key()).is_some_and(|later| later.uid() == pod.uid());
            stays.then_some((pod, name, source))
        })?;
    let problem = match is_set(case.present, pod, &name) {
        true => {
            format!("still has the old value of `{name}`, though {} has changed", named(&source))
        }
        false => format!("lacks `{name}`, which {} has gained", named(&source)),
    };
    let text = format!(
        "{} {problem}. A container reads its variables only when it starts.",
        named(pod.key())
    );
    let owner = top_owner(store, pod).key();
    let mut volumes = pod["spec"]["volumes"].items().iter();
    let warning =
        volumes.find(|volume| volume.get("emptyDir").is_some()).map_or(String::new(), |volume| {
            format!(
                " That wipes the emptyDir `{}`, so first copy what you need.",
                volume["name"].str()
            )
        });
    let finding =
        Finding::new("config-stale", text).revealed_by(kubectl("describe", pod.key(), ""));
    Some(match owner == pod.key() {
        true => finding.change(owner, format!("Delete the pod and create it again.{warning}")),
        false => finding
            .change(owner, format!("Restart its pods.{warning}"))
            .remedy([RemedyCommand::kubectl("rollout restart", owner, "")])
            .remedy(deletions(pods_of(store, top_owner(store, pod)))),
    })
}

/// Remarks on a deleted ConfigMap or Secret. A pod keeps running without it, so nothing else shows
/// that it is gone.
pub fn source_gone(case: &DiagnosisCase, object: &Object, verdict: Verdict) -> Option<Finding> {
    let has_pods = object.kind() == POD || !object["spec"]["template"].is_null();
    if !has_pods || verdict >= Verdict::Stuck {
        return None;
    }
    let store = case.future.stored();
    let pods = pods_of(store, store.get(object.key())?).into_iter();
    let source = pods
        .filter(|pod| pod::is_active(pod) && pod::phase(pod) == "Running")
        .flat_map(required_sources)
        .find(|source| store.get(source).is_none())?;
    let text = format!(
        "{} is gone. A running pod keeps what it has read, but no new pod that needs it can start.",
        named(&source)
    );
    let listing = format!("kubectl get configmaps,secrets{}", namespace_flag(&source));
    let advice = "Create it again, before a pod is replaced.";
    Some(Finding::new("config-gone", text).change(&source, advice).revealed_by(listing))
}

/// The ConfigMaps and Secrets without which the pod would not start.
fn required_sources(pod: &Object) -> Vec<Key> {
    let required =
        used_objects(pod.key(), &pod["spec"]).into_iter().filter(|used| !used.is_optional);
    required.map(|used| used.key).filter(|key| [CONFIG_MAP, SECRET].contains(&&*key.kind)).collect()
}

/// Whether a running container of the pod has a variable of this name.
fn is_set(cluster: &Cluster, pod: &Object, name: &str) -> bool {
    let given = pod::containers(&pod["spec"])
        .filter_map(|container| cluster.sandbox(pod)?.environment(container["name"].str()));
    given.flatten().any(|(variable, _)| variable == name)
}

/// The name and source of the first variable that differs from what a restart would give.
fn stale_variable(cluster: &Cluster, pod: &Object, wanted: Option<&Key>) -> Option<(String, Key)> {
    pod::containers(&pod["spec"]).find_map(|container| {
        let variables = variables(cluster, pod, container);
        variables.iter().find_map(|(name, source)| {
            let (source, value) = source.as_ref()?;
            let given = cluster.sandbox(pod)?.environment(container["name"].str())?;
            let own = given.iter().rfind(|(variable, _)| variable == name).map(|(_, own)| own);
            (own != Some(value) && wanted.is_none_or(|key| key == source))
                .then(|| (name.clone(), source.clone()))
        })
    })
}

fn variables(cluster: &Cluster, pod: &Object, container: &Value) -> Variables {
    let entries = |kind: &str, reference: &Value| {
        let key = pod.key().sibling(kind, reference["name"].as_str()?);
        let data = cluster.stored().get(&key)?["data"].entries();
        let decoded = data.map(|(name, value)| {
            let secret = base64::decode(value.str()).ok().filter(|_| kind == SECRET);
            let text =
                secret.map_or(value.str().into(), |bytes| String::from_utf8_lossy(&bytes).into());
            (name.to_string(), (key.clone(), text))
        });
        Some(Vec::from_iter(decoded))
    };
    let mut variables = Variables::new();
    for from in container["envFrom"].items() {
        let all =
            entries(CONFIG_MAP, &from["configMapRef"]).or(entries(SECRET, &from["secretRef"]));
        for (name, source) in all.into_iter().flatten() {
            variables.insert(format!("{}{name}", from["prefix"].str()), Some(source));
        }
    }
    for variable in container["env"].items() {
        let from = &variable["valueFrom"];
        let references = [(CONFIG_MAP, &from["configMapKeyRef"]), (SECRET, &from["secretKeyRef"])];
        let source = references.into_iter().find_map(|(kind, reference)| {
            let mut all = entries(kind, reference)?.into_iter();
            all.find(|(name, _)| reference["key"] == name.as_str()).map(|(_, source)| source)
        });
        variables.insert(variable["name"].str().into(), source);
    }
    variables
}
