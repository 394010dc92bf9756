//! Migrates what the first release stored to the current keys. An old entry is removed only once it
//! has been read.

use setpoint_course::lesson::CourseProgress;

use super::entries::{KeyValueStore, UNREAD, read_json};
use super::keys::{LESSON_DRAFT, PROGRESS, SCRIPT};
use super::stored_run::StoredRun;
use super::versions::{self, TextVersion};

/// The empty key names the scope itself. The first release stored a lab's progress there, and in
/// the per-tab store a tab's runs.
pub const WHOLE_SCOPE: &str = "";
const DRAFT: &str = "draft";
const LAST_SCRIPT: &str = "script";

pub fn from_first_release(entries: &dyn KeyValueStore) {
    if let Some(progress) = entries.read(WHOLE_SCOPE, lab_progress) {
        merge_progress(entries, &progress);
        entries.set(WHOLE_SCOPE, None);
    }
    merge_unread_progress(entries);
    if let Some(text) = entries.get(DRAFT) {
        versions::put(entries, LESSON_DRAFT, TextVersion::of(text), None);
        entries.set(DRAFT, None);
    }
    if let Some((lesson, version)) = entries.read(LAST_SCRIPT, script) {
        versions::put(entries, &format!("{SCRIPT}{lesson}"), version, None);
        entries.set(LAST_SCRIPT, None);
    }
}

/// Progress may have been set aside by an older Setpoint, or by a tab that had no room for it.
pub fn merge_unread_progress(entries: &dyn KeyValueStore) {
    for key in entries.keys_under(&format!("{UNREAD}{PROGRESS}")) {
        if let Ok(progress) = CourseProgress::parse(&entries.get(&key).unwrap_or_default()) {
            merge_progress(entries, &progress);
            entries.set(&key, None);
        }
    }
}

pub fn merge_progress(entries: &dyn KeyValueStore, other: &CourseProgress) {
    let mut progress = entries.read(PROGRESS, CourseProgress::parse).unwrap_or_default();
    progress.merge(other);
    entries.set(PROGRESS, Some(&progress.to_string()));
}

/// Stores the runs of a tab's snapshot, and returns the key of the one that was open.
///
/// The snapshot is a line such as `setpoint-tab-1 playing`, and then a line for each run, the
/// latest first: its title, a tab, and the saved run.
pub fn tab_runs(
    entries: &dyn KeyValueStore,
    snapshot: &str,
    new_key: &dyn Fn() -> String,
    now_ms: f64,
) -> Option<String> {
    let mut lines = snapshot.lines();
    let is_playing = lines.next()?.strip_prefix("setpoint-tab-1 ")? == "playing";
    let known = StoredRun::all(entries);
    let mut keys = Vec::new();
    for (age, line) in (0..).zip(lines) {
        let (title, run) = line.split_once('\t').unwrap_or(("", line));
        // If the store was full, the snapshot stayed, and some of its runs may be migrated already.
        let same = known.iter().find(|(_, kept)| kept.as_ref().is_ok_and(|kept| kept.run == run));
        let key = same.map_or_else(new_key, |(key, _)| key.clone());
        let kept = StoredRun {
            summary: title.into(),
            has_work: true,
            is_playing: is_playing && age == 0,
            saved_at_ms: now_ms as i64 - age,
            run: run.into(),
            ..StoredRun::default()
        };
        if same.is_none() {
            entries.set(&key, Some(&kept.write()));
        }
        keys.push(key);
    }
    keys.into_iter().next()
}

fn lab_progress(text: &str) -> Result<CourseProgress, String> {
    CourseProgress::parse(read_json("setpoint-lab", text)?["progress"].str())
}

/// Parses a stored script: a line of four tab-separated fields, and then the script's text.
fn script(kept: &str) -> Result<(String, TextVersion), String> {
    let parts = || {
        let (heading, text) = kept.split_once('\n')?;
        let (lesson, rest) =
            heading.strip_prefix("setpoint-script 1\t#lesson=")?.split_once('\t')?;
        let (step, file) = rest.split_once('\t')?;
        let version =
            TextVersion { text: text.into(), file: file.into(), step: step.parse().ok()? };
        Some((lesson.into(), version))
    };
    parts().ok_or("It is not a script that Setpoint kept.".into())
}

#[cfg(test)]
mod tests {
    use setpoint::SavedRun;

    use super::*;
    use crate::storage::entries::memory;

    #[test]
    fn the_progress_draft_and_script_of_the_first_release_are_all_there() {
        let long_name = "a-title-of-an-own-lesson-that-is-longer-than-forty-eight-letters";
        let lab = format!(
            r#"{{"format":"setpoint-lab","version":1,"progress":"setpoint-1 {long_name}:3:rw"}}"#
        );
        let entries = &*memory::holding(&[
            ("", &lab),
            ("progress", "setpoint-1 labels:2:rw"),
            ("unread-progress", "setpoint-2 labels:1:"),
            ("draft", "# Mine"),
            ("script", "setpoint-script 1\t#lesson=a\t2\tcount.rhai\nlog(1);\n"),
        ]);
        from_first_release(entries);

        assert_eq!(entries.keys(), ["lesson-draft", "progress", "script:a", "unread-progress"]);
        let progress = entries.get("progress").unwrap();
        assert_eq!(progress, format!("setpoint-1 {long_name}:3:rw labels:2:rw"));
        assert_eq!(versions::load(entries, "lesson-draft"), [TextVersion::of("# Mine".into())]);
        let script = TextVersion { text: "log(1);\n".into(), file: "count.rhai".into(), step: 2 };
        assert_eq!(versions::load(entries, "script:a"), [script]);
    }

    #[test]
    fn a_tab_of_the_first_release_carries_on_with_its_run() {
        let entries = &*memory::holding(&[]);
        let snapshot = include_str!("version-1.snapshot");
        assert_eq!(tab_runs(entries, snapshot, &|| "run:a".into(), 9.0).unwrap(), "run:a");
        assert_eq!(tab_runs(entries, snapshot, &|| "run:b".into(), 9.0).unwrap(), "run:a");

        let kept = StoredRun::parse(&entries.get("run:a").unwrap()).unwrap();
        assert!(kept.is_playing && SavedRun::parse(&kept.run).is_ok());
        assert_eq!(kept.summary, "0:58, after the scene");
        let later = snapshot.replacen("tab-1", "tab-2", 1);
        assert_eq!(tab_runs(entries, &later, &|| "run:c".into(), 9.0), None);
    }
}
