//! Finds or installs Node and the npm packages that bundle and check the JavaScript.

use std::fs;
use std::process::Command;

use anyhow::{Context, Result};

use super::install_from_conda_forge;
use crate::workspace::{CommandExt, Workspace, announce};

/// A script that fails on too old a Node. The npm package reads its files through this function,
/// which came with Node 20.16.
const VERSION_CHECK: &str = "process.getBuiltinModule('node:fs')";

/// Puts `node` and `npm` on the workspace's `PATH`.
pub fn node(workspace: &Workspace) -> Result<()> {
    let is_recent = workspace.command("node --eval").arg(VERSION_CHECK).try_output().is_some();
    if !is_recent || workspace.find("npm").is_none() {
        install_from_conda_forge(workspace, &workspace.conda_prefix(), &["nodejs>=22"])
            .context("this needs Node 20.16 or later, with npm")?;
    }
    Ok(())
}

pub fn npm(workspace: &Workspace) -> Result<Command> {
    node(workspace)?;
    // On Windows the program is npm.cmd, which only a search of `PATH` finds.
    let program = workspace.find("npm").context("Node was installed, but npm is not on PATH")?;
    let mut npm = workspace.program(program);
    npm.env("NPM_CONFIG_UPDATE_NOTIFIER", "false");
    Ok(npm)
}

/// Makes node_modules/ hold what package-lock.json lists.
pub fn node_packages(workspace: &Workspace) -> Result<()> {
    let lock = fs::read(workspace.root.join("package-lock.json"))?;
    let stamp = workspace.root.join("node_modules").join(".installed-from");
    let mut npm = npm(workspace)?;
    if fs::read(&stamp).is_ok_and(|installed| installed == lock) {
        return Ok(());
    }
    announce("Installing the packages in package-lock.json");
    npm.args(["ci", "--prefer-offline", "--ignore-scripts", "--no-audit", "--no-fund"]).run()?;
    Ok(fs::write(stamp, lock)?)
}

/// Starts the esbuild that [`node_packages`] has installed.
pub fn esbuild(workspace: &Workspace) -> Result<Command> {
    // On Windows the program is esbuild.cmd, which only a search finds.
    let program = workspace.find(workspace.root.join("node_modules/.bin/esbuild"));
    Ok(workspace.program(program.context("node_modules/ has no esbuild: run `npm ci`")?))
}
