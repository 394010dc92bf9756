//! Commands that might fix a cause. None is shown before a [`Trial`](super::trial::Trial) has seen it work.

use setpoint_api::kinds::{CRON_JOB, POD};
use setpoint_api::{Key, Value, json, map};

use crate::quote;

/// Commands to be run in this order.
pub type Remedy = Vec<Command>;

#[derive(Clone, Debug, PartialEq)]
pub struct Command {
    /// Without `-n`, since that depends on the terminal's own namespace.
    line: String,
    namespace: String,
}

impl Command {
    /// One that is about no namespace. Any name in it must be quoted already.
    pub fn new(line: impl Into<String>) -> Command {
        Command { line: line.into(), namespace: String::new() }
    }

    /// `kubectl VERB KIND/NAME FLAGS`
    pub fn kubectl(verb: &str, key: &Key, flags: &str) -> Command {
        let line = format!("kubectl {verb} {}{flags}", quote(&key.to_string()));
        Command { line, namespace: key.namespace.to_string() }
    }

    /// `kubectl create TYPE NAME`
    pub fn creation(resource: &str, key: &Key) -> Command {
        let line = format!("kubectl create {resource} {}", quote(&key.name));
        Command { line, namespace: key.namespace.to_string() }
    }

    /// `sim VERB NAME VALUE`
    pub fn sim(verb: &str, key: &Key, value: &str) -> Command {
        let line = format!("sim {verb} {} {value}", quote(&key.name));
        Command { line, namespace: key.namespace.to_string() }
    }

    /// A strategic merge patch.
    pub fn patch(key: &Key, patch: &Value) -> Command {
        Command::kubectl("patch", key, &format!(" -p {}", quote(&json::compact(patch))))
    }

    /// A patch of this type: `merge` or `json`.
    pub fn patch_as(patch_type: &str, key: &Key, patch: &Value) -> Command {
        let flags = format!(" --type={patch_type} -p {}", quote(&json::compact(patch)));
        Command::kubectl("patch", key, &flags)
    }

    /// Patches the spec of a pod, or of the pods that a workload makes.
    pub fn patch_pods(source: &Key, spec: Value) -> Command {
        let patch =
            pod_spec_path(source).rsplit('.').fold(spec, |inner, field| map! { field => inner });
        Command::patch(source, &patch)
    }

    /// As it has to be typed in a terminal that is in this namespace.
    pub fn typed_in(&self, namespace: &str) -> String {
        match self.namespace.as_str() {
            own if own.is_empty() || own == namespace => self.line.clone(),
            own => format!("{} -n {}", self.line, quote(own)),
        }
    }
}

/// Where an object of this kind has the spec of its pods.
pub fn pod_spec_path(source: &Key) -> &'static str {
    match source.kind.as_str() {
        POD => "spec",
        CRON_JOB => "spec.jobTemplate.spec.template.spec",
        _ => "spec.template.spec",
    }
}
