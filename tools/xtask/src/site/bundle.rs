//! Bundles the JavaScript of web/js with esbuild: one file for each way to use Setpoint.

use std::path::Path;

use anyhow::Result;

use crate::files::{list_files, read, remove_folder, write};
use crate::setup;
use crate::workspace::{CommandExt, Workspace};

/// Classic scripts, which define no global. Each is built from its namesake in web/js/entries.
const SCRIPTS: [&str; 4] = ["embed.js", "page.js", "scorm.js", "setpoint.js"];
const MODULES: [&str; 1] = ["module.js"];

/// Writes the bundles into `site`. `generated` holds the name and text of each module that
/// web/js/generated only declares.
pub fn write_all(workspace: &Workspace, site: &Path, generated: &[(&str, String)]) -> Result<()> {
    // The generated modules differ between builds that may run at once, so each has its own copy of
    // the sources.
    let originals = workspace.root.join("web/js");
    let sources = site.join("sources");
    for name in list_files(&originals)? {
        write(&sources.join(&name), read(&originals.join(&name))?)?;
    }
    for (name, text) in generated {
        write(&sources.join("generated").join(name), text)?;
    }
    for (format, entries) in [("iife", &SCRIPTS[..]), ("esm", &MODULES[..])] {
        setup::esbuild(workspace)?
            .args(entries.iter().map(|name| sources.join("entries").join(name)))
            .args(["--bundle", "--log-level=warning"])
            // wasm-bindgen lists the loaders' module once for each feature.
            .arg("--log-override:duplicate-object-key=silent")
            // Names are kept, so that the stack in a crash report can be read.
            .args(["--minify-whitespace", "--keep-names"])
            // Its `strict` keeps the classic scripts in strict mode, as their modules were.
            .arg("--tsconfig=tsconfig.json")
            .arg(format!("--format={format}"))
            .arg(format!("--outdir={}", site.display()))
            .run()?;
    }
    remove_folder(&sources)
}
