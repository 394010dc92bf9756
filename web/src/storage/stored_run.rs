//! A stored run, and the rule that each tab writes only its own.

use setpoint_api::{list, map};

use super::entries::{KeyValueStore, read_json, write_json};
use super::keys::RUN;

const FORMAT: &str = "setpoint-kept-run";
/// A longer run is kept as a link, which is compressed, since storage holds only some megabytes.
pub const MAX_UNPACKED_BYTES: usize = 20_000;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct StoredRun {
    /// The name that the learner gave it.
    pub name: String,
    /// What the run began as, such as an example's name.
    pub origin: String,
    /// The first script of the host, if that came before the learner did anything.
    pub host_setup: String,
    /// A short description, to tell it from other runs.
    pub summary: String,
    /// Whether the learner has done something in it. A run without work is removed once it is left.
    pub has_work: bool,
    pub is_playing: bool,
    /// Milliseconds since the Unix epoch.
    pub saved_at_ms: i64,
    /// A saved run, as JSON or as a link. Empty for the opening scene.
    pub run: String,
    pub unsent: UnsentInput,
}

/// What has been typed, and is not yet part of the run.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct UnsentInput {
    pub prompt: String,
    /// The text in the editor's "Pasted" tab.
    pub manifest: String,
    /// The name of the file that is open in the editor, and its text.
    pub file: Option<(String, String)>,
    /// The text that `kubectl edit` opened, and the edited version.
    pub edit: Option<(String, String)>,
    /// The name of the sandbox's script, and its text.
    pub script: Option<(String, String)>,
    pub is_script_open: bool,
}

impl StoredRun {
    /// Returns every stored run with its key, the latest first. Those that cannot be parsed come
    /// last.
    pub fn all(entries: &dyn KeyValueStore) -> Vec<(String, Result<StoredRun, String>)> {
        let saved_at =
            |kept: &Result<StoredRun, String>| kept.as_ref().map_or(0, |kept| kept.saved_at_ms);
        let mut all = Vec::new();
        for key in entries.keys_under(RUN) {
            let kept = StoredRun::parse(&entries.get(&key).unwrap_or_default());
            let index = all.partition_point(|(_, other)| saved_at(other) >= saved_at(&kept));
            all.insert(index, (key, kept));
        }
        all
    }

    /// Whether it holds anything that the learner would miss.
    pub fn is_worth_keeping(&self) -> bool {
        self.has_work || !self.name.is_empty() || self.unsent != UnsentInput::default()
    }

    pub fn write(&self) -> String {
        let pair = |pair: &Option<(String, String)>| {
            pair.as_ref().map(|(first, second)| list![first.as_str(), second.as_str()])
        };
        let UnsentInput { prompt, manifest, file, edit, script, is_script_open } = &self.unsent;
        let unsent = map! {
            "prompt" => prompt.as_str(),
            "manifest" => manifest.as_str(),
            "file" => pair(file),
            "edit" => pair(edit),
            "script" => pair(script),
            "isScriptOpen" => *is_script_open,
        };
        let fields = map! {
            "name" => self.name.as_str(),
            "origin" => self.origin.as_str(),
            "hostsSetup" => self.host_setup.as_str(),
            "summary" => self.summary.as_str(),
            "hasWork" => self.has_work,
            "isPlaying" => self.is_playing,
            "savedAtMs" => self.saved_at_ms,
            "run" => self.run.as_str(),
            "unsent" => unsent,
        };
        write_json(FORMAT, fields)
    }

