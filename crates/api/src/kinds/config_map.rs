//! The ConfigMap kind: its validation and columns.

use super::field::Field;
use super::{CONFIG_MAP, Kind, metadata};
use crate::kinds::kind::short_names;
use crate::table::Column::Always;
use crate::{FieldErrorOrigin, Value, base64, names};

pub(super) const MAX_BYTES: usize = 1024 * 1024;

pub(super) fn kind() -> Kind {
    Kind {
        short_names: short_names(&["cm"]),
        rules,
        columns: &[Always("NAME"), Always("DATA"), Always("AGE")],
        cells: |config, now| {
            let keys = config["data"].entries().len() + config["binaryData"].entries().len();
            vec![config.name().into(), keys.to_string(), metadata::age(config, now)]
        },
        ..Kind::new("v1", CONFIG_MAP, "configmaps")
    }
}

/// Models `ValidateConfigMap` and `ValidateConfigMapUpdate`.
fn rules(config: &Field, old: Option<&Value>) {
    validate_immutability(config, old);
    let data = config.child("data");
    let binary = config.child("binaryData");
    validate_keys(&data);
    for (key, _) in data.entries().filter(|(key, _)| binary.get(key).is_some()) {
        data.key(key).with_value(&key.into()).invalid("duplicate of key present in binaryData");
    }
    validate_keys(&binary);
    let text_bytes: usize = data.entries().map(|(_, text)| text.str().len()).sum();
    if text_bytes + decoded_bytes(&binary) > MAX_BYTES {
        config.key("").too_long(MAX_BYTES);
    }
}

pub(super) fn validate_immutability(new: &Field, old: Option<&Value>) {
    let Some(old) = old.filter(|old| old["immutable"].is_true()) else { return };
    for name in ["immutable", "data", "binaryData"] {
        if new[name] != old[name] {
            new.child(name)
                .with_origin(FieldErrorOrigin::Immutable)
                .forbidden("field is immutable when `immutable` is set");
        }
    }
}

pub(super) fn validate_keys(data: &Field) {
    for (key, _) in data.entries() {
        data.key(key).with_value(&key.into()).check_format(names::config_key);
    }
}

pub(super) fn decoded_bytes(data: &Value) -> usize {
    let values = data.entries().flat_map(|(_, encoded)| base64::decode(encoded.str()));
    values.map(|bytes| bytes.len()).sum()
}

#[cfg(test)]
mod tests {
    use crate::kinds::testing::*;

    #[test]
    fn immutable_data_is_refused_a_change() {
        let config =
            create(&manifest("v1", "ConfigMap", "{immutable: true, data: {a: b}}")).unwrap();
        assert_eq!(row(&config), "web|1|60s");
        assert!(update(&config, "{metadata: {labels: {a: c}}}").is_ok());
        assert_eq!(
            update(&config, "{data: {a: c}}").unwrap_err(),
            ["data: Forbidden: field is immutable when `immutable` is set"]
        );
    }
}
