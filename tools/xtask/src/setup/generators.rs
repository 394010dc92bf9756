//! Finds or installs mdBook and MkDocs Material, with which the browser tests build the examples.

use std::path::PathBuf;

use anyhow::{Context, Result};

use super::install_from_conda_forge;
use super::tools::from_conda_forge_or_source;
use crate::workspace::{CommandExt, Workspace, announce};

const PYTHON_PACKAGES: [&str; 2] = ["mkdocs==1.*", "mkdocs-material==9.*"];

/// Returns the environment variables that tell the tests where the two programs are.
pub fn site_generators(workspace: &Workspace) -> Result<[(&'static str, PathBuf); 2]> {
    let mdbook = from_conda_forge_or_source(workspace, "mdbook")?;
    Ok([("MDBOOK", mdbook), ("MKDOCS", mkdocs(workspace)?)])
}

/// Installs MkDocs in its own Python environment, as a copy on `PATH` may lack the Material theme.
fn mkdocs(workspace: &Workspace) -> Result<PathBuf> {
    let venv = workspace.cache.join("python");
    let conda = workspace.cache.join("mkdocs");
    let folder = if cfg!(windows) { "Scripts" } else { "bin" };
    let find = || {
        [&venv, &conda].iter().find_map(|prefix| workspace.find(prefix.join(folder).join("mkdocs")))
    };
    if let Some(found) = find() {
        return Ok(found);
    }
    announce(format!("Installing MkDocs Material into {}", venv.display()));
    let from_pypi = workspace.command("python3 -m venv --clear").arg(&venv).run().and_then(|()| {
        let mut python = workspace.program(venv.join(folder).join("python"));
        python.args(["-m", "pip", "install", "--quiet"]).args(PYTHON_PACKAGES).run()
    });
    if let Err(error) = from_pypi {
        eprintln!("note: {error:#}");
        install_from_conda_forge(workspace, &conda, &["mkdocs=1", "mkdocs-material=9"])
            .context("these tests need Python 3 with its venv module")?;
    }
    find().context("MkDocs was installed, but its program is missing")
}