    pub fn parse(text: &str) -> Result<StoredRun, String> {
        let fields = read_json(FORMAT, text)?;
        let unsent = &fields["unsent"];
        let pair = |name: &str| match unsent[name].items() {
            [first, second] => Some((first.str().into(), second.str().into())),
            _ => None,
        };
        Ok(StoredRun {
            name: fields["name"].str().into(),
            origin: fields["origin"].str().into(),
            host_setup: fields["hostsSetup"].str().into(),
            summary: fields["summary"].str().into(),
            has_work: fields["hasWork"].is_true(),
            is_playing: fields["isPlaying"].is_true(),
            saved_at_ms: fields["savedAtMs"].int(),
            run: fields["run"].as_str().ok_or("Its run is missing.")?.into(),
            unsent: UnsentInput {
                prompt: unsent["prompt"].str().into(),
                manifest: unsent["manifest"].str().into(),
                file: pair("file"),
                edit: pair("edit"),
                script: pair("script"),
                is_script_open: unsent["isScriptOpen"].is_true(),
            },
        })
    }
}

/// The run that one tab has open.
#[derive(Clone, Debug, Default)]
pub struct TabRun {
    pub key: String,
    /// The entry as this tab last read or wrote it.
    pub stored: StoredRun,
    pub is_stored: bool,
}

impl TabRun {
    pub fn new(key: String, origin: &str) -> TabRun {
        TabRun {
            key,
            stored: StoredRun { origin: origin.into(), ..StoredRun::default() },
            is_stored: false,
        }
    }

    /// Whether another tab has changed or removed what this one stored.
    pub fn is_overwritten(&self, entries: &dyn KeyValueStore) -> bool {
        let stored = entries.get(&self.key).and_then(|text| StoredRun::parse(&text).ok());
        self.is_stored && stored.as_ref() != Some(&self.stored)
    }

    /// Writes `kept`, unless only its time has changed. If another tab has written under this key,
    /// its entry stays, and this tab continues under a new key.
    pub fn save(
        &mut self,
        entries: &dyn KeyValueStore,
        kept: StoredRun,
        new_key: &dyn Fn() -> String,
    ) {
        let is_overwritten = self.is_overwritten(entries);
        let is_same =
            StoredRun { saved_at_ms: self.stored.saved_at_ms, ..kept.clone() } == self.stored;
        if self.is_stored && is_same && !is_overwritten {
            return;
        }
        if is_overwritten {
            self.key = new_key();
        }
        entries.set(&self.key, Some(&kept.write()));
        self.stored = kept;
        self.is_stored = true;
    }

    /// Updates the entry's time, unless another tab has written under its key.
    pub fn mark_latest(&mut self, entries: &dyn KeyValueStore, now_ms: i64) {
        if self.is_stored && !self.is_overwritten(entries) {
            self.stored.saved_at_ms = now_ms;
            entries.set(&self.key, Some(&self.stored.write()));
        }
    }

    pub fn remove(&mut self, entries: &dyn KeyValueStore) {
        if self.is_stored && !self.is_overwritten(entries) {
            entries.set(&self.key, None);
        }
        self.is_stored = false;
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::storage::entries::memory;

    fn run(summary: &str, saved_at_ms: i64) -> StoredRun {
        StoredRun { summary: summary.into(), saved_at_ms, has_work: true, ..StoredRun::default() }
    }

    #[test]
    fn two_tabs_on_one_run_part_ways_and_lose_nothing() {
        let entries = &*memory::holding(&[("run:damaged", "{")]);
        let mut first = TabRun::new("run:a".into(), "");
        first.save(entries, run("shared", 1), &|| "run:b".into());
        let mut second = first.clone();
        second.save(entries, run("second", 2), &|| "run:b".into());
        first.mark_latest(entries, 3);
        first.save(entries, run("first", 3), &|| "run:c".into());
        second.save(entries, run("second", 4), &|| "run:d".into());

        let describe = |(key, kept): (String, Result<StoredRun, String>)| {
            format!("{key} {}", kept.map_or("unread".into(), |kept| kept.summary))
        };
        let all = Vec::from_iter(StoredRun::all(entries).into_iter().map(describe));
        assert_eq!(all, ["run:c first", "run:a second", "run:damaged unread"]);
    }
}
