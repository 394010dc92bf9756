//! The describers for ConfigMaps, Secrets and ServiceAccounts.

use setpoint_api::{Object, Server, Value, base64, token};

use super::prefix_writer::PrefixWriter;

pub fn config_map(writer: &mut PrefixWriter, config: &Object, _: &mut dyn Server) {
    writer.metadata(config);
    writer.line(0, "\nData\n====");
    for (key, value) in config["data"].entries() {
        writer.line(0, &format!("{key}:\n----\n{}\n", value.str()));
    }
    writer.line(0, "\nBinaryData\n====");
    for (key, value) in config["binaryData"].entries() {
        writer.line(0, &format!("{key}: {}", size(value)));
    }
    writer.line(0, "");
}

pub fn secret(writer: &mut PrefixWriter, secret: &Object, _: &mut dyn Server) {
    writer.metadata(secret);
    writer.field(0, "\nType", secret["type"].str());
    writer.line(0, "\nData\n====");
    for (key, value) in secret["data"].entries() {
        if key == "token" && secret["type"] == token::SECRET_TYPE {
            writer.field(0, key, &String::from_utf8_lossy(&bytes(value)));
        } else {
            writer.field(0, key, &size(value));
        }
    }
}

pub fn service_account(writer: &mut PrefixWriter, account: &Object, server: &mut dyn Server) {
    writer.metadata(account);
    let secrets = server.list("Secret", Some(account.namespace()));
    let entry = |reference: &Value| match reference["name"].str() {
        name if secrets.iter().any(|secret| secret.name() == name) => name.to_owned(),
        name => format!("{name} (not found)"),
    };
    for (title, field) in
        [("Image pull secrets", "imagePullSecrets"), ("Mountable secrets", "secrets")]
    {
        writer.list(0, title, &Vec::from_iter(account[field].items().iter().map(entry)));
    }
    let tokens = secrets.iter().filter(|secret| {
        secret["type"] == token::SECRET_TYPE
            && secret.annotation(token::ACCOUNT_UID) == Some(account.uid())
    });
    writer.list(0, "Tokens", &Vec::from_iter(tokens.map(|secret| secret.name().into())));
}

fn bytes(encoded: &Value) -> Vec<u8> {
    base64::decode(encoded.str()).unwrap_or_default()
}

fn size(encoded: &Value) -> String {
    format!("{} bytes", bytes(encoded).len())
}
