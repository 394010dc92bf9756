//! The learner's scripted controllers, and their logs.

use setpoint_cluster::Cluster;
use setpoint_cluster::scripted::{LineError, ScriptLogLevel};

use crate::units::unsigned;

/// A script's file name must have this extension, so that a page can tell when it will need the
/// interpreter.
pub const SCRIPT_EXTENSION: &str = ".rhai";

/// A controller that was started from a script, with all its copies.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ScriptView {
    /// The controller's name, as commands take it.
    pub name: String,
    /// The file name that was given to `sim start`.
    pub file: String,
    /// The file's content at that time.
    pub source: String,
    /// The kind that the script reconciles.
    pub reconciles: String,
    /// Whether any copy is running.
    pub is_running: bool,
    /// The latest log lines, oldest first.
    pub log: Vec<ScriptLogEntry>,
}

/// One line of a script's log: something that it printed, did or failed at.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ScriptLogEntry {
    /// The simulated time, in milliseconds.
    pub at_ms: u64,
    /// Whether the line reports a failed reconcile.
    pub is_error: bool,
    /// The message. It begins with the copy's name, if there are several, and the reconciled
    /// object.
    pub text: String,
    /// The line of the script and the reason, for an error other than a conflict.
    pub line_error: Option<LineError>,
}

impl ScriptView {
    /// The controllers that `sim start` has made from scripts.
    pub fn all(cluster: &Cluster) -> Vec<ScriptView> {
        let script = |controller: setpoint_cluster::ControlLoopInspector| {
            let program = controller.script()?.program;
            let name = controller.config().base_name();
            Some(ScriptView {
                name: name.into(),
                file: program.file.to_string(),
                source: program.source.to_string(),
                reconciles: program.reconciles.to_string(),
                is_running: cluster.copies_of(name).any(|copy| copy.is_running()),
                log: log_of(cluster, name),
            })
        };
        let mut scripts = Vec::from_iter(cluster.controllers().filter_map(script));
        scripts.dedup();
        scripts
    }
}

/// The merged log of all copies of a script, or the log of one copy.
pub fn log_of(cluster: &Cluster, name: &str) -> Vec<ScriptLogEntry> {
    let mut entries = Vec::new();
    let has_several = cluster.copies_of(name).count() > 1;
    for copy in cluster.copies_of(name) {
        let author = if has_several { format!("{} ", copy.config().name) } else { String::new() };
        for line in copy.script().into_iter().flat_map(|script| script.log.lines()) {
            let subject = line.key.as_ref().map(|key| format!("[{}] ", key.name));
            let at_ms = unsigned(line.at.millis());
            let is_error = line.level != ScriptLogLevel::Info;
            let text = format!("{author}{}{}", subject.unwrap_or_default(), line.text);
            let has_source_line =
                matches!(line.level, ScriptLogLevel::Error | ScriptLogLevel::Mistake);
            let entry = ScriptLogEntry {
                at_ms,
                is_error,
                text,
                line_error: line.line_error.clone().filter(|_| has_source_line),
            };
            entries.insert(
                entries.partition_point(|earlier: &ScriptLogEntry| earlier.at_ms <= at_ms),
                entry,
            );
        }
    }
    entries
}
