//! Finds or installs Trunk, wasm-bindgen and wasm-opt. They come from package registries, since not
//! every network allows downloads from GitHub.

use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};

use super::install_from_conda_forge;
use crate::workspace::{CommandExt, Workspace, announce};

const TRUNK_SERIES: &str = "0.21";
/// The oldest release that is known to read what current Rust emits.
const MIN_WASM_OPT_VERSION: u32 = 116;

pub fn trunk(workspace: &Workspace) -> Result<()> {
    let suitable = || version(workspace, "trunk").is_some_and(|v| in_series(&v, TRUNK_SERIES));
    if suitable() {
        return Ok(());
    }
    if !try_conda_forge(workspace, &format!("trunk={TRUNK_SERIES}")) {
        let options = format!("--version ^{TRUNK_SERIES} --locked");
        install_from_source(workspace, "trunk", &options)?;
    }
    ensure!(
        suitable(),
        "Trunk {TRUNK_SERIES} was installed, but {}",
        explain_unusable(workspace, "trunk")
    );
    Ok(())
}

/// Installs the wasm-bindgen CLI, which must have exactly the same version as the crate.
pub fn wasm_bindgen(workspace: &Workspace) -> Result<()> {
    let id = workspace.command("cargo pkgid wasm-bindgen").try_output().unwrap_or_default();
    let (_, wanted) = id.rsplit_once('@').context("Cargo.lock names no single wasm-bindgen")?;

    let unsuitable = || {
        let programs = ["wasm-bindgen", "wasm-bindgen-test-runner"];
        programs.into_iter().find(|program| version(workspace, program).as_deref() != Some(wanted))
    };
    if unsuitable().is_some() {
        // Its published lock file does not always build, and the default features only add TLS.
        let options = format!("--version ={wanted} --no-default-features");
        install_from_source(workspace, "wasm-bindgen-cli", &options)?;
    }
    match unsuitable() {
        None => Ok(()),
        Some(program) => {
            bail!("{program} was installed, but {}", explain_unusable(workspace, program))
        }
    }
}

/// Installs wasm-opt. Callers may ignore an error: the site works without it, and is only larger.
pub fn wasm_opt(workspace: &Workspace) -> Result<()> {
    let suitable = || {
        let release = version(workspace, "wasm-opt").and_then(|v| v.parse::<u32>().ok());
        release.is_some_and(|release| release >= MIN_WASM_OPT_VERSION)
    };
    if suitable() {
        return Ok(());
    }
    if !try_conda_forge(workspace, &format!("binaryen>={MIN_WASM_OPT_VERSION}")) {
        let has_compiler = cfg!(windows) || workspace.find("c++").is_some();
        ensure!(has_compiler, "building wasm-opt needs a C++ compiler");
        install_from_source(workspace, "wasm-opt", "--no-default-features")?;
    }
    ensure!(suitable(), "wasm-opt was installed, but {}", explain_unusable(workspace, "wasm-opt"));
    Ok(())
}

pub fn cargo_fuzz(workspace: &Workspace) -> Result<()> {
    ensure!(cfg!(windows) || workspace.find("c++").is_some(), "libFuzzer needs a C++ compiler");
    if workspace.find("cargo-fuzz").is_none() {
        install_from_source(workspace, "cargo-fuzz", "--locked")?;
    }
    Ok(())
}

/// Finds or installs any version of a program whose conda-forge package and crate share its name.
pub fn from_conda_forge_or_source(workspace: &Workspace, program: &str) -> Result<PathBuf> {
    if workspace.find(program).is_none() && !try_conda_forge(workspace, program) {
        install_from_source(workspace, program, "--locked")?;
    }
    workspace.find(program).with_context(|| explain_unusable(workspace, program))
}

/// Tries to install from conda-forge, which takes seconds where compiling takes minutes.
fn try_conda_forge(workspace: &Workspace, package: &str) -> bool {
    workspace.find("micromamba").is_some()
        && install_from_conda_forge(workspace, &workspace.conda_prefix(), &[package])
            .inspect_err(|error| eprintln!("note: {error:#}"))
            .is_ok()
}

fn install_from_source(workspace: &Workspace, package: &str, options: &str) -> Result<()> {
    let prefix = workspace.cargo_prefix();
    announce(format!("Compiling {package} into {} (once; some minutes)", prefix.display()));
    workspace
        .command(&format!("cargo install {package} {options} --force --root"))
        .arg(prefix)
        // These tools run for seconds, so full optimisation is not worth the longer build.
        .env("CARGO_PROFILE_RELEASE_OPT_LEVEL", "1")
        .env("CARGO_PROFILE_RELEASE_LTO", "false")
        .env("CARGO_PROFILE_RELEASE_CODEGEN_UNITS", "16")
        .env_remove("CARGO_TARGET_DIR")
        .run()
}

fn explain_unusable(workspace: &Workspace, program: &str) -> String {
    match workspace.find(program) {
        Some(path) => format!("{} comes first, and is broken or another version", path.display()),
        None => format!("no {program} appeared in {}", workspace.cache.display()),
    }
}

fn version(workspace: &Workspace, program: &str) -> Option<String> {
    let banner = workspace.command(program).arg("--version").try_output()?;
    version_in(&banner).map(str::to_owned)
}

fn version_in(banner: &str) -> Option<&str> {
    banner.split_whitespace().find(|word| word.starts_with(|c: char| c.is_ascii_digit()))
}

fn in_series(version: &str, series: &str) -> bool {
    version.strip_prefix(series).is_some_and(|rest| rest.starts_with('.'))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_version_is_the_first_word_that_starts_with_a_digit() {
        assert_eq!(version_in("wasm-bindgen 0.2.130 (1a2b3c4d5)"), Some("0.2.130"));
        assert_eq!(version_in("wasm-opt version 116 (version_116)"), Some("116"));
        assert_eq!(version_in("unknown option"), None);
    }

    #[test]
    fn a_series_is_matched_by_whole_numbers() {
        assert!(in_series("0.21.14", "0.21"));
        assert!(!in_series("0.210.1", "0.21"));
        assert!(!in_series("0.22.0", "0.21"));
    }
}
