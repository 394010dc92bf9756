//! Builds the second WebAssembly module, which runs controllers' scripts.

use std::env;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde_json::Value;

use crate::setup::{self, WASM_TARGET};
use crate::workspace::{Run, Workspace};

/// Set for Trunk when the site is a release, since Trunk itself is not told so without wasm-opt.
pub const RELEASE: &str = "SETPOINT_RELEASE";
/// As much as a program's main thread has, so that a script's limits come first everywhere.
const STACK_BYTES: u32 = 8 << 20;
/// A last bound, behind those that the interpreter keeps itself.
const MOST_MEMORY_BYTES: u32 = 256 << 20;
/// What Rust's target assumes. index.html gives the same for the page's module.
const WASM_OPT: &str = "wasm-opt -Oz --enable-bulk-memory --enable-nontrapping-float-to-int \
    --enable-sign-ext --enable-mutable-globals --enable-reference-types --enable-multivalue";

pub fn publish(workspace: &Workspace, site: &Path) -> Result<()> {
    let has_wasm_opt = env::var("TRUNK_PROFILE").is_ok_and(|it| it == "release");
    let is_release = has_wasm_opt || env::var_os(RELEASE).is_some();
    let (profile, folder) = if is_release { ("wasm", "wasm") } else { ("dev", "debug") };
    setup::wasm_toolchain(workspace)?
        .command("cargo rustc --package setpoint-interpreter")
        .args(["--target", WASM_TARGET, "--profile", profile])
        // Stripped in any profile: Chromium refuses to compile over 8 MB synchronously.
        .args(["--", "-Cstrip=symbols", &format!("-Clink-arg=-zstack-size={STACK_BYTES}")])
        .arg(format!("-Clink-arg=--max-memory={MOST_MEMORY_BYTES}"))
        .run()?;

    let built = target(workspace)?.join(WASM_TARGET).join(folder).join("setpoint_interpreter.wasm");
    let shipped = site.join("interpreter.wasm");
    if has_wasm_opt {
        return workspace.command(WASM_OPT).arg(built).arg("--output").arg(shipped).run();
    }
    fs::copy(&built, shipped).with_context(|| format!("could not copy {}", built.display()))?;
    Ok(())
}

fn target(workspace: &Workspace) -> Result<PathBuf> {
    let metadata = workspace.command("cargo metadata --no-deps --format-version 1").answer();
    let metadata: Value = serde_json::from_str(&metadata.context("`cargo metadata` failed")?)?;
    Ok(metadata["target_directory"].as_str().context("Cargo names no target directory")?.into())
}
