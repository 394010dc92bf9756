//! Commands that might fix a cause. None is shown until a [`FixTrial`](super::trial::FixTrial) has
//! seen it work.

use setpoint_api::kinds::{CRON_JOB, POD};
use setpoint_api::{Key, Value, json, map};
use setpoint_shell::quote;

/// Commands to be run in this order.
pub type Remedy = Vec<RemedyCommand>;

#[derive(Clone, Debug, PartialEq)]
pub struct RemedyCommand {
    /// The command without `-n`, because the need for that depends on the terminal's namespace.
    line: String,
    namespace: String,
}

impl RemedyCommand {
    /// Creates a command that needs no namespace. Any name in it must already be quoted.
    pub fn new(line: impl Into<String>) -> RemedyCommand {
        RemedyCommand { line: line.into(), namespace: String::new() }
    }

    /// Creates `kubectl VERB KIND/NAME FLAGS`.
    pub fn kubectl(verb: &str, key: &Key, flags: &str) -> RemedyCommand {
        let line = format!("kubectl {verb} {}{flags}", quote(&key.to_string()));
        RemedyCommand { line, namespace: key.namespace.to_string() }
    }

    /// Creates `kubectl create TYPE NAME`.
    pub fn creation(resource: &str, key: &Key) -> RemedyCommand {
        let line = format!("kubectl create {resource} {}", quote(&key.name));
        RemedyCommand { line, namespace: key.namespace.to_string() }
    }

    /// Creates `sim VERB NAME VALUE`.
    pub fn sim(verb: &str, key: &Key, value: &str) -> RemedyCommand {
        let line = format!("sim {verb} {} {value}", quote(&key.name));
        RemedyCommand { line, namespace: key.namespace.to_string() }
    }

    /// Creates a `kubectl patch` with a strategic merge patch.
    pub fn patch(key: &Key, patch: &Value) -> RemedyCommand {
        RemedyCommand::kubectl("patch", key, &format!(" -p {}", quote(&json::compact(patch))))
    }

    /// Creates a `kubectl patch` of the given type: `merge` or `json`.
    pub fn patch_as(patch_type: &str, key: &Key, patch: &Value) -> RemedyCommand {
        let flags = format!(" --type={patch_type} -p {}", quote(&json::compact(patch)));
        RemedyCommand::kubectl("patch", key, &flags)
    }

    /// Patches the spec of a pod, or of the pods that a workload makes.
    pub fn patch_pods(source: &Key, spec: Value) -> RemedyCommand {
        let patch =
            pod_spec_path(source).rsplit('.').fold(spec, |inner, field| map! { field => inner });
        RemedyCommand::patch(source, &patch)
    }

    /// The command as it must be typed in a terminal whose current namespace is `namespace`.
    pub fn typed_in(&self, namespace: &str) -> String {
        match self.namespace.as_str() {
            own if own.is_empty() || own == namespace => self.line.clone(),
            own => format!("{} -n {}", self.line, quote(own)),
        }
    }
}

/// The path of the pod spec in an object of this kind.
pub fn pod_spec_path(source: &Key) -> &'static str {
    match source.kind.as_str() {
        POD => "spec",
        CRON_JOB => "spec.jobTemplate.spec.template.spec",
        _ => "spec.template.spec",
    }
}
