//! Finds each tool that a task needs, and installs it if it is missing.

mod browser;
mod firefox;
mod generators;
mod node;
mod rust;
mod tools;

pub use browser::browser;
pub use firefox::firefox;
pub use generators::site_generators;
pub use node::{esbuild, node, node_packages, npm};
pub use rust::{WASM_TARGET, component, wasm_toolchain};
pub use tools::{cargo_fuzz, trunk, wasm_bindgen, wasm_opt};

use std::path::Path;

use anyhow::{Context, Result};

use crate::workspace::{CommandExt, Workspace, announce};

pub fn install_from_conda_forge(
    workspace: &Workspace,
    prefix: &Path,
    packages: &[&str],
) -> Result<()> {
    workspace.find("micromamba").context("micromamba is not installed")?;
    announce(format!("Installing {} from conda-forge", packages.join(" and ")));
    let verb = if prefix.join("conda-meta").is_dir() { "install" } else { "create" };
    workspace
        .command(&format!("micromamba {verb} --yes --override-channels --channel conda-forge"))
        .arg("--prefix")
        .arg(prefix)
        .args(packages)
        .run()
}
