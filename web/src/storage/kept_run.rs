//! A run as it is kept, and the rule by which each tab writes only its own.

use setpoint_api::{list, map};

use super::entries::{Entries, read_json, write_json};
use super::keys::RUN;

const FORMAT: &str = "setpoint-kept-run";
/// A longer run is kept as a link, which is compressed, since storage holds only some megabytes.
pub const MOST_UNPACKED_BYTES: usize = 20_000;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct KeptRun {
    /// Given by the learner.
    pub name: String,
    /// What it began as, such as an example's name.
    pub origin: String,
    /// The first script of the host, if that came before the learner did anything.
    pub hosts_setup: String,
    /// What was done in it, to tell it from others.
    pub summary: String,
    /// The learner has done something in it. One without work is removed once it is left.
    pub has_work: bool,
    pub is_playing: bool,
    /// Since 1970.
    pub saved_at_ms: i64,
    /// A saved run, as JSON or as a link. Empty for the opening scene.
    pub run: String,
    pub unsent: Unsent,
}

/// What has been typed, and is not yet part of the run.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Unsent {
    pub prompt: String,
    /// In Apply YAML.
    pub manifest: String,
    /// The name of the file that is open in the editor, and its text.
    pub file: Option<(String, String)>,
    /// What `kubectl edit` opened, and what that has become.
    pub edit: Option<(String, String)>,
    /// The name of the sandbox's script, and its text.
    pub script: Option<(String, String)>,
    pub is_script_open: bool,
}

impl KeptRun {
    /// Each with its key, the latest first. What cannot be read comes last.
    pub fn all(entries: &dyn Entries) -> Vec<(String, Result<KeptRun, String>)> {
        let saved_at =
            |kept: &Result<KeptRun, String>| kept.as_ref().map_or(0, |kept| kept.saved_at_ms);
        let mut all = Vec::new();
        for key in entries.keys_under(RUN) {
            let kept = KeptRun::parse(&entries.get(&key).unwrap_or_default());
            let at = all.partition_point(|(_, other)| saved_at(other) >= saved_at(&kept));
            all.insert(at, (key, kept));
        }
        all
    }

    /// Whether it holds anything that the learner would miss.
    pub fn is_own(&self) -> bool {
        self.has_work || !self.name.is_empty() || self.unsent != Unsent::default()
    }

    pub fn write(&self) -> String {
        let pair = |pair: &Option<(String, String)>| {
            pair.as_ref().map(|(first, second)| list![first.as_str(), second.as_str()])
        };
        let Unsent { prompt, manifest, file, edit, script, is_script_open } = &self.unsent;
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
            "hostsSetup" => self.hosts_setup.as_str(),
            "summary" => self.summary.as_str(),
            "hasWork" => self.has_work,
            "isPlaying" => self.is_playing,
            "savedAtMs" => self.saved_at_ms,
            "run" => self.run.as_str(),
            "unsent" => unsent,
        };
        write_json(FORMAT, fields)
    }

    pub fn parse(text: &str) -> Result<KeptRun, String> {
        let fields = read_json(FORMAT, text)?;
        let unsent = &fields["unsent"];
        let pair = |name: &str| match unsent[name].items() {
            [first, second] => Some((first.str().into(), second.str().into())),
            _ => None,
        };
        Ok(KeptRun {
            name: fields["name"].str().into(),
            origin: fields["origin"].str().into(),
            hosts_setup: fields["hostsSetup"].str().into(),
            summary: fields["summary"].str().into(),
            has_work: fields["hasWork"].is_true(),
            is_playing: fields["isPlaying"].is_true(),
            saved_at_ms: fields["savedAtMs"].int(),
            run: fields["run"].as_str().ok_or("Its run is missing.")?.into(),
            unsent: Unsent {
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
    /// As this tab last read or wrote it.
    pub kept: KeptRun,
    pub is_stored: bool,
}

impl TabRun {
    pub fn new(key: String, origin: &str) -> TabRun {
        TabRun {
            key,
            kept: KeptRun { origin: origin.into(), ..KeptRun::default() },
            is_stored: false,
        }
    }

    /// Whether another tab has changed or removed what this one stored.
    pub fn is_overwritten(&self, entries: &dyn Entries) -> bool {
        let stored = entries.get(&self.key).and_then(|text| KeptRun::parse(&text).ok());
        self.is_stored && stored.as_ref() != Some(&self.kept)
    }

    /// Writes `kept`, unless only its time is new. If another tab has written under this key, that
    /// stays, and this tab goes on under a new one.
    pub fn save(&mut self, entries: &dyn Entries, kept: KeptRun, new_key: &dyn Fn() -> String) {
        let is_overwritten = self.is_overwritten(entries);
        let is_same = KeptRun { saved_at_ms: self.kept.saved_at_ms, ..kept.clone() } == self.kept;
        if self.is_stored && is_same && !is_overwritten {
            return;
        }
        if is_overwritten {
            self.key = new_key();
        }
        entries.set(&self.key, Some(&kept.write()));
        self.kept = kept;
        self.is_stored = true;
    }

    /// Gives it a new time, unless another tab has written under its key.
    pub fn mark_latest(&mut self, entries: &dyn Entries, now_ms: i64) {
        if self.is_stored && !self.is_overwritten(entries) {
            self.kept.saved_at_ms = now_ms;
            entries.set(&self.key, Some(&self.kept.write()));
        }
    }

    pub fn remove(&mut self, entries: &dyn Entries) {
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

    fn run(summary: &str, saved_at_ms: i64) -> KeptRun {
        KeptRun { summary: summary.into(), saved_at_ms, has_work: true, ..KeptRun::default() }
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

        let describe = |(key, kept): (String, Result<KeptRun, String>)| {
            format!("{key} {}", kept.map_or("unread".into(), |kept| kept.summary))
        };
        let all = Vec::from_iter(KeptRun::all(entries).into_iter().map(describe));
        assert_eq!(all, ["run:c first", "run:a second", "run:damaged unread"]);
    }
}
