//! A text that the learner has written, with the versions that it has replaced.
//!
//! The latest has a key of its own, so that a small store can hold it without the others.

use setpoint_api::{Value, map};

use super::entries::{KeyValueStore, read_json, write_json};
use super::keys::EARLIER;

const FORMAT: &str = "setpoint-texts";
const MAX_VERSIONS: usize = 12;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct TextVersion {
    pub text: String,
    /// The file name, if the text is a script.
    pub file: String,
    /// The step of the lesson in which a script was written.
    pub step: usize,
}

impl TextVersion {
    pub fn of(text: String) -> TextVersion {
        TextVersion { text, ..TextVersion::default() }
    }
}

/// Returns the versions, the latest first.
pub fn load(entries: &dyn KeyValueStore, key: &str) -> Vec<TextVersion> {
    let mut versions = entries.read(key, parse).unwrap_or_default();
    versions.extend(entries.read(&format!("{EARLIER}{key}"), parse).unwrap_or_default());
    versions
}

/// Makes `version` the latest. It takes the place of the one whose text is `edited`, and of no
/// other.
pub fn put(entries: &dyn KeyValueStore, key: &str, version: TextVersion, edited: Option<&str>) {
    let mut versions = load(entries, key);
    // An import may have added more than the limit, and those are kept.
    let room = versions.len().max(MAX_VERSIONS);
    versions.retain(|other| {
        let text = other.text.as_str();
        Some(text) != edited && text != version.text && !text.trim().is_empty()
    });
    versions.insert(0, version);
    versions.truncate(room);
    save(entries, key, versions);
}

/// Puts these versions before the stored ones, and drops none.
pub fn merge(entries: &dyn KeyValueStore, key: &str, mut versions: Vec<TextVersion>) {
    let mut own = load(entries, key);
    own.retain(|own| versions.iter().all(|version| version.text != own.text));
    versions.extend(own);
    save(entries, key, versions);
}

/// Returns the next version after the one on screen, and makes it the latest. Repeated calls cycle
/// through them all.
pub fn go_back(entries: &dyn KeyValueStore, key: &str, shown: &str) -> Option<TextVersion> {
    let mut versions = load(entries, key);
    if let Some(index) = versions.iter().position(|version| version.text == shown) {
        let left = versions.remove(index);
        versions.push(left);
    }
    let earlier = versions.first().filter(|version| version.text != shown).cloned();
    save(entries, key, versions);
    earlier
}

fn save(entries: &dyn KeyValueStore, key: &str, versions: Vec<TextVersion>) {
    let (latest, earlier) = versions.split_at(versions.len().min(1));
    // The earlier versions are written first, since one of them may so far be stored only as the
    // latest.
    for (key, versions) in [(format!("{EARLIER}{key}").as_str(), earlier), (key, latest)] {
        let text = (!versions.is_empty()).then(|| write(versions));
        if entries.get(key) != text {
            entries.set(key, text.as_deref());
        }
    }
}

fn write(versions: &[TextVersion]) -> String {
    let fields = |TextVersion { text, file, step }: &TextVersion| {
        map! { "file" => file.as_str(), "step" => *step as i64, "text" => text.as_str() }
    };
    write_json(FORMAT, map! { "texts" => Value::from_iter(versions.iter().map(fields)) })
}

pub fn parse(text: &str) -> Result<Vec<TextVersion>, String> {
    let version = |fields: &Value| {
        Ok(TextVersion {
            text: fields["text"].as_str().ok_or("A text is missing.")?.into(),
            file: fields["file"].str().into(),
            step: fields["step"].int().try_into().unwrap_or_default(),
        })
    };
    read_json(FORMAT, text)?["texts"].items().iter().map(version).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::storage::entries::memory;

    fn texts(entries: &dyn KeyValueStore) -> Vec<String> {
        load(entries, "key").into_iter().map(|version| version.text).collect()
    }

    #[test]
    fn an_edit_replaces_only_the_version_that_it_was_made_to() {
        let entries = &*memory::holding(&[]);
        put(entries, "key", TextVersion::of("a".into()), None);
        put(entries, "key", TextVersion::of("ab".into()), Some("a"));
        assert_eq!(texts(entries), ["ab"]);
        // A tab that has not seen that edit makes another.
        put(entries, "key", TextVersion::of("ac".into()), Some("a"));
        assert_eq!(texts(entries), ["ac", "ab"]);
    }

    #[test]
    fn going_back_reaches_every_version_and_loses_none() {
        let entries = &*memory::holding(&[]);
        for text in ["a", "b", "c", "c"] {
            put(entries, "key", TextVersion::of(text.into()), None);
        }
        let mut shown = String::from("the starter");
        let mut seen = String::new();
        for _ in 0..4 {
            shown = go_back(entries, "key", &shown).unwrap().text;
            seen += &shown;
        }
        assert_eq!(seen, "cbac");
    }
}
