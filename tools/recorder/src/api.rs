//! The API client of the fake kubelets and the fake cloud. It speaks plain HTTP to a `kubectl
//! proxy` on the private network's loopback.

use std::time::{Duration, SystemTime};

use anyhow::{Context, Result, bail};
use serde_json::Value;
use ureq::Agent;
use ureq::http::Request;

pub const PROXY_PORT: u16 = 8001;

pub struct ApiClient(Agent);

impl ApiClient {
    pub fn new() -> ApiClient {
        let config = Agent::config_builder().proxy(None).http_status_as_error(false);
        ApiClient(config.timeout_global(Some(Duration::from_secs(30))).build().into())
    }

    pub fn get(&self, path: &str) -> Result<Value> {
        self.send("GET", path, &Value::Null)
    }

    pub fn list(&self, path: &str) -> Result<Vec<Value>> {
        Ok(items(&self.get(path)?["items"]).to_vec())
    }

    /// Sends a request. Returns null on 404 Not Found or 409 Conflict, because the next poll sees
    /// the current state and tries again.
    pub fn send(&self, method: &str, path: &str, body: &Value) -> Result<Value> {
        let media_type = if method == "PATCH" { "merge-patch+json" } else { "json" };
        let request = Request::builder()
            .method(method)
            .uri(format!("http://127.0.0.1:{PROXY_PORT}{path}"))
            .header("Content-Type", format!("application/{media_type}"))
            .body(if body.is_null() { String::new() } else { body.to_string() })?;
        let mut response = self.0.run(request).with_context(|| format!("{method} {path}"))?;
        let text = response.body_mut().read_to_string()?;
        match response.status().as_u16() {
            200..300 => Ok(serde_json::from_str(&text).unwrap_or(Value::String(text))),
            404 | 409 => Ok(Value::Null),
            status => bail!("{method} {path}: {status} {text}"),
        }
    }
}

/// Returns the elements of an array, or none for any other value.
pub fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

/// Returns the contents of a string, or "" for any other value.
pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

pub fn seconds(value: &Value) -> Duration {
    Duration::from_secs(value.as_u64().unwrap_or(0))
}

pub fn timestamp(time: SystemTime) -> String {
    humantime::format_rfc3339_seconds(time).to_string()
}

/// Returns the URL path of a namespaced object in the core API group.
pub fn path_of(plural: &str, object: &Value) -> String {
    let [namespace, name] = ["namespace", "name"].map(|field| text(&object["metadata"][field]));
    format!("/api/v1/namespaces/{namespace}/{plural}/{name}")
}
