//! The changes that the admission plugins ServiceAccount, Priority and DefaultTolerationSeconds
//! make to a pod. They depend on no cluster, so the API server's plugins only call them.

use super::CONTAINER_LISTS;
use super::defaults::FILE_MODE;
use super::spec_cache::{SpecEdit, edit_new_spec};
use crate::kinds::edit::{default, edit, edit_each};
use crate::rng::NAME_ALPHABET;
use crate::{Text, Value, list, map};

const TOKEN_PATH: &str = "/var/run/secrets/kubernetes.io/serviceaccount";
const TOKEN_VOLUME_PREFIX: &str = "kube-api-access-";
const AUTOMOUNT: &str = "automountServiceAccountToken";

/// Names a new pod's ServiceAccount, and mounts its token unless the pod or else the `account` says
/// not to.
pub fn use_service_account(pod: &mut Value, account: &Value) {
    let automount = pod["spec"].get(AUTOMOUNT).unwrap_or(&account[AUTOMOUNT]);
    let mounts_token = *automount != Value::Bool(false);
    edit_new_spec(pod, SpecEdit::ServiceAccount { mounts_token }, &|spec, base_name| {
        default(spec, "serviceAccountName", "default");
        default(spec, "serviceAccount", "default");
        if mounts_token {
            mount_token(spec, base_name);
        }
    });
}

/// Sets a new pod's priority from its class. An update that omits the priority keeps it.
pub fn set_priority(pod: &mut Value, old: Option<&Value>) {
    match old {
        None => edit_new_spec(pod, SpecEdit::Priority, &|spec, _| {
            let priority = priority(spec["priorityClassName"].str()).unwrap_or(0);
            default(spec, "priority", priority);
            default(spec, "preemptionPolicy", "PreemptLowerPriority");
        }),
        Some(old) if old["spec"] == pod["spec"] => {}
        Some(old) => edit(pod, "spec", |spec| {
            default(spec, "priority", &old["spec"]["priority"]);
            default(spec, "preemptionPolicy", &old["spec"]["preemptionPolicy"]);
        }),
    }
}

pub fn add_default_tolerations(pod: &mut Value, old: Option<&Value>) {
    let tolerate = |spec: &mut Value| {
        tolerate_for_five_minutes(spec, "node.kubernetes.io/not-ready");
        tolerate_for_five_minutes(spec, "node.kubernetes.io/unreachable");
    };
    match old {
        None => edit_new_spec(pod, SpecEdit::Tolerations, &|spec, _| tolerate(spec)),
        Some(old) if old["spec"] == pod["spec"] => {}
        Some(_) => edit(pod, "spec", tolerate),
    }
}

fn priority(class: &str) -> Option<i32> {
    match class {
        "system-cluster-critical" => Some(2_000_000_000),
        "system-node-critical" => Some(2_000_001_000),
        _ => None,
    }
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
    let fnv = |hash: u32, byte| (hash ^ u32::from(byte)).wrapping_mul(16_777_619);
    let hash = base_name.bytes().fold(2_166_136_261, fnv);
    let suffix =
        (0..5).map(|digit| char::from(NAME_ALPHABET[(hash / 27_u32.pow(digit) % 27) as usize]));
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
