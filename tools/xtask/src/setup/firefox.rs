//! Finds or installs Firefox and its WebDriver, for the one test of the main flow in a second
//! browser.

use std::path::PathBuf;

use anyhow::{Context, Result};

use super::browser::{find_program, install_with_apt, may_use_apt};
use super::tools::from_conda_forge_or_source;
use crate::workspace::Workspace;

const NAMES: [&str; 4] = [
    "firefox-esr",
    "firefox",
    "/Applications/Firefox.app/Contents/MacOS/firefox",
    r"C:\Program Files\Mozilla Firefox\firefox.exe",
];

/// Returns the environment variables that tell the tests what to start.
pub fn firefox(workspace: &Workspace) -> Result<[(&'static str, PathBuf); 2]> {
    if find_program(workspace, "FIREFOX", &NAMES)?.is_none() && may_use_apt(workspace) {
        install_with_apt(workspace, "firefox-esr")?;
    }
    let browser = find_program(workspace, "FIREFOX", &NAMES)?.context(
        "these tests need Firefox (on Debian: sudo apt-get install firefox-esr). \
         If it is installed but not on PATH, set FIREFOX to its path",
    )?;
    let driver = match find_program(workspace, "GECKODRIVER", &[])? {
        Some(chosen) => chosen,
        None => from_conda_forge_or_source(workspace, "geckodriver")?,
    };
    Ok([("FIREFOX", browser), ("GECKODRIVER", driver)])
}
