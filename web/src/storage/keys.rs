//! The keys under which each kind of work is kept. docs/storage.md lists them.

pub const PROGRESS: &str = "progress";
/// Set while the progress is one that a host has handed in, which may be for any lessons.
pub const PROGRESS_IS_HOSTS: &str = "progress-is-hosts";
pub const SETTINGS: &str = "settings";
/// The commands under the Up key.
pub const HISTORY: &str = "history";
/// Then an id.
pub const RUN: &str = "run:";
/// Then a lesson's name. The step in hand, with its run.
pub const LESSON_RUN: &str = "lesson:";
/// Then a lesson's name.
pub const SCRIPT: &str = "script:";
/// The script of the sandbox, and of the preview in the lesson editor.
pub const SANDBOX_SCRIPT: &str = "sandbox-script";
/// The text in the lesson editor.
pub const LESSON_DRAFT: &str = "lesson-draft";
/// What has been replaced in Apply YAML.
pub const MANIFEST: &str = "manifest";
/// What was typed in a `kubectl edit` that was cancelled.
pub const CANCELLED_EDIT: &str = "cancelled-edit";
/// Then the key of a text, whose earlier versions this holds.
pub const EARLIER: &str = "earlier:";

/// A tab's key: the key of the run that it has open.
pub const TAB_RUN: &str = "run";
/// A tab's key: where in the course an element is, since it has no address of its own.
pub const TAB_PLACE: &str = "place";
/// A tab's key, set by the host when no run is to be carried on with.
pub const TAB_AFRESH: &str = "afresh";

/// Whether the key holds the latest version of a text.
pub fn is_text(key: &str) -> bool {
    key.starts_with(SCRIPT)
        || [SANDBOX_SCRIPT, LESSON_DRAFT, MANIFEST, CANCELLED_EDIT].contains(&key)
}

/// What the learner calls it. `None` if losing it would be no loss of work.
pub fn describe(key: &str) -> Option<&'static str> {
    Some(match key {
        PROGRESS => "your progress",
        LESSON_DRAFT => "the lesson that you are writing",
        _ if [MANIFEST, CANCELLED_EDIT].contains(&key) || key.starts_with(EARLIER) => {
            "your earlier texts"
        }
        _ if is_text(key) => "your script",
        _ if key.starts_with(RUN) => "your commands",
        _ if key.starts_with(LESSON_RUN) => "the cluster as you left it",
        _ => return None,
    })
}
