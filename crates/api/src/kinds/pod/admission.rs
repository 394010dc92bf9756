//! The defaults and admission changes that apply to a pod, but not to a pod template.
//!
//! Models `SetDefaults_Pod`, the pod strategy, and the admission plugins ServiceAccount, Priority
//! and DefaultTolerationSeconds, as far as they need no other object.

use std::cell::RefCell;

use super::defaults::{FILE_MODE, default_spec};
use super::{CONTAINER_LISTS, is_gated, resources};
use crate::kinds::edit::{default, edit, edit_each};
use crate::{Text, Value, list, map};

const TOKEN_PATH: &str = "/var/run/secrets/kubernetes.io/serviceaccount";
const TOKEN_VOLUME_PREFIX: &str = "kube-api-access-";
const MAX_CACHED_SPECS: usize = 16;

/// A cached pod spec, before and after admission.
struct AdmittedSpec {
    /// The pod's `generateName`, or else its name.
    base_name: Text,
    original: Value,
    spec: Value,
}

thread_local! {
    /// Admission edits every container. Caching the latest results lets the pods of one template
    /// share one copy. Admission is a pure function, so the cache changes no result.
    static RECENT: RefCell<Vec<AdmittedSpec>> = const { RefCell::new(Vec::new()) };
}

pub(super) fn prepare(pod: &mut Value, old: Option<&Value>) {
    match old {
        None => {
            let metadata = &pod["metadata"];
            let base_name = metadata.get("generateName").unwrap_or(&metadata["name"]).text();
            pod["spec"] = admit_spec(base_name, &pod["spec"]);
            pod["status"] = initial_status(pod);
        }
        Some(old) if old["spec"] == pod["spec"] => {}
        Some(old) => edit(pod, "spec", |spec| {
            default_pod_spec(spec);
            default(spec, "priority", &old["spec"]["priority"]);
            default(spec, "preemptionPolicy", &old["spec"]["preemptionPolicy"]);
        }),
    }
}

fn admit_spec(base_name: Text, given: &Value) -> Value {
    RECENT.with_borrow_mut(|recent| {
        if let Some(known) =
            recent.iter().find(|entry| entry.base_name == base_name && entry.original == *given)
        {
            return known.spec.clone();
        }
        let mut spec = given.clone();
        default(&mut spec, "serviceAccount", "default");
        default_pod_spec(&mut spec);
        default(&mut spec, "priority", priority(given["priorityClassName"].str()).unwrap_or(0));
        default(&mut spec, "preemptionPolicy", "PreemptLowerPriority");
        mount_token(&mut spec, &base_name);
        recent.truncate(MAX_CACHED_SPECS - 1);
        recent.insert(0, AdmittedSpec { base_name, original: given.clone(), spec: spec.clone() });
        spec
    })
}

fn priority(class: &str) -> Option<i32> {
    match class {
        "system-cluster-critical" => Some(2_000_000_000),
        "system-node-critical" => Some(2_000_001_000),
        _ => None,
    }
}

fn default_pod_spec(spec: &mut Value) {
    default_spec(spec);
    default(spec, "enableServiceLinks", true);
    if spec["terminationGracePeriodSeconds"].int() < 0 {
        spec.set("terminationGracePeriodSeconds", 1);
    }
    let uses_host_network = spec["hostNetwork"].is_true();
    for list in CONTAINER_LISTS {
        edit_each(spec, list, |container| {
            edit(container, "resources", resources::default_requests_to_limits);
            if uses_host_network {
                edit_each(container, "ports", |port| {
                    default(port, "hostPort", port["containerPort"].clone());
                });
            }
        });
    }
    tolerate_for_five_minutes(spec, "node.kubernetes.io/not-ready");
    tolerate_for_five_minutes(spec, "node.kubernetes.io/unreachable");
}

fn tolerate_for_five_minutes(spec: &mut Value, taint: &str) {
    let covers = |toleration: &Value| {
        toleration.get("key").is_none_or(|key| key == taint)
            && toleration.get("effect").is_none_or(|effect| effect == "NoExecute")
    };
    if !spec["tolerations"].items().iter().any(covers) {
        spec["tolerations"].items_mut().push(map! {
            "key" => taint,
            "operator" => "Exists",
            "effect" => "NoExecute",
            "tolerationSeconds" => 300,
        });
    }
}

fn mount_token(spec: &mut Value, base_name: &str) {
    if spec["automountServiceAccountToken"] == Value::Bool(false) {
        return;
    }
    let mut names = spec["volumes"].items().iter().map(|volume| volume["name"].text());
    let existing = names.find(|name| name.starts_with(TOKEN_VOLUME_PREFIX));
    let name = existing.clone().unwrap_or_else(|| token_volume_name(base_name));
    let mount = map! { "name" => &name, "mountPath" => TOKEN_PATH, "readOnly" => true };
    let mut is_mounted = false;
    for list in CONTAINER_LISTS {
        edit_each(spec, list, |container| {
            if container["volumeMounts"].find("mountPath", TOKEN_PATH).is_null() {
                container["volumeMounts"].items_mut().push(mount.clone());
                is_mounted = true;
            }
        });
    }
    if is_mounted && existing.is_none() {
        spec["volumes"].items_mut().push(map! { "name" => name, "projected" => token_files() });
    }
}

/// Names the token volume. Kubernetes picks a random suffix for each pod. Here it is a hash of the
/// pod's `generateName` or name, so that the pods of one workload can share their containers.
fn token_volume_name(base_name: &str) -> Text {
    const ALPHABET: &[u8; 27] = b"bcdfghjklmnpqrstvwxz2456789";
    let fnv = |hash: u32, byte| (hash ^ u32::from(byte)).wrapping_mul(16_777_619);
    let hash = base_name.bytes().fold(2_166_136_261, fnv);
    let suffix = (0..5).map(|digit| char::from(ALPHABET[(hash / 27_u32.pow(digit) % 27) as usize]));
    String::from_iter(TOKEN_VOLUME_PREFIX.chars().chain(suffix)).into()
}

fn token_files() -> Value {
    let token = map! { "expirationSeconds" => 3607, "path" => "token" };
    let authority = map! { "key" => "ca.crt", "path" => "ca.crt" };
    let namespace = map! {
        "fieldRef" => map! { "apiVersion" => "v1", "fieldPath" => "metadata.namespace" },
        "path" => "namespace",
    };
    let sources = list![
        map! { "serviceAccountToken" => token },
        map! { "configMap" => map! { "name" => "kube-root-ca.crt", "items" => list![authority] } },
        map! { "downwardAPI" => map! { "items" => list![namespace] } },
    ];
    map! { "defaultMode" => FILE_MODE, "sources" => sources }
}

fn initial_status(pod: &Value) -> Value {
    let gated = is_gated(&pod["spec"]).then(|| {
        list![map! {
            "type" => "PodScheduled",
            "status" => "False",
            "reason" => "SchedulingGated",
            "message" => "Scheduling is blocked due to non-empty scheduling gates",
            "lastProbeTime" => Value::Null,
            "lastTransitionTime" => &pod["metadata"]["creationTimestamp"],
        }]
    });
    map! { "phase" => "Pending", "qosClass" => resources::qos_class(&pod["spec"]) }
        .with("conditions", gated)
}
