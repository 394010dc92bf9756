//! The stages of `cargo xtask test`.

use std::thread::available_parallelism;
use std::time::Instant;

use anyhow::{Result, ensure};

use crate::package::{PackageOptions, package};
use crate::setup::{self, WASM_TARGET};
use crate::site::start_compiling_page;
use crate::workspace::{CommandExt, Workspace, announce};

/// Packages that need files, sockets or a terminal. Every other package must build for the browser.
const NATIVE_ONLY: [&str; 7] = [
    "recorder",
    "schemagen",
    "setpoint-browser-tests",
    "setpoint-cli",
    "setpoint-fuzz",
    "setpoint-tests",
    "xtask",
];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum TestStage {
    Format,
    Clippy,
    Docs,
    JavaScript,
    Native,
    Wasm,
    Browser,
}

impl TestStage {
    pub const LINT: [TestStage; 4] =
        [TestStage::Format, TestStage::Clippy, TestStage::Docs, TestStage::JavaScript];
    pub const ALL: [TestStage; 7] = [
        TestStage::Format,
        TestStage::Clippy,
        TestStage::Docs,
        TestStage::JavaScript,
        TestStage::Native,
        TestStage::Wasm,
        TestStage::Browser,
    ];

    pub fn name(self) -> &'static str {
        match self {
            TestStage::Format => "format",
            TestStage::Clippy => "clippy",
            TestStage::Docs => "docs",
            TestStage::JavaScript => "javascript",
            TestStage::Native => "native",
            TestStage::Wasm => "wasm",
            TestStage::Browser => "browser",
        }
    }

    fn run(self, workspace: &Workspace, filter: &[String]) -> Result<()> {
        match self {
            TestStage::Format => format(workspace),
            TestStage::Clippy => clippy(workspace),
            TestStage::Docs => docs(workspace),
            TestStage::JavaScript => javascript(workspace),
            TestStage::Native => native(workspace, filter),
            TestStage::Wasm => wasm(workspace, filter),
            TestStage::Browser => browser(workspace, filter),
        }
    }
}

/// Runs every stage, even after one fails, so that one run shows all that is wrong.
pub fn run(workspace: &Workspace, stages: &[TestStage], filter: &[String]) -> Result<()> {
    let mut summary = Vec::new();
    let mut failed = Vec::new();
    let has_stage_before_browser = stages.iter().skip(1).any(|stage| *stage == TestStage::Browser);
    let page_build =
        has_stage_before_browser.then(|| start_compiling_page(workspace).ok()).flatten();
    for stage in stages {
        let name = stage.name();
        announce(format!("Stage: {name}"));
        let start = Instant::now();
        let verdict = match stage.run(workspace, filter) {
            Ok(()) => "ok".to_owned(),
            Err(error) => {
                eprintln!("error: {error:#}");
                failed.push(name);
                format!("FAILED: {error:#}")
            }
        };
        summary.push(format!("{name:<11}{:>5} s  {verdict}", start.elapsed().as_secs()));
    }
    if let Some(mut page_build) = page_build {
        page_build.wait()?;
    }
    announce(format!("Summary\n{}", summary.join("\n")));
    ensure!(failed.is_empty(), "to repeat what failed: cargo xtask test {}", failed.join(" "));
    Ok(())
}

fn format(workspace: &Workspace) -> Result<()> {
    setup::component(workspace, "rustfmt", "fmt")?;
    workspace.command("cargo fmt --all --check").run()
}

fn clippy(workspace: &Workspace) -> Result<()> {
    const CLIPPY: &str =
        "cargo clippy --locked --keep-going --workspace --all-targets --all-features";
    setup::component(workspace, "clippy", "clippy")?;
    let natively = workspace.command(CLIPPY).args(["--", "--deny", "warnings"]).run();
    let for_wasm = setup::wasm_toolchain(workspace)?
        .command(CLIPPY)
        .args(NATIVE_ONLY.iter().flat_map(|package| ["--exclude", package]))
        .args(["--target", WASM_TARGET, "--", "--deny", "warnings"])
        .run();
    natively.and(for_wasm)
}

fn docs(workspace: &Workspace) -> Result<()> {
    workspace
        .command("cargo doc --locked --workspace --no-deps --document-private-items")
        .env("RUSTDOCFLAGS", "--deny warnings")
        .run()
}

fn javascript(workspace: &Workspace) -> Result<()> {
    setup::node_packages(workspace)?;
    let linted = setup::npm(workspace)?.args(["run", "lint"]).run();
    setup::npm(workspace)?.args(["run", "types"]).run().and(linted)
}

fn native(workspace: &Workspace, filter: &[String]) -> Result<()> {
    let mut test = workspace.command("cargo test --locked --workspace --no-fail-fast --");
    ensure_tests_ran(&test.args(filter).run_and_capture()?)
}

fn wasm(workspace: &Workspace, filter: &[String]) -> Result<()> {
    let browser = setup::browser(workspace)?;
    let wasm = setup::wasm_toolchain(workspace)?;
    setup::wasm_bindgen(workspace)?;
    let mut test = wasm.command("cargo test --locked --package setpoint-wasm-tests --target");
    test.args([WASM_TARGET, "--"]).args(filter).envs(browser);
    // The runner allows the whole suite 20 seconds unless told otherwise.
    test.env("WASM_BINDGEN_TEST_TIMEOUT", "600");
    // The runner would prefer Firefox to the browser that was just set up.
    test.env_remove("GECKODRIVER");
    ensure_tests_ran(&test.run_and_capture()?)
}

fn browser(workspace: &Workspace, filter: &[String]) -> Result<()> {
    let browser = setup::browser(workspace)?;
    let others = [setup::firefox(workspace)?, setup::site_generators(workspace)?].concat();
    setup::node_packages(workspace)?;
    package(workspace, &PackageOptions::default())?;
    let mut test = workspace.command("cargo test --locked --package setpoint-browser-tests");
    test.args(["--features", "chromium", "--no-fail-fast", "--"])
        .args(filter)
        .envs(browser)
        .envs(others);
    // A test spends part of its time waiting for the simulated clock.
    test.env("RUST_TEST_THREADS", (available_parallelism()?.get() + 1).to_string());
    ensure_tests_ran(&test.run_and_capture()?)
}

/// Fails unless the output shows a passed test. A runner that finds no tests exits with success, as
/// happens when a wasm test is marked `#[test]`.
fn ensure_tests_ran(output: &str) -> Result<()> {
    let counts = output.lines().filter_map(|line| {
        let (verdict, _) = line.split_once("test result: ")?.1.split_once(" passed")?;
        verdict.rsplit(' ').next()?.parse::<u32>().ok()
    });
    ensure!(counts.sum::<u32>() > 0, "no test ran");
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stage_in_which_no_test_ran_fails() {
        let none = "test result: ok. 0 passed; 0 failed; 0 ignored; 10 filtered out\n";
        let some = "test result: \u{1b}[32mok\u{1b}[m. 12 passed; 0 failed\n";
        assert!(ensure_tests_ran("no tests to run!\n").is_err());
        assert!(ensure_tests_ran(none).is_err());
        assert!(ensure_tests_ran(&format!("{none}{some}")).is_ok());
    }
}
