//! The StorageClass kind: its defaults, validation, notices and columns.

use super::edit::default;
use super::field::Field;
use super::{Kind, STORAGE_CLASS, applicable_notices, metadata};
use crate::kinds::kind::short_names;
use crate::table::Column::Always;
use crate::{Object, Time, Value, names, storage};

pub(super) fn kind() -> Kind {
    Kind {
        short_names: short_names(&["sc"]),
        namespaced: false,
        defaults: |class, _| {
            default(class, "reclaimPolicy", "Delete");
            default(class, "volumeBindingMode", "Immediate");
        },
        rules,
        notices,
        columns: &[
            Always("NAME"),
            Always("PROVISIONER"),
            Always("RECLAIMPOLICY"),
            Always("VOLUMEBINDINGMODE"),
            Always("ALLOWVOLUMEEXPANSION"),
            Always("AGE"),
        ],
        cells,
        ..Kind::new("storage.k8s.io/v1", STORAGE_CLASS, "storageclasses")
    }
}

/// Models `ValidateStorageClass` and `ValidateStorageClassUpdate`.
fn rules(class: &Field, old: Option<&Value>) {
    class.child("provisioner").require_name(|name| names::label_key(&name.to_ascii_lowercase()));
    class.child("reclaimPolicy").check_one_of(&["Delete", "Retain"]);
    class.child("volumeBindingMode").check_one_of(&["Immediate", "WaitForFirstConsumer"]);
    let Some(old) = old else { return };
    for name in ["parameters", "provisioner", "reclaimPolicy"] {
        if class[name] != old[name] {
            class.child(name).forbidden(&format!("updates to {name} are forbidden."));
        }
    }
    class.child("volumeBindingMode").check_immutable(&old["volumeBindingMode"]);
}

fn notices(class: &Value) -> Vec<String> {
    let known = [storage::PROVISIONER, storage::NO_PROVISIONER];
    applicable_notices(&[
        (
            !known.contains(&class["provisioner"].str()),
            "Only the provisioner `setpoint.local/disk` runs here: claims of this class wait for a \
             volume made by hand.",
        ),
        (
            class["allowVolumeExpansion"].is_true(),
            "Volume expansion is not simulated: a claim may ask for more, but its volume stays as it is.",
        ),
        (
            !class["allowedTopologies"].is_null(),
            "allowedTopologies is not simulated: any node can reach a provisioned volume.",
        ),
    ])
}

fn cells(class: &Object, now: Time) -> Vec<String> {
    let is_default = storage::is_default_class(class);
    vec![
        format!("{}{}", class.name(), if is_default { " (default)" } else { "" }),
        class["provisioner"].str().into(),
        class["reclaimPolicy"].str().into(),
        class["volumeBindingMode"].str().into(),
        class["allowVolumeExpansion"].is_true().to_string(),
        metadata::age(class, now),
    ]
}

#[cfg(test)]
mod tests {
    use crate::kinds::testing::*;

    #[test]
    fn the_default_class_is_marked_and_keeps_its_provisioner() {
        let body = "{provisioner: example.com/disk, \
            metadata: {annotations: {storageclass.kubernetes.io/is-default-class: 'true'}}}";
        let class = create(&manifest("storage.k8s.io/v1", "StorageClass", body)).unwrap();
        assert_eq!(row(&class), "web (default)|example.com/disk|Delete|Immediate|false|60s");
        assert_eq!(
            update(&class, "{provisioner: other}").unwrap_err(),
            ["provisioner: Forbidden: updates to provisioner are forbidden."]
        );
    }
}
