//! Installs the WebAssembly target and the Rust components that a plain installation lacks.

use std::path::Path;

use anyhow::{Context, Result, ensure};

use super::install_from_conda_forge;
use crate::workspace::{CommandExt, Workspace, announce};

pub const WASM_TARGET: &str = "wasm32-unknown-unknown";

/// The conda-forge packages. The compiler and its standard library must have the same version.
const CONDA_RUST: [&str; 2] = ["rust=1.96.0", "rust-std-wasm32-unknown-unknown=1.96.0"];

/// Returns a workspace whose `PATH` has a Rust that can build WebAssembly. It prefers the user's
/// own.
pub fn wasm_toolchain(workspace: &Workspace) -> Result<Workspace> {
    if builds_wasm(workspace) {
        return Ok(workspace.clone());
    }
    let prefix = workspace.cache.join("rust");
    let fallback = workspace.with_prefix(&prefix)?;
    if builds_wasm(&fallback) {
        return Ok(fallback);
    }

    announce(format!("Adding Rust's {WASM_TARGET} target"));
    match workspace.command("rustup target add").arg(WASM_TARGET).run() {
        Ok(()) if builds_wasm(workspace) => return Ok(workspace.clone()),
        Ok(()) => eprintln!("note: the rustc on PATH is not the one that rustup manages"),
        Err(error) => eprintln!("note: {error:#}"),
    }

    install_from_conda_forge(workspace, &prefix, &CONDA_RUST).with_context(|| {
        format!(
            "this Rust has no {WASM_TARGET} target, and neither rustup nor conda-forge could \
             supply one. Install it the way Rust itself was installed, or get Rust from \
             https://rustup.rs"
        )
    })?;
    ensure!(builds_wasm(&fallback), "the Rust in {} is broken: delete it", prefix.display());
    Ok(fallback)
}

fn builds_wasm(workspace: &Workspace) -> bool {
    let libraries =
        workspace.command("rustc --print target-libdir --target").arg(WASM_TARGET).try_output();
    libraries.is_some_and(|folder| Path::new(&folder).is_dir())
}

/// Installs the rustup component if `cargo SUBCOMMAND` is missing, as it is in rustup's minimal
/// profile.
pub fn component(workspace: &Workspace, name: &str, subcommand: &str) -> Result<()> {
    if workspace.command("cargo").args([subcommand, "--version"]).try_output().is_some() {
        return Ok(());
    }
    announce(format!("Adding {name}"));
    let added = workspace.command("rustup component add").arg(name).run();
    added.with_context(|| format!("install {name} the way Rust itself was installed"))
}
