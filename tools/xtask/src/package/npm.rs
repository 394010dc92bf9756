//! The npm tarball: the site's files, with a manifest and types.

use std::fs;
use std::path::Path;

use anyhow::Result;

use super::read_files;
use crate::files::{list_files, read_text, remove_folder, write};
use crate::setup;
use crate::workspace::{CommandExt, Workspace};

const FROM_CHECKOUT: [&str; 6] = [
    "LICENSE-APACHE",
    "LICENSE-MIT",
    "web/js/index.d.ts",
    "web/npm/README.md",
    "web/npm/element.d.ts",
    "web/npm/element.js",
];

pub fn pack(workspace: &Workspace, site: &Path, out: &Path) -> Result<()> {
    let mut npm = setup::npm(workspace)?;
    let folder = out.join("npm");
    for (name, bytes) in read_files(site, list_files(site)?)? {
        write(&folder.join("site").join(name), bytes)?;
    }
    for path in FROM_CHECKOUT {
        let name = path.rsplit('/').next().unwrap_or(path);
        fs::copy(workspace.root.join(path), folder.join(name))?;
    }
    let manifest = read_text(&workspace.root.join("web/npm/package.json"))?;
    write(&folder.join("package.json"), manifest.replace("0.0.0", env!("CARGO_PKG_VERSION")))?;

    npm.args(["pack", "--silent", "--pack-destination", ".."]).current_dir(&folder).run()?;
    remove_folder(&folder)
}
