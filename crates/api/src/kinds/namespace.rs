//! The Namespace kind: its defaults, notices and columns.

use super::{Kind, NAMESPACE, metadata};
use crate::kinds::kind::short_names;
use crate::table::Column::Always;
use crate::{Value, map, names};

pub(super) fn kind() -> Kind {
    Kind {
        short_names: short_names(&["ns"]),
        namespaced: false,
        has_status: true,
        name_rule: names::dns_label,
        defaults,
        notices,
        columns: &[Always("NAME"), Always("STATUS"), Always("AGE")],
        cells: |namespace, now| {
            let phase = namespace["status"]["phase"].str();
            vec![namespace.name().into(), phase.into(), metadata::age(namespace, now)]
        },
        ..Kind::new("v1", NAMESPACE, "namespaces")
    }
}

fn notices(namespace: &Value) -> Vec<String> {
    let mut labels = namespace["metadata"]["labels"].entries();
    super::applicable_notices(&[(
        labels.any(|(key, _)| key.starts_with("pod-security.kubernetes.io/")),
        "Pod Security admission is not simulated: the namespace admits every pod, without a warning.",
    )])
}

fn defaults(namespace: &mut Value, old: Option<&Value>) {
    if let Some(name) = namespace["metadata"].get("name").cloned() {
        namespace["metadata"]["labels"].set("kubernetes.io/metadata.name", name);
    }
    if let Some(old) = old {
        // The spec holds only finalizers, which have a subresource of their own.
        return namespace.set("spec", &old["spec"]);
    }
    namespace["status"] = map! { "phase" => "Active" };
    let finalizers = namespace["spec"]["finalizers"].items_mut();
    if !finalizers.iter().any(|finalizer| finalizer == "kubernetes") {
        finalizers.push("kubernetes".into());
    }
}

#[cfg(test)]
mod tests {
    use crate::kinds::testing::*;

    #[test]
    fn a_namespace_is_active_and_keeps_its_label_and_finalizer() {
        let namespace = create(&manifest("v1", "Namespace", "{}")).unwrap();
        assert_eq!(row(&namespace), "web|Active|60s");
        assert_eq!(namespace["metadata"]["labels"]["kubernetes.io/metadata.name"], "web");
        assert_eq!(json(&namespace["spec"]), r#"{"finalizers":["kubernetes"]}"#);
        assert_eq!(
            update(&namespace, "{metadata: {labels: null}, spec: null}").unwrap(),
            namespace
        );
    }
}
