//! Splits the page's module by what the first lesson runs, which a browser finds out by playing it.

use std::path::Path;

use anyhow::{Context, Result};

use super::modules::{WHOLE, built, publish_first_half};
use crate::files::{names_under, read, remove_folder, write};
use crate::setup;
use crate::split::{split, with_probes};
use crate::workspace::{Run, Workspace, announce};

/// Set for Trunk when the page is to be split, which is too slow to do at every change.
pub const WANTED: &str = "SETPOINT_REHEARSE";
pub const FIRST_HALF: &str = "page-first.wasm";
pub const SECOND_HALF: &str = "page-rest.wasm";

/// `site` works as it is, with the whole module. `bound` is wasm-bindgen's output.
pub fn publish_halves(workspace: &Workspace, bound: &[u8], site: &Path) -> Result<()> {
    announce("Rehearsing the first lesson, to learn which code it needs");
    let folder = workspace.root.join("target").join("rehearsal");
    let (copy, marks) = (folder.join("site"), folder.join("marks"));
    remove_folder(&folder)?;
    for name in names_under(site)? {
        write(&copy.join(&name), read(&site.join(&name))?)?;
    }
    write(&copy.join(WHOLE), with_probes(bound)?)?;
    workspace
        .command("cargo run --package setpoint-browser-tests --features chromium")
        .args(["--example", "rehearsal"])
        .args([&copy, &marks])
        .envs(setup::browser(workspace)?)
        .run()?;

    let linked = read(&built(workspace, "setpoint-page.wasm")?)?;
    let halves = split(&linked, bound, &read(&marks)?).context("could not split the module")?;
    publish_first_half(workspace, &halves.first, &site.join(FIRST_HALF))?;
    write(&site.join(SECOND_HALF), halves.rest)
}
