//! Optimises the modules that Cargo and wasm-bindgen have built, and writes them into the site.

use std::env;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde_json::Value;

use crate::files::{read, write};
use crate::setup::{self, WASM_TARGET};
use crate::split::without_custom_sections;
use crate::workspace::{CommandExt, Workspace};

pub const MAIN_MODULE: &str = "setpoint.wasm";
/// The same stack size as a native main thread, so that a script reaches the interpreter's own
/// limits before a stack overflow on every platform.
const INTERPRETER_STACK_BYTES: u32 = 8 << 20;
/// A hard cap on memory, in case the interpreter's own limits miss something.
const INTERPRETER_MEMORY_BYTES: u32 = 256 << 20;
/// The wasm-opt command. It enables the features that Rust's wasm target assumes.
const WASM_OPT: &str = "wasm-opt -Oz --enable-bulk-memory --enable-nontrapping-float-to-int \
    --enable-sign-ext --enable-mutable-globals --enable-reference-types --enable-multivalue";

/// Writes the unsplit module, with the engine and the UI, from wasm-bindgen's output.
pub fn publish_whole(workspace: &Workspace, bindgen_wasm: &[u8], site: &Path) -> Result<()> {
    publish(workspace, bindgen_wasm, &site.join(MAIN_MODULE), "")
}

/// Writes the first half of the split module, skipping four wasm-opt passes. Inlining and
/// reordering would make it compress worse, its function table is filled in only later, and the
/// zeros in its data cost less than gaps would.
pub fn publish_first_half(workspace: &Workspace, first: &[u8], path: &Path) -> Result<()> {
    publish(
        workspace,
        first,
        path,
        "inlining-optimizing reorder-functions directize memory-packing",
    )
}

/// Builds and writes the interpreter module, which runs controller scripts.
pub fn publish_interpreter(workspace: &Workspace, site: &Path) -> Result<()> {
    setup::wasm_toolchain(workspace)?
        .command("cargo rustc --package setpoint-interpreter")
        .args(["--target", WASM_TARGET, "--profile", if is_release() { "wasm" } else { "dev" }])
        // Stripped in any profile: Chromium refuses to compile over 8 MB synchronously.
        .args(["--", "-Cstrip=symbols"])
        .arg(format!("-Clink-arg=-zstack-size={INTERPRETER_STACK_BYTES}"))
        .arg(format!("-Clink-arg=--max-memory={INTERPRETER_MEMORY_BYTES}"))
        .run()?;
    let built = read(&artifact_path(workspace, "setpoint_interpreter.wasm")?)?;
    publish(workspace, &built, &site.join("interpreter.wasm"), "")
}

/// Returns the path of a module in Cargo's target directory.
pub fn artifact_path(workspace: &Workspace, name: &str) -> Result<PathBuf> {
    let metadata = workspace.command("cargo metadata --no-deps --format-version 1").try_output();
    let metadata: Value = serde_json::from_str(&metadata.context("`cargo metadata` failed")?)?;
    let target =
        metadata["target_directory"].as_str().context("Cargo names no target directory")?;
    let profile = if is_release() { "wasm" } else { "debug" };
    Ok([target, WASM_TARGET, profile, name].iter().collect())
}

fn is_release() -> bool {
    env::var("TRUNK_PROFILE").is_ok_and(|profile| profile == "release")
}

fn publish(workspace: &Workspace, bytes: &[u8], module: &Path, skipped_passes: &str) -> Result<()> {
    if !is_release() {
        return write(module, bytes);
    }
    write(module, without_custom_sections(bytes)?)?;
    if let Err(error) = setup::wasm_opt(workspace) {
        eprintln!("warning: {error:#}");
        eprintln!("warning: going on without wasm-opt; the site works, but is larger");
        return Ok(());
    }
    let skips = skipped_passes.split_whitespace().map(|pass| format!("--skip-pass={pass}"));
    workspace.command(WASM_OPT).args(skips).arg(module).arg("--output").arg(module).run()
}
