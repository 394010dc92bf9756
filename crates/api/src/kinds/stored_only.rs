//! Kinds that are checked against their schema and stored, and that nothing acts on.

use super::Kind;
use super::kind::short_names;
use crate::{Value, names};

const NETWORKING: &str = "networking.k8s.io/v1";

pub(super) fn kinds() -> impl Iterator<Item = Kind> {
    let rbac = |name, plural| Kind {
        name_rule: names::path_segment,
        ..Kind::new("rbac.authorization.k8s.io/v1", name, plural)
    };
    let kinds = [
        Kind::new("v1", "PodTemplate", "podtemplates"),
        Kind {
            short_names: short_names(&["ing"]),
            has_generation: true,
            has_status: true,
            ..Kind::new(NETWORKING, "Ingress", "ingresses")
        },
        Kind {
            namespaced: false,
            has_generation: true,
            ..Kind::new(NETWORKING, "IngressClass", "ingressclasses")
        },
        Kind {
            short_names: short_names(&["netpol"]),
            has_generation: true,
            ..Kind::new(NETWORKING, "NetworkPolicy", "networkpolicies")
        },
        Kind { namespaced: false, ..rbac("ClusterRole", "clusterroles") },
        Kind { namespaced: false, ..rbac("ClusterRoleBinding", "clusterrolebindings") },
        rbac("Role", "roles"),
        rbac("RoleBinding", "rolebindings"),
        Kind {
            short_names: short_names(&["pc"]),
            namespaced: false,
            has_generation: true,
            ..Kind::new("scheduling.k8s.io/v1", "PriorityClass", "priorityclasses")
        },
    ];
    kinds.into_iter().map(|kind| Kind { notices, ..kind })
}

fn notices(object: &Value) -> Vec<String> {
    vec![format!(
        "{} is not simulated: the object is stored, but nothing acts on it. It gets no defaults, \
         only its metadata and the types of its fields are checked, and `kubectl get` shows just \
         its name and age.",
        object["kind"].str()
    )]
}
