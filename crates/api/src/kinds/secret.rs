//! The Secret kind: its defaults, validation and columns.

use super::config_map::{MAX_BYTES, decoded_bytes, validate_immutability, validate_keys};
use super::edit::default;
use super::field::Field;
use super::{Kind, SECRET, metadata};
use crate::table::Column::Always;
use crate::{Value, base64, token};

pub(super) fn kind() -> Kind {
    Kind {
        defaults,
        rules,
        columns: &[Always("NAME"), Always("TYPE"), Always("DATA"), Always("AGE")],
        cells: |secret, now| {
            let keys = secret["data"].entries().len().to_string();
            vec![
                secret.name().into(),
                secret["type"].str().into(),
                keys,
                metadata::age(secret, now),
            ]
        },
        ..Kind::new("v1", SECRET, "secrets")
    }
}

fn defaults(secret: &mut Value, _: Option<&Value>) {
    default(secret, "type", "Opaque");
    for (key, text) in secret.remove("stringData").entries() {
        secret["data"].set(key, base64::encode(text.str().as_bytes()));
    }
}

/// Models `ValidateSecret` and `ValidateSecretUpdate`.
fn rules(secret: &Field, old: Option<&Value>) {
    old.inspect(|old| secret.child("type").check_immutable(&old["type"]));
    validate_immutability(secret, old);
    let data = secret.child("data");
    validate_keys(&data);
    if decoded_bytes(&data) > MAX_BYTES {
        data.too_long(MAX_BYTES);
    }
    if secret["type"] == token::SECRET_TYPE {
        secret.child("metadata").child("annotations").key(token::ACCOUNT_NAME).require();
    }
    let required: &[&str] = match secret["type"].str() {
        "kubernetes.io/basic-auth" if data["username"].is_null() && data["password"].is_null() => {
            &["username", "password"]
        }
        "kubernetes.io/dockercfg" => &[".dockercfg"],
        "kubernetes.io/dockerconfigjson" => &[".dockerconfigjson"],
        "kubernetes.io/ssh-auth" => &["ssh-privatekey"],
        "kubernetes.io/tls" => &["tls.crt", "tls.key"],
        _ => &[],
    };
    required
        .iter()
        .filter(|key| data.get(key).is_none())
        .for_each(|key| data.key(key).required(""));
}

#[cfg(test)]
mod tests {
    use crate::kinds::testing::*;

    #[test]
    fn string_data_is_encoded_on_the_way_in() {
        let secret = create(&manifest("v1", "Secret", "{stringData: {word: hello}}")).unwrap();
        assert_eq!(json(&secret["data"]), r#"{"word":"aGVsbG8="}"#);
        assert_eq!((row(&secret).as_str(), secret.get("stringData")), ("web|Opaque|1|60s", None));
    }

    #[test]
    fn data_must_be_encoded_already_and_suit_the_type() {
        let secret = |body| field_errors(&manifest("v1", "Secret", body));
        assert_eq!(secret("{data: {word: hello!}}"), ["illegal base64 data at input byte 5"]);
        assert_eq!(
            secret("{type: kubernetes.io/tls, data: {tls.crt: ''}}"),
            ["data[tls.key]: Required value"]
        );
    }
}
