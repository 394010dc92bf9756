//! mdBook and MkDocs Material, which the browser tests build the examples with.

use std::path::PathBuf;

use anyhow::{Context, Result};

use super::install_from_conda_forge;
use super::tools::from_conda_forge_or_source;
use crate::workspace::{Run, Workspace, announce};

const PYTHON_PACKAGES: [&str; 2] = ["mkdocs==1.*", "mkdocs-material==9.*"];

/// The environment that tells the tests where each is.
pub fn site_generators(workspace: &Workspace) -> Result<[(&'static str, PathBuf); 2]> {
    let mdbook = from_conda_forge_or_source(workspace, "mdbook")?;
    Ok([("MDBOOK", mdbook), ("MKDOCS", mkdocs(workspace)?)])
}

/// In an environment of its own, as one on `PATH` may lack the theme.
fn mkdocs(workspace: &Workspace) -> Result<PathBuf> {
    let (venv, conda) = (workspace.cache.join("python"), workspace.cache.join("mkdocs"));
    let folder = if cfg!(windows) { "Scripts" } else { "bin" };
    let find =
        || [&venv, &conda].iter().find_map(|it| workspace.find(it.join(folder).join("mkdocs")));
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
