//! The person's own editor, for `kubectl edit`.

use std::io::{self, Write};
use std::process::Command;
use std::{env, fs};

use setpoint::Draft;

use crate::disk;

const VARIABLES: [&str; 2] = ["KUBE_EDITOR", "EDITOR"];
const FALLBACK: &str = if cfg!(windows) { "notepad" } else { "vi" };

/// The text as the editor left it. `None`, with a message, if the editor could not be used.
pub fn edit(draft: &Draft) -> Option<String> {
    let chosen = VARIABLES.iter().filter_map(|name| env::var(name).ok());
    let editor = chosen.into_iter().find(|it| !it.trim().is_empty()).unwrap_or(FALLBACK.into());
    for hint in &draft.hints {
        _ = writeln!(io::stderr(), "note: line {}: {}", hint.line, hint.text);
    }
    let complain = |error: &io::Error| {
        _ = writeln!(
            io::stderr(),
            "setpoint: the editor `{editor}` failed: {}",
            disk::reason(error)
        );
    };
    launch(&editor, &draft.text).inspect_err(complain).ok()
}

fn launch(editor: &str, text: &str) -> io::Result<String> {
    let folder = tempfile::tempdir()?;
    let path = folder.path().join("kubectl-edit.yaml");
    fs::write(&path, text)?;
    let mut words = editor.split_whitespace();
    let status = Command::new(words.next().unwrap_or(editor)).args(words).arg(&path).status()?;
    if !status.success() {
        return Err(io::Error::other(status.to_string()));
    }
    setpoint::decode(&disk::read_bounded(fs::File::open(path)?)?).map_err(io::Error::other)
}
