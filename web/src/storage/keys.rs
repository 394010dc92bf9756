//! The keys under which each kind of work is kept. docs/reference/formats.md lists them.

pub const PROGRESS: &str = "progress";
/// Set while the progress is one that a host has supplied, which may be for any lessons.
pub const PROGRESS_IS_FROM_HOST: &str = "progress-is-hosts";
pub const SETTINGS: &str = "settings";
/// The terminal's command history.
pub const HISTORY: &str = "history";
/// A prefix, followed by an id: a sandbox run.
pub const RUN: &str = "run:";
/// A prefix, followed by a lesson's name: the current step, with its run.
pub const LESSON_RUN: &str = "lesson:";
/// A prefix, followed by a lesson's name: the learner's script.
pub const SCRIPT: &str = "script:";
/// The script of the sandbox, and of the preview in the lesson editor.
pub const SANDBOX_SCRIPT: &str = "sandbox-script";
/// The text in the lesson editor.
pub const LESSON_DRAFT: &str = "lesson-draft";
/// The pasted texts that have been replaced in the editor.
pub const MANIFEST: &str = "manifest";
/// What was typed in a `kubectl edit` that was cancelled.
pub const CANCELLED_EDIT: &str = "cancelled-edit";
/// A prefix, followed by the key of a text: the earlier versions of that text.
pub const EARLIER: &str = "earlier:";

/// Per tab: the key of the run that the tab has open.
pub const TAB_RUN: &str = "run";
/// Per tab: the route of an embedded lab, which has no URL of its own.
pub const TAB_ROUTE: &str = "place";
/// Per tab: set by the host when no run is to be resumed.
pub const TAB_START_FRESH: &str = "afresh";

/// Whether the key holds the latest version of a text.
pub fn is_text(key: &str) -> bool {
    key.starts_with(SCRIPT)
        || [SANDBOX_SCRIPT, LESSON_DRAFT, MANIFEST, CANCELLED_EDIT].contains(&key)
}

/// Describes the entry to the learner. Returns `None` if the entry holds no work.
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
