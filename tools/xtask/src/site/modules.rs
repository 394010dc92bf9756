//! Builds the site's WebAssembly: the main module, the features that are split from it, and the
//! interpreter.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use anyhow::{Context, Result, anyhow};
use serde_json::Value;

use super::BuildProfile;
use crate::files::{read, read_text, remove_folder, short_hash, write};
use crate::setup::{self, WASM_TARGET};
use crate::workspace::{CommandExt, Workspace};

/// The same stack size as a native main thread, so that a script reaches the interpreter's own
/// limits before a stack overflow on every platform.
const INTERPRETER_STACK_BYTES: u32 = 8 << 20;
/// A hard cap on memory, in case the interpreter's own limits miss something.
const INTERPRETER_MEMORY_BYTES: u32 = 256 << 20;
/// The wasm-opt command. It enables the features that Rust's wasm target assumes.
const WASM_OPT: &str = "wasm-opt -Oz --strip-debug --strip-producers --strip-target-features \
    --enable-bulk-memory --enable-nontrapping-float-to-int --enable-sign-ext \
    --enable-mutable-globals --enable-reference-types --enable-multivalue";

/// What the JavaScript must know in order to load the page's modules.
pub struct PageModules {
    /// wasm-bindgen's JavaScript.
    pub glue: String,
    pub features: Features,
}

/// The files of each feature. Code that several features share is in files of its own.
type Features = BTreeMap<String, Vec<String>>;

/// Starts the long part of a release build, so that other work can use the core that it leaves idle.
/// The real build then finds it done, or repeats it and reports its errors.
pub fn start_compiling_page(workspace: &Workspace) -> Result<Child> {
    let mut build = page_build(workspace, BuildProfile::Release)?;
    build.stderr(Stdio::null()).spawn().context("could not start cargo")
}

fn page_build(workspace: &Workspace, profile: BuildProfile) -> Result<Command> {
    const PAGE: &str = "--package setpoint-web --bin setpoint-page";
    match profile {
        BuildProfile::Debug => cargo_rustc(workspace, profile, PAGE, &[]),
        BuildProfile::Release => {
            // The splitter finds out from the relocations which code and data each feature uses.
            let keep_relocations = ["-Clink-arg=--emit-relocs".into()];
            cargo_rustc(workspace, profile, &format!("{PAGE} --features split"), &keep_relocations)
        }
    }
}

/// Builds the engine and the UI. A release is split into the features that web/src/features.rs
/// lists. A debug build is too large to split on every change.
pub fn publish_page(
    workspace: &Workspace,
    site: &Path,
    profile: BuildProfile,
) -> Result<PageModules> {
    let folder = compile(workspace, profile, page_build(workspace, profile)?)?;
    let linked = folder.join("setpoint-page.wasm");
    let main = folder.join("page").join("main.wasm");
    remove_folder(&folder.join("page"))?;
    write(&main, read(&linked)?)?;
    let features = match profile {
        BuildProfile::Debug => Features::new(),
        BuildProfile::Release => publish_features(workspace, &main, site)?,
    };

    workspace
        .command("wasm-bindgen --target no-modules --no-typescript")
        // The features import the main module's memory, table and stack pointer.
        .arg("--keep-lld-exports")
        .arg("--out-dir")
        .args([&folder.join("page"), &main])
        .run()?;
    publish(workspace, &main.with_file_name("main_bg.wasm"), &site.join("setpoint.wasm"), profile)?;
    Ok(PageModules { glue: read_text(&main.with_extension("js"))?, features })
}

/// Moves the features out of the module, and into the site.
fn publish_features(workspace: &Workspace, module: &Path, site: &Path) -> Result<Features> {
    let whole = read(module)?;
    let mut options = wasm_split_cli_support::Options::new(&whole);
    options.output_dir = module.parent().context("the module is in no folder")?;
    options.main_out_path = module;
    let split = wasm_split_cli_support::transform(options)
        .map_err(|error| anyhow!("could not split the module: {error:#}"))?;

    // A feature fits only the module that it was split from. With these names, a page that is open
    // during an upgrade cannot be given the features of the next release.
    let build = short_hash(&whole);
    let site_path = |stem: &str| format!("features/{stem}.{build}.wasm");
    for feature in &split.split_modules {
        let stem = feature.file_stem().unwrap_or_default().to_string_lossy();
        publish(workspace, feature, &site.join(site_path(&stem)), BuildProfile::Release)?;
    }
    let site_paths = |stems: Vec<String>| stems.iter().map(|stem| site_path(stem)).collect();
    Ok(split.prefetch_map.into_iter().map(|(name, stems)| (name, site_paths(stems))).collect())
}

/// Builds the interpreter module, which runs controller scripts.
pub fn publish_interpreter(
    workspace: &Workspace,
    site: &Path,
    profile: BuildProfile,
) -> Result<()> {
    let build = cargo_rustc(
        workspace,
        profile,
        "--package setpoint-interpreter",
        &[
            // Stripped in any profile: Chromium refuses to compile over 8 MB synchronously.
            "-Cstrip=symbols".into(),
            format!("-Clink-arg=-zstack-size={INTERPRETER_STACK_BYTES}"),
            format!("-Clink-arg=--max-memory={INTERPRETER_MEMORY_BYTES}"),
        ],
    )?;
    let built = compile(workspace, profile, build)?.join("setpoint_interpreter.wasm");
    publish(workspace, &built, &site.join("interpreter.wasm"), profile)
}

/// The command that compiles one Cargo target for the browser.
fn cargo_rustc(
    workspace: &Workspace,
    profile: BuildProfile,
    target: &str,
    rustc_flags: &[String],
) -> Result<Command> {
    let cargo_profile = if profile == BuildProfile::Release { "wasm" } else { "dev" };
    let mut command = setup::wasm_toolchain(workspace)?
        .command(&format!("cargo rustc {target} --target {WASM_TARGET} --profile {cargo_profile}"));
    command.arg("--").args(rustc_flags);
    Ok(command)
}

/// Runs a build, and returns the folder that holds the result.
fn compile(workspace: &Workspace, profile: BuildProfile, mut build: Command) -> Result<PathBuf> {
    build.run()?;
    let folder = if profile == BuildProfile::Release { "wasm" } else { "debug" };
    let metadata = workspace.command("cargo metadata --no-deps --format-version 1").try_output();
    let metadata: Value = serde_json::from_str(&metadata.context("`cargo metadata` failed")?)?;
    let root = metadata["target_directory"].as_str().context("Cargo names no target directory")?;
    Ok([root, WASM_TARGET, folder].iter().collect())
}

/// Copies a module into the site, and in a release optimises it there.
fn publish(workspace: &Workspace, from: &Path, to: &Path, profile: BuildProfile) -> Result<()> {
    write(to, read(from)?)?;
    if profile == BuildProfile::Debug {
        return Ok(());
    }
    if let Err(error) = setup::wasm_opt(workspace) {
        eprintln!("warning: {error:#}");
        eprintln!("warning: going on without wasm-opt; the site works, but is larger");
        return Ok(());
    }
    workspace.command(WASM_OPT).arg(to).arg("--output").arg(to).run()
}
