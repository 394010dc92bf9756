//! The learner's own controllers.

use setpoint_cluster::Cluster;
use setpoint_cluster::scripted::Level;

use super::unsigned;
use crate::Run;
use crate::interpreter::line_of;

/// A controller that was started from a script, with all its copies.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Script {
    /// As commands take it.
    pub name: String,
    /// As it was given to `sim start`.
    pub file: String,
    /// What the file held then.
    pub source: String,
    /// The kind that it looks after.
    pub reconciles: String,
    /// Whether any copy does.
    pub is_running: bool,
    /// Its latest lines, oldest first.
    pub log: Vec<LogEntry>,
}

/// Something that a script said, did or failed at.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct LogEntry {
    /// When, in simulated milliseconds.
    pub at_ms: u64,
    /// A reconcile failed.
    pub is_error: bool,
    /// It begins with the copy, if there are several, and the object being reconciled.
    pub text: String,
    /// Of the script, for an error other than a conflict.
    pub line: Option<u32>,
}

#[doc(hidden)]
impl Run {
    /// The controllers that `sim start` has made from scripts.
    pub fn scripts(&self) -> Vec<Script> {
        let cluster = self.cluster();
        let script = |inside: setpoint_cluster::Inside| {
            let (program, name) = (&inside.script()?.program, inside.profile().family());
            Some(Script {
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

/// Of a script, or of one copy.
pub(crate) fn log_of(cluster: &Cluster, name: &str) -> Vec<LogEntry> {
    let (mut entries, has_several) = (Vec::new(), cluster.copies_of(name).count() > 1);
    for copy in cluster.copies_of(name) {
        let author = if has_several { format!("{} ", copy.profile().name) } else { String::new() };
        for line in copy.script().into_iter().flat_map(|script| script.log.lines()) {
            let subject = line.key.as_ref().map(|key| format!("[{}] ", key.name));
            let (at_ms, is_error) = (unsigned(line.at.millis()), line.level != Level::Info);
            let text = format!("{author}{}{}", subject.unwrap_or_default(), line.text);
            let is_blamed = matches!(line.level, Level::Error | Level::Mistake);
            let entry =
                LogEntry { at_ms, is_error, text, line: line_of(&line.text).filter(|_| is_blamed) };
            entries.insert(entries.partition_point(|it: &LogEntry| it.at_ms <= at_ms), entry);
        }
    }
    entries
}
