//! Exports and imports all of a learner's work as one file. An import adds to what is stored, and
//! removes nothing.

use setpoint_api::{Value, map};
use setpoint_course::lesson::{Bookmark, CourseProgress};

use super::entries::{KeyValueStore, UNREAD, read_json, write_json};
use super::keys::{self, EARLIER, PROGRESS, RUN};
use super::migrate::merge_progress;
use super::versions;

pub const FILE_NAME: &str = "setpoint-work.json";
const FORMAT: &str = "setpoint-work";

pub fn export(entries: &dyn KeyValueStore) -> String {
    let mut all = map! {};
    for key in entries.keys() {
        all.set(&key, entries.get(&key));
    }
    write_json(FORMAT, map! { "entries" => all })
}

/// Whether the text claims to be such a file, even if it is damaged.
pub fn is_backup(text: &str) -> bool {
    let start: String = text.chars().filter(|letter| !letter.is_whitespace()).take(40).collect();
    start.contains(r#""entries""#) || start.contains(FORMAT)
}

pub fn import(entries: &dyn KeyValueStore, text: &str) -> Result<(), String> {
    let file = read_json(FORMAT, text.trim_start_matches('\u{feff}'))?;
    let all: &Value = &file["entries"];
    // Earlier versions go in first, so that the file's latest ends up as the latest.
    let (earlier, others): (Vec<_>, Vec<_>) =
        all.entries().partition(|(key, _)| key.starts_with(EARLIER));
    for (key, text) in earlier.into_iter().chain(others) {
        add(entries, key, text.str());
    }
    Ok(())
}

fn add(entries: &dyn KeyValueStore, key: &str, text: &str) {
    let keep_beside = |key: &str| entries.set(&entries.free_key(key, text), Some(text));
    let text_key = key.strip_prefix(EARLIER).unwrap_or(key);
    if key == PROGRESS {
        match CourseProgress::parse(text) {
            Ok(progress) => merge_progress(entries, &progress),
            Err(_) => keep_beside(&format!("{UNREAD}{key}")),
        }
    } else if keys::is_text(text_key) {
        match versions::parse(text) {
            Ok(all) => versions::merge(entries, text_key, all),
            Err(_) => keep_beside(&format!("{UNREAD}{key}")),
        }
    } else if key.starts_with(RUN) || key.starts_with(UNREAD) {
        keep_beside(key);
    } else if key.starts_with(keys::LESSON_RUN) {
        let own = entries.read(key, Bookmark::parse);
        match Bookmark::parse(text) {
            Ok(theirs) if own.is_none_or(|own| theirs.is_later_than(&own)) => {
                entries.set(key, Some(text))
            }
            Ok(_) => {}
            Err(_) => keep_beside(&format!("{UNREAD}{key}")),
        }
    } else if [keys::SETTINGS, keys::HISTORY].contains(&key) && entries.get(key).is_none() {
        entries.set(key, Some(text));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::storage::entries::memory;
    use crate::storage::{StoredRun, TextVersion, settings};

    const VERSION_1: &str = include_str!("version-1.work.json");

    #[test]
    fn version_1_of_every_entry_is_read() {
        let entries = &*memory::holding(&[]);
        assert!(is_backup(VERSION_1));
        import(entries, VERSION_1).unwrap();

        let kept = StoredRun::all(entries).remove(0).1.unwrap();
        assert_eq!((kept.name.as_str(), kept.unsent.prompt.as_str()), ("Mine", "kubectl get"));
        assert!(setpoint::SavedRun::parse(&kept.run).is_ok());
        let scripts = versions::load(entries, "script:count-and-create");
        assert_eq!(
            Vec::from_iter(scripts.iter().map(|script| &script.text)),
            ["log(2);", "log(1);"]
        );
        assert_eq!(settings::settings(entries)["theme"], "dark");
        assert_eq!(settings::history(entries), ["kubectl get pods"]);
        assert_eq!(entries.keys_under(UNREAD), [""; 0]);
    }

    #[test]
    fn loading_adds_to_what_is_there_and_loading_again_adds_nothing() {
        let entries = &*memory::holding(&[("progress", "setpoint-1 own:1:r"), ("run:1", "other")]);
        versions::put(entries, "script:count-and-create", TextVersion::of("own".into()), None);
        import(entries, VERSION_1).unwrap();
        let once = export(entries);
        import(entries, VERSION_1).unwrap();

        assert_eq!(export(entries), once);
        assert_eq!(entries.get("progress").unwrap(), "setpoint-1 labels:2:rw own:1:r");
        assert_eq!(entries.keys_under(RUN), ["run:1", "run:1-2"]);
        assert_eq!(versions::load(entries, "script:count-and-create").len(), 3);
    }

    #[test]
    fn a_file_that_cannot_be_read_changes_nothing() {
        let entries = &*memory::holding(&[]);
        let cut_short = import(entries, &VERSION_1[..200]).unwrap_err();
        assert!(cut_short.starts_with("It is damaged"), "{cut_short}");
        let later = r#"{"entries":{"progress":"setpoint-1"},"format":"setpoint-work","version":2}"#;
        assert_eq!(import(entries, later).unwrap_err(), "It comes from a newer Setpoint.");
        assert_eq!(entries.keys(), [""; 0]);
    }
}
