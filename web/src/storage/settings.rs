//! The learner's settings, and the terminal's command history.

use setpoint_api::{Value, map};

use super::Storage;
use super::entries::{KeyValueStore, read_json, write_json};
use super::keys::{HISTORY, SETTINGS};

const SETTINGS_FORMAT: &str = "setpoint-settings";
const HISTORY_FORMAT: &str = "setpoint-history";
/// Without a limit, pasted manifests would use the storage that runs need.
const MAX_HISTORY_BYTES: usize = 32_000;

impl Storage {
    pub fn setting(self, name: &str) -> Option<String> {
        self.with(|entries| settings(entries)[name].as_str().map(String::from))
    }

    pub fn set_setting(self, name: &str, value: &str) {
        self.with(|entries| {
            let text = write_json(SETTINGS_FORMAT, settings(entries).with(name, value));
            entries.set(SETTINGS, Some(&text));
        });
    }

    /// Returns the commands, the oldest first.
    pub fn history(self) -> Vec<String> {
        self.with(history)
    }

    pub fn add_to_history(self, line: &str) {
        self.with(|entries| add_to_history(entries, line));
    }
}

pub(super) fn settings(entries: &dyn KeyValueStore) -> Value {
    entries.read(SETTINGS, |text| read_json(SETTINGS_FORMAT, text)).unwrap_or(map! {})
}

pub(super) fn history(entries: &dyn KeyValueStore) -> Vec<String> {
    let fields = entries.read(HISTORY, |text| read_json(HISTORY_FORMAT, text)).unwrap_or(map! {});
    fields["lines"].items().iter().map(|line| line.str().into()).collect()
}

fn add_to_history(entries: &dyn KeyValueStore, line: &str) {
    let mut lines = history(entries);
    let is_repeat = lines.last().is_some_and(|last| last == line);
    if line.trim().is_empty() || is_repeat || line.len() > MAX_HISTORY_BYTES {
        return;
    }
    lines.push(line.into());
    let mut bytes: usize = lines.iter().map(String::len).sum();
    let recent = lines.into_iter().skip_while(|line| {
        let is_over = bytes > MAX_HISTORY_BYTES;
        bytes -= line.len();
        is_over
    });
    let fields = map! { "lines" => Value::from_iter(recent.map(Value::from)) };
    entries.set(HISTORY, Some(&write_json(HISTORY_FORMAT, fields)));
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::storage::entries::memory;

    #[test]
    fn the_history_keeps_its_latest_lines_within_its_room() {
        let entries = &*memory::holding(&[]);
        let half = "x".repeat(MAX_HISTORY_BYTES / 2);
        for line in ["old", &half, &half.repeat(3), "new", "new", " ", &half] {
            add_to_history(entries, line);
        }
        assert_eq!(history(entries), ["new", &half]);
    }
}
