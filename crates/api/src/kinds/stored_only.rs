//! Kinds that are checked against their schema and stored, and that nothing acts on.

use super::Kind;
use crate::{Value, names};

/// Each kind's `apiVersion`, name, plural, short names and flags. The flags are `cluster` for a
/// cluster-scoped kind, `status` for a status subresource, and `generation` if it has one.
const KINDS: &[(&str, &str, &str, &str, &str)] = &[
    ("v1", "PodTemplate", "podtemplates", "", ""),
    (NETWORKING, "Ingress", "ingresses", "ing", "generation status"),
    (NETWORKING, "IngressClass", "ingressclasses", "", "cluster generation"),
    (NETWORKING, "NetworkPolicy", "networkpolicies", "netpol", "generation"),
    (RBAC, "ClusterRole", "clusterroles", "", "cluster"),
    (RBAC, "ClusterRoleBinding", "clusterrolebindings", "", "cluster"),
    (RBAC, "Role", "roles", "", ""),
    (RBAC, "RoleBinding", "rolebindings", "", ""),
    ("scheduling.k8s.io/v1", "PriorityClass", "priorityclasses", "pc", "cluster generation"),
];
const NETWORKING: &str = "networking.k8s.io/v1";
const RBAC: &str = "rbac.authorization.k8s.io/v1";

pub(super) fn kinds() -> impl Iterator<Item = Kind> {
    KINDS.iter().map(|&(api_version, name, plural, short_names, flags)| {
        let has = |word| flags.split(' ').any(|flag| flag == word);
        Kind {
            short_names: short_names.into(),
            namespaced: !has("cluster"),
            has_status: has("status"),
            has_generation: has("generation"),
            name_rule: if api_version == RBAC { names::path_segment } else { names::dns_subdomain },
            notices,
            ..Kind::new(api_version, name, plural)
        }
    })
}

fn notices(object: &Value) -> Vec<String> {
    vec![format!(
        "{} is not simulated: the object is stored, but nothing acts on it. It gets no defaults, \
         only its metadata and the types of its fields are checked, and `kubectl get` shows just \
         its name and age.",
        object["kind"].str()
    )]
}
