//! ConfigMaps and Secrets.

use setpoint_api::{Object, Server, Value, base64};

use super::sheet::Sheet;

pub fn config_map(sheet: &mut Sheet, config: &Object, _: &dyn Server) {
    sheet.metadata(config);
    sheet.line(0, "\nData\n====");
    for (key, value) in config["data"].entries() {
        sheet.line(0, &format!("{key}:\n----\n{}\n", value.str()));
    }
    sheet.line(0, "\nBinaryData\n====");
    for (key, value) in config["binaryData"].entries() {
        sheet.line(0, &format!("{key}: {}", size(value)));
    }
    sheet.line(0, "");
}

pub fn secret(sheet: &mut Sheet, secret: &Object, _: &dyn Server) {
    sheet.metadata(secret);
    sheet.field(0, "\nType", secret["type"].str());
    sheet.line(0, "\nData\n====");
    for (key, value) in secret["data"].entries() {
        if key == "token" && secret["type"] == "kubernetes.io/service-account-token" {
            sheet.field(0, key, &String::from_utf8_lossy(&bytes(value)));
        } else {
            sheet.field(0, key, &size(value));
        }
    }
}

fn bytes(encoded: &Value) -> Vec<u8> {
    base64::decode(encoded.str()).unwrap_or_default()
}

fn size(encoded: &Value) -> String {
    format!("{} bytes", bytes(encoded).len())
}
