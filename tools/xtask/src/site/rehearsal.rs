//! Splits the page's module by what the first lesson runs, which a browser finds out by playing it.

use std::path::Path;

use anyhow::{Context, Result};

use super::modules::{MAIN_MODULE, artifact_path, publish_first_half};
use crate::files::{list_files, read, remove_folder, write};
use crate::setup;
use crate::split::{split, with_probes};
use crate::workspace::{CommandExt, Workspace, announce};

/// The environment variable that turns splitting on. Splitting is too slow to do on every change.
pub const SPLIT_VARIABLE: &str = "SETPOINT_REHEARSE";
pub const FIRST_HALF: &str = "page-first.wasm";
pub const SECOND_HALF: &str = "page-rest.wasm";

/// Adds the two halves to `site`, which must already work with the unsplit module. `bindgen_wasm`
/// is wasm-bindgen's output.
pub fn publish_halves(workspace: &Workspace, bindgen_wasm: &[u8], site: &Path) -> Result<()> {
    announce("Rehearsing the first lesson, to learn which code it needs");
    let folder = workspace.root.join("target").join("rehearsal");
    let copy = folder.join("site");
    let marks = folder.join("marks");
    remove_folder(&folder)?;
    for name in list_files(site)? {
        write(&copy.join(&name), read(&site.join(&name))?)?;
    }
    write(&copy.join(MAIN_MODULE), with_probes(bindgen_wasm)?)?;
    workspace
        .command("cargo run --package setpoint-browser-tests --features chromium")
        .args(["--example", "rehearsal"])
        .args([&copy, &marks])
        .envs(setup::browser(workspace)?)
        .run()?;

    let linked = read(&artifact_path(workspace, "setpoint-page.wasm")?)?;
    let halves =
        split(&linked, bindgen_wasm, &read(&marks)?).context("could not split the module")?;
    publish_first_half(workspace, &halves.first, &site.join(FIRST_HALF))?;
    write(&site.join(SECOND_HALF), halves.rest)
}
