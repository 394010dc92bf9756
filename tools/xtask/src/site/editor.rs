//! Bundles the code editor, with the licences of the npm packages that it contains.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use serde_json::Value;

use crate::files::{read_text, write};
use crate::setup;
use crate::workspace::{CommandExt, Workspace};

pub const EDITOR_SCRIPT: &str = "editor.js";

pub fn publish(workspace: &Workspace, site: &Path) -> Result<()> {
    let script = site.join(EDITOR_SCRIPT);
    let report = site.join("editor.meta.json");
    setup::esbuild(workspace)?
        .arg(format!("web/js/entries/{EDITOR_SCRIPT}"))
        .args(["--bundle", "--minify", "--format=iife", "--log-level=warning"])
        .arg(format!("--outfile={}", script.display()))
        .arg(format!("--metafile={}", report.display()))
        .run()?;
    let metadata: Value = serde_json::from_str(&read_text(&report)?)?;
    fs::remove_file(report)?;

    let inputs = metadata["inputs"].as_object().context("esbuild listed no inputs")?;
    let mut notices = String::new();
    for folder in BTreeSet::from_iter(inputs.keys().filter_map(|path| package_folder(path))) {
        let licence = read_text(&workspace.root.join(folder).join("LICENSE"))?;
        let name = folder.rsplit("node_modules/").next().unwrap_or(folder);
        notices += &format!("\n{name}\n\n{}\n", licence.trim().replace("*/", "* /"));
    }
    // The notices are inside the script, so that no copy of it can lack them.
    write(
        &script,
        format!("/*! This file contains these packages.\n{notices}*/\n{}", read_text(&script)?),
    )
}

/// The folder of the npm package that a file belongs to, if any.
fn package_folder(path: &str) -> Option<&str> {
    let (_, inside) = path.rsplit_once("node_modules/")?;
    let depth = if inside.starts_with('@') { 2 } else { 1 };
    let (end, _) = inside.match_indices('/').nth(depth - 1)?;
    Some(&path[..path.len() - inside.len() + end])
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_file_belongs_to_the_innermost_package() {
        let paths =
            ["node_modules/@a/b/dist/c.js", "node_modules/a/node_modules/b/c.js", "web/a.js"];
        let expected = [Some("node_modules/@a/b"), Some("node_modules/a/node_modules/b"), None];
        assert_eq!(paths.map(super::package_folder), expected);
    }
}
