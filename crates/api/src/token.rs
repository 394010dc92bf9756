//! The credentials of a ServiceAccount. Nothing here signs or checks any, and each says so.

/// The type of a Secret that the token controller fills.
pub const SECRET_TYPE: &str = "kubernetes.io/service-account-token";

/// Annotations of such a Secret.
pub const ACCOUNT_NAME: &str = "kubernetes.io/service-account.name";
pub const ACCOUNT_UID: &str = "kubernetes.io/service-account.uid";

pub const ROOT_CERTIFICATE: &str =
    "-----BEGIN CERTIFICATE-----\nsimulated: this is no certificate\n-----END CERTIFICATE-----\n";

/// Stands where a signed JSON Web Token would, and names the user that one would prove.
pub fn fake(namespace: &str, account: &str) -> String {
    format!("fake-token-for-system:serviceaccount:{namespace}:{account}")
}
